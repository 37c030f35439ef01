import shutil
import tomllib

import pytest

import taxbench

NAME = "</script><b>{{ x }}"


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_page_answers_as_recommend_does(sim, tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    taxbench.submit(sim.files["slow"], benchmark="sim", classifier=NAME)
    taxbench.build_site(out=tmp_path / "site")
    found = taxbench.recommend(benchmark="sim", rank="species", max_error=0.2, novel_share=0.5)
    with playwright.sync_playwright() as driver:
        page, faults = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page(), []
        page.on("pageerror", faults.append)
        page.goto((tmp_path / "site/benchmarks/sim/choose.html").as_uri())
        for question, answer in [
            ("Rank", "species"),
            ("Wrong names tolerated", "20%"),
            ("Novel queries expected", "50%"),
        ]:
            page.get_by_role("group", name=question).get_by_role("button", name=answer, exact=True).click()
        page.reload()
        assert page.inner_text("#choose-verdict .tb-name") == found.classifier == NAME
        assert page.inner_text("#choose-verdict").endswith(f"with confidence ≥ {found.threshold}")
        assert page.locator("#choose-rows .tb-name").all_inner_texts() == found.table["classifier"].tolist()
        shown = [
            float(text.rstrip("%")) / 100 for text in page.locator("#choose-figures dd").all_inner_texts()[:2]
        ]
        assert shown == pytest.approx(found.choice.held_out[::-1], abs=6e-4)
        with page.expect_download() as download:
            page.click("#choose-file")
        assert tomllib.loads(download.value.path().read_text())["keep"] == {"species": str(found.condition)}
        assert page.locator(".tb-figure img").count() == 3

        page.get_by_role("button", name="family").click()
        assert "Too few taxa are novel" in page.inner_text("#choose-verdict")
        assert not faults
