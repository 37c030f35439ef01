"""The page that runs a visitor's SQL on the summary database, in their browser."""

import base64
import hashlib
from collections.abc import Iterator
from pathlib import Path

from taxbench.common.errors import TaxbenchError
from taxbench.reports.glossary import worked_queries
from taxbench.reports.site.contents import Page, Site
from taxbench.reports.site.summary import summary_views

PACKAGE = "@duckdb/duckdb-wasm@1.32.0"
CDN = "cdn.jsdelivr.net"
# The engine's files in the package's folder dist. A browser runs none whose checksum differs.
CHECKSUMS = {
    "duckdb-browser.cjs": "sha384-Lomwwsm826UlzWDz7YU1lqOa5r2t7sY90meZdfcvKE5qbTrYQaegEH0N0wdhuCy4",
    "duckdb-browser-eh.worker.js": "sha384-a2Q5wPfMJHriw96D3xhtkym83ST11xUIm6e27q9d3v4ykPqSzeY7WCXK6CTlJFwb",
    "duckdb-eh.wasm": "sha384-hw3GjeJZY5QapQ8mwqMHXBPVmTLO+jKm5dlDwkGsEfjyu/HcXx1d0Rwlr/ZAShjq",
}


def pages(site: Site) -> Iterator[Page]:
    if site.sql_engine:
        site.files |= {f"sql-engine/{name}": _engine_file(site.sql_engine, name) for name in CHECKSUMS}
    context = {
        "engine": {
            "folder": "sql-engine/" if site.sql_engine else f"https://{CDN}/npm/{PACKAGE}/dist/",
            "checksums": CHECKSUMS,
        },
        "source": "this site" if site.sql_engine else CDN,
        "examples": [each for each in worked_queries() if each.on_summary],
        "views": summary_views(site),
    }
    text = "Run your own SQL query on the results, in the browser."
    yield Page(
        "sql",
        "SQL",
        "sql.html",
        context,
        shows=site.benchmarks,
        summary=text,
        scripts=("sql.js",),
        styles=("sql.css",),
    )


def _engine_file(package: Path, name: str) -> bytes:
    file = package / "dist" / name
    advice = f"Give the folder of the npm package {PACKAGE}."
    if not file.is_file():
        raise TaxbenchError(f"{package} has no dist/{name}.\n{advice}")
    content = file.read_bytes()
    if f"sha384-{base64.b64encode(hashlib.sha384(content).digest()).decode()}" != CHECKSUMS[name]:
        raise TaxbenchError(f"{file} is not the file that the SQL page was made for.\n{advice}")
    return content
