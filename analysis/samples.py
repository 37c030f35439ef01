"""Names and their expected error by reads and by sample, and the table of taxa by samples."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from taxbench.analysis.assignment.result import Assignment
from taxbench.ingest.counts import SampleCounts

DENSE_CELLS = 2_000_000  # of a table of counts, at a time


def summary_by_reads(assignment: Assignment, counts: SampleCounts) -> pd.DataFrame:
    """A row per rank, in which each sequence counts as often as it was read."""
    totals = counts.totals[None]
    return pd.concat([_measures(assignment, rank, totals, "reads") for rank in assignment.ranks])


def summary_by_sample(assignment: Assignment, counts: SampleCounts) -> pd.DataFrame:
    """A row per sample and rank, by the sequences that the sample has and then by its reads."""
    step, parts = max(1, DENSE_CELLS // len(assignment.ids)), []
    for start in range(0, len(counts.samples), step):
        reads = counts.values[start : start + step].toarray()
        present = (reads > 0).astype(np.int32)
        for rank in assignment.ranks:
            by_reads = _measures(assignment, rank, reads, "reads").drop(columns="rank")
            by_reads.columns = ["reads", *(f"reads_{name}" for name in by_reads.columns[1:])]
            part = _measures(assignment, rank, present, "sequences").join(by_reads)
            parts.append(part.set_axis(part.index + start))
    table = pd.concat(parts).sort_index(kind="stable")
    table.insert(0, "sample", np.array(counts.samples, object)[table.index])
    return table.reset_index(drop=True)


def _measures(assignment: Assignment, rank: str, weights: np.ndarray, unit: str) -> pd.DataFrame:
    named = weights[:, assignment.kept[rank].to_numpy()].sum(axis=1)
    errors = assignment.error(rank, weights)._asdict()
    return pd.DataFrame({"rank": rank, unit: weights.sum(axis=1), "named": named, **errors})


def taxa_by_samples(assignment: Assignment, counts: SampleCounts) -> tuple[pd.DataFrame, csr_array]:
    """Each kept lineage, commonest first, and its reads in each sample. Unnamed reads have a row too."""
    names = assignment.names
    lineage = names.groupby(list(names), dropna=False, observed=True, sort=False).ngroup().to_numpy()
    members = csr_array((np.ones(len(names), int), (lineage, np.arange(len(names)))))
    order = np.argsort(-(members @ counts.totals), kind="stable")
    first = np.unique(lineage, return_index=True)[1]
    return names.iloc[first[order]].reset_index(drop=True), csr_array(members @ counts.values.T)[order]
