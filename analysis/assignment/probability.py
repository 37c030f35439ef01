"""The probability that each name is right, learned from practice reads weighted to be like the user's."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from taxbench.analysis.assignment.evidence import ReadEvidence
from taxbench.analysis.assignment.practice import Answered
from taxbench.classifiers.builtin.novelty.decision import reweigh
from taxbench.taxonomy.taxa import NONE

FEWEST_EXAMPLES = 15  # of known taxa, and of novel ones, for a rank to be calibrated
PLAUSIBLE = 0.05  # Less likely names are never kept, so they do not shape the fit.
STEPS = 25
FARTHEST, FAR = 0.02, 80  # a share of the practice reads, and a percent identity


class Proposals(NamedTuple):
    """Classifiers x reads x ranks, with `novelty` first."""

    taxa: np.ndarray
    prior: np.ndarray  # the probability that `novelty` gives each name
    scores: np.ndarray  # of the other classifiers only

    def features(self, rank: int) -> np.ndarray:
        """Classifiers x reads x terms: 1, the prior's log odds, and how each other classifier backs it."""
        taxa = self.taxa[:, :, rank]
        terms = [np.ones(taxa.shape), _log_odds(self.prior[:, :, rank])]
        for called, score in zip(taxa[1:], self.scores[:, :, rank], strict=True):
            same, strength = taxa == called, _log_odds(score) / 2
            differs = ~same & (called != NONE)
            terms += [same, same * strength, differs, differs * strength]
        return np.stack(terms, axis=-1)


def propose(evidence: ReadEvidence, shift: np.ndarray) -> Proposals:
    descent, others = reweigh(evidence.descent, shift), evidence.others
    on_target = ~descent.off_target[:, None]
    right, known = (np.cumprod(each, axis=1) * on_target for each in (descent.child, 1 - descent.new))
    taxa = np.concatenate([np.where(right > 0, descent.taxa, NONE)[None], others.taxa])
    # Another name gets half of what is left to the library's other taxa.
    prior = np.where(taxa == taxa[0], right, (known - right).clip(min=0) / 2)
    return Proposals(np.where(on_target, taxa, NONE), prior, others.scores)


def probabilities(
    proposals: Proposals, practice: Answered, shift: np.ndarray, practised: np.ndarray
) -> np.ndarray:
    """The chance that each proposal is right. A rank with too little practice keeps its prior."""
    tried = propose(practice.evidence, shift)
    weights = _weights(practice, shift * practised)
    odds = _log_odds(proposals.prior)
    for rank in np.flatnonzero(calibrated_ranks(practice)).tolist():
        truth = practice.truth[:, rank]
        used = (tried.taxa[:, :, rank] != NONE) & (truth != NONE)
        used &= tried.prior[:, :, rank].max(axis=0) >= PLAUSIBLE
        if used.any():
            shared = (tried.taxa[:, None, :, rank] == tried.taxa[None, :, :, rank]).sum(axis=0)
            weight = (weights / shared)[used]
            right = (tried.taxa[:, :, rank] == truth)[used]
            change = _fit(tried.features(rank)[used], right, weight * weight.sum() / (weight @ weight))
            odds[:, :, rank] += proposals.features(rank) @ change
    return np.minimum.accumulate(expit(odds) * (proposals.taxa != NONE), axis=-1)


def beyond_practice(identity: np.ndarray, practice: Answered) -> np.ndarray:
    """Mark the reads that are farther from the library than nearly every practice read."""
    return identity < min(np.quantile(practice.identity, FARTHEST), FAR)


def calibrated_ranks(practice: Answered) -> np.ndarray:
    """Whether the practice has enough reads of both known and novel taxa at each rank."""
    named, known = practice.truth != NONE, practice.known[:, None] > np.arange(practice.truth.shape[1])
    return np.minimum((named & known).sum(axis=0), (named & ~known).sum(axis=0)) >= FEWEST_EXAMPLES


def _weights(practice: Answered, mix: np.ndarray) -> np.ndarray:
    """Weights that give the practice this mix. Reads of one hidden taxon err together, so they share one."""
    known, truth = practice.known, practice.truth
    taxa = truth[np.arange(len(known)), known.clip(max=truth.shape[1] - 1)] + 1
    weights = 1 / np.bincount(taxa)[taxa]
    return weights * mix[known] / np.bincount(known, weights)[known]


def _fit(features: np.ndarray, right: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """A logistic regression for the change to the prior's log odds, with a standard normal prior."""
    change = np.zeros(features.shape[1])
    for _ in range(STEPS):
        chance = expit(features[:, 1] + features @ change)
        slope = features.T @ (weights * (right - chance)) - change
        curvature = features.T * (weights * chance * (1 - chance)) @ features + np.eye(len(change))
        step = np.linalg.solve(curvature, slope)
        change += step / max(1, abs(step).max())
    return change


def _log_odds(chance: np.ndarray) -> np.ndarray:
    return logit(chance.clip(0.001, 0.999))
