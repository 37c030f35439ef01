"""Storing each read's identity to the nearest reference of its fold."""

import numpy as np
import pandas as pd

from taxbench.benchmarks.read_sets import load_reference_sequences
from taxbench.benchmarks.stored import frame
from taxbench.registry.records import ReadSet
from taxbench.registry.transaction import Transaction
from taxbench.sequences.neighbours import Neighbours

UNMEASURED = """
SELECT query_no, fold, sequence
FROM store.reads JOIN store.queries USING (query_no)
WHERE read_set_id = ? AND benchmark_id = ? AND sequence IS NOT NULL AND nearest_identity IS NULL
ORDER BY query_no
"""
MEASURED = """
SELECT 1 FROM store.reads JOIN store.read_sets USING (read_set_id)
WHERE benchmark_id = ? AND nearest_identity IS NOT NULL LIMIT 1
"""


def measure_if_usual(tx: Transaction, record: ReadSet) -> None:
    """Measure a new read set if the benchmark's others were: it was split, or has been audited."""
    if tx.sql.execute(MEASURED, [record.benchmark_id]).fetchall():
        measure_identities(tx, record)


def measure_identities(tx: Transaction, record: ReadSet, neighbours: Neighbours | None = None) -> None:
    """Measure the reads that have no identity yet. `neighbours` is the reference's index, if at hand."""
    benchmark_id = record.benchmark_id
    reads = frame(tx.sql, UNMEASURED, [record.read_set_id, benchmark_id])
    references = load_reference_sequences(tx.sql, benchmark_id, record.alphabet)["sequence"]
    if reads.empty or references.isna().all():
        return
    held_out = frame(tx.sql, "SELECT fold, ref_no FROM store.held_out WHERE benchmark_id = ?", [benchmark_id])
    hidden = np.zeros((pd.concat([held_out["fold"], reads["fold"]]).max(), len(references)), bool)
    hidden[held_out["fold"] - 1, held_out["ref_no"]] = True
    neighbours = neighbours or Neighbours(references, record.alphabet)
    identity = neighbours.nearest_by_fold(reads["sequence"], reads["fold"].to_numpy(), hidden)
    tx.sql.register("measured", reads[["query_no"]].assign(identity=identity))
    tx.sql.execute(
        "UPDATE store.reads SET nearest_identity = identity FROM measured"
        " WHERE read_set_id = ? AND reads.query_no = measured.query_no",
        [record.read_set_id],
    )
    tx.sql.unregister("measured")
