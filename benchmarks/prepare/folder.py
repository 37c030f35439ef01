"""Writing a prepared library in the form that a classifier is trained on."""

import logging
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from taxbench.benchmarks.export.dialects import DIALECTS, Reference, write_table_file
from taxbench.benchmarks.filters import Filters
from taxbench.benchmarks.prepare.library import PreparedLibrary, prepare_library
from taxbench.common.outputs import writing_folder
from taxbench.common.paths import PathLike
from taxbench.ingest.references import read_library
from taxbench.ingest.references.checklist import read_checklist
from taxbench.ingest.references.fasta import stream_fasta
from taxbench.ingest.text.source import Source, TableLike
from taxbench.registry.lookup import one_of
from taxbench.sequences.primers import MISMATCHES, parse_primers


def prepare(
    library: TableLike,
    *,
    out: PathLike,
    taxonomy: TableLike | None = None,
    dialect: str = "fasta",
    primers: str | Sequence[str] | None = None,
    mismatches: int = MISMATCHES,
    open_ends: bool = False,
    reads: TableLike | None = None,
    checklist: TableLike | None = None,
    dereplicate: bool = True,
    min_length: int | None = None,
    max_length: int | None = None,
    max_ambiguous: int | None = None,
    drop: str | Sequence[str] | None = None,
    min_per_taxon: str | int | None = None,
    ranks: str | Sequence[str] | None = None,
    format: str | None = None,
    taxdump: PathLike | None = None,
    bold_marker: str | None = None,
    overwrite: bool = False,
) -> PreparedLibrary:
    """Write a library in a tool's `dialect`: cut, dereplicated, filtered and limited to a `checklist`.

    It is cut between the `primers`, or else to where the FASTA `reads` align. `out` also gets `left_out.tsv`
    with the reasons, `findings.tsv` with the records worth checking, and `ids.tsv` with the dialect's IDs.
    """
    write = DIALECTS[one_of(dialect, list(DIALECTS), "dialect")]
    pair = parse_primers(primers, mismatches, open_ends) if primers else None
    local = None if checklist is None else read_checklist(checklist)
    sample = None if reads is None else _sequences(reads)
    records = read_library(
        library, taxonomy, ranks=ranks, format=format, taxdump=taxdump, bold_marker=bold_marker
    )
    for note in records.notes:
        logging.getLogger("taxbench").info(note)
    filters = Filters(min_length, max_length, max_ambiguous, dereplicate, drop, min_per_taxon)
    prepared = prepare_library(
        records, reads=sample, primers=pair, checklist=local, dereplicate=dereplicate, filters=filters
    )
    inputs = [library, taxonomy, reads, checklist, taxdump]
    with writing_folder(out, "library", overwrite=overwrite, inputs=inputs) as draft:
        write(reference := Reference.of(prepared.library), draft)
        _write_lists(prepared, reference, dialect, draft)
    return prepared


def _sequences(fasta: TableLike) -> list[str]:
    return [read for batch, _ in stream_fasta(Source(fasta)) for read in batch["sequence"].tolist()]


def _write_lists(prepared: PreparedLibrary, reference: Reference, dialect: str, folder: Path) -> None:
    write_table_file(folder / "left_out.tsv", prepared.left_out)
    write_table_file(folder / "findings.tsv", prepared.findings())
    if dialect != "fasta":
        ids = pd.DataFrame({"written_id": reference.ids, "id": reference.records["id"]})
        write_table_file(folder / "ids.tsv", ids)
