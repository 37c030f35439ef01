"""Scoring runs in batches: new ones as they are stored, and all of them when the scoring has changed."""

from dataclasses import dataclass, field
from itertools import groupby

import pyarrow as pa
from duckdb import DuckDBPyConnection

from taxbench.registry.checksums import calls_checksum
from taxbench.registry.scoring import score_runs
from taxbench.taxonomy.spelling import stored_key

BATCH_CALLS = 1_000_000
SCORED = """
SELECT run_id, count(depth), count(name)
FROM store.runs LEFT JOIN store.calls USING (run_id)
WHERE status IN ('active', 'withdrawn')
GROUP BY run_id
ORDER BY run_id
"""
BY_CONSENSUS = """
UPDATE store.runs SET score = 'consensus'
WHERE score IS NULL AND run_id IN (SELECT run_id FROM store.calls WHERE consensus IS NOT NULL)
"""
CALLS = "SELECT * EXCLUDE (run_id) FROM store.calls WHERE run_id = {run_id} ORDER BY depth, query_no"


@dataclass
class Unscored:
    """The runs that wait for their counts. Several at once are scored faster."""

    connection: DuckDBPyConnection
    calls: dict[int, int] = field(default_factory=dict)  # how many, by run

    def add(self, run_id: int, calls: int) -> None:
        self.calls[run_id] = calls
        if sum(self.calls.values()) > BATCH_CALLS:
            self.score()

    def score(self) -> None:
        # Each unbroken stretch of ids is a batch: a run between two stretches has no calls to score.
        for _, stretch in groupby(enumerate(sorted(self.calls)), lambda pair: pair[1] - pair[0]):
            ids = [run_id for _, run_id in stretch]
            score_runs(self.connection, ids[0], ids[-1])
        self.calls.clear()


def rescore(connection: DuckDBPyConnection) -> None:
    """Work out again all that follows from names and calls. The count tables must be empty."""
    _update_keys(connection)
    connection.execute(BY_CONSENSUS)
    unscored = Unscored(connection)
    for run_id, calls, unknown_names in connection.execute(SCORED).fetchall():
        if unknown_names:
            checksum = calls_checksum(connection.sql(CALLS.format(run_id=run_id)).to_arrow_table())
            connection.execute(
                "UPDATE store.runs SET calls_checksum = ? WHERE run_id = ?", [checksum, run_id]
            )
        unscored.add(run_id, calls)
    unscored.score()


def _update_keys(connection: DuckDBPyConnection) -> None:
    """A benchmark's taxa are frozen, so one whose name would now be no name keeps its key."""
    stored = connection.execute("SELECT DISTINCT name, key FROM store.taxa").fetchall()
    changed = {name: new for name, key in stored if (new := stored_key(name)) not in ("", key)}
    if changed:
        connection.register("new_keys", pa.table({"name": list(changed), "key": list(changed.values())}))
        connection.execute(
            "UPDATE store.taxa SET key = new_keys.key FROM new_keys WHERE taxa.name = new_keys.name"
        )
        connection.unregister("new_keys")
