"""From the odds of each step down the taxonomy to a call, under the share of novel reads that is expected."""

from typing import NamedTuple

import numpy as np

from taxbench.classifiers.builtin.model import NOVEL, Guess

ROUNDS = 50
# The rank of a novel read is hard to tell, so this part of the novel ones keeps the practised proportions.
USUAL_RANKS = 0.4
LEAST_SHARE = 0.001  # so that strong evidence can still overrule a share of 0 or 1
PRIOR_READS = 20  # the practice's own mix counts as so many reads, which steadies the estimate from a few


class Descent(NamedTuple):
    """Queries x ranks, along each query's likeliest lineage. The probabilities are given the parent."""

    taxa: np.ndarray
    child: np.ndarray  # that it is in this taxon
    new: np.ndarray  # that it is in a taxon that the reference lacks
    off_target: np.ndarray  # per query: whether its best alignment is no better than chance


def known_ranks(descent: Descent) -> np.ndarray:
    """Queries x (ranks + 1): the probability that the reference has just so many of a query's ranks."""
    reached = np.pad(np.cumprod(1 - descent.new, axis=1, dtype=float), ((0, 0), (1, 0)), constant_values=1)
    return reached * np.pad(descent.new, ((0, 0), (0, 1)), constant_values=1)


def mix_with_share(practised: np.ndarray, novel_share: float) -> np.ndarray:
    """A mix is the share of reads with each number of known ranks. The novel ones keep their proportions."""
    novel_share = min(max(novel_share, LEAST_SHARE), 1 - LEAST_SHARE)
    return np.append(novel_share * practised[:-1] / practised[:-1].sum(), 1 - novel_share)


def estimate_mix(practised: np.ndarray, descent: Descent) -> np.ndarray:
    """The likeliest mix of these reads, by expectation maximisation (Saerens et al. 2002)."""
    likelihood, mix = known_ranks(descent)[~descent.off_target] / practised, practised
    for _ in range(ROUNDS):
        posterior = likelihood * mix
        counts = (posterior / posterior.sum(axis=1, keepdims=True)).sum(axis=0) + PRIOR_READS * practised
        usual = mix_with_share(practised, 1 - counts[-1] / counts.sum())
        mix = USUAL_RANKS * usual + (1 - USUAL_RANKS) * counts / counts.sum()
    return mix


def reweigh(descent: Descent, weights: np.ndarray) -> Descent:
    """The same under another mix. `weights` is that mix over the practised one."""
    child, new = descent.child.astype(float), descent.new.astype(float)
    below = np.full(len(new), weights[-1])
    for rank in reversed(range(new.shape[1])):
        total = new[:, rank] * weights[rank] + (1 - new[:, rank]) * below
        child[:, rank] *= below / total
        new[:, rank] *= weights[rank] / total
        below = total
    return descent._replace(child=child, new=new)


def decide(descent: Descent, name_worth: float) -> Guess:
    """Stop where most ranks are expected to be right. A lower rank counts for more than a higher one.

    A right name at the last rank is worth `name_worth` right novel calls.
    """
    ranks = np.arange(descent.taxa.shape[1])
    worth = ranks + 1.0
    named = np.cumprod(descent.child, axis=1, dtype=float)
    novel = np.pad(named[:, :-1], ((0, 0), (1, 0)), constant_values=1) * descent.new
    expected = np.pad(np.cumsum(named * worth, axis=1), ((0, 0), (1, 0)))
    expected[:, -1] += named[:, -1] * worth[-1] * (name_worth - 1)
    expected[:, :-1] += novel * np.cumsum(worth[::-1])[::-1]
    stop = np.where(descent.off_target, 0, expected.argmax(axis=1))[:, None]
    first_novel = np.take_along_axis(novel, stop.clip(max=ranks[-1]), axis=1)
    return Guess(np.where(ranks < stop, descent.taxa, NOVEL), np.where(ranks < stop, named, first_novel))
