"""The share of names that is expected to be wrong, and how far the true share may be from it."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import betaincinv

LEVEL = 0.9
DOUBT = 0.5
TOGETHER = 0.5  # the correlation between the errors of reads that are nearest to the same taxon


class ExpectedError(NamedTuple):
    expected_error: np.ndarray
    low: np.ndarray
    high: np.ndarray


def expected_error(right: np.ndarray, groups: np.ndarray, weights: np.ndarray) -> ExpectedError:
    """The weighted mean chance that a name is wrong, with an interval. All are NaN if nothing has weight.

    `right` is each name's probability, `groups` numbers similar reads alike, and the last axis of `weights`
    runs over the reads. The interval allows for chance, and for all the log odds being off by about DOUBT.
    """
    spread = np.sqrt(right * (1 - right))
    by_group = csr_array((spread, (np.arange(len(groups)), groups)), (len(groups), groups.max(initial=0) + 1))
    with np.errstate(invalid="ignore", divide="ignore"):
        shares = weights / weights.sum(axis=-1, keepdims=True)
        mean = np.where(weights.sum(axis=-1) > 0, shares @ (1 - right), np.nan)[()]
        variance = (
            (1 - TOGETHER) * (shares**2 @ spread**2)
            + TOGETHER * ((shares @ by_group) ** 2).sum(axis=-1)
            + (DOUBT * (shares @ spread**2)) ** 2
        )
        size = np.fmax(mean * (1 - mean) / variance - 1, 0.01)
    low, high = (betaincinv(mean * size, (1 - mean) * size, (1 + side * LEVEL) / 2) for side in (-1, 1))
    return ExpectedError(mean, np.fmin(low, mean), np.fmax(high, mean))
