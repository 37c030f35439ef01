"""A copy of the registry with its results, and nothing about any single query or taxon."""

from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
from duckdb import DuckDBPyConnection

from taxbench.registry.connection import OFFLINE
from taxbench.registry.definitions import SCHEMA, create_derived_tables
from taxbench.registry.quoting import literal
from taxbench.registry.versions import VIEWS
from taxbench.reports.leaderboard import NOVEL_SHARES
from taxbench.reports.site.contents import Site

OPEN_RUNS = """run_id IN (
    SELECT run_id FROM store.run_ranks JOIN store.benchmarks USING (benchmark_id) WHERE NOT private_truth
)"""
# Only what is listed leaves the registry. The other tables of `store` stay empty.
TABLES = {
    "format": "FROM store.format",
    "benchmarks": "SELECT * REPLACE (NULL AS parameters, '' AS checksum) FROM store.benchmarks",
    "ranks": "FROM store.ranks",
    "read_sets": "SELECT * REPLACE (NULL AS parameters, '' AS checksum) FROM store.read_sets",
    "tallies": f"FROM store.tallies WHERE {OPEN_RUNS}",
    "score_tallies": f"FROM store.score_tallies WHERE {OPEN_RUNS}",
}
# These read what is left out, so their rows are stored.
FROZEN = {
    view: f"FROM {view}"
    for view in (
        *("benchmarks", "classifiers", "differences", "intervals", "leaderboard", "length_metrics"),
        *("metrics", "overall", "overall_benchmarks", "overall_cells", "overall_untuned"),
        *("community_means", "community_metrics", "richness"),
        *("novelty_counts", "novelty_ranks", "overlap", "read_sets", "resources", "runs", "benchmark_notes"),
    )
} | {"run_history": "SELECT * REPLACE (NULL::VARCHAR AS log) FROM run_history"}  # A log can hold query IDs.
# These have many rows, and are worked out from the tallies. Each comes after those that it reads.
HELPERS = ("partitions", "metric_terms", "metric_parts", "metrics_by", "confidence_steps")
COMPUTED = (
    *("calibration", "reliability", "calibration_error", "coverage_curve"),
    *("fold_metrics", "group_metrics", "weighted_metrics"),
)
MOST_PAIRED = 50

# The resamples are left out, so the leaderboards are stored at each share that the site offers.
MIXES = """
CREATE MACRO store.ordered(shares) AS TABLE
FROM store.mixes
WHERE asked_share IS NOT DISTINCT FROM shares[1]::DOUBLE;

CREATE MACRO leaderboard_at(share) AS TABLE
SELECT * EXCLUDE (asked_share) FROM store.ordered([CASE
    WHEN share IS NULL OR share::DOUBLE IN ({shares}) THEN share
    ELSE error('This summary has the novel shares {shares} and NULL. Others need the registry.')
END]);
"""
COMMENTS = """
SELECT view_name, views.comment, column_name, columns.comment
FROM duckdb_views() AS views JOIN duckdb_columns() AS columns ON table_oid = view_oid
WHERE views.database_name = current_database() AND views.schema_name = 'main' AND NOT views.internal
"""


def summary_views(site: Site) -> list[str]:
    """The views that the summary has. On a large leaderboard, `differences` has too many pairs of runs."""
    large = any(len(read_set.runs) > MOST_PAIRED for read_set in site.scored_read_sets)
    return sorted({*COMPUTED, *FROZEN} - ({"differences"} if large else set()))


def summary_file(site: Site) -> bytes:
    # Small blocks keep the file small.
    config: dict = OFFLINE | {"storage_compatibility_version": "v1.4.0", "default_block_size": 16384}
    with TemporaryDirectory(prefix="taxbench-") as scratch:
        with duckdb.connect(file := Path(scratch, "summary.duckdb"), config=config) as copy:
            copy.begin()
            _fill(site.connection, copy, summary_views(site))
            _describe(site.connection, copy, summary_views(site))
            copy.commit()
        return file.read_bytes()


def _fill(source: DuckDBPyConnection, copy: DuckDBPyConnection, kept: list[str]) -> None:
    copy.execute(SCHEMA.read_text("utf-8"))
    create_derived_tables(copy)
    transfers = {
        **{f"INSERT INTO store.{table} BY NAME": query for table, query in TABLES.items()},
        **{f"CREATE TABLE {view} AS": query for view, query in FROZEN.items() if view in kept},
        "CREATE TABLE store.run_ranks AS": "FROM store.run_ranks",
        "CREATE TABLE store.mixes AS": "FROM mixes",
    }
    for statement, query in transfers.items():
        copy.register("arriving", source.sql(f"{query} ORDER BY ALL").to_arrow_table())
        copy.execute(f"{statement} FROM arriving")
        copy.unregister("arriving")
    for view in (*(f"store/{helper}" for helper in HELPERS), *COMPUTED):
        copy.execute((VIEWS / f"{view}.sql").read_text("utf-8"))
    copy.execute(MIXES.format(shares=", ".join(str(share) for share in NOVEL_SHARES if share is not None)))


def _describe(source: DuckDBPyConnection, copy: DuckDBPyConnection, kept: list[str]) -> None:
    statements = set()
    for view, grain, column, meaning in source.execute(COMMENTS).fetchall():
        if view in kept:
            statements.add(f"COMMENT ON {'TABLE' if view in FROZEN else 'VIEW'} {view} IS {literal(grain)}")
            statements.add(f'COMMENT ON COLUMN {view}."{column}" IS {literal(meaning)}')
    copy.execute(";".join(sorted(statements)))
