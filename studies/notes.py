"""Notes that a benchmark's pages show."""

from collections.abc import Sequence
from typing import Literal

import pyarrow as pa
from pydantic import BaseModel

from taxbench.registry.transaction import Transaction


class Note(BaseModel, extra="forbid", strict=True):
    """Where a benchmark departs from its paper or, with a `classifier`, why that has no run."""

    note: str
    reads: str | None = None
    alphabet: Literal["nt", "aa"] | None = None
    classifier: str | None = None


def store_notes(tx: Transaction, benchmark_id: int, notes: Sequence[Note]) -> None:
    """Store a benchmark's notes in place of those that it had."""
    tx.sql.execute("DELETE FROM store.notes WHERE benchmark_id = ?", [benchmark_id])
    rows = [note.model_dump() | {"benchmark_id": benchmark_id, "note_no": n} for n, note in enumerate(notes)]
    tx.insert("notes", pa.Table.from_pylist(rows))
