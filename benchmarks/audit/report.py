"""Auditing a library file or a benchmark's reference."""

import logging
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from taxbench.benchmarks.add import store_reference
from taxbench.benchmarks.audit.findings import store_audit
from taxbench.benchmarks.identities import measure_identities
from taxbench.benchmarks.prepare.library import prepare_library
from taxbench.benchmarks.read_sets import load_reference_sequences
from taxbench.benchmarks.stored import frame, load_taxonomy
from taxbench.common.errors import TaxbenchError
from taxbench.common.paths import PathLike
from taxbench.common.printable import Printable
from taxbench.ingest.references import LibraryOptions, read_library
from taxbench.ingest.references.checklist import read_checklist
from taxbench.ingest.references.library import Library
from taxbench.ingest.text.source import TableLike
from taxbench.registry.lookup import find_read_set
from taxbench.registry.records import Benchmark, ReadSet
from taxbench.registry.transaction import Transaction, transaction
from taxbench.sequences.primers import MISMATCHES, parse_primers
from taxbench.taxonomy.names import tidy_column

log = logging.getLogger("taxbench")


@dataclass
class Audit(Printable):
    """The rows of the views `audit_ranks`, `audit_summary` and `audit_findings` for one library."""

    tables = ("ranks", "summary")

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
    file: TableLike | None = None,
    *,
    taxonomy: TableLike | None = None,
    benchmark: str | None = None,
    checklist: TableLike | None = None,
    primers: str | Sequence[str] | None = None,
    mismatches: int = MISMATCHES,
    open_ends: bool = False,
    ranks: str | Sequence[str] | None = None,
    format: str | None = None,
    taxdump: PathLike | None = None,
    bold_marker: str | None = None,
    db: PathLike | None = None,
) -> Audit:
    """Audit a library `file`, which touches no registry, or the reference of a `benchmark`.

    A benchmark's audit is stored, for the views and the site, with each read's identity to its nearest
    reference. With `primers`, a file's amplicons are audited in place of its whole sequences.
    """
    options = LibraryOptions(format=format, taxdump=taxdump, bold_marker=bold_marker)
    if (file is None) == (benchmark is None):
        raise TaxbenchError("Name one thing to audit: a file, or a benchmark with --benchmark.")
    if primers and file is None:
        raise TaxbenchError(
            "--primers is for a file.\nFor a benchmark of amplicons, use `benchmark split --primers`."
        )
    pair = parse_primers(primers, mismatches, open_ends) if primers else None
    local = read_checklist(checklist) if checklist is not None else None
    if file is None:
        with transaction(db) as tx:
            read_set = find_read_set(tx.sql, str(benchmark))
            library = _stored_library(tx, read_set.benchmark_id, read_set.benchmark, read_set.alphabet)
            neighbours = store_audit(tx, read_set.benchmark_id, library, local)
            for each in tx.find(ReadSet, benchmark_id=read_set.benchmark_id):
                measure_identities(tx, each, neighbours if each.alphabet == read_set.alphabet else None)
            return _report(tx, read_set.benchmark, library)
    library = read_library(file, taxonomy, ranks=ranks, keep_repeats=True, **options)
    for note in library.notes:
        log.info(note)
    if pair:
        library = prepare_library(library, primers=pair, dereplicate=False).library
    # The checks are views, so the file goes through a registry of its own.
    with (
        tempfile.TemporaryDirectory(prefix="taxbench-") as scratch,
        transaction(Path(scratch) / "audit.duckdb", create=True, dry_run=True) as tx,
    ):
        record = store_reference(tx, Benchmark(name="library", marker="any"), library, None)
        store_audit(tx, record.benchmark_id, library, local)
        return _report(tx, record.name, library)


def _stored_library(tx: Transaction, benchmark_id: int, name: str, alphabet: str) -> Library:
    taxonomy = load_taxonomy(tx.sql, benchmark_id)
    names = taxonomy.names(taxonomy.lineages[taxonomy.references.to_numpy()])
    tidy = pd.DataFrame({rank: tidy_column(names[rank]) for rank in names})
    records = load_reference_sequences(tx.sql, benchmark_id, alphabet)
    return Library(name, records, tidy, pd.DataFrame(index=records.index), alphabet)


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
