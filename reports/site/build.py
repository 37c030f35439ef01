"""One build, from the registry to a folder."""

import logging
from pathlib import Path
from tempfile import TemporaryDirectory

from taxbench.common.paths import PathLike
from taxbench.registry.database import reading
from taxbench.reports.figures.chart import Chart
from taxbench.reports.site import reuse
from taxbench.reports.site.contents import Page, Site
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
    output = Output(Path(out))
    with reading(db) as connection:
        site = Site(connection, title, publish_truth)
        pages = _pages(site, output)
        sources = render(site, pages)
    with TemporaryDirectory(prefix="taxbench-") as scratch:
        files = run_mkdocs(title, sources, Path(scratch)) | site.files | _figures(site.charts, output)
    output.replace(files)
    log.info("The site has %d pages. Open %s", len(pages), output.home)
    return output.home


def _pages(site: Site, earlier: Output) -> list[Page]:
    from taxbench.reports.pages import OF_BENCHMARKS, OF_THE_SITE  # They import this package.

    pages, changed = [], {}
    for benchmark, fingerprint in reuse.fingerprints(site).items():
        if kept := reuse.restore(benchmark, fingerprint, earlier):
            pages += kept[0]
            site.files |= kept[1]
        else:
            changed[benchmark] = fingerprint
    pages += [page for make in OF_BENCHMARKS for page in make(site.only(list(changed)))]
    for benchmark, fingerprint in changed.items():
        site.files |= reuse.record(benchmark, fingerprint, pages)
    return pages + [page for make in OF_THE_SITE for page in make(site)]


def _figures(charts: dict[str, Chart], earlier: Output) -> dict[str, bytes]:
    """Only charts that the earlier site lacks are drawn."""
    figures = {path: kept for path in charts if (kept := earlier.kept(path))}
    if new := [path for path in charts if path not in figures]:
        from taxbench.reports.figures.svg import draw

        figures |= zip(new, draw([charts[path] for path in new]), strict=True)
    return figures
