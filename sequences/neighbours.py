"""Each sequence's nearest references: picked by shared k-mers, and then aligned."""

import os
from collections.abc import Sequence
from math import isqrt
from typing import NamedTuple

import edlib
import numpy as np
import pandas as pd
from tqdm import tqdm

from taxbench.sequences.alphabets import LETTERS
from taxbench.sequences.batches import in_batches
from taxbench.sequences.kmers import (
    UNKNOWN,
    Counts,
    Packed,
    compiled,
    count_kmers,
    kmer_space,
    list_kmers,
)
from taxbench.sequences.sparse import transpose
from taxbench.sequences.strands import pack_queries, pack_references

K = {"nt": 10, "aa": 4}
INDEXED_LETTERS = 60_000_000  # a larger library is indexed by a sample of the k-mers
# The votes that a query's rarest k-mers cast for their holders, and how many of those are then compared by
# all k-mers. The search is repeated thoroughly if the best has less than FAR of them, at about 93% identity.
QUICK, THOROUGH, FAR = (3_000, 16), (60_000, 48), 0.5
BATCH, MAX_THREADS = 1_024, 8
ANY_LETTER = [(chr(UNKNOWN), chr(code)) for code in range(20)]


class Nearest(NamedTuple):
    """Queries x places, best first. `rows` is -1 where there is no hit, and `identity` is then 0."""

    rows: np.ndarray
    identity: np.ndarray


class Work(NamedTuple):
    """The shortlists, with a spare last place, and the arrays that they are counted in."""

    rows: np.ndarray
    votes: np.ndarray
    voted: np.ndarray
    counts: np.ndarray
    costs: np.ndarray


class Neighbours:
    """An index of references, on either strand."""

    def __init__(self, sequences: pd.Series, alphabet: str) -> None:
        self.alphabet, self.k = alphabet, K[alphabet]
        self.codes, self.distinct = pd.factorize(sequences)
        self.packed, self.strand = pack_references(sequences.fillna("").tolist(), alphabet)
        self.thinning = 1 + len(self.packed.codes) // INDEXED_LETTERS
        self.kmers = self._kmers(self.packed)
        self.holders = transpose(self.kmers, kmer_space(self.k, alphabet))

    def search(
        self,
        sequences: Sequence[str],
        *,
        hidden: np.ndarray | None = None,
        itself: np.ndarray | None = None,
        own: np.ndarray | None = None,
        places: int = 3,
    ) -> Nearest:
        """Align each sequence with `places` references, but not the `hidden` ones or `itself`."""
        hidden = np.zeros(len(self.packed.starts) - 1, bool) if hidden is None else hidden
        itself = own if itself is None else itself
        itself = np.full(len(sequences), -1) if itself is None else itself
        rows = np.full((len(sequences), places), -1, np.int32)
        identity = np.zeros(rows.shape)

        def work(batch: slice) -> None:
            rows[batch], identity[batch] = self._search_batch(sequences[batch], hidden, itself[batch], places)
            progress.update(len(rows[batch]))

        with tqdm(desc="Nearest references", total=len(rows), leave=False, delay=2, disable=None) as progress:
            in_batches(work, len(rows), BATCH, min(os.cpu_count() or 1, MAX_THREADS))
        order = np.argsort(-identity, axis=1, kind="stable")
        return Nearest(np.take_along_axis(rows, order, 1), np.take_along_axis(identity, order, 1))

    def nearest(self, sequences: pd.Series, hidden: np.ndarray) -> np.ndarray:
        """Each sequence's identity to the nearest reference that is not hidden."""
        codes, distinct = pd.factorize(sequences)
        identity = np.full(len(distinct), 100.0)
        same = self.distinct.get_indexer(distinct)
        sought = (same < 0) | ~np.isin(same, self.codes[~hidden])
        identity[sought] = self.search(distinct[sought].tolist(), hidden=hidden).identity[:, 0]
        return np.append(identity, np.nan)[codes]

    def nearest_by_fold(self, sequences: pd.Series, fold: np.ndarray, hidden: np.ndarray) -> pd.Series:
        """The same for queries in folds from 1, where `hidden` has a row for each. Fold 0 is not searched."""
        identity = np.full(len(sequences), np.nan)
        for number in np.unique(fold[fold > 0]):
            identity[fold == number] = self.nearest(sequences[fold == number], hidden[number - 1])
        return pd.Series(identity, sequences.index)

    def _search_batch(
        self, sequences: Sequence[str], hidden: np.ndarray, itself: np.ndarray, places: int
    ) -> Nearest:
        packed = pack_queries(sequences, self.alphabet, self.strand)
        rows, merit = self._candidates(packed, hidden, itself, places, *QUICK)
        if len(far := np.flatnonzero(merit < FAR)):
            again = pack_queries([sequences[each] for each in far.tolist()], self.alphabet, self.strand)
            rows[far] = self._candidates(again, hidden, itself[far], places, *THOROUGH)[0]
        return Nearest(rows, self._identities(packed, rows))

    def _kmers(self, packed: Packed) -> Counts:
        columns, sizes = [np.zeros(0, np.int32)], [np.zeros(1, int)]
        for first in range(0, len(packed.starts) - 1, 32 * BATCH):
            starts = packed.starts[first : first + 32 * BATCH + 1]
            part = Packed(packed.codes[starts[0] : starts[-1]], starts - starts[0])
            _, kmers, ends = count_kmers(part, self.k, self.alphabet)
            if self.thinning > 1:
                kept = (kmers.view(np.uint32) * np.uint32(2654435761) >> 16) % self.thinning == 0
                kmers, ends = kmers[kept], np.append(0, kept.cumsum())[ends]
            columns.append(kmers)
            sizes.append(np.diff(ends))
        joined = np.concatenate(columns)
        return Counts(np.ones(len(joined), bool), joined, np.concatenate(sizes).cumsum())

    def _candidates(
        self, queries: Packed, hidden: np.ndarray, itself: np.ndarray, places: int, votes: int, shortlist: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """The best references by shared k-mers, and the first one's share."""
        kmers, size = self._kmers(queries), len(hidden)
        rows = np.full((len(itself), shortlist + 1), -1, np.int32)
        work = Work(rows, *(np.zeros(n, np.int32) for n in (size, size + 1, shortlist + 1, isqrt(size) + 1)))
        # The votes for hidden references are wasted.
        _shortlist(kmers, self.holders, hidden, itself, votes * size // max(size - hidden.sum(), 1), work)
        merit = np.zeros(rows.shape)
        _merits(kmers, self.kmers, rows, np.zeros(len(self.holders.starts), np.uint8), merit)
        best = np.argsort(-merit, axis=1, kind="stable")[:, :places]
        return np.take_along_axis(rows, best, 1), merit.max(axis=1)

    def _identities(self, queries: Packed, rows: np.ndarray) -> np.ndarray:
        """In percent, over the stretch where the two overlap. It counts as at least half of the query."""
        spans, place = np.zeros((*rows.shape, 2), int), np.full(len(self.holders.starts), -1, np.int32)
        _overlaps(queries, self.packed, rows, self.k, len(LETTERS[self.alphabet]), place, spans)
        found, starts = rows[rows >= 0], self.packed.starts
        letters, others = queries.codes.tobytes(), self.packed.codes.data
        matches = [
            _matches(letters[first:last], others[start:end].tobytes())
            for first, last, start, end in np.column_stack(
                [spans[rows >= 0], starts[found], starts[found + 1]]
            ).tolist()
        ]
        matched = np.zeros(rows.shape)
        matched[rows >= 0] = matches
        compared = np.maximum(spans[..., 1] - spans[..., 0], np.diff(queries.starts)[:, None] / 2)
        return (100 * matched / compared.clip(1)).round(2)


def _matches(query: bytes, reference: bytes) -> int:
    """The query's letters, less the edits that it takes to find it in the reference."""
    if query == reference:
        return len(query)
    vague = ANY_LETTER if UNKNOWN in query or UNKNOWN in reference else None
    return len(query) - edlib.align(query, reference, "HW", "distance", -1, vague)["editDistance"]


# These are plain loops, since numba takes seconds to compile NumPy's sorting and indexing.


@compiled
def _shortlist(
    queries: Counts, holders: Counts, hidden: np.ndarray, itself: np.ndarray, budget: int, work: Work
) -> None:
    """Fill `work.rows` with the references that have most of each query's rarest k-mers."""
    votes, voted, counts = work.votes, work.voted, work.counts
    for query in range(len(itself)):
        words = queries.columns[queries.starts[query] : queries.starts[query + 1]]
        rows, listed = work.rows[query], 0
        most = _most_holders(words, holders.starts, budget, work.costs)
        for word in words:
            if holders.starts[word + 1] - holders.starts[word] <= most:
                for row in holders.columns[holders.starts[word] : holders.starts[word + 1]]:
                    voted[listed] = row
                    listed += votes[np.uint32(row)] == 0
                    votes[np.uint32(row)] += 1
        counts[:] = 0
        for row in voted[:listed]:
            if votes[row] > counts[-2] and row != itself[query] and not hidden[row]:
                place = len(rows) - 1
                while place and counts[place - 1] < votes[row]:
                    rows[place], counts[place] = rows[place - 1], counts[place - 1]
                    place -= 1
                rows[place], counts[place] = row, votes[row]
            votes[row] = 0


@compiled
def _most_holders(words: np.ndarray, starts: np.ndarray, budget: int, costs: np.ndarray) -> int:
    """How many references may hold a k-mer that votes, for there to be about `budget` votes."""
    costs[:] = 0
    for word in words:
        holders = starts[word + 1] - starts[word]
        costs[int(np.sqrt(holders))] += holders
    step = spent = 0
    while spent < budget and step < len(costs):
        spent, step = spent + costs[step], step + 1
    return step * step - 1


@compiled
def _merits(
    queries: Counts, kmers: Counts, rows: np.ndarray, in_query: np.ndarray, merit: np.ndarray
) -> None:
    """The share of k-mers in common. A shorter reference can be the closer one, but a fragment must lose."""
    for query in range(len(rows)):
        words = queries.columns[queries.starts[query] : queries.starts[query + 1]]
        for word in words:
            in_query[word] = 1
        for place in range(rows.shape[1]):
            row = rows[query, place]
            if row >= 0:
                other = kmers.columns[kmers.starts[row] : kmers.starts[row + 1]]
                shared = 0
                for i in range(len(other)):
                    shared += in_query[np.uint32(other[i])]
                merit[query, place] = (
                    shared / max(min(len(other), len(words)), 0.7 * len(words)) + shared * 1e-7
                )
        for word in words:
            in_query[word] = 0


@compiled
def _overlaps(
    queries: Packed,
    references: Packed,
    rows: np.ndarray,
    k: int,
    base: int,
    place: np.ndarray,
    spans: np.ndarray,
) -> None:
    """For each hit, where the query's overlapping letters start and end. `place` is -1 for every k-mer."""
    for query in range(len(rows)):
        first, last = queries.starts[query], queries.starts[query + 1]
        words = np.empty(last - first, np.int32)
        list_kmers(queries.codes[first:last], k, base, words)
        for i in range(len(words)):
            place[words[i]] = i
        place[-1] = -1
        for hit in range(rows.shape[1]):
            row = rows[query, hit]
            if row >= 0:
                codes = references.codes[references.starts[row] : references.starts[row + 1]]
                others = np.empty(len(codes), np.int32)
                list_kmers(codes, k, base, others)
                left, right = _diagonals(place, others, len(words))
                spans[query, hit, 0] = first + max(0, -left)
                spans[query, hit, 1] = min(last, first + len(codes) - right)
        for word in words:
            place[word] = -1


@compiled
def _diagonals(place: np.ndarray, words: np.ndarray, length: int) -> tuple[int, int]:
    """How far the query is shifted in the reference, at its first and its last well-supported stretch."""
    support = np.empty(length + len(words), np.int32)
    support[:] = main = 0
    for j in range(len(words)):
        if place[words[j]] >= 0:
            diagonal = j - place[words[j]] + length
            support[diagonal] += 1
            main = diagonal if support[diagonal] > support[main] else main
    left = right = -1
    for j in range(len(words)):
        diagonal = j - place[words[j]] + length
        if (
            place[words[j]] >= 0
            and support[diagonal] >= min(support[main], 6)
            and abs(diagonal - main) <= length // 5
        ):
            left, right = diagonal if left < 0 else left, diagonal
    return left - length, right - length
