"""How novel the user's reads are. A mix is the share of reads with each number of known ranks."""

import numpy as np
import pandas as pd

from taxbench.analysis.assignment.evidence import Opinions, ReadEvidence
from taxbench.analysis.assignment.practice import Answered
from taxbench.classifiers.builtin.novelty.decision import Descent, estimate_mix

VARIANT = 99  # percent identity
NEARLY = 0.001  # in place of a probability of 0, which no mix could move


def mix_of(descent: Descent, identity: np.ndarray, practised: np.ndarray) -> np.ndarray:
    """The likeliest mix. Reads that are very close to one taxon all count as the closest of them.

    Most sequences of a real sample are variants of a few, by error or within a species, and look novel.
    """
    close = pd.Series(identity)[identity >= VARIANT]
    rows = np.arange(len(identity))
    rows[close.index] = close.groupby(descent.taxa[close.index, -1]).transform("idxmax")
    return estimate_mix(practised, Descent(*(column[rows] for column in descent)))


def with_species(
    evidence: ReadEvidence, identity: np.ndarray, practice: Answered, practised: np.ndarray
) -> tuple[ReadEvidence, Answered, np.ndarray]:
    """The same with one more rank, at which a read is known if it is very close to a reference.

    It stands for species in a library that has none. Without it, new species of known genera would pass for
    new genera, since most practice reads of a known genus have a close match.
    """
    known, close = practice.known == practice.truth.shape[1], practice.identity >= VARIANT
    share = (close[known].sum() + 1) / (known.sum() + 2)
    deeper = Answered(
        _deeper(practice.evidence, practice.identity),
        _last_again(practice.truth),
        practice.known + (known & close),
        practice.identity,
    )
    split = np.append(practised[:-1], practised[-1] * np.array([1 - share, share]))
    return _deeper(evidence, identity), deeper, split


def _deeper(evidence: ReadEvidence, identity: np.ndarray) -> ReadEvidence:
    taxa, child, new, off_target = evidence.descent
    close = np.where(identity >= VARIANT, 1 - NEARLY, NEARLY)
    odds = np.column_stack([child, close]), np.column_stack([new, 1 - close])
    others = Opinions(*map(_last_again, evidence.others))
    return ReadEvidence(Descent(_last_again(taxa), *odds, off_target), others)


def _last_again(by_rank: np.ndarray) -> np.ndarray:
    return np.concatenate([by_rank, by_rank[..., -1:]], axis=-1)


def novel_among_close(mix: np.ndarray, rank: int) -> float:
    """The share that is novel at a rank, of the reads that are known two ranks up. Far ones tell nothing."""
    close = mix[max(rank - 1, 0) :]
    return float(1 - mix[rank + 1 :].sum() / close.sum())
