"""Storing the findings that no view can give."""

from dataclasses import replace

import numpy as np
import pandas as pd

from taxbench.benchmarks.audit.search import IMPRECISE, MISLABEL, OFF_TARGET, imprecise_names, suspects
from taxbench.ingest.references.checklist import Checklist
from taxbench.ingest.references.library import Library
from taxbench.registry.transaction import Transaction
from taxbench.sequences.neighbours import Neighbours

NOT_COVERED = "not-covered"
NOT_SEARCHED = "not-searched"  # Only a checklist was applied, so the other findings are unknown.


def store_audit(
    tx: Transaction, benchmark_id: int, library: Library, checklist: Checklist | None
) -> Neighbours | None:
    """Search a reference and store what is found. Gives its index, if it has sequences.

    Without a checklist, the coverage of an earlier one stays.
    """
    _start_audit(tx, benchmark_id)
    imprecise = pd.DataFrame({"finding": IMPRECISE, "ref_no": np.flatnonzero(imprecise_names(library.names))})
    _replace_findings(tx, benchmark_id, [IMPRECISE, NOT_SEARCHED], imprecise)
    neighbours = None
    if library.records["sequence"].notna().any():
        neighbours = Neighbours(library.records["sequence"], library.alphabet)
        _replace_findings(tx, benchmark_id, [MISLABEL, OFF_TARGET], suspects(library, neighbours))
    if checklist:
        store_coverage(tx, benchmark_id, library, checklist)
    return neighbours


def store_coverage(tx: Transaction, benchmark_id: int, reference: Library, checklist: Checklist) -> None:
    """Store how many of a checklist's species the reference has, and those that it lacks."""
    names = pd.DataFrame(
        {rank: each.cat.remove_unused_categories() for rank, each in reference.names.items()}
    )
    missing, listed = checklist.missing(replace(reference, names=names)), len(checklist.species)
    _replace_findings(
        tx, benchmark_id, [NOT_COVERED], pd.DataFrame({"finding": NOT_COVERED, "detail": missing})
    )
    _start_audit(tx, benchmark_id)
    tx.sql.execute(
        "UPDATE store.audits SET checklist_species = ?, checklist_covered = ? WHERE benchmark_id = ?",
        [listed, listed - len(missing), benchmark_id],
    )


def _start_audit(tx: Transaction, benchmark_id: int) -> None:
    if not tx.sql.execute("FROM store.audits WHERE benchmark_id = ?", [benchmark_id]).fetchall():
        tx.sql.execute("INSERT INTO store.audits (benchmark_id) VALUES (?)", [benchmark_id])
        _replace_findings(tx, benchmark_id, [], pd.DataFrame({"finding": [NOT_SEARCHED]}))


def _replace_findings(tx: Transaction, benchmark_id: int, kinds: list[str], rows: pd.DataFrame) -> None:
    tx.sql.execute(
        "DELETE FROM store.findings WHERE benchmark_id = ? AND list_contains(?, finding)",
        [benchmark_id, kinds],
    )
    if len(rows):
        tx.insert("findings", rows.assign(benchmark_id=benchmark_id))
