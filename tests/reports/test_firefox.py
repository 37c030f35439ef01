"""What differs most between browsers, in Firefox and from disk: figures, search and downloads."""

import shutil

import pandas as pd
import pytest
from marionette_driver import By, Wait
from marionette_driver.marionette import Marionette

pytestmark = pytest.mark.long
MIXED = "benchmarks/mixed/full-nt/species-ar.html"
# Firefox asks what to do with a file that is already on disk. This answers "Save".
SAVE = """
for (const { document } of Services.wm.getEnumerator(null))
  if (document.getElementById("unknownContentType") && document.readyState === "complete") {
    document.getElementById("mode").selectedItem = document.getElementById("save");
    document.querySelector("dialog").getButton("accept").disabled = false;
    document.querySelector("dialog").acceptDialog();
  }
"""


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def firefox(downloads, tmp_path_factory):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("needs Firefox")
    prefs = {"browser.download.folderList": 2, "browser.download.dir": str(downloads)}
    folder = tmp_path_factory.mktemp("firefox")
    browser = Marionette(
        bin=program,
        headless=True,
        port=0,
        prefs=prefs,
        app_args=["-remote-allow-system-access"],
        workspace=str(folder),
        gecko_log=str(folder / "log"),
    )
    browser.start_session()
    browser.set_window_rect(width=1300, height=900)
    browser.timeout.implicit = 30
    yield browser
    browser.quit(in_app=False)
    browser.cleanup()
    browser.instance = None  # Or it would be tidied again while Python exits.


def until(firefox, condition):
    return Wait(firefox, timeout=30).until(lambda _: condition())


def find(firefox, selector):
    return firefox.find_element(By.CSS_SELECTOR, selector)


def test_a_figure_is_drawn_and_follows_its_legend(firefox, board):
    firefox.navigate((board.out / "benchmarks/mixed/full-nt/accuracy.html").as_uri())
    image = find(firefox, ".tb-figure img")
    assert image.get_property("naturalWidth") > 300
    plain = firefox.screenshot(image, format="hash")
    find(firefox, ".tb-figure [data-mark]").click()
    assert until(firefox, lambda: firefox.screenshot(image, format="hash") != plain)


@pytest.mark.parametrize(
    "query, title", [("ITS species leaderboard", "mixed: species leaderboard"), ("Gen3x1", "Gen3x1")]
)
def test_search(firefox, board, query, title):
    firefox.navigate((board.out / "index.html").as_uri())
    find(firefox, ".md-search__input").send_keys(query)
    first = "return document.querySelector('.md-search-result__link')?.innerText ?? ''"
    assert until(firefox, lambda: firefox.execute_script(first).strip().startswith(title))


@pytest.mark.parametrize(
    "address, suffix, scores",
    [("", "", {"Shy": 0.75, "Bold": 0.5}), ("#novel=0", "_novel-0", {"Bold": 1, "Shy": 0.5})],
)
def test_a_leaderboard_downloads(firefox, board, downloads, address, suffix, scores):
    firefox.navigate((board.out / MIXED).as_uri() + address)
    until(firefox, lambda: find(firefox, ".tb-board .tb-name").text == next(iter(scores)))
    firefox.find_element(By.LINK_TEXT, "Download CSV").click()
    file = downloads / f"mixed_full-nt_species-ar{suffix}.csv"
    with firefox.using_context("chrome"):
        until(firefox, lambda: firefox.execute_script(SAVE) or (file.exists() and file.stat().st_size))
    assert pd.read_csv(file).set_index("classifier").balanced_accuracy.to_dict() == scores
