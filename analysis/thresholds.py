"""Choosing thresholds and the best run on some genera, and judging them on the others."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from taxbench.analysis import error_bound
from taxbench.analysis.answers import Answers, Queries, RunFacts
from taxbench.analysis.conditions import Condition, pick
from taxbench.analysis.error_bound import KINDS, NOVEL, RIGHT, THRESHOLDS, WRONG, NameTally, wrong_weights
from taxbench.common.errors import TaxbenchError

LEAST_GENERA = 20
CUSTOMARY_IDENTITY = {"species": 0.97}


class Judged(NamedTuple):
    """On the held-out genera: the share of the names that is wrong, and the share of the queries named."""

    error: float | None
    named: float


class Choice(NamedTuple):
    """One run's threshold: the one that reaches the tolerated error, or else the one that comes nearest."""

    run: RunFacts
    reaches: bool
    threshold: float | None
    least_error: float  # that can be promised
    fitted_names: float  # it orders the runs, so it is never reported
    held_out: Judged

    @property
    def merit(self) -> tuple:
        return not self.reaches, 0 if self.reaches else self.least_error, -self.fitted_names


class Curve(NamedTuple):
    """One run at one rank."""

    run: RunFacts
    fitted: NameTally
    held_out: np.ndarray  # names by threshold and kind
    customary_threshold: float | None
    customary: np.ndarray  # held-out names by kind


@dataclass
class GenusSplit:
    """The queries that are scored at one rank, in two parts that share no genus."""

    queries: Queries
    depth: int
    is_held_out: np.ndarray

    @cached_property
    def fitted(self) -> np.ndarray:
        return self.queries.scored(self.depth) & ~self.is_held_out

    @cached_property
    def held_out(self) -> np.ndarray:
        return self.queries.scored(self.depth) & self.is_held_out

    @cached_property
    def novel(self) -> np.ndarray:
        return self.queries.novel(self.depth)

    @property
    def rank(self) -> str:
        return self.queries.read_set.ranks[self.depth]

    @property
    def genera(self) -> tuple[int, int]:
        return self.queries.genera(self.fitted), self.queries.genera(self.held_out)

    @property
    def novel_share(self) -> float:
        return float(self.novel[self.fitted | self.held_out].mean())

    def check(self) -> "GenusSplit":
        if sum(self.genera) < LEAST_GENERA or not all(self.genera):
            raise TaxbenchError(
                f"Too few taxa to support a claim at {self.rank}: the queries come from {sum(self.genera)} "
                f"genera, and it takes at least {LEAST_GENERA} to fit on some and judge on others.\n"
                "Use a wider clade or a larger benchmark."
            )
        return self

    def curve(self, answers: Answers) -> Curve:
        run, scores = answers.run, pick(answers.scores, self.depth)
        kind = np.where(answers.right[self.depth], RIGHT, np.where(self.novel, NOVEL, WRONG))
        step = error_bound.steps_of(run.score, scores, len(kind))
        fitted, held_out = (
            np.flatnonzero(answers.named[self.depth] & part) for part in (self.fitted, self.held_out)
        )
        counts = np.bincount(
            step[held_out] * len(KINDS) + kind[held_out], minlength=len(THRESHOLDS) * len(KINDS)
        )
        threshold = run.threshold
        if threshold is None and run.score == "identity":
            threshold = CUSTOMARY_IDENTITY.get(self.rank)
        passes = Condition.at_least(run.score, threshold).holds(pick(scores, held_out))
        return Curve(
            run,
            NameTally.of(self.queries.genus[fitted], step[fitted], kind[fitted]),
            counts.reshape(-1, len(KINDS))[::-1].cumsum(axis=0)[::-1],
            threshold if run.score else None,
            np.bincount(kind[held_out][np.broadcast_to(passes, held_out.shape)], minlength=len(KINDS)),
        )


class Chooser:
    """Thresholds for one share of novel queries. The risk of a broken promise is shared among `runs`."""

    def __init__(self, split: GenusSplit, novel_share: float | None, confidence: float, runs: int) -> None:
        self.split, self.risk = split, (1 - confidence) / runs
        self.question = novel_share, confidence, runs
        self.fit_weights = self._weights(split.fitted, novel_share)
        self.held_out_weights = self._weights(split.held_out, novel_share)
        novel = split.fitted & split.novel
        # Novel taxa that a threshold happened to stop here may pass it elsewhere.
        novel_genus = self.fit_weights[NOVEL] * novel.sum() / max(split.queries.genera(novel), 1)
        self.unseen = max(novel_genus, self.fit_weights[RIGHT])

    def at_depth(self, depth: int) -> "Chooser":
        """The same question at another rank."""
        return Chooser(replace(self.split, depth=depth).check(), *self.question)

    def choose(self, curve: Curve, max_errors: Sequence[float]) -> list[Choice]:
        """The run's choice for each tolerated error."""
        named = curve.fitted.counts @ self.fit_weights
        if not named.any():
            return [Choice(curve.run, False, None, 1, 0, self.judge(curve.held_out[0])) for _ in max_errors]
        promises = error_bound.promises(curve.fitted, self.fit_weights, self.unseen, self.risk)
        # Rounded up, so that asking for the error that is shown gets it.
        least, choices = math.ceil(promises.min() * 1000) / 1000, []
        for max_error in max_errors:
            reaches = bool(promises.min() <= max_error)
            at = np.where(promises <= (max_error if reaches else least), named, -1).argmax()
            step = curve.fitted.steps[at]
            threshold = float(THRESHOLDS[step]) if curve.run.score else None
            judged = self.judge(curve.held_out[step])
            choices.append(Choice(curve.run, reaches, threshold, least, named[at], judged))
        return choices

    def judge(self, counts: np.ndarray) -> Judged:
        named = float(counts @ self.held_out_weights)
        return Judged(float(counts @ wrong_weights(self.held_out_weights)) / named if named else None, named)

    def floor(self) -> float:
        """The least error that these genera could support: that of a run with no wrong name."""
        genus = self.split.queries.genus[self.split.fitted & ~self.split.novel]
        if not len(genus):
            return 1
        tally = NameTally.of(genus, np.zeros_like(genus), np.full_like(genus, RIGHT))
        return float(error_bound.promises(tally, self.fit_weights, self.unseen, self.risk)[0])

    def _weights(self, part: np.ndarray, novel_share: float | None) -> np.ndarray:
        """A query's weight by kind, such that the part's queries add up to 1."""
        novel, queries = int((part & self.split.novel).sum()), int(part.sum())
        if novel_share is None:
            return np.full(len(KINDS), 1 / queries)
        for what, share, count in [
            ("novel", novel_share, novel),
            ("known", 1 - novel_share, queries - novel),
        ]:
            if share and not count:
                raise TaxbenchError(
                    f"Too few taxa are {what} at {self.split.rank} to reweight to a novel share of "
                    f"{novel_share:g}.\nLeave out --novel-share, or use a benchmark that has more of them."
                )
        known = (1 - novel_share) / max(queries - novel, 1)
        return np.array([known, known, novel_share / max(novel, 1)])
