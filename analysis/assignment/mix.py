"""How novel the user's reads are. A mix is the share of reads with each number of known ranks."""

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from taxbench.classifiers.builtin.novelty.decision import Descent, estimate_mix

VARIANT = 99  # percent identity
MOST_SHIFT = 6  # The mix is an estimate, so it changes the odds of a new taxon by no more than this factor.


def mix_of(descent: Descent, identity: np.ndarray, practised: np.ndarray) -> np.ndarray:
    """The likeliest mix. Reads that are very close to one taxon all count as the closest of them.

    Most sequences of a real sample are variants of a few, by error or within a species, and look novel.
    """
    close = pd.Series(identity)[identity >= VARIANT]
    rows = np.arange(len(identity))
    rows[close.index] = close.groupby(descent.taxa[close.index, -1]).transform("idxmax")
    return estimate_mix(practised, Descent(*(column[rows] for column in descent)))


def shift_of(mix: np.ndarray, practised: np.ndarray) -> np.ndarray:
    """How much commoner each number of known ranks is among the reads than in `novelty`'s training."""
    given, usual = (logit(each[:-1] / each[::-1].cumsum()[:0:-1]) for each in (mix, practised))
    new = expit(given.clip(usual - np.log(MOST_SHIFT), usual + np.log(MOST_SHIFT)))
    return np.append(1, np.cumprod(1 - new)) * np.append(new, 1) / practised


def novel_among_close(mix: np.ndarray, rank: int) -> float:
    """The share that is novel at a rank, of the reads that are known two ranks up. Far ones tell nothing."""
    close = mix[max(rank - 1, 0) :]
    return float(1 - mix[rank + 1 :].sum() / close.sum())
