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
from taxbench.classifiers.builtin.novelty.sites import measure_sites
from taxbench.sequences.alphabets import LETTERS
from taxbench.sequences.clades import find_clades
from taxbench.sequences.index import KmerIndex
from taxbench.sequences.kmers import DEFAULT_K, Packed, count_kmers
from taxbench.sequences.lanes import WIDTH
from taxbench.sequences.search import Search, Shortlist, rarity_of

# The most candidates from one taxon, lowest rank first. The rest show what lies outside it.
QUOTAS = np.array([3, 7, 13, 19, 24, 28])
MOST_FOR_ONE_STAGE = 100_000
# The first of two stages looks up the rarest k-mers, up to so many holders per reference, and keeps so many
# times the candidates. It is repeated thoroughly if the best has less than FAR of all k-mers.
QUICK, THOROUGH, FAR = (1.0, 5), (4.0, 8), 0.4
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
    copies: np.ndarray  # how many records have this sequence and lineage
    sites: np.ndarray  # queries x candidates x measures: see sites.py
    span: np.ndarray  # per query: how many letters were compared
    score: np.ndarray  # per query: the highest alignment score
    hidden: np.ndarray  # per query: the first and last row that it could not see

    def select(self, queries: np.ndarray) -> "Matches":
        return Matches(*(column[queries] for column in self))

    def by_chance(self) -> np.ndarray:
        """Whether the best alignment is no better than unrelated DNA gets, about 99 times in 100."""
        return self.score < 10.5 * np.sqrt(self.span) + 10


class References:
    """References sorted by lineage, with their k-mer index. Without `copies`, none were collapsed."""

    def __init__(
        self,
        sequences: Packed,
        lineages: np.ndarray,
        alphabet: str,
        index: KmerIndex,
        copies: np.ndarray | None,
    ) -> None:
        self.sequences, self.lineages, self.alphabet = sequences, lineages, alphabet
        self.copies = np.ones(len(lineages), np.int32) if copies is None else copies
        self.clades = find_clades(lineages)
        # A model of format 1, which has no copies, learned from the search in one stage.
        self._two_stages = copies is not None and len(lineages) > MOST_FOR_ONE_STAGE
        self._k, self._base = DEFAULT_K[alphabet], len(LETTERS[alphabet])
        self._by_kmers = Search(index, len(lineages), rarity_of(index, len(lineages)), self.clades)
        self._lengths = sequences.lengths().astype(np.float32)

    def search(self, queries: Packed, hidden: np.ndarray | None = None) -> Matches:
        """A query does not see the references in its range of `hidden` rows."""
        hidden = _nothing_hidden(queries) if hidden is None else hidden
        found, shared = self._candidates(queries, hidden, QUOTAS)
        offsets = find_offsets(queries, self.sequences, found, SEED[self.alphabet], self._base)
        similarity, coverage, span, score, sites = self._compare(queries, found, offsets)
        shared /= shared[:, :1].clip(min=1e-6)
        order = np.argsort(-similarity * (1 + SHARED_WEIGHT * shared), axis=1, kind="stable")
        found, offsets, similarity, coverage, shared = (
            np.take_along_axis(column, order, axis=1)
            for column in (found, offsets, similarity, coverage, shared)
        )
        yardstick = self._yardstick(queries, found, offsets)
        columns = found.astype(int), similarity, coverage, shared, yardstick, self.copies[found]
        measures = measure_sites(sites, queries.starts)[np.arange(len(order))[:, None], order]
        # The evidence is summed over candidates, which is far quicker with the queries side by side.
        return Matches._make([*map(np.asfortranarray, columns), measures, span, score, hidden])

    def one_of_each(self, queries: Packed) -> tuple[np.ndarray, np.ndarray]:
        """A reference from each of the nearest taxa of the last rank, and its similarity."""
        found, _ = self._candidates(queries, _nothing_hidden(queries), np.array([1, WIDTH]))
        offsets = find_offsets(queries, self.sequences, found, SEED[self.alphabet], self._base)
        return found, self._compare(queries, found, offsets)[0]

    def _candidates(self, queries: Packed, hidden: np.ndarray, by_rank: np.ndarray) -> Shortlist:
        quotas = by_rank.take(np.arange(self.lineages.shape[1], -1, -1), mode="clip")
        if not self._two_stages:
            kmers = count_kmers(queries, self._k, self.alphabet)
            return self._by_kmers.shortlist(kmers, WIDTH, hidden=hidden, quotas=quotas)
        found = self._in_two_stages(queries, hidden, quotas, *QUICK)
        far = np.flatnonzero(found.shared[:, 0] < FAR)
        found.rows[far], found.shared[far] = self._in_two_stages(
            queries.take(far), hidden[far], quotas, *THOROUGH
        )
        return found

    def _in_two_stages(
        self, queries: Packed, hidden: np.ndarray, quotas: np.ndarray, votes: float, wider: int
    ) -> Shortlist:
        search, kmers = self._by_kmers, count_kmers(queries, self._k, self.alphabet)
        rarest = search.rarest(kmers, int(votes * len(self.lineages)))
        rows = search.shortlist(rarest, wider * WIDTH, hidden=hidden, quotas=wider * quotas).rows
        return search.rescore(kmers, rows, self.sequences, self._k, self._base, WIDTH, quotas)

    def _compare(self, queries: Packed, found: np.ndarray, offsets: np.ndarray) -> tuple:
        """Similarity, coverage, the overlap and score of the highest-scoring candidate, and the `Sites`."""
        score, overlap, sites = align(
            queries, self.sequences, found, offsets, MISMATCHES[self.alphabet], self._base
        )
        span = np.take_along_axis(overlap, score.argmax(axis=1)[:, None], axis=1)
        span = span.clip(min=1).astype(np.float32)
        best = score.max(axis=1, keepdims=True)
        # A reference that is merely shorter is taken to match elsewhere as the best one does.
        # One that could have covered more, but lies to the side, gets nothing for the difference.
        lacking = UNCOVERED * (span - overlap).clip(min=0)
        shorter = np.minimum(lacking, UNCOVERED * (span - self._lengths[found]).clip(min=0))
        similarity = _share(score + MATCH * shorter * _share(best, span), overlap + lacking) * (found >= 0)
        return similarity, (overlap / span).clip(max=1), span[:, 0], best[:, 0], sites

    def _yardstick(self, queries: Packed, found: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """How far apart known taxa are just here, in this clade and this region of the marker."""
        best = found[:, 0].clip(min=0)
        start, end = self.sequences.starts[best], self.sequences.starts[best + 1]
        aligned = start + offsets[:, 0]
        first, last = aligned.clip(start, end), (aligned + queries.lengths()).clip(start, end)
        shifted = (offsets + (first - aligned)[:, None]).astype(np.int32)
        return self._compare(self.sequences.pieces(first, last), found, shifted)[0]


def _nothing_hidden(queries: Packed) -> np.ndarray:
    return np.zeros((len(queries.starts) - 1, 2), np.int32)


def _share(score: np.ndarray, places: np.ndarray) -> np.ndarray:
    """An alignment score as a share of a perfect one over so many places."""
    return ((score - LUCK) / (MATCH * places - LUCK).clip(min=LUCK)).clip(0, 1)
