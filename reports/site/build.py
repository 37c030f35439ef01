"""One build, from the registry to a folder."""

import gc
import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from taxbench.common.outputs import writing_folder
from taxbench.common.paths import PathLike, registry_path
from taxbench.registry.database import reading
from taxbench.reports import taxa
from taxbench.reports.figures.worker import drawing_aside
from taxbench.reports.overall import store_overall
from taxbench.reports.site.contents import Page, Site
from taxbench.reports.site.material import run_mkdocs
from taxbench.reports.site.render import render

log = logging.getLogger("taxbench")


def build_site(
    out: PathLike = "taxbench-site",
    db: PathLike | None = None,
    *,
    title: str = "taxbench",
    publish_truth: bool = False,
    sql_engine: PathLike | None = None,
    overwrite: bool = False,
) -> Path:
    """Write the registry's site into `out`, and return its home page.

    An earlier site there is replaced whole or not at all, and other files stay. One that has a name which
    the site needs stops the build, unless `overwrite`. The queries' true lineages are among the downloads
    only if `publish_truth`. `sql_engine` is a copy of the npm package @duckdb/duckdb-wasm, for the SQL page.
    """
    inputs = [registry_path(db), sql_engine]
    writing = writing_folder(out, "site", overwrite=overwrite, keep_edits=False, inputs=inputs)
    with _collector_paused(), writing as draft, drawing_aside() as draw:
        with reading(db) as connection:
            site = Site(connection, title, publish_truth, Path(sql_engine) if sql_engine else None)
            store_overall(connection)
            pages = _pages(site)
            bodies = render(site, pages)
        draw({draft / path: chart for path, chart in site.charts.items()})
        with TemporaryDirectory(prefix="taxbench-") as scratch:
            _write(draft, run_mkdocs(title, pages, bodies, Path(scratch)) | site.files)
    home = Path(out, "index.html")
    log.info("The site has %d pages. Open %s", len(pages), home)
    return home


def _pages(site: Site) -> list[Page]:
    with taxa.reading_ahead(site):
        from taxbench.reports.pages import MAKERS  # They import this package.

        return [site.add(page) for make in MAKERS for page in make(site)]


def _write(folder: Path, files: Mapping[str, bytes | str]) -> None:
    for parent in {path.rpartition("/")[0] for path in files}:
        (folder / parent).mkdir(parents=True, exist_ok=True)
    for path, content in files.items():
        (folder / path).write_bytes(content.encode() if isinstance(content, str) else content)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A build keeps nearly all that it makes, so looking for garbage would only cost time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()
