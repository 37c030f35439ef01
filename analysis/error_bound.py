"""The least error that can be promised at each threshold, with whole genera as the units."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv

from taxbench.analysis.conditions import TOPS, filled

# Finer towards 1, where identities and posterior probabilities crowd.
NINES = [round(1 - 0.1**digits, digits) for digits in range(4, 9)]
THRESHOLDS = np.concatenate([np.arange(90) / 100, np.arange(900, 1000) / 1000, NINES, [1]])
RIGHT, WRONG, NOVEL = KINDS = range(3)  # of a name: WRONG is for a taxon that the reference has
# The share of the risk that a test takes, and the size of its imagined genus. A search may start at any
# threshold, so starting takes the smaller risk. The values are set by simulation: see perf/recommend.py.
TO_START, TO_GO_ON = (0.1, 0.5), (1, 1)


def steps_of(score: str | None, scores: dict[str, np.ndarray], size: int) -> np.ndarray:
    """The position of the highest threshold that each call passes."""
    if not score:
        return np.full(size, len(THRESHOLDS) - 1)
    return np.searchsorted((THRESHOLDS * TOPS[score]).round(9), filled(scores, score), "right") - 1


@dataclass
class NameTally:
    """The names that pass each of `steps`, strictest first.

    `counts` is by kind. `products` sums, over genera, the products of their counts of any two kinds, which
    gives the variance between genera under any weights.
    """

    steps: np.ndarray
    counts: np.ndarray
    products: np.ndarray

    @classmethod
    def of(cls, genus: np.ndarray, step: np.ndarray, kind: np.ndarray) -> "NameTally":
        size = len(THRESHOLDS)
        keys = np.sort((genus * size + size - 1 - step) * 4 + kind)
        last = np.flatnonzero(np.diff(keys >> 2, append=-1))
        genus, place = np.divmod(keys[last] >> 2, size)
        opens = np.diff(genus, prepend=-1) > 0
        first = np.flatnonzero(opens)[opens.cumsum() - 1]
        after, before = np.empty((2, len(KINDS), len(last)))
        for each in KINDS:
            running = np.append(0, (keys & 3 == each).cumsum()[last])
            after[each], before[each] = running[1:] - running[first], running[:-1] - running[first]
        used = np.flatnonzero(np.bincount(place))

        def so_far(growth: np.ndarray) -> np.ndarray:
            return np.bincount(place, growth)[used].cumsum()

        products = np.empty((len(used), len(KINDS), len(KINDS)))
        for i, j in zip(*np.triu_indices(len(KINDS)), strict=True):
            products[:, i, j] = products[:, j, i] = so_far(after[i] * after[j] - before[i] * before[j])
        return cls(size - 1 - used, np.column_stack([so_far(growth) for growth in after - before]), products)


def wrong_weights(weights: np.ndarray) -> np.ndarray:
    return weights * (np.array(KINDS) != RIGHT)


def upper_bounds(
    tally: NameTally, weights: np.ndarray, unseen: float, risk: float, scale: float = 1
) -> np.ndarray:
    """A bound on the share of wrong names at each threshold. `weights` has one for each kind.

    This is the Clopper-Pearson bound at the sample size that the variance between genera implies. Its one
    imagined extra error is here a whole genus: `scale` times that of a typical name, and at least `unseen`.
    """
    named, wrong = tally.counts @ weights, tally.counts @ wrong_weights(weights)
    with np.errstate(invalid="ignore", divide="ignore"):
        extra = np.maximum(scale * (weights @ tally.products @ weights) / named, unseen)
        error = (wrong + extra) / (named + extra)
        residuals = wrong_weights(weights) - error[:, None] * weights
        spread = np.einsum("ti,tij,tj->t", residuals, tally.products, residuals) + (extra * (1 - error)) ** 2
        size = error * (1 - error) * (named + extra) ** 2 / spread
        return np.nan_to_num(betaincinv(error * size, (1 - error) * size, 1 - risk), nan=1)


def promises(tally: NameTally, weights: np.ndarray, unseen: float, risk: float) -> np.ndarray:
    """The least tolerated error under which each threshold is accepted.

    A threshold is accepted on strong evidence of its own, or when it is within the bound and the next
    stricter one is accepted. Trying each one alone would sooner or later accept a lucky one.
    """
    to_start, to_go_on = (
        upper_bounds(tally, weights, unseen, risk * part, scale).tolist()
        for part, scale in (TO_START, TO_GO_ON)
    )
    least, found = 1.0, []
    for start, go_on in zip(to_start, to_go_on, strict=True):
        found.append(least := max(go_on, min(start, least)))
    return np.array(found)
