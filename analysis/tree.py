"""A small classification tree of being right, and its plain rules."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from taxbench.analysis.conditions import Condition, pick
from taxbench.analysis.sample import Names

LEAST_LEAF = 5
LEAST_LEAF_SHARE = 0.01

Bounds = dict[tuple[str, str], float]  # by score and comparison


@dataclass
class Node:
    """`names` and `right` count the held-out names that get here. A leaf has no `score`."""

    keep: bool
    names: int
    right: int
    score: str = ""
    limit: float = 0
    branches: tuple["Node", ...] = ()  # under the limit, and from it up

    def leaves(self, bounds: Bounds | None = None) -> Iterator[tuple[str, "Node"]]:
        """Each leaf, with the condition that leads to it."""
        bounds = bounds or {}
        if not self.branches:
            parts = [f"{score} {sign} {limit:.12g}" for (score, sign), limit in bounds.items()]
            yield " and ".join(parts) or "always", self
        for sign, branch in zip(("<", ">="), self.branches, strict=False):
            yield from branch.leaves(bounds | {(self.score, sign): self.limit})

    def condition(self) -> Condition:
        kept = [text for text, leaf in self.leaves() if leaf.keep]
        return Condition(
            " or ".join(f"({text})" if kept[1:] and " and " in text else text for text in kept) or "never"
        )


def fit_tree(fitted: Names, held_out: Names, depth: int, leaf_error: float) -> Node:
    """A leaf is kept if at most `leaf_error` of its fitted names are wrong. Splits that decide nothing go."""
    least = max(LEAST_LEAF, round(LEAST_LEAF_SHARE * len(fitted.right)))

    def grow(seen: Names, unseen: Names, levels: int) -> Node:
        keep = bool((~seen.right).mean() <= leaf_error)
        node = Node(keep, len(unseen.right), int(unseen.right.sum()))
        splits = {score: _best_split(values, seen.right, least) for score, values in seen.scores.items()}
        gain, limit = splits[score := max(splits, key=lambda each: splits[each][0])]
        if levels and gain:
            passes = seen.scores[score] >= limit, unseen.scores[score] >= limit
            branches = tuple(
                grow(_some(seen, passes[0] == side), _some(unseen, passes[1] == side), levels - 1)
                for side in (False, True)
            )
            if any(branch.branches or branch.keep != keep for branch in branches):
                node.score, node.limit, node.branches = score, limit, branches
        return node

    return grow(fitted, held_out, depth)


def _best_split(values: np.ndarray, right: np.ndarray, least: int) -> tuple[float, float]:
    """The largest fall in Gini impurity, and the limit that gives it.

    A split that trusts the lower scores more is taken for chance. scikit-learn can forbid those too, but its
    constraint also forbids sound splits further down.
    """
    levels, level = np.unique(values, return_inverse=True)
    under, right_under = np.bincount(level).cumsum()[:-1], np.bincount(level, right).cumsum()[:-1]
    over = len(right) - under
    rise = (right.sum() - right_under) / over - right_under / under
    gains = rise.clip(0) ** 2 * under * over * (np.minimum(under, over) >= least)
    if not gains.any():
        return 0, 0
    best = gains.argmax()
    return gains[best], _roundest(levels[best], levels[best + 1])


def _some(names: Names, chosen: np.ndarray) -> Names:
    return Names(pick(names.scores, chosen), names.right[chosen], names.genus[chosen])


def _roundest(low: float, high: float) -> float:
    """The number with the fewest decimals that is above `low` and not above `high`."""
    shortened = (math.floor(round(high * 10**digits, 3)) / 10**digits for digits in range(10))
    return next((each for each in shortened if low < each <= high), float(high))
