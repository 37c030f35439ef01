"""Allowing for reads that come from another source than the library.

Some libraries were named by matching sequences, so that one species name covers a whole complex. Practice
cannot show it, because those names agree with their sequences by construction. It harms only reads of the
species that were swallowed, and so only samples with many species that the library lacks.
"""

import numpy as np
import pandas as pd

from taxbench.taxonomy.taxa import NONE

STRENGTH = 1.5
TOLD = 0.5  # Users are told of a risk from here on.
# The share of records whose species has a sequence in common with another: suspiciously few, and plenty.
FEW_SHARED, PLENTY_SHARED = 0.1, 0.3


def foreignness(species: np.ndarray, novel_share: float) -> float:
    """From 0, if reads are novel no more often than a further record of the library would be, to 1.

    `species` is each record's taxon. The share of records that are alone in theirs is Good's estimate.
    """
    sizes = np.bincount(species[species != NONE])
    expected = (sizes == 1).sum() / max(sizes.sum(), 1)
    return float(max(novel_share - expected, 0) / max(1 - expected, 0.5))


def neatness(species: np.ndarray, sequences: pd.Series) -> float:
    """From 0, if the library shows many species that share a sequence, to 1, if it shows hardly any."""
    named = pd.DataFrame({"species": species, "sequence": pd.factorize(sequences)[0]})[species != NONE]
    pairs = named.drop_duplicates()
    sharing = pairs["species"][pairs["sequence"].duplicated(keep=False)]
    return float(np.interp(named["species"].isin(sharing).mean(), [FEW_SHARED, PLENTY_SHARED], [1, 0]))


def discount(right: np.ndarray, called: np.ndarray, species: np.ndarray, risk: float) -> np.ndarray:
    """The probabilities of the `called` species, lowered for those with more records than is usual.

    `risk` is the reads' foreignness times the library's neatness.
    """
    sizes = np.bincount(species[species != NONE], minlength=1)
    excess = (sizes[called] / np.median(sizes[sizes > 0])).clip(min=1)
    return right / (right + (1 - right) * excess ** (STRENGTH * risk))
