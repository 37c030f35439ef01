"""Keeping a benchmark's pages from the earlier site, when nothing that they are made from has changed."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from importlib.metadata import version

from taxbench.common.paths import PACKAGE
from taxbench.reports.site.contents import Page, Site, SiteBenchmark
from taxbench.reports.site.output import Output

RECORD = ".pages.json"
FIGURE = re.compile(rb"figures/[0-9a-f]{20}\.svg")

# How a table's rows are traced to their benchmark, by the first of these columns that it has.
OWNERS = {
    "benchmark_id": "",
    "read_set_id": "JOIN (SELECT read_set_id, benchmark_id FROM store.read_sets) USING (read_set_id)",
    "run_id": "JOIN (SELECT run_id, benchmark_id FROM store.run_names) USING (run_id)",
}
# These are large, and follow from the calls, whose checksum is in `runs`.
COVERED = ("calls", "answers", "score_tallies", "spreads")


def fingerprints(site: Site) -> dict[SiteBenchmark, str]:
    """For each benchmark, a digest of all that can show on its pages."""
    stored = _stored(site)

    def facts(benchmark: SiteBenchmark) -> list:
        names = {row.classifier for view in ("run_history", "resources") for row in benchmark.find(view)}
        classifiers = [each for name, each in site.classifiers.items() if name in names]
        return [benchmark.folder, stored[benchmark.name], classifiers]

    shared = [_code(), site.title, site.publish_truth]
    return {
        benchmark: hashlib.sha256(
            repr([shared, *map(facts, [benchmark, *benchmark.siblings])]).encode()
        ).hexdigest()
        for benchmark in site.benchmarks
    }


def record(benchmark: SiteBenchmark, fingerprint: str, pages: Sequence[Page]) -> dict[str, str]:
    """The file that tells the next build what these pages were, and what they were made from."""
    own = [[page.path, page.title, page.tab, page.summary] for page in pages if page.benchmark is benchmark]
    return {f"{benchmark.folder}/{RECORD}": json.dumps([fingerprint, own])}


def restore(
    benchmark: SiteBenchmark, fingerprint: str, earlier: Output
) -> tuple[list[Page], dict[str, bytes]] | None:
    """Pages with no template, for links and search, and the files as they were. None if anything differs."""
    made_from, pages = json.loads(earlier.kept(f"{benchmark.folder}/{RECORD}") or "[null, null]")
    if made_from != fingerprint:
        return None
    files = {path: earlier.kept(path) for path in earlier.written if path.startswith(f"{benchmark.folder}/")}
    figures = {found.decode() for content in files.values() for found in FIGURE.findall(content or b"")}
    files |= {path: earlier.kept(path) for path in figures}
    if None in files.values():
        return None
    return (
        [
            Page(path, title, "", benchmark=benchmark, tab=tab, summary=summary)
            for path, title, tab, summary in pages
        ],
        {path: content or b"" for path, content in files.items()},
    )


def _stored(site: Site) -> dict[str, list]:
    """A hash of each table's rows, by benchmark."""
    tables = site.rows(
        "SELECT table_name, list(column_name) AS columns FROM duckdb_columns JOIN duckdb_tables USING"
        f" (table_name, table_oid) WHERE table_name NOT IN {COVERED} GROUP BY ALL"
    )
    hashes = " UNION ALL ".join(
        f"SELECT '{name}' AS source, benchmark_id, sum(hash(own)) AS digest FROM store.{name} AS own"
        f" {OWNERS[key]} GROUP BY ALL"
        for name, columns in tables
        if (key := next((key for key in OWNERS if key in columns), None))
    )
    found = defaultdict(list)
    for row in site.rows(
        f"SELECT name, source, digest FROM ({hashes}) JOIN store.benchmarks USING (benchmark_id) ORDER BY ALL"
    ):
        found[row.name].append(row)
    return found


@cache
def _code() -> list[str]:
    files = (
        file for part in ("analysis", "registry", "reports", "site") for file in (PACKAGE / part).rglob("*")
    )
    code = b"".join(
        file.read_bytes() for file in sorted(files) if file.is_file() and "__pycache__" not in file.parts
    )
    return [
        hashlib.sha256(code).hexdigest(),
        *map(version, ("matplotlib", "mkdocs", "mkdocs-material", "numpy")),
    ]
