"""The suite's benchmarks that a registry has."""

import hashlib
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from taxbench.common.paths import PathLike, registry_path
from taxbench.registry.database import reading

STORED = """
SELECT name, (parameters ->> '$.suite.version')::INTEGER, parameters ->> '$.suite.checksum',
    (SELECT count(*) FROM store.refs WHERE benchmark_id = suite.benchmark_id),
    (SELECT count(*) FROM store.queries WHERE benchmark_id = suite.benchmark_id AND query_set = 'main'),
    (SELECT list(reads ORDER BY read_set_id) FROM store.read_sets
        WHERE benchmark_id = suite.benchmark_id AND alphabet = 'nt')
FROM store.benchmarks AS suite
WHERE json_exists(parameters, '$.suite')
ORDER BY name
"""
# All that a classifier sees and is scored on, in an order that no machine changes.
CONTENT = [
    "SELECT checksum FROM store.benchmarks WHERE benchmark_id = $1",
    "SELECT checksum FROM store.query_sets WHERE benchmark_id = $1 AND name = 'main'",
    "SELECT sequence FROM store.ref_sequences WHERE benchmark_id = $1 AND alphabet = 'nt' ORDER BY ref_no",
    "SELECT reads || checksum FROM store.read_sets"
    " WHERE benchmark_id = $1 AND alphabet = 'nt' AND reads IN ('full', 'short') ORDER BY reads",
    "SELECT concat_ws(' ', sample_no, query_no, count) FROM store.sample_counts"
    " WHERE benchmark_id = $1 ORDER BY sample_no, query_no",
    "SELECT concat_ws(' ', sample_no, key, round(share * 1e6)::INTEGER)"
    " FROM store.expected_taxa JOIN store.taxa USING (benchmark_id, taxon_id)"
    " WHERE benchmark_id = $1 ORDER BY sample_no, taxon_id",
]


class SuiteBenchmark(NamedTuple):
    version: int
    checksum: str
    references: int
    queries: int
    reads: list[str]


def stored_suite(db: PathLike | None) -> dict[str, SuiteBenchmark]:
    """By name. A registry that does not exist yet has none."""
    if not registry_path(db).exists():
        return {}
    with reading(db) as connection:
        return {name: SuiteBenchmark(*facts) for name, *facts in connection.execute(STORED).fetchall()}


def suite_checksum(connection: DuckDBPyConnection, name: str) -> str:
    [key] = connection.execute("SELECT benchmark_id FROM store.benchmarks WHERE name = ?", [name]).fetchall()
    lines = (line for query in CONTENT for (line,) in connection.execute(query, key).fetchall())
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()
