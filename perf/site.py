"""The time to build the study's site, and the weight of its pages, beside another checkout's time.

    python perf/site.py STUDY [--against CHECKOUT] [--repeats N]

STUDY is the folder for `taxbench import taxclass`. Each checkout imports it into a registry of its own.
Pages are weighed in Chromium: all that one asks for before the reader does anything, uncompressed.
"""

import argparse
import shutil
import tempfile
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

from measure import Cost, taxbench
from playwright.sync_api import sync_playwright

MOST_BYTES = 500_000


def builds(study: Path, checkouts: list[Path | None], repeats: int, scratch: Path) -> list[Cost]:
    """Each checkout's fastest build into an empty folder. They take turns."""
    costs: list[list[Cost]] = [[] for _ in checkouts]
    for number, checkout in enumerate(checkouts):
        taxbench("import", "taxclass", study, "--db", scratch / f"{number}.duckdb", checkout=checkout)
    for _ in range(repeats):
        for number, checkout in enumerate(checkouts):
            shutil.rmtree(out := scratch / f"site-{number}", ignore_errors=True)
            db = scratch / f"{number}.duckdb"
            costs[number].append(taxbench("site", "build", "--db", db, "--out", out, checkout=checkout))
    return list(map(min, costs))


def weights(site: Path) -> dict[Path, int]:
    """The bytes that each page loads, in a window tall enough to show all of it."""
    found, asked = {}, set()
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1300, "height": 5000})
        page.on("request", lambda request: asked.add(urlparse(request.url)))
        for file in sorted(site.rglob("*.html")):
            asked.clear()
            page.goto(file.as_uri(), wait_until="networkidle")
            files = {Path(url2pathname(url.path)) for url in asked if url.scheme == "file"}
            found[file.relative_to(site)] = sum(each.stat().st_size for each in files)
    return found


def report_weights(site: Path) -> None:
    found = weights(site)
    total = sum(file.stat().st_size for file in site.rglob("*") if file.is_file())
    over = sum(weight > MOST_BYTES for weight in found.values())
    print(f"{len(found):,} pages, {total / 1e6:.0f} MB in all; {over} need over {MOST_BYTES / 1e3:.0f} kB")
    for path in sorted(found, key=found.__getitem__, reverse=True)[:8]:
        print(f"  {found[path] / 1e3:4.0f} kB  {path}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("study", type=Path)
    parser.add_argument("--against", type=Path, metavar="CHECKOUT")
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        checkouts = [None, given.against] if given.against else [None]
        ours, *others = builds(given.study, checkouts, given.repeats, Path(scratch))
        print(f"this checkout  {ours}")
        for other in others:
            print(f"the other      {other}")
            print(f"ratio          {ours.wall / other.wall:7.2f}   wall {ours.cpu / other.cpu:7.2f}   CPU")
        report_weights(Path(scratch, "site-0"))


if __name__ == "__main__":
    main()
