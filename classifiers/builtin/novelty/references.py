"""A reference made ready for searching, and what it says about a query."""

from typing import NamedTuple

import numpy as np

from taxbench.classifiers.builtin.novelty.align import (
    MATCH,
    MISMATCHES,
    SEED,
    align,
    find_offsets,
)
from taxbench.sequences.alphabets import LETTERS
from taxbench.sequences.clades import find_clades
from taxbench.sequences.index import KmerIndex
from taxbench.sequences.kmers import DEFAULT_K, Packed, count_kmers
from taxbench.sequences.lanes import WIDTH
from taxbench.sequences.search import Search, Shortlist, rarity_of

# The most candidates from one taxon, lowest rank first. The rest show what lies outside it.
QUOTAS = np.array([3, 7, 13, 19, 24, 28])
# The first of two stages uses the rarest k-mers, up to so many holders per reference, and keeps a wider list.
VOTES, WIDER = 1.5, 6
UNCOVERED = 0.1  # what a place that a partial reference lacks weighs, against one that it has
LUCK = 40  # a score that any overlap reaches, however short, and that so counts for nothing
SHARED_WEIGHT = 0.1  # of rare k-mers in the order of hits, beside the alignment


class Matches(NamedTuple):
    """Queries x candidates, best first, with 0 as the score of the padding."""

    reference: np.ndarray  # -1 for padding
    similarity: np.ndarray  # alignment score as a share of a perfect one
    coverage: np.ndarray
    shared: np.ndarray  # rare k-mers in common, as a share of the most that any candidate has
    yardstick: np.ndarray  # the similarity of the best hit itself to each candidate, over the same region
    span: np.ndarray  # per query: how many letters were compared
    score: np.ndarray  # per query: the highest alignment score
    hidden: np.ndarray  # per query: the first and last row that it could not see

    def select(self, queries: np.ndarray) -> "Matches":
        return Matches(*(column[queries] for column in self))

    def by_chance(self) -> np.ndarray:
        """Whether the best alignment is no better than unrelated DNA gets, about 99 times in 100."""
        return self.score < 10.5 * np.sqrt(self.span) + 10


class References:
    """References sorted by lineage, with their k-mer index."""

    def __init__(
        self, sequences: Packed, lineages: np.ndarray, alphabet: str, index: KmerIndex, two_stages: bool
    ) -> None:
        self.sequences, self.lineages, self.alphabet, self.two_stages = (
            sequences,
            lineages,
            alphabet,
            two_stages,
        )
        self.tree = find_clades(lineages)
        self._k, self._base = DEFAULT_K[alphabet], len(LETTERS[alphabet])
        self._by_kmers = Search(index, len(lineages), rarity_of(index, len(lineages)), self.tree)
        self._quotas = QUOTAS[np.arange(lineages.shape[1], -1, -1).clip(max=len(QUOTAS) - 1)]
        self._lengths = sequences.lengths().astype(np.float32)

    def _candidates(self, queries: Packed, hidden: np.ndarray) -> Shortlist:
        search, kmers = self._by_kmers, count_kmers(queries, self._k, self.alphabet)
        if not self.two_stages:
            return search.shortlist(kmers, WIDTH, hidden=hidden, quotas=self._quotas)
        rarest = search.rarest(kmers, int(VOTES * len(self.lineages)))
        rows = search.shortlist(rarest, WIDER * WIDTH, hidden=hidden, quotas=WIDER * self._quotas).rows
        return search.rescore(kmers, rows, self.sequences, self._k, self._base, WIDTH, self._quotas)

    def search(self, queries: Packed, hidden: np.ndarray | None = None) -> Matches:
        if hidden is None:
            hidden = np.zeros((len(queries.starts) - 1, 2), np.int32)
        found, shared = self._candidates(queries, hidden)
        offsets = find_offsets(queries, self.sequences, found, SEED[self.alphabet], self._base)
        similarity, coverage, span, score = self._compare(queries, found, offsets)
        shared /= shared[:, :1].clip(min=1e-6)
        order = np.argsort(-similarity * (1 + SHARED_WEIGHT * shared), axis=1, kind="stable")
        found, offsets, similarity, coverage, shared = (
            np.take_along_axis(column, order, axis=1)
            for column in (found, offsets, similarity, coverage, shared)
        )
        columns = found.astype(int), similarity, coverage, shared, self._yardstick(queries, found, offsets)
        # The evidence is summed over candidates, which is far quicker with the queries side by side.
        return Matches._make([*map(np.asfortranarray, columns), span, score, hidden])

    def _compare(self, queries: Packed, found: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, ...]:
        """Similarity, coverage, and the overlap and score of the highest-scoring candidate."""
        score, overlap = align(queries, self.sequences, found, offsets, MISMATCHES[self.alphabet], self._base)
        span = np.take_along_axis(overlap, score.argmax(axis=1)[:, None], axis=1)
        span = span.clip(min=1).astype(np.float32)
        best = score.max(axis=1, keepdims=True)
        # A reference that is merely shorter is taken to match elsewhere as the best one does.
        # One that could have covered more, but lies to the side, gets nothing for the difference.
        lacking = UNCOVERED * (span - overlap).clip(min=0)
        shorter = np.minimum(lacking, UNCOVERED * (span - self._lengths[found]).clip(min=0))
        similarity = _share(score + MATCH * shorter * _share(best, span), overlap + lacking) * (found >= 0)
        return similarity, (overlap / span).clip(max=1), span[:, 0], best[:, 0]

    def _yardstick(self, queries: Packed, found: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """How far apart known taxa are just here, in this clade and this region of the marker."""
        best = found[:, 0].clip(min=0)
        start, end = self.sequences.starts[best], self.sequences.starts[best + 1]
        aligned = start + offsets[:, 0]
        first, last = aligned.clip(start, end), (aligned + queries.lengths()).clip(start, end)
        shifted = (offsets + (first - aligned)[:, None]).astype(np.int32)
        return self._compare(self.sequences.pieces(first, last), found, shifted)[0]


def _share(score: np.ndarray, places: np.ndarray) -> np.ndarray:
    """An alignment score as a share of a perfect one over so many places."""
    return ((score - LUCK) / (MATCH * places - LUCK).clip(min=LUCK)).clip(0, 1)
