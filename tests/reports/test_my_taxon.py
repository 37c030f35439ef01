"""My taxon, on a case worked by hand.

              queries   Careful                         Eager
Morus alba    30        right                           20 right, 10 as M. nigra
Morus rubra   10 novel  rightly unnamed                 as M. alba
Ficus carica  40        10 right, 30 as M. nigra        right
the bird       3        right                           as M. alba

Silent names the true genus and never a species.
"""

import csv
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote

import pytest
from support.lineage_files import add, submit

import taxbench
from taxbench.registry.database import reading
from taxbench.reports import taxa
from taxbench.reports.site.contents import Site

BIRDS = "<img src=x onerror=window.hacked=1>&#é"
ALBA, NIGRA, RUBRA = (f"Moraceae;Morus;Morus {name}" for name in ("alba", "nigra", "rubra"))
FIG, GANNET = "Moraceae;Ficus;Ficus carica", f"{BIRDS};Morus;Morus bassanus"
TRUTH = [ALBA] * 30 + [RUBRA] * 10 + [FIG] * 40 + [GANNET] * 3
CALLS = {
    "Careful": [ALBA] * 30 + ["Moraceae;Morus"] * 10 + [FIG] * 10 + [NIGRA] * 30 + [GANNET] * 3,
    "Eager": [ALBA] * 20 + [NIGRA] * 10 + [ALBA] * 10 + [FIG] * 40 + [ALBA] * 3,
    "Silent": [each.rpartition(";")[0] for each in TRUTH],
}
PAGE = "benchmarks/b/full-nt/my-taxon.html"


def build(folder):
    db = folder / "taxbench.duckdb"
    add(folder, [ALBA, NIGRA, FIG, GANNET], {f"q{at}": each for at, each in enumerate(TRUTH)}, db=db)
    for name, calls in CALLS.items():
        submit(folder, {f"q{at}": each for at, each in enumerate(calls)}, name, db=db)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("taxbench.reports.pages.my_taxon.FILE_SIZE", 0)  # a file for each set of siblings
        taxbench.build_site(folder / "site", db)


@pytest.fixture(scope="module")
def folder(made_once):
    return made_once("clades", build)


@pytest.fixture
def page(browser):
    page, faults = browser.new_page(), []
    page.on("pageerror", faults.append)
    yield page
    assert page.evaluate("window.hacked") is None and not faults
    page.close()


def rows(page, section):
    return [" ".join(text.split()) for text in page.locator(f"#taxon-{section} tbody tr").all_inner_texts()]


def arrive(page, name):
    page.locator("#taxon-name", has_text=name).wait_for()


def test_a_classifier_loses_in_the_worst_clade_and_not_also_in_the_one_around_it(folder):
    with reading(folder / "taxbench.duckdb") as connection:
        (read_set,) = Site(connection, "", False).scored_read_sets
        careful, eager = (taxa.losses(read_set, name) for name in ("Careful", "Eager"))
        confusions = taxa.confusions(read_set, "Eager")
        found = taxa.addresses(read_set.benchmark)
    assert [
        (each.taxon, each.queries, each.accuracy, each.best, each.best_accuracy) for each in careful + eager
    ] == [
        ("Ficus", 40, 0.25, "Eager", 1),
        ("Morus", 40, 0.5, "Careful", 1),
    ]
    assert confusions == [
        ("Morus alba", "Morus nigra", True, 10),
        ("Morus rubra", "Morus alba", False, 10),
        ("Morus bassanus", "Morus alba", True, 3),
    ]
    assert {(each.name, each.parent, each.queries) for each in found} == {
        *(("Moraceae", "", 80), ("Morus", "Moraceae", 40), ("Ficus", "Moraceae", 40)),
        *((BIRDS, "", 3), ("Morus", BIRDS, 3)),
    }


def test_drilling_down_from_disk_loads_one_clade_at_a_time_and_back_returns(page, folder):
    loaded = []
    page.on("request", lambda request: "/taxa/" in request.url and loaded.append(request.url))
    page.goto((folder / "site" / PAGE).as_uri())
    page.locator("#taxon-children").get_by_role("link", name="Moraceae").click()
    arrive(page, "Moraceae")
    assert len(loaded) == 2
    assert rows(page, "results") == [
        "Eager 75.0% 60 of 80 85.7% 60 of 70 0.0% 0 of 10",
        "Careful 62.5% 50 of 80 57.1% 40 of 70 100.0% 10 of 10",
        "Silent names nothing 12.5% 10 of 80 0.0% 0 of 70 100.0% 10 of 10",
    ]
    assert rows(page, "children") == ["Ficus 40 Eager 100.0%", "Morus 40 Careful 100.0%"]
    assert rows(page, "confusions")[0] == "Ficus carica in the reference Morus nigra Careful (30)"
    assert page.locator("#taxon-small").is_hidden()

    page.locator("#taxon-children").get_by_role("link", name="Morus").click()
    arrive(page, "Morus")
    assert "Careful is the most accurate here, at 100.0%" in page.inner_text("#taxon-verdict")
    assert len(rows(page, "confusions")) == 2
    with page.expect_download() as download:
        page.click("#taxon-csv")
    eager = list(csv.DictReader(download.value.path().read_text().splitlines()))[1]
    assert (eager["classifier"], eager["right_name"], eager["wrong_name"]) == ("Eager", "20", "20")

    page.locator("#taxon-ranks").get_by_role("button", name="genus").click()
    page.reload()
    arrive(page, "Morus")
    assert "40 queries at genus" in page.inner_text("#taxon-verdict")
    page.go_back()
    page.go_back()
    arrive(page, "Moraceae")
    assert "80 queries at species" in page.inner_text("#taxon-verdict")


def test_an_address_finds_the_right_homonym_on_a_server_and_says_what_it_cannot_show(page, folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page.set_viewport_size({"width": 320, "height": 640})
        address = f"http://127.0.0.1:{server.server_port}/site/{PAGE}#taxon="
        page.goto(address + quote(f"{BIRDS};Morus"))
        arrive(page, "Morus")
        assert BIRDS in page.inner_text("#taxon-path")
        assert "only 3 queries" in page.inner_text("#taxon-small")
        assert rows(page, "confusions") == ["Morus bassanus in the reference Morus alba Eager (3)"]
        assert page.evaluate("document.documentElement.scrollWidth") <= 320
        page.goto(f"{address}Moraceae;Urtica&rank=tribe")
        arrive(page, "Moraceae")
        problem = page.inner_text("#taxon-problem")
        assert "no queries of Urtica" in problem and "not scored at tribe" in problem
        server.shutdown()


def test_a_figures_values_open_as_a_table(page, folder):
    page.goto((folder / "site/benchmarks/b/full-nt/accuracy.html").as_uri())
    panel = page.locator("section:has(#accuracy-across-ranks) figure:visible", has_text="Known queries")
    panel.locator("summary").press("Enter")
    assert panel.get_by_role("row", name="Eager").inner_text().split() == ["Eager", "95.9%", "95.9%", "82.2%"]
    assert panel.locator("img").evaluate("image => image.decode().then(() => image.naturalWidth)") == 380
