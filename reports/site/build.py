"""One build, from the registry to a folder."""

import logging
from pathlib import Path
from tempfile import TemporaryDirectory

from taxbench.registry.database import reading
from taxbench.registry.paths import PathLike
from taxbench.reports.figures.chart import Chart
from taxbench.reports.site.contents import Site
from taxbench.reports.site.material import run_mkdocs
from taxbench.reports.site.output import Output
from taxbench.reports.site.render import render

log = logging.getLogger("taxbench")


def build_site(
    out: PathLike = "taxbench-site",
    db: PathLike | None = None,
    *,
    title: str = "taxbench",
    publish_truth: bool = False,
) -> Path:
    """Write the registry's site into `out`, and return its home page.

    Other files in `out` are left alone, and a build that fails leaves the earlier site as it was.
    The queries' true lineages are among the downloads only if `publish_truth`.
    """
    from taxbench.reports.pages import PAGES  # They import this package.

    output = Output(Path(out))
    with reading(db) as connection:
        site = Site(connection, title, publish_truth)
        pages = render(site, [page for pages in PAGES for page in pages(site)])
    with TemporaryDirectory(prefix="taxbench-") as scratch:
        files = run_mkdocs(title, pages, Path(scratch)) | site.files | _figures(site.charts, output)
    output.replace(files)
    log.info("Built %d pages and %d figures. Open %s", len(pages), len(site.charts), output.home)
    return output.home


def _figures(charts: dict[str, Chart], earlier: Output) -> dict[str, bytes]:
    """Only charts that the earlier site lacks are drawn."""
    figures = {path: kept for path in charts if (kept := earlier.kept(path))}
    if new := [path for path in charts if path not in figures]:
        from taxbench.reports.figures.svg import draw

        figures |= zip(new, draw([charts[path] for path in new]), strict=True)
    return figures
