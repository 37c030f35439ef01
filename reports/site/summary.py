"""A copy of the registry with its results, and nothing about any single query or taxon."""

import struct
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
from duckdb import DuckDBPyConnection

from taxbench.registry.database import OFFLINE, literal
from taxbench.registry.definitions import create_schema
from taxbench.reports.site.contents import Site

# Only what is listed leaves the registry. The rest of `store` stays empty, and other views are dropped.
TABLES = {
    **dict.fromkeys(
        ("markers", "benchmarks", "ranks", "read_sets", "classifiers", "models", "tallies", "score_tallies"),
        "*",
    ),
    "runs": "* REPLACE (NULL AS log)",  # A log or a command can hold paths and query IDs.
    "traces": "* REPLACE ('' AS command)",
}
VIEWS = {
    *(
        "calibration",
        "calibration_error",
        "classifiers",
        "coverage_curve",
        "fold_metrics",
        "group_metrics",
        "metrics",
    ),
    *("novelty_counts", "reliability", "resources", "run_history", "runs", "weighted_metrics"),
}
# These read what is left out, so their rows are stored.
FROZEN = ("benchmarks", "differences", "intervals", "leaderboard", "novelty_ranks", "overlap", "read_sets")
MOST_PAIRED = 50


def summary_views(site: Site) -> list[str]:
    """`differences` has a row for every pair of runs, which on a large board is no summary."""
    large = any(len(read_set.runs) > MOST_PAIRED for read_set in site.scored_read_sets)
    return sorted({*VIEWS, *FROZEN} - ({"differences"} if large else set()))


def summary_file(site: Site) -> bytes:
    with TemporaryDirectory(prefix="taxbench-") as scratch:
        _write(site.connection, summary_views(site), file := Path(scratch, "summary.duckdb"))
        return _without_identifier(file.read_bytes())


def _without_identifier(file: bytes) -> bytes:
    """DuckDB gives a file a random identifier, which would make builds differ. Its older files have zeros.

    The header is 4,096 bytes: a checksum, then the words that it covers.
    """
    words = file[8:124] + bytes(16) + file[140:4096]
    checksum = 5381
    for (word,) in struct.iter_unpack("<Q", words):
        checksum ^= word * 0xBF58476D1CE4E5B9 % 2**64
    return struct.pack("<Q", checksum) + words + file[4096:]


def _write(source: DuckDBPyConnection, kept: list[str], file: Path) -> None:
    # Small blocks keep the file small, and one thread keeps its bytes the same.
    config: dict = OFFLINE | {
        "storage_compatibility_version": "v1.4.0",
        "default_block_size": 16384,
        "threads": 1,
    }
    with duckdb.connect(file, config=config) as copy:
        copy.begin()
        create_schema(copy)
        for table, columns in TABLES.items():
            _transfer(
                source, f"SELECT {columns} FROM store.{table}", copy, f"INSERT INTO store.{table} BY NAME"
            )
        views = copy.execute(
            "SELECT view_name, comment FROM duckdb_views WHERE schema_name = 'main' ORDER BY 1"
        )
        for view, grain in views.fetchall():
            if view not in kept:
                copy.execute(f"DROP VIEW {view}")
            elif view in FROZEN:
                _freeze(source, copy, view, grain)
        copy.commit()
        copy.execute("CHECKPOINT")


def _freeze(source: DuckDBPyConnection, copy: DuckDBPyConnection, view: str, grain: str) -> None:
    meanings = copy.execute(
        "SELECT column_name, comment FROM duckdb_columns WHERE schema_name = 'main' AND table_name ="
        f" '{view}'"
    ).fetchall()
    copy.execute(f"DROP VIEW {view}")
    _transfer(source, f"FROM {view}", copy, f"CREATE TABLE {view} AS")
    comments = [f'COMMENT ON COLUMN {view}."{column}" IS {literal(meaning)}' for column, meaning in meanings]
    copy.execute(";".join([f"COMMENT ON TABLE {view} IS {literal(grain)}", *comments]))


def _transfer(source: DuckDBPyConnection, query: str, copy: DuckDBPyConnection, statement: str) -> None:
    copy.register("arriving", source.sql(f"{query} ORDER BY ALL").to_arrow_table())
    copy.execute(f"{statement} FROM arriving")
    copy.unregister("arriving")
