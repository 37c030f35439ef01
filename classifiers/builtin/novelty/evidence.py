"""The evidence for one step down the taxonomy: given the parent, which child, or a new one?"""

from typing import NamedTuple

import numpy as np

from taxbench.classifiers.builtin.novelty.references import Matches
from taxbench.sequences.clades import Clades

RIVALS = 3  # the children that are weighed one by one


class Evidence(NamedTuple):
    features: np.ndarray  # queries x features
    rivals: np.ndarray  # queries x RIVALS: the best hit in each of the nearest children, or -1


def gather(clades: Clades, matches: Matches, parent: np.ndarray, depth: int) -> Evidence:
    """`parent` holds, for each query, a reference inside its taxon at `depth`."""
    return _Step(clades, matches, parent, depth).evidence()


class _Step:
    """Arrays here are candidates x queries, and sets of candidates are masks of that shape."""

    def __init__(self, clades: Clades, matches: Matches, parent: np.ndarray, depth: int) -> None:
        self.clades, self.parent, self.depth = clades, parent, depth
        self.sites = matches.sites  # Only a few candidates' are read, so they are not turned.
        turned = (column if column is self.sites else np.ascontiguousarray(column.T) for column in matches)
        self.matches = Matches(*turned)
        self.queries = np.arange(len(parent))
        self.found = self.matches.reference >= 0
        self.taxon, self.child, self.grandchild = (
            clades.first[:, depth + below][self.matches.reference] for below in range(3)
        )
        self.inside = self.found & (self.taxon == clades.first[parent, depth])
        similarity = self.matches.similarity
        lag = (similarity - _most(similarity, self.inside)).clip(max=0)
        self.votes = np.exp(lag / (0.01 + 0.1 * (1 - similarity[0])))
        # Similarities are also given as log distances, which spread out the values near 1.
        self.similarities: list[np.ndarray] = []
        self.others: list[np.ndarray] = []
        self.added: list[np.ndarray] = []  # These come last, so that older models find theirs in place.

    def evidence(self) -> Evidence:
        left = self.inside & self.clades.named[:, self.depth + 1][self.matches.reference]
        self._describe_parent(nameless=self.inside & ~left)
        rivals, scores, nearest = [], [], []
        for place in range(RIVALS):
            best = left.argmax(axis=0), self.queries
            members = left & (self.child == self.child[best])
            cousins = members & (self.grandchild != self.grandchild[best])
            rivals.append(np.where(left[best], self.matches.reference[best], -1))
            scores.append(self.matches.similarity[best] * left[best])
            nearest.append((best[0], left[best]))
            self._describe_child(best, members, cousins)
            if place == 0:
                self._describe_leader(scores[0], members, cousins)
            else:
                self.others.append(_margin(scores[0], scores[-1]))
            left = left & ~members
        outside = self.found & ~self.inside
        self._describe_sites([*nearest, (outside.argmax(axis=0), outside.any(axis=0))])
        similarities = np.array(self.similarities, np.float32)
        ranks = np.arange(self.clades.first.shape[1] - 2)[:, None] == np.full(len(self.queries), self.depth)
        features = np.vstack(
            [*self.others, similarities, np.log(1.004 - similarities), ranks, *self.added], dtype=np.float32
        )
        return Evidence(np.ascontiguousarray(features.T), np.column_stack(rivals))

    def _describe_parent(self, nameless: np.ndarray) -> None:
        similarity, yardstick, inside = self.matches.similarity, self.matches.yardstick, self.inside
        self.similarities += [similarity[0], _most(similarity, nameless)]
        for score in (similarity, yardstick):
            self.similarities += [_most(score, ~inside), _least(score, inside), _mean(score, self.found)]
        self.others += [
            np.log(self.matches.span),
            np.log1p(self.matches.score),
            inside.mean(axis=0),
            np.log1p((self.votes * inside).sum(axis=0)),
            *(self._size(self.parent, self.depth, at) for at in (self.depth + 1, self.depth + 2, -2, -1)),
        ]

    def _describe_child(self, best: tuple, members: np.ndarray, cousins: np.ndarray) -> None:
        matches, exists = self.matches, members[best]
        self.similarities += [matches.similarity[best] * exists, _most(matches.similarity, cousins)]
        sizes = [self._size(matches.reference[best], self.depth + 1, at) for at in (self.depth + 2, -2, -1)]
        self.others += [value * exists for value in (matches.shared[best], matches.coverage[best], *sizes)]
        self.others += [exists, np.log1p((self.votes * members).sum(axis=0))]
        self.added.append(np.log1p((self.votes * matches.copies * members).sum(axis=0)))

    def _describe_sites(self, nearest: list[tuple[np.ndarray, np.ndarray]]) -> None:
        """The leader's distance by each measure, and how much farther the others are that exist."""
        matches, leader = self.matches, None
        for place, exists in nearest:
            compared = (matches.coverage[place, self.queries] * matches.span).clip(min=20)
            distances = np.log(0.003 + self.sites[self.queries, place].T / compared)
            self.added.append((distances if leader is None else distances - leader) * exists)
            leader = distances if leader is None else leader

    def _describe_leader(self, score: np.ndarray, members: np.ndarray, cousins: np.ndarray) -> None:
        """Whether the query lies within the nearest child's spread, or branches off before it."""
        similarity, yardstick, outside = (
            self.matches.similarity,
            self.matches.yardstick,
            self.found & ~members,
        )
        farther = 5 * (yardstick - similarity)  # than the best hit is, from each candidate
        self.similarities += [
            _least(similarity, members),
            _least(yardstick, members),
            _most(yardstick, outside),
            _most(yardstick, cousins),
        ]
        self.others += [
            members[0],
            _margin(score, _most(similarity, outside)),
            _most(self.matches.shared, members) - _most(self.matches.shared, outside),
            _mean(farther, outside),
            _mean(farther, cousins),
            farther[outside.argmax(axis=0), self.queries],
        ]

    def _size(self, reference: np.ndarray, depth: int, at: int) -> np.ndarray:
        """The log of how many taxa at depth `at` lie in a reference's taxon, leaving out hidden ones."""
        clades, (start, end) = self.clades, self.matches.hidden
        first, last, before = (
            clades.first[reference, depth],
            clades.last[reference, depth],
            clades.before[:, at],
        )
        gone = (first <= start) & (end <= last) & (clades.last[start, at] <= end)
        return np.log1p(before[last] - before[first] - gone * (before[end] - before[start]), dtype=np.float32)


def _most(score: np.ndarray, among: np.ndarray) -> np.ndarray:
    return (score * among).max(axis=0)


def _least(score: np.ndarray, among: np.ndarray) -> np.ndarray:
    return 1 - _most(1 - score, among)


def _mean(score: np.ndarray, among: np.ndarray) -> np.ndarray:
    return (score * among).sum(axis=0) / among.sum(axis=0, dtype=np.uint8).clip(min=1)


def _margin(ahead: np.ndarray, behind: np.ndarray) -> np.ndarray:
    return np.log(0.003 + (ahead - behind).clip(min=0))
