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
    from sklearn.tree import DecisionTreeClassifier

    scores = list(fitted.scores)
    # scikit-learn splits on 32-bit floats, which cannot tell near scores apart. Their order always can.
    levels, codes = zip(
        *(np.unique(each, return_inverse=True) for each in fitted.scores.values()), strict=True
    )
    least = max(LEAST_LEAF, round(LEAST_LEAF_SHARE * len(fitted.right)))
    model = DecisionTreeClassifier(max_depth=depth, min_samples_leaf=least, random_state=0)
    tree = model.fit(np.column_stack(codes), fitted.right).tree_

    def grow(index: int, seen: Names, unseen: Names) -> Node:
        keep = round((~seen.right).mean(), 12) <= leaf_error
        node = Node(bool(keep), len(unseen.right), int(unseen.right.sum()))
        if (low := tree.children_left[index]) < 0:
            return node
        score = scores[tree.feature[index]]
        values = seen.scores[score]
        under = values <= levels[tree.feature[index]][int(tree.threshold[index])]
        limit = _roundest(values[under].max(), values[~under].min())
        passes = unseen.scores[score] >= limit
        branches = (
            grow(low, _some(seen, under), _some(unseen, ~passes)),
            grow(tree.children_right[index], _some(seen, ~under), _some(unseen, passes)),
        )
        if any(branch.branches or branch.keep != node.keep for branch in branches):
            node.score, node.limit, node.branches = score, limit, branches
        return node

    return grow(0, fitted, held_out)


def _some(names: Names, chosen: np.ndarray) -> Names:
    return Names(pick(names.scores, chosen), names.right[chosen], names.genus[chosen])


def _roundest(low: float, high: float) -> float:
    """The number with the fewest decimals that is above `low` and not above `high`."""
    shortened = (math.floor(round(high * 10**digits, 3)) / 10**digits for digits in range(10))
    return next((each for each in shortened if low < each <= high), float(high))
