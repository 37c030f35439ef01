"""Filling the count tables that the views read, from a run's calls."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from taxbench.registry.scoring.bootstrap import store_spreads

DERIVED_TABLES = ("patterns", "answers", "tallies", "score_tallies", "spreads", "resamples", "standings")


def score_runs(connection: DuckDBPyConnection, first: int, last: int) -> None:
    """Score the runs with ids from `first` to `last`, which must have no counts yet."""
    for step in ("answers", "tallies", "score_tallies"):
        _run_step(connection, step, first, last)
    store_spreads(connection, first, last)
    _run_step(connection, "standings", first, last)


def drop_scores(connection: DuckDBPyConnection, run_id: int) -> None:
    for table in DERIVED_TABLES:
        connection.execute(f"DELETE FROM store.{table} WHERE run_id = ?", [run_id])


def _run_step(connection: DuckDBPyConnection, step: str, first: int, last: int) -> None:
    sql = Path(__file__).with_name(f"{step}.sql").read_text("utf-8")
    # A script of several statements takes no parameters.
    connection.execute(sql.replace("$first", f"{first:d}").replace("$last", f"{last:d}"))
