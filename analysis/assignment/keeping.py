"""Keeping the most names whose expected error is within a target."""

import numpy as np

LEAST_PROBABILITY = 0.5  # A name must be more likely right than wrong.


def keep(probability: np.ndarray, max_error: float, abundance: np.ndarray | None = None) -> np.ndarray:
    """Mark the names to give, of reads x ranks. A read that is not named at a rank is not named below it.

    With each sequence's `abundance`, the target holds by reads as well as by sequences.
    """
    kept, going = np.zeros(probability.shape, bool), np.ones(len(probability), bool)
    once = np.ones(len(probability))
    weights = np.array([once] if abundance is None else [once, abundance])
    for rank, right in enumerate(probability.T):
        going &= right > LEAST_PROBABILITY
        going &= right >= _threshold(right[going], weights[:, going], max_error)
        kept[:, rank] = going
    return kept


def _threshold(right: np.ndarray, weights: np.ndarray, max_error: float) -> float:
    """The least probability to keep. Equal ones stay or go together, whatever the order of the file."""
    negated, level = np.unique(-right, return_inverse=True)
    totals = np.array([np.bincount(level, each) for each in weights])
    within = (((1 + negated) * totals).cumsum(axis=1) <= max_error * totals.cumsum(axis=1)).all(axis=0)
    return -negated[within][-1] if within.any() else np.inf
