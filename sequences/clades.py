"""The taxonomy of references that are sorted by lineage, so that every taxon is a run of rows."""

from typing import NamedTuple

import numpy as np


class Clades(NamedTuple):
    """Arrays of references x depths. Depth 0 is the root, 1 the top rank, and the last a single reference.

    A taxon's rows are first:last. Lineages that have ended share a nameless run under their last name.
    """

    first: np.ndarray
    last: np.ndarray
    named: np.ndarray
    before: np.ndarray  # how many named taxa start above this row; it has one row more


def find_clades(lineages: np.ndarray) -> Clades:
    rows = np.arange(len(lineages), dtype=np.int32)
    path = np.column_stack([np.zeros_like(rows), lineages.astype(np.int32), rows])
    starts = np.ones(path.shape, bool)
    starts[1:] = np.logical_or.accumulate(path[1:] != path[:-1], axis=1)
    ends = np.roll(starts, -1, axis=0)
    first = np.maximum.accumulate(np.where(starts, rows[:, None], 0))
    last = np.minimum.accumulate(np.where(ends, rows[:, None] + 1, len(rows))[::-1])[::-1]
    before = np.vstack([np.zeros_like(path[0]), np.cumsum(starts & (path >= 0), axis=0, dtype=np.int32)])
    return Clades(first, np.ascontiguousarray(last), path >= 0, before)
