"""The site in Chromium, from disk and from a server's sub-path."""

import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pytest

import taxbench

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=30_000)

LEADERBOARD = "benchmarks/script-window-hacked-1-script/full-nt/species-ar.html"
MIXED = "benchmarks/mixed/full-nt/species-ar.html"


@pytest.fixture(scope="module")
def addresses(board):
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=board.www)
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield {"disk": board.out.as_uri(), "server": f"http://127.0.0.1:{server.server_port}/sub/path"}
        server.shutdown()


@pytest.fixture
def visit(browser, addresses):
    """Opens a page. The test fails on any console error, or any request that fails or leaves the site."""
    faults = []
    page = browser.new_page(viewport={"width": 1300, "height": 900})
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("response", lambda response: response.status >= 400 and faults.append(response.url))
    page.on(
        "request",
        lambda request: (
            request.url.startswith((*addresses.values(), "data:", "blob:")) or faults.append(request.url)
        ),
    )

    def visit(path, source="disk"):
        page.goto(f"{addresses[source]}/{path}")
        return page

    yield visit
    assert page.evaluate("window.hacked") is None
    page.close()
    assert faults == []


def names(page):
    return page.locator(".tb-board .tb-name").all_inner_texts()


@pytest.mark.parametrize("source", ["disk", pytest.param("server", marks=pytest.mark.long)])
def test_one_click_changes_one_choice(visit, source):
    page = visit("index.html", source)
    page.get_by_role("link", name="See the leaderboard").first.click()
    page.wait_for_url(f"**/{LEADERBOARD}")
    for choice, ending in [
        ("genus", "full-nt/genus-ar.html"),
        ("May abstain (MP)", "full-nt/genus-mp.html"),
        ("../short", "short-nt/genus-mp.html"),
        ("Errors", "short-nt/errors.html"),
        ("Classifiers", "classifiers/index.html"),
        ("Quick", "classifiers/quick.html"),
    ]:
        page.get_by_role("link", name=choice, exact=True).first.click()
        page.wait_for_url(f"**/{ending}*")


def test_sorting_is_by_value_with_missing_values_last(visit, board):
    page = visit(LEADERBOARD)
    time = page.get_by_role("button", name="Time")
    time.click()
    assert names(page)[:3] == ["Plain", "Quick", "Best"]  # 2 s, 9 s, 8.3 min
    time.click()
    assert names(page)[:3] == ["Best", "Quick", "Plain"]
    page.get_by_role("button", name="Classifier", exact=True).press("Enter")
    assert [name for name in names(page) if name not in board.awkward] == [
        "Best",
        "Elsewhere",
        "Plain",
        "Quick",
    ]


@pytest.mark.parametrize("source", ["disk", pytest.param("server", marks=pytest.mark.long)])
def test_search_finds_pages_and_keeps_names_as_text(visit, board, source):
    page = visit(LEADERBOARD, source)
    box, results = page.get_by_role("textbox", name="Search"), page.locator(".md-search-result__list")
    for query, text in [
        ("short leaderboard", board.benchmark),
        ("onerror", board.awkward[1]),
        ("Elsewhere", "Elsewhere"),
    ]:
        box.clear()
        box.press_sequentially(query)
        expect(results).to_contain_text(text)
        assert results.locator("img, script").count() == 0
    results.get_by_role("link").first.click()
    page.wait_for_url("**/classifiers/elsewhere.html*")


@pytest.mark.long
def test_every_kind_of_page_fits_a_phone_and_shows_its_figures(visit, board):
    paths = sorted(each.relative_to(board.out) for each in board.out.rglob("*.html"))
    kinds = {
        (path.parts[0], path.name): path
        for path in paths
        if path.stem[-3:-2] != "-" or "species" in path.stem
    }
    visit("index.html").set_viewport_size({"width": 320, "height": 568})
    for path in [
        *(each for each in kinds.values() if each.parts[0] != "classifiers"),
        "classifiers/best.html",
    ]:
        page = visit(path)
        assert page.evaluate("document.documentElement.scrollWidth") <= 320, path
        assert page.evaluate(
            "[...document.images].every(image => image.loading == 'lazy' || image.naturalWidth)"
        ), path
        assert page.evaluate("window.hacked") is None, path


def test_names_are_shown_as_typed(visit, board):
    page = visit(LEADERBOARD)
    assert set(board.awkward) < set(names(page))
    assert page.locator("h1").inner_text() == board.benchmark
    assert page.title().startswith(board.benchmark)
    page.locator(".tb-board").get_by_role("link", name=board.awkward[1]).click()
    expect(page.locator("article h1")).to_have_text(board.awkward[1])


def test_a_figure_follows_its_switch_its_legend_and_the_theme(visit):
    page = visit(LEADERBOARD.replace("species-ar", "confidence"))
    figure = page.locator(".tb-figure").first
    image = figure.locator("img:visible").first
    figure.get_by_role("button", name="family").click()
    assert "at family" in image.get_attribute("alt")

    def look():
        image.evaluate("image => image.decode()")
        return image.screenshot()

    plain = look()
    figure.get_by_role("button", name="Quick").click()
    page.mouse.move(0, 0)
    assert look() != plain
    page.get_by_title("Switch to the dark theme").click()
    expect(page.locator("body")).to_have_attribute("data-md-color-scheme", "slate")
    expect(image).to_have_css("color-scheme", "dark")


def chosen(page, switch):
    return page.get_by_label(switch, exact=True).first.locator('[aria-current], [aria-pressed="true"]')


@pytest.mark.long
def test_choices_survive_tabs_a_reload_and_back(visit):
    page = visit(MIXED.replace("species-ar", "genus-fp"))
    page.get_by_role("button", name="80%").click()
    page.get_by_role("button", name="Classifier", exact=True).click()
    for tab in ("Errors", "Data", "Methods", "Home"):
        page.get_by_role("link", name=tab, exact=True).first.click()
        page.wait_for_load_state()
    expect(chosen(page, "Rank")).to_have_text("genus")
    page.get_by_role("link", name="mixed", exact=True).click()
    page.wait_for_url("**/mixed/full-nt/genus-fp.html#*")
    page.reload()
    page.get_by_role("link", name="family", exact=True).click()
    page.wait_for_url("**/family-fp.html#*")
    page.go_back()
    expect(chosen(page, "Rank")).to_have_text("genus")
    expect(chosen(page, "Share of novel queries")).to_have_text("80%")
    expect(page.locator("th[aria-sort]")).to_have_text("Classifier")


def test_a_page_follows_its_address_and_says_when_it_cannot(visit):
    page = visit(LEADERBOARD)
    page.evaluate("location.hash = 'rank=genus&reads=../short'")
    page.wait_for_url("**/short-nt/genus-ar.html")
    page.evaluate("location.hash = 'rank=<b>tribe'")
    expect(page.locator(".tb-unmet")).to_have_text("There is nothing here for <b>tribe, so this shows genus.")
    page.go_back()
    expect(page.locator(".tb-unmet")).to_have_count(0)


def test_another_novel_share_shows_and_downloads_what_the_command_gives(visit, board):
    page = visit(f"{MIXED}#novel=0.93")
    expect(page.locator(".tb-unmet")).to_contain_text("so it shows 90%")
    for label, share in [("100%", 1), (re.compile("as here"), "own"), ("0%", 0)]:
        page.get_by_role("button", name=label, exact=True).click()
        expected = taxbench.leaderboard(benchmark="mixed", novel_share=share, db=board.db)
        expect(page.locator(".tb-score > b")).to_have_text(
            [f"{each:.1%}" for each in expected.balanced_accuracy]
        )
        assert names(page) == list(expected.classifier)
        with page.expect_download() as download:
            page.get_by_role("link", name="Download CSV").click()
        table = pd.read_csv(download.value.path())
        columns = ["classifier", "place", "worst_place", "balanced_low", "novel_accuracy", "wrong_names"]
        pd.testing.assert_frame_equal(table[columns], expected[columns], check_dtype=False)
    assert download.value.suggested_filename == "mixed_full-nt_species-ar_novel-0.csv"
    assert names(page) == ["Bold", "Shy"]


def test_a_home_card_follows_its_reads(visit):
    page = visit("index.html")
    card = page.locator(".tb-card").first
    card.get_by_role("button", name="../short").click()
    card.get_by_role("button", name="genus", exact=True).click()
    expect(card.locator(".tb-verdict")).to_contain_text("Best is the only classifier so far. At genus")
    expect(page.locator("#folds-card .tb-unmet")).to_contain_text("nothing here for ../short reads")
    page.reload()
    expect(card.locator(".tb-verdict")).to_contain_text("At genus")
    card.get_by_role("link", name="See the leaderboard").click()
    page.wait_for_url("**/short-nt/genus-ar.html")


def test_search_finds_its_and_taxa(visit):
    page = visit("index.html")
    box, results = page.get_by_role("textbox", name="Search"), page.locator(".md-search-result__link")
    box.press_sequentially("ITS species leaderboard")
    expect(results.first).to_contain_text("mixed: species leaderboard")
    box.clear()
    box.press_sequentially("gen3x1 spaa")
    expect(results.first).to_contain_text("genus in Fam3")
    results.first.click()
    expect(page.locator("article").last).to_contain_text("Gen3x1")
    assert "my-taxon" in page.url


def test_a_badge_explains_itself_by_tap_and_keyboard(visit, board):
    page = visit(LEADERBOARD)
    page.get_by_role("button", name="5 left out").first.click()
    expect(page.get_by_role("tooltip")).to_contain_text("Its file leaves out 5 of the 96 queries")
    page.keyboard.press("Escape")
    expect(page.get_by_role("tooltip")).to_be_hidden()
    page.locator(".tb-board").get_by_role("link", name="Quick").focus()
    page.keyboard.press("Tab")
    expect(page.get_by_role("tooltip")).to_contain_text(board.awkward[1])


def test_on_a_phone_the_first_result_is_on_the_first_screen(visit):
    visit("index.html").set_viewport_size({"width": 320, "height": 568})
    for path, result in [(MIXED, ".tb-score"), (LEADERBOARD, ".tb-board .tb-name")]:
        page = visit(path)
        expect(page.locator(result).first).to_be_in_viewport()
        expect(chosen(page, "Rank")).to_be_in_viewport(ratio=0.95)
