from typing import Any

import click

import taxbench
from taxbench.cli import options

contents = options.together(
    click.option("--title", metavar="TEXT", default="taxbench", help="The name in every page's header."),
    click.option("--publish-truth", is_flag=True, help="Offer the queries' true lineages as a download."),
    click.option(
        "--sql-engine",
        metavar="FOLDER",
        help="A copy of the npm package @duckdb/duckdb-wasm, for the SQL page to load in place of the CDN's.",
    ),
    options.overwrite,
    options.db,
)


@options.cli.group()
def site() -> None:
    """Build or preview the registry's website."""


@site.command()
@click.option(
    "--out", metavar="DIR", default="taxbench-site", help="Where to write it. Other files there stay."
)
@contents
def build(**given: Any) -> None:
    """Write the site as static files, which open from disk or from any web server.

    \b
    taxbench site build --out public
    """
    taxbench.build_site(**given)


@site.command()
@click.option("--out", metavar="DIR", help="Where to keep the built site.  [default: a temporary folder]")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="The port; 0 takes any free one.")
@contents
def serve(**given: Any) -> None:
    """Build the site and serve it to this computer only.

    \b
    taxbench site serve --port 8080
    """
    taxbench.serve_site(**given)
