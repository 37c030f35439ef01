"""One build, from the registry to a folder."""

import logging
from pathlib import Path
from tempfile import TemporaryDirectory

from taxbench.common.outputs import writing_folder
from taxbench.common.paths import PathLike, registry_path
from taxbench.registry.database import reading
from taxbench.reports.site.contents import Site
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
    from taxbench.reports.figures.svg import draw
    from taxbench.reports.pages import MAKERS  # They import this package.

    inputs = [registry_path(db), sql_engine]
    with writing_folder(out, "site", overwrite=overwrite, keep_edits=False, inputs=inputs) as draft:
        with reading(db) as connection:
            site = Site(connection, title, publish_truth, Path(sql_engine) if sql_engine else None)
            pages = [site.add(page) for make in MAKERS for page in make(site)]
            bodies = render(site, pages)
        with TemporaryDirectory(prefix="taxbench-") as scratch:
            files = run_mkdocs(title, pages, bodies, Path(scratch)) | site.files
        files |= zip(site.charts, draw(list(site.charts.values())), strict=True)
        for path, content in files.items():
            (draft / path).parent.mkdir(parents=True, exist_ok=True)
            (draft / path).write_bytes(content.encode() if isinstance(content, str) else content)
    home = Path(out, "index.html")
    log.info("The site has %d pages. Open %s", len(pages), home)
    return home
