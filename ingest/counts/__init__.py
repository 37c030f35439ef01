"""A feature table, which counts each sequence in each sample: text either way round, BIOM, .qza or .rds."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from taxbench.common.errors import InputError
from taxbench.common.wording import counted
from taxbench.ingest.counts.delimited import read_delimited
from taxbench.ingest.counts.features import FeatureTable, ReadFinder
from taxbench.ingest.counts.opening import open_features
from taxbench.ingest.text.source import Source, TableLike, name_of

log = logging.getLogger("taxbench")


@dataclass
class SampleCounts:
    """`values` has a row for each of the `samples`, and a column for each read, in the reads' order."""

    file: str
    samples: list[str]
    values: csr_array

    @property
    def totals(self) -> np.ndarray:
        """Each read's count over all samples."""
        return self.values.sum(axis=0)


def read_counts(file: TableLike, ids: pd.Index, sequences: Sequence[str] | None = None) -> SampleCounts:
    """The counts of the reads with these `ids`. A table that counts any other sequence is refused."""
    name, find = name_of(file), ReadFinder(ids, sequences)
    if isinstance(table := open_features(file), Source):
        table = read_delimited(table, find)
    elif find.matches(table.samples) > find.matches(table.features):
        table = FeatureTable(table.samples, table.features, csr_array(table.values.T))
    return _of_reads(table, find, name)


def _of_reads(table: FeatureTable, find: ReadFinder, file: str) -> SampleCounts:
    if not (np.isfinite(table.values.data) & (table.values.data >= 0)).all():
        raise InputError(file, None, "some counts are negative or not numbers.", "Give the raw counts.")
    if not table.values.sum():
        raise InputError(file, None, "it has no counts above 0.", "Give a table of sequences by samples.")
    if len(twice := table.samples[table.samples.duplicated()]):
        raise InputError(file, None, f'two samples are named "{twice[0]}".', "Give each its own name.")
    found = find(table.features)
    _refuse_strangers(table, found, find.ids, file)
    rows = np.flatnonzero(found >= 0)
    if len(twice := table.features[rows][pd.Index(found[rows]).duplicated()]):
        advice = "Give a table of sequences by samples, with each sequence once."
        raise InputError(file, None, f'"{_brief(twice[0])}" is counted twice.', advice)
    if absent := len(find.ids) - len(rows):
        log.info("%s lacks %s of the reads' sequences, which count as 0 in each sample.", file, f"{absent:,}")
    placed = csr_array((np.ones(len(rows)), (rows, found[rows])), (len(found), len(find.ids)))
    values = csr_array(table.values.T @ placed)
    whole = (values.data % 1 == 0).all() and values.sum() < 2**53
    return SampleCounts(file, list(table.samples), values.astype(np.int64) if whole else values)


def _refuse_strangers(table: FeatureTable, found: np.ndarray, ids: pd.Index, file: str) -> None:
    """Leaving out a sequence that has counts would distort its samples."""
    if (found < 0).all():
        cause = (
            f'its IDs do not match the reads\'. It has "{_brief(table.features[0])}" down the side and '
            f'"{_brief(table.samples[0])}" along the top, and the reads have IDs such as "{_brief(ids[0])}".'
        )
        raise InputError(file, None, cause, "Give the table and the FASTA of the same denoising run.")
    if len(strangers := table.features[(found < 0) & (table.values.sum(axis=1) > 0)]):
        cause = (
            f"its IDs do not all match the reads', which lack {len(strangers):,} of its "
            f'{counted(len(found), "ID")}, such as "{_brief(strangers[0])}".'
        )
        raise InputError(
            file, None, cause, "Give a FASTA with all of its sequences, or remove those from it."
        )


def _brief(label: str) -> str:
    return label if len(label) <= 60 else f"{label[:57]}..."
