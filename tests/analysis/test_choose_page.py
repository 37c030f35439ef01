import shlex
import shutil
import tomllib

import pandas as pd
import pytest

import taxbench

NAME = "</script><b>{{ x }}"


@pytest.fixture(scope="module")
def built(simulated, tmp_path_factory):
    """The simulated runs, and one that is wrong on every held-out genus, with their site."""
    folder = tmp_path_factory.mktemp("choose")
    db = shutil.copy(simulated.db, folder)
    taxbench.submit(simulated.files["slow"], benchmark="sim", classifier=NAME, db=db)
    calls = pd.read_csv(simulated.files["slow"], sep="\t")
    held_out = taxbench.recommend(benchmark="sim", max_error=0.1, db=db).held_out_queries
    calls.loc[calls["query_id"].isin(held_out), "taxon"] = "Nonsense"
    taxbench.submit(calls, benchmark="sim", classifier="unlucky", db=db)
    taxbench.build_site(out=folder / "site", db=db)
    return db, (folder / "site/benchmarks/sim/choose.html").as_uri()


@pytest.fixture
def page(built, browser):
    page, faults = browser.new_page(), []
    page.on("pageerror", faults.append)
    page.goto(built[1])
    yield page
    assert not faults


def ask(page, address):
    page.evaluate("hash => new Promise(done => { onhashchange = done; location.hash = hash })", address)


def downloaded(page):
    with page.expect_download() as download:
        page.click("#choose-file")
    return tomllib.loads(download.value.path().read_text())


def test_the_page_answers_as_recommend_does(built, page, cli, tmp_path, monkeypatch):
    found = taxbench.recommend(benchmark="sim", rank="species", max_error=0.2, novel_share=0.5, db=built[0])
    for question, answer in [
        ("Rank", "species"),
        ("Wrong names tolerated", "20%"),
        ("Novel queries expected", "50%"),
    ]:
        page.get_by_role("group", name=question).first.get_by_role("button", name=answer, exact=True).click()
    page.reload()
    assert page.inner_text("#choose-verdict .tb-name") == found.classifier == NAME
    assert page.inner_text("#choose-verdict").endswith(f"with confidence ≥ {found.threshold}")
    assert page.locator("#choose-rows .tb-name").all_inner_texts() == found.table["classifier"].tolist()
    figures = page.locator("#choose-figures dd").all_inner_texts()[:2]
    shown = [float(text.rstrip("%")) / 100 for text in figures]
    assert shown == pytest.approx(found.choice.held_out[::-1], abs=6e-4)
    assert downloaded(page)["keep"] == {"species": str(found.condition)}
    assert page.locator(".tb-figure img").count() == 3

    page.get_by_role("button", name="Use hits with").click()
    monkeypatch.chdir(tmp_path)
    assert cli(*shlex.split(page.inner_text("#choose-command"))[1:], "--db", built[0]).status == 0
    saved, offered = tomllib.loads((tmp_path / "rules.toml").read_text()), downloaded(page)
    assert offered["keep"] == saved["keep"] and offered["about"].items() <= saved["about"].items()
    assert saved["about"]["classifier"] == "hits"

    page.get_by_role("button", name="family").first.click()
    assert "Too few taxa are novel" in page.inner_text("#choose-verdict")


def test_the_page_follows_its_address_and_offers_no_false_promise(built, page):
    ask(page, "rank=genus&error=0.1&classifier=unlucky")
    assert page.is_visible("#choose-over") and page.is_hidden("#choose-unmet")
    assert "choose-none" in page.get_attribute("#choose-answer", "class")

    ask(page, "rank=tribe&error=0.07")
    assert "tolerated error of 7%, or the rank “tribe”" in page.inner_text("#choose-unmet")
    assert "at most 5% of" in page.text_content("#choose-status")

    ask(page, "rank=species&error=0.01")
    found = taxbench.recommend(benchmark="sim", max_error=0.01, db=built[0])
    assert not found.reaches and page.text_content("#choose-status").startswith("No rule keeps")
    assert (found.lowest_rank or "any other rank") in page.inner_text("#choose-verdict")
    assert page.is_hidden("#choose-file") and page.is_hidden("#choose-figures")
