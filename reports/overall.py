"""The classifiers over all benchmarks, in order."""

from typing import TYPE_CHECKING, Any

from duckdb import DuckDBPyConnection

from taxbench.common.errors import TaxbenchError
from taxbench.common.paths import PathLike
from taxbench.common.wording import counted
from taxbench.registry.database import reading
from taxbench.reports.leaderboard import Standings, named_rows
from taxbench.reports.wording import listed

if TYPE_CHECKING:
    import pandas as pd

# Views that read each other are worked out once, each from the tables before it.
ONCE = """
CREATE TEMP TABLE IF NOT EXISTS overall_benchmarks AS FROM overall_benchmarks;
CREATE TEMP TABLE IF NOT EXISTS overall_cells AS FROM overall_cells;
CREATE TEMP TABLE overall_standings AS FROM store.overall_standings;
CREATE TEMP TABLE overall AS SELECT * EXCLUDE (left_out) FROM overall_standings WHERE len(left_out) = 0;
CREATE TEMP TABLE overall_untuned AS FROM overall_standings WHERE len(left_out) > 0
"""
UNTUNED = """
SELECT * EXCLUDE (left_out) FROM overall_untuned
WHERE left_out = (SELECT list_sort(list(DISTINCT benchmark)) FROM overall_cells WHERE tuned)
"""


def overall(*, untuned: bool = False, db: PathLike | None = None) -> "pd.DataFrame":
    """List the classifiers by their mean balanced accuracy over the benchmarks and their lowest three ranks.

    `untuned` leaves out each benchmark on whose library any classifier's defaults were chosen.
    """
    return overall_standings(untuned=untuned, db=db).frame()


def overall_standings(*, untuned: bool = False, db: PathLike | None = None) -> Standings:
    with reading(db) as connection:
        query = "SELECT benchmark, bool_or(tuned) FROM overall_cells GROUP BY ALL ORDER BY ALL"
        tuned = dict(connection.execute(query).fetchall())
        left_out = [name for name in tuned if untuned and tuned[name]]
        if left_out and len(left_out) == len(tuned):
            raise TaxbenchError(
                "Some classifier was tuned on each benchmark, so none is left.\n"
                "The view overall_untuned leaves out those of one classifier at a time."
            )
        result = connection.execute(f"{UNTUNED if left_out else 'FROM overall'} ORDER BY position")
        columns, rows = named_rows(result)
    title = f"Overall: {counted(len(tuned) - len(left_out), 'benchmark')}"
    return Standings(
        title + (f", without {listed(left_out)}" if left_out else ""), columns, rows, _notes(rows)
    )


def store_overall(connection: DuckDBPyConnection) -> None:
    """Cover the overall views with temporary tables."""
    connection.execute(ONCE)


def _notes(rows: list[dict[str, Any]]) -> list[str]:
    if not rows:
        return [
            "No classifier has been run on a benchmark that counts. The view overall_benchmarks lists them."
        ]
    notes = ["The score is mean balanced accuracy over each benchmark's lowest three ranks."]
    if any(row["benchmarks_scored"] < row["benchmarks"] for row in rows):
        notes.append("A missing or failed run counts as 0.")
    if any(row["benchmarks_tuned"] for row in rows):
        notes.append(
            "tuned: the benchmarks on whose libraries its defaults were chosen. "
            "`taxbench leaderboard --overall --untuned` leaves them out."
        )
    return notes
