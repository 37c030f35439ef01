"""Allowing for reads that come from another source than the library.

Some libraries were named by matching sequences, so that one species name covers a whole complex. Practice
cannot show it, because those names agree with their sequences by construction. It harms only reads of the
species that were swallowed, and so only samples with many species that the library lacks.
"""

import numpy as np

from taxbench.taxonomy.taxa import NONE

STRENGTH = 1.5
FOREIGN = 0.5  # From here on, users are told.


def foreignness(species: np.ndarray, novel_share: float) -> float:
    """From 0, if reads are novel no more often than a further record of the library would be, to 1.

    `species` is each record's taxon. The share of records that are alone in theirs is Good's estimate.
    """
    sizes = np.bincount(species[species != NONE])
    expected = (sizes == 1).sum() / max(sizes.sum(), 1)
    return float(max(novel_share - expected, 0) / max(1 - expected, 0.5))


def discount(right: np.ndarray, called: np.ndarray, species: np.ndarray, foreign: float) -> np.ndarray:
    """The probabilities of the `called` species, lowered for those with more records than is usual."""
    sizes = np.bincount(species[species != NONE], minlength=1)
    excess = (sizes[called] / np.median(sizes[sizes > 0])).clip(min=1)
    return right / (right + (1 - right) * excess ** (STRENGTH * foreign))
