"""The SQL page in Chromium, and the worked queries that it shares with the manual."""

import os
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote

import duckdb
import pandas as pd
import pytest

import taxbench
from taxbench.registry.database import reading
from taxbench.reports.glossary import terms, worked_queries
from taxbench.reports.site.contents import Site
from taxbench.reports.site.summary import summary_file

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect


@pytest.mark.parametrize("example", worked_queries(), ids=lambda example: example.question)
def test_a_worked_query_runs_and_the_summary_agrees(demo_folder, example):
    whole = taxbench.sql(example.sql, db=demo_folder / "taxbench.duckdb")
    assert not whole.empty
    if example.on_summary:
        with duckdb.connect(demo_folder / "site/downloads/summary.duckdb", read_only=True) as summary:
            copy = summary.sql(example.sql).df()
        pd.testing.assert_frame_equal(
            *(each.sort_values(list(each), ignore_index=True) for each in (copy, whole))
        )


def test_the_summary_refuses_a_share_that_it_lacks(demo_folder):
    summary = demo_folder / "site/downloads/summary.duckdb"
    assert not taxbench.leaderboard(benchmark="demo-its", novel_share="own", db=summary).empty
    with pytest.raises(taxbench.TaxbenchError, match="Others need the registry"):
        taxbench.sql("FROM leaderboard_at(0.25)", db=summary)
    with pytest.raises(taxbench.TaxbenchError, match="Others need the registry"):
        taxbench.leaderboard(benchmark="demo-its", novel_share=0.25, db=summary)


def test_every_metric_is_defined(demo_folder):
    found = taxbench.sql("FROM metrics", db=demo_folder / "taxbench.duckdb")
    for column in ("metric", "partition", "setting"):
        assert set(found[column]) == {term.code for term in terms()[f"{column}s"]}


@pytest.mark.long
def test_another_engine_is_refused(demo_folder, tmp_path):
    (tmp_path / "engine/dist").mkdir(parents=True)
    (tmp_path / "engine/dist/duckdb-browser.cjs").write_text("alert(1)")
    with pytest.raises(taxbench.TaxbenchError, match="not the file"):
        taxbench.build_site(
            tmp_path / "site", demo_folder / "taxbench.duckdb", sql_engine=tmp_path / "engine"
        )


@pytest.fixture(scope="module")
def hosted(demo_folder, tmp_path_factory):
    """The address of a site that has its own copy of the engine."""
    if not (engine := os.environ.get("TAXBENCH_SQL_ENGINE")):
        pytest.skip("needs the folder of the npm package @duckdb/duckdb-wasm in $TAXBENCH_SQL_ENGINE")
    www = tmp_path_factory.mktemp("www")
    taxbench.build_site(www / "sub", demo_folder / "taxbench.duckdb", sql_engine=engine)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=www)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/sub"
        server.shutdown()


@pytest.fixture
def page(browser):
    """A page that lists its requests in `asked`. None can leave this machine."""
    with browser.new_context() as context:
        context.route(
            lambda url: not url.startswith(("http://127.0.0.1:", "file:")), lambda route: route.abort()
        )
        page = context.new_page()
        page.asked = []
        context.on("request", lambda request: page.asked.append(request.url))
        yield page


def run(page, sql=None):
    if sql:
        page.fill("#sql textarea", sql)
    page.click("[name=run]")
    expect(page.locator("[name=run]")).to_be_enabled(timeout=120_000)
    return page.inner_text("#sql-status")


def test_a_link_fills_in_its_query_and_loads_nothing(page, demo_folder):
    page.goto(f"{(demo_folder / 'site/sql.html').as_uri()}#sql={quote('SELECT 1 + 1')}")
    expect(page.locator("#sql textarea")).to_have_value("SELECT 1 + 1")
    expect(page.locator("[name=run]")).to_contain_text("cdn.jsdelivr.net")
    assert all(url.startswith(("file:", "data:")) for url in page.asked)


@pytest.mark.long
def test_queries_run_on_the_sites_own_engine(page, hosted, demo_folder):
    page.goto(f"{hosted}/sql.html")
    assert not [url for url in page.asked if "duckdb" in url]
    for example in (each for each in worked_queries() if each.on_summary):
        page.select_option("[name=example]", label=example.question)
        rows = len(taxbench.sql(example.sql, db=demo_folder / "taxbench.duckdb"))
        assert run(page).startswith(f"{rows} row")
    for view in taxbench.sql("SHOW TABLES", db=demo_folder / "site/downloads/summary.duckdb")["name"]:
        assert run(page, f"FROM {view} LIMIT 0") == "0 rows."

    assert "nothing" in run(page, "FROM nothing")
    assert "disabled" in run(page, f"FROM read_csv('{hosted}/downloads/metrics.csv')")
    assert run(page, """SELECT '<b>"x",</b>' AS a, '=1' AS b, -1.5 AS c, NULL AS d; -- end""") == "1 row."
    assert page.locator("#sql-result td").all_inner_texts() == ['<b>"x",</b>', "=1", "-1.5", ""]
    with page.expect_download() as download:
        page.click("#sql-csv")
    assert download.value.path().read_text() == """"a","b","c","d"\n"<b>""x"",</b>","'=1",-1.5,\n"""
    assert all(url.startswith((hosted, "blob:", "data:")) for url in page.asked)

    page.reload()
    assert page.input_value("#sql textarea").endswith("-- end")


@pytest.mark.long
def test_an_engine_with_another_checksum_does_not_run(page, hosted):
    page.route("**/duckdb-browser.cjs", lambda route: route.fulfill(body="window.ran = true"))
    page.goto(f"{hosted}/sql.html")
    assert "checksum is wrong" in run(page)
    assert not page.evaluate("window.ran")


def test_the_summary_shows_an_estimated_cost_as_estimated(demo_folder, db):
    with duckdb.connect(shutil.copy(demo_folder / "taxbench.duckdb", db)) as registry:
        registry.execute("UPDATE store.traces SET estimated = (classifier = 'naive-bayes')")
    with reading(db) as connection:
        summary = db.with_name("summary.duckdb")
        summary.write_bytes(summary_file(Site(connection, "", publish_truth=False)))
    found = taxbench.sql("SELECT DISTINCT classifier FROM resources WHERE estimated", db=summary)
    assert found["classifier"].tolist() == ["naive-bayes"]
