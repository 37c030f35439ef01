"""Conditions on a call's scores, written as people say them: `identity >= 99 and consensus >= 40`."""

import ast
import re
from collections.abc import Iterable
from functools import reduce
from typing import Any

import numpy as np

from taxbench.common.errors import TaxbenchError

Scores = dict[str, np.ndarray]

TOPS = {"confidence": 1, "identity": 100, "consensus": 100, "probability": 1}
CONSTANTS = {"always": True, "never": False}
COMPARISONS = {
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
    ast.Eq: np.equal,
}
MAX_LENGTH = 1000
ADVICE = 'Write it like "identity >= 99 or (identity >= 97 and consensus > 50)", or as "always" or "never".'


class Condition:
    """Python's parser reads the text, and nothing in it is ever run."""

    def __init__(self, text: str) -> None:
        self.text = " ".join(text.split())
        self.scores: set[str] = set()
        if len(self.text) > MAX_LENGTH:
            raise TaxbenchError(f"A condition may have at most {MAX_LENGTH:,} characters.\n{ADVICE}")
        plain = self.text.lower().replace("≥", ">=").replace("≤", "<=")
        plain = re.sub(r"(confidence|probability)( ?[<>=]+ ?[\d.]+) ?%", r"\1\2e-2", plain)
        try:
            self._tree = ast.parse(
                re.sub(r"(?<![<>=!])=(?!=)", "==", plain.replace("%", "")), mode="eval"
            ).body
        except (SyntaxError, ValueError, MemoryError):
            raise self._fault("cannot be read") from None
        self._holds(self._tree, dict.fromkeys(TOPS, np.zeros(1)))

    @classmethod
    def at_least(cls, score: str | None, threshold: float | None) -> "Condition":
        """What a run's threshold means. It is from 0 to 1, also for identity and consensus."""
        if not score or threshold is None:
            return cls("always")
        return cls(f"{score} >= {threshold * TOPS[score]:.10g}")

    def __str__(self) -> str:
        return self.text

    def negated(self) -> "Condition":
        return Condition(f"not ({self})")

    def require(self, scores: Iterable[str], owner: str) -> None:
        if missing := self.scores - set(scores):
            has = f"It has: {', '.join(scores)}." if scores else "It has no scores at all."
            raise TaxbenchError(f'{owner} has no {min(missing)}, which "{self}" needs.\n{has}')

    def holds(self, scores: Scores) -> np.ndarray:
        return self._holds(self._tree, scores)

    def _holds(self, node: ast.expr, scores: Scores) -> np.ndarray:
        match node:
            case ast.BoolOp(op, parts):
                join = np.logical_and if isinstance(op, ast.And) else np.logical_or
                return reduce(join, (self._holds(part, scores) for part in parts))
            case ast.UnaryOp(ast.Not(), part):
                return ~self._holds(part, scores)
            case ast.Name(word) if word in CONSTANTS:
                return np.array(CONSTANTS[word])
            case ast.Compare(ast.Name(score), [op], [ast.Constant(int() | float() as limit)]) if (
                type(op) in COMPARISONS
            ):
                self._check(score, limit)
                return COMPARISONS[type(op)](filled(scores, score), limit)
        raise self._fault("cannot be read")

    def _check(self, score: str, limit: float) -> None:
        if score not in TOPS:
            raise self._fault(f'names "{score}", but the scores are {", ".join(TOPS)}')
        if limit > TOPS[score] or (score == "identity" and 0 < limit <= 1):
            raise self._fault(f"has {limit}, but {score} is on a scale from 0 to {TOPS[score]}")
        self.scores.add(score)

    def _fault(self, cause: str) -> TaxbenchError:
        return TaxbenchError(f'The condition "{self}" {cause}.\n{ADVICE}')


def filled(scores: Scores, score: str) -> np.ndarray:
    """A call with no score passes every threshold, as in scoring: it counts as the highest score."""
    return np.fmin(scores[score], TOPS[score])


def describe_scores(scores: Scores) -> str:
    """The kind of score that orders these calls. Bootstraps of 100 rounds show in whole percents."""
    given = {name: values[~np.isnan(values)] for name, values in scores.items()}
    name = next((name for name in TOPS if len(given.get(name, ()))), None)
    if name == "confidence" and np.allclose(given[name], given[name].round(2), rtol=0, atol=1e-7):
        return "confidence in whole percents"
    return name or "no scores"


def pick(scores: Scores, index: Any) -> Scores:
    return {score: values[index] for score, values in scores.items()}
