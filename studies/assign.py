"""From a library and unlabelled reads to a folder of names with a stated error."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

import pandas as pd

from taxbench.analysis.assignment.naming import name_reads
from taxbench.analysis.assignment.result import Assignment
from taxbench.analysis.assignment.reuse import from_folder, from_library, learn_or_reuse
from taxbench.analysis.assignment.tools import Tools
from taxbench.classifiers.read_survey import ReadSurvey, survey_reads
from taxbench.common.errors import TaxbenchError
from taxbench.common.outputs import writing_folder
from taxbench.common.paths import PathLike
from taxbench.ingest.counts import read_counts
from taxbench.ingest.references import LibraryOptions, read_library
from taxbench.ingest.references.checklist import read_checklist
from taxbench.ingest.references.fasta import BATCH
from taxbench.ingest.text.source import Source, TableLike, path_of
from taxbench.reports.assignment.outputs import write_outputs

log = logging.getLogger("taxbench")


def assign(
    reads: TableLike,
    reference: TableLike,
    *,
    out: PathLike,
    reference_taxonomy: TableLike | None = None,
    max_error: float = 0.05,
    counts: TableLike | None = None,
    primers: str | None = None,
    checklist: TableLike | None = None,
    classifiers: PathLike | Sequence[PathLike] = (),
    threads: int = 1,
    ranks: str | Sequence[str] | None = None,
    overwrite: bool = False,
    **options: Unpack[LibraryOptions],
) -> Assignment:
    """Name as many reads as can be within `max_error` at each rank, and write the tables and report to `out`.

    With `counts`, the target holds by reads too.
    `reference` is a library, or the folder of an earlier `assign`, whose learning is then used again. So is
    that in `out`, if it is of the same library, region and classifiers.
    """
    if not 0 < max_error < 1:
        raise TaxbenchError(f"The error must lie between 0 and 1, not {max_error:g}.\nGive 5% as 0.05.")
    if threads < 1:
        raise TaxbenchError(f"threads must be at least 1, not {threads}.")
    source = Source(reads)
    sequences = _sequences(survey := survey_reads(source, BATCH))
    table = None if counts is None else read_counts(counts, sequences.index, sequences.tolist())
    abundance = None if table is None else table.totals
    local = None if checklist is None else read_checklist(checklist)
    listed = [classifiers] if isinstance(classifiers, str | os.PathLike) else classifiers
    if (folder := path_of(reference)) and Path(folder).is_dir():
        if reference_taxonomy is not None or ranks or any(options.values()):
            raise TaxbenchError(f"{folder} has its library ready.\nLeave out the options for reading one.")
        origin = from_folder(Path(folder), primers, threads)
    else:
        library = read_library(reference, reference_taxonomy, ranks=ranks, **options)
        origin = from_library(library, primers, Path(out), threads)
    survey.require_alphabet(origin.library.alphabet, "library")
    if local:
        local.marks(origin.library)  # It refuses a checklist that does not suit, before the long work.
    tools = Tools.find(listed or origin.classifiers, survey.alphabet)
    inputs = [reads, reference, reference_taxonomy, counts, checklist, options.get("taxdump"), *listed]
    with writing_folder(out, "assign", overwrite=overwrite, inputs=inputs) as draft:
        learned, placed = learn_or_reuse(origin, sequences.unique().tolist(), tools, threads, draft)
        assignment = name_reads(sequences, placed, learned, tools, max_error, abundance, threads)
        log.info("Writing the tables and the report.")
        write_outputs(assignment, draft, counts=table, checklist=local, reads_name=source.name)
    return assignment


def _sequences(survey: ReadSurvey) -> pd.Series:
    """The sequences by ID."""
    records = pd.concat(survey.batches()).drop_duplicates("id")
    sequences = records.set_index("id")["sequence"].fillna("")
    if (sequences == "").all():
        raise survey.source.error(None, "none of its reads has a sequence.", "Check the file.")
    return sequences
