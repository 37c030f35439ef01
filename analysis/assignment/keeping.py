"""Keeping the most names whose expected error is within a target."""

import numpy as np

LEAST_PROBABILITY = 0.5  # A name that is more likely wrong than right is never given.


def keep(probability: np.ndarray, max_error: float) -> np.ndarray:
    """Mark the names to give, of reads x ranks. A read that is not named at a rank is not named below it."""
    kept, going = np.zeros(probability.shape, bool), np.ones(len(probability), bool)
    for rank, right in enumerate(probability.T):
        going &= right >= LEAST_PROBABILITY
        going &= right >= _threshold(right[going], max_error)
        kept[:, rank] = going
    return kept


def _threshold(right: np.ndarray, max_error: float) -> float:
    """The least probability to keep. Equal ones stay or go together, whatever the order of the file."""
    wrong, counts = np.unique(-right, return_counts=True)
    within = ((1 + wrong) * counts).cumsum() <= max_error * counts.cumsum()
    return -wrong[within][-1] if within.any() else np.inf
