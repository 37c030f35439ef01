"""The health of a reference library."""

import logging
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd

from taxbench.benchmarks.add import only_options, store_reference
from taxbench.benchmarks.audit.search import IMPRECISE, imprecise_names, suspects
from taxbench.benchmarks.identities import measure_identities
from taxbench.benchmarks.read_sets import load_reference_sequences
from taxbench.benchmarks.stored import frame, load_taxonomy
from taxbench.common.errors import TaxbenchError
from taxbench.common.paths import PathLike
from taxbench.ingest.references import LibraryOptions, read_library
from taxbench.ingest.references.checklist import Checklist, read_checklist
from taxbench.ingest.references.library import Library
from taxbench.registry.lookup import find_read_set
from taxbench.registry.records import Benchmark, ReadSet
from taxbench.registry.transaction import Transaction, transaction
from taxbench.sequences.neighbours import Neighbours
from taxbench.taxonomy.names import tidy_column

log = logging.getLogger("taxbench")

NOT_COVERED = "not-covered"


@dataclass
class Audit:
    """The rows of the views `audit_ranks`, `audit_summary` and `audit_findings` for one library."""

    name: str
    records: int
    ranks: pd.DataFrame
    summary: pd.DataFrame
    findings: pd.DataFrame
    checklist_species: int | None
    checklist_covered: int | None

    def __str__(self) -> str:
        text = f"{self.name}: {self.records:,} records."
        if (listed := self.checklist_species) and (covered := self.checklist_covered) is not None:
            text += f" They cover {covered:,} of the checklist's {listed:,} species ({covered / listed:.1%})."
        return text


def audit(
    file: PathLike | None = None,
    *,
    taxonomy: PathLike | None = None,
    benchmark: str | None = None,
    checklist: PathLike | None = None,
    ranks: str | Sequence[str] | None = None,
    db: PathLike | None = None,
    **options: Unpack[LibraryOptions],
) -> Audit:
    """Audit a library `file`, which touches no registry, or the reference of a `benchmark`.

    A benchmark's audit is stored, for the views and the site, with each read's identity to its nearest
    reference.
    """
    only_options(options, LibraryOptions)
    if (file is None) == (benchmark is None):
        raise TaxbenchError("Name one thing to audit: a file, or a benchmark with --benchmark.")
    local = read_checklist(checklist) if checklist is not None else None
    if file is None:
        with transaction(db) as tx:
            read_set = find_read_set(tx.sql, str(benchmark))
            library = _stored_library(tx, read_set.benchmark_id, read_set.benchmark, read_set.alphabet)
            neighbours = _store_audit(tx, read_set.benchmark_id, library, local)
            for each in tx.find(ReadSet, benchmark_id=read_set.benchmark_id):
                measure_identities(tx, each, neighbours if each.alphabet == read_set.alphabet else None)
            return _report(tx, read_set.benchmark, library)
    library = read_library(file, taxonomy, ranks=ranks, keep_repeats=True, **options)
    for note in library.notes:
        log.info(note)
    # The checks are views, so the file goes through a registry of its own.
    with (
        tempfile.TemporaryDirectory(prefix="taxbench-") as scratch,
        transaction(Path(scratch) / "audit.duckdb", create=True, dry_run=True) as tx,
    ):
        record = store_reference(tx, Benchmark(name="library", marker="any"), library, None)
        _store_audit(tx, record.benchmark_id, library, local)
        return _report(tx, record.name, library)


def _stored_library(tx: Transaction, benchmark_id: int, name: str, alphabet: str) -> Library:
    taxonomy = load_taxonomy(tx.sql, benchmark_id)
    names = taxonomy.names(taxonomy.lineages[taxonomy.references.to_numpy()])
    tidy = pd.DataFrame({rank: tidy_column(names[rank]) for rank in names})
    records = load_reference_sequences(tx.sql, benchmark_id, alphabet)
    return Library(name, records, tidy, pd.DataFrame(index=records.index), alphabet)


def _store_audit(
    tx: Transaction, own: int, library: Library, checklist: Checklist | None
) -> Neighbours | None:
    """Without a checklist, the coverage of an earlier one stays."""
    findings = [
        pd.DataFrame({"finding": IMPRECISE, "ref_no": np.flatnonzero(imprecise_names(library.names))})
    ]
    neighbours = None
    if library.records["sequence"].notna().any():
        findings.append(
            suspects(library, neighbours := Neighbours(library.records["sequence"], library.alphabet))
        )
    tx.sql.execute(
        "DELETE FROM store.findings WHERE benchmark_id = ? AND (ref_no IS NOT NULL OR ?)",
        [own, bool(checklist)],
    )
    tx.sql.execute(
        "INSERT INTO store.audits (benchmark_id) SELECT ? EXCEPT SELECT benchmark_id FROM store.audits", [own]
    )
    if checklist:
        missing, listed = checklist.missing(library), len(checklist.species)
        findings.append(pd.DataFrame({"finding": NOT_COVERED, "detail": missing}))
        tx.sql.execute(
            "UPDATE store.audits SET checklist_species = ?, checklist_covered = ? WHERE benchmark_id = ?",
            [listed, listed - len(missing), own],
        )
    for rows in findings:
        if len(rows):
            tx.insert("findings", rows.assign(benchmark_id=own))
    return neighbours


def _report(tx: Transaction, benchmark: str, library: Library) -> Audit:
    def rows(view: str, order: str) -> pd.DataFrame:
        return frame(
            tx.sql,
            f"SELECT * EXCLUDE (benchmark) FROM {view} WHERE benchmark = ? ORDER BY {order}",
            [benchmark],
        )

    [coverage] = tx.sql.execute(
        "SELECT checklist_species, checklist_covered FROM audits WHERE benchmark = ?", [benchmark]
    ).fetchall()
    ranks = rows("audit_ranks", "depth").drop(columns="depth")
    summary = rows("audit_summary", "finding").astype({"flagged": "Int64"})
    return Audit(library.file, len(library), ranks, summary, rows("audit_findings", "ALL"), *coverage)
