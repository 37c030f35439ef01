"""Putting references in the order of their lineages, with identical ones collapsed."""

import numpy as np

from taxbench.sequences.compiling import compiled
from taxbench.sequences.kmers import Packed


def arrange(sequences: Packed, lineages: np.ndarray) -> tuple[Packed, np.ndarray, np.ndarray]:
    """The distinct pairs of sequence and lineage, and the copies of each. `sequences` is overwritten.

    The order depends only on the sequences, not on that of the file or on the numbering of taxa.
    """
    prints = _fingerprints(sequences)
    sums = np.zeros(lineages.max() + 2, np.uint64)
    for column in lineages.T:
        np.add.at(sums, column, prints)
    place = np.argsort(np.argsort(sums, kind="stable")).astype(np.int32)
    order = np.lexsort([prints, *place[lineages].T[::-1]])
    prints, lineages = prints[order], lineages[order]
    first = np.flatnonzero(
        np.append(True, (prints[1:] != prints[:-1]) | (lineages[1:] != lineages[:-1]).any(axis=1))
    )
    copies = np.diff(first, append=len(order)).astype(np.int32)
    return sequences.keep(order[first]), lineages[first], copies


@compiled
def _fingerprints(sequences: Packed) -> np.ndarray:
    """The 64-bit FNV-1a hash of each sequence."""
    prints = np.empty(len(sequences.starts) - 1, np.uint64)
    for row in range(len(prints)):
        value = np.uint64(0xCBF29CE484222325)
        for code in sequences.codes[sequences.starts[row] : sequences.starts[row + 1]]:
            value = (value ^ np.uint64(code)) * np.uint64(0x100000001B3)
        prints[row] = value
    return prints
