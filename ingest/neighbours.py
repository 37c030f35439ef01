"""Each sequence's nearest references: picked by shared k-mers, and then aligned."""

from collections.abc import Sequence
from typing import NamedTuple

import edlib
import numpy as np
import pandas as pd
from tqdm import tqdm

from taxbench.classifiers.builtin.kmers import (
    LETTERS,
    UNKNOWN,
    Counts,
    Packed,
    compiled,
    count_kmers,
    kmer_space,
    list_kmers,
)
from taxbench.classifiers.builtin.sparse import transpose
from taxbench.classifiers.builtin.strands import pack_queries, pack_references

K = {"nt": 10, "aa": 4}
INDEXED_LETTERS = 60_000_000  # a larger library is indexed by a sample of the k-mers
VOTES = 6_000  # a query's rarest k-mers vote for their holders, until there are this many votes
SHORTLIST = 24  # the references with most votes, which are then compared by all k-mers
BATCH = 8_192
ANY_LETTER = [(chr(UNKNOWN), chr(code)) for code in range(20)]


class Hits(NamedTuple):
    """Queries x places, best first. `rows` is -1 where there is no hit, and `identity` is then 0."""

    rows: np.ndarray
    identity: np.ndarray


class Neighbours:
    """An index of references, on either strand."""

    def __init__(self, sequences: pd.Series, alphabet: str) -> None:
        self.sequences, self.alphabet, self.k = sequences, alphabet, K[alphabet]
        self.packed, self.strand = pack_references(sequences.fillna("").tolist(), alphabet)
        self.thinning = 1 + len(self.packed.codes) // INDEXED_LETTERS
        self.kmers = self._kmers(self.packed)
        self.holders = transpose(self.kmers, kmer_space(self.k, alphabet))

    def search(
        self,
        sequences: Sequence[str],
        *,
        hidden: np.ndarray | None = None,
        own: np.ndarray | None = None,
        places: int = 3,
    ) -> Hits:
        """Align each sequence with `places` references. It sees neither the `hidden` ones nor its `own` row."""
        hidden = np.zeros(len(self.packed.starts) - 1, bool) if hidden is None else hidden
        own = np.full(len(sequences), -1) if own is None else own
        rows = np.full((len(sequences), places), -1, np.int32)
        identity = np.zeros(rows.shape)
        for start in tqdm(
            range(0, len(rows), BATCH), "Nearest references", leave=False, delay=2, disable=None
        ):
            batch = slice(start, start + BATCH)
            packed = pack_queries(sequences[batch], self.alphabet, self.strand)
            _find(self._kmers(packed), self.kmers, self.holders, hidden, own[batch], rows[batch])
            identity[batch] = self._identities(packed, rows[batch])
        order = np.argsort(-identity, axis=1, kind="stable")
        return Hits(np.take_along_axis(rows, order, 1), np.take_along_axis(identity, order, 1))

    def nearest(self, sequences: pd.Series, hidden: np.ndarray) -> np.ndarray:
        """Each sequence's identity to the nearest reference that is not hidden."""
        codes, distinct = pd.factorize(sequences)
        identity = np.full(len(distinct), 100.0)
        sought = ~distinct.isin(self.sequences[~hidden])
        identity[sought] = self.search(distinct[sought].tolist(), hidden=hidden).identity[:, 0]
        return np.append(identity, np.nan)[codes]

    def nearest_by_fold(self, sequences: pd.Series, fold: np.ndarray, hidden: np.ndarray) -> pd.Series:
        """The same for queries in folds from 1, where `hidden` has a row for each. Fold 0 is not searched."""
        identity = np.full(len(sequences), np.nan)
        for number in np.unique(fold[fold > 0]):
            identity[fold == number] = self.nearest(sequences[fold == number], hidden[number - 1])
        return pd.Series(identity, sequences.index)

    def _kmers(self, packed: Packed) -> Counts:
        columns, sizes = [np.zeros(0, np.int32)], [np.zeros(1, int)]
        for first in range(0, len(packed.starts) - 1, 4 * BATCH):
            starts = packed.starts[first : first + 4 * BATCH + 1]
            part = Packed(packed.codes[starts[0] : starts[-1]], starts - starts[0])
            _, kmers, ends = count_kmers(part, self.k, self.alphabet)
            if self.thinning > 1:
                kept = (kmers.view(np.uint32) * np.uint32(2654435761) >> 16) % self.thinning == 0
                kmers, ends = kmers[kept], np.append(0, kept.cumsum())[ends]
            columns.append(kmers)
            sizes.append(np.diff(ends))
        joined = np.concatenate(columns)
        return Counts(np.ones(len(joined), bool), joined, np.concatenate(sizes).cumsum())

    def _identities(self, queries: Packed, rows: np.ndarray) -> np.ndarray:
        """In percent, over the stretch where the two overlap. It counts as at least half of the query."""
        spans = _overlaps(queries, self.packed, rows, self.k, len(LETTERS[self.alphabet]))
        letters, others = queries.codes.tobytes(), self.packed.codes.data
        matches = []
        for first, last, start, end in spans[rows >= 0].tolist():
            query, reference = letters[first:last], others[start:end].tobytes()
            vague = ANY_LETTER if UNKNOWN in query or UNKNOWN in reference else None
            same = query == reference
            matches.append(
                len(query)
                - (0 if same else edlib.align(query, reference, "HW", "distance", -1, vague)["editDistance"])
            )
        matched = np.zeros(rows.shape)
        matched[rows >= 0] = matches
        compared = np.maximum(spans[..., 1] - spans[..., 0], np.diff(queries.starts)[:, None] / 2)
        return (100 * matched / compared.clip(1)).round(2)


@compiled
def _find(
    queries: Counts, kmers: Counts, holders: Counts, hidden: np.ndarray, own: np.ndarray, rows: np.ndarray
) -> None:
    votes, voted = np.zeros(len(hidden), np.int32), np.empty(len(hidden) + 1, np.int32)
    in_query = np.zeros(len(holders.starts) - 1, np.uint8)
    for query in range(len(rows)):
        words = queries.columns[queries.starts[query] : queries.starts[query + 1]]
        shortlist = _most_voted(votes, voted[: _vote(words, holders, hidden, own[query], votes, voted)])
        merit = np.zeros(len(shortlist))
        in_query[words] = 1
        for place, row in enumerate(shortlist):
            other, shared = kmers.columns[kmers.starts[row] : kmers.starts[row + 1]], 0
            for word in other:
                shared += in_query[np.uint32(word)]
            # A shorter reference can be the closer one, but a fragment should not win.
            merit[place] = shared / max(min(len(other), len(words)), 0.7 * len(words)) + shared * 1e-7
        in_query[words] = 0
        best = shortlist[np.argsort(-merit, kind="mergesort")][: rows.shape[1]]
        rows[query, : len(best)] = best


@compiled
def _vote(
    words: np.ndarray, holders: Counts, hidden: np.ndarray, own: int, votes: np.ndarray, voted: np.ndarray
) -> int:
    """Add up the votes, list the references that got any in `voted`, and give their number."""
    cast = listed = 0
    for word in words[np.argsort(holders.starts[words + 1] - holders.starts[words])]:
        if cast > VOTES:
            break
        for row in holders.columns[holders.starts[word] : holders.starts[word + 1]]:
            seen = (row != own) & ~hidden[row]
            voted[listed] = row
            listed += seen & (votes[row] == 0)
            votes[row] += seen
            cast += seen
    return listed


@compiled
def _most_voted(votes: np.ndarray, voted: np.ndarray) -> np.ndarray:
    """The shortlist, by insertion. This clears the votes."""
    rows, counts = np.zeros(SHORTLIST + 1, np.int32), np.zeros(SHORTLIST + 1, np.int32)
    for row in voted:
        place = SHORTLIST
        while place and counts[place - 1] < votes[row]:
            rows[place], counts[place] = rows[place - 1], counts[place - 1]
            place -= 1
        rows[place], counts[place], votes[row] = row, votes[row], 0
    return rows[: min(SHORTLIST, len(voted))]


@compiled
def _overlaps(queries: Packed, references: Packed, rows: np.ndarray, k: int, base: int) -> np.ndarray:
    """For each hit, where the query's overlapping letters start and end, and where the reference's do."""
    spans = np.zeros((*rows.shape, 4), np.int64)
    place = np.full(base**k + 1, -1, np.int32)
    for query in range(len(rows)):
        first, last = queries.starts[query], queries.starts[query + 1]
        words = np.empty(last - first, np.int32)
        list_kmers(queries.codes[first:last], k, base, words)
        for i, word in enumerate(words):
            place[word] = i
        place[-1] = -1
        for hit, row in enumerate(rows[query]):
            if row >= 0:
                start, end = references.starts[row], references.starts[row + 1]
                others = np.empty(end - start, np.int32)
                list_kmers(references.codes[start:end], k, base, others)
                left, right = _diagonals(place, others, last - first)
                span = spans[query, hit]
                span[0], span[1] = first + max(0, -left), min(last, first + end - start - right)
                span[2], span[3] = start, end
        place[words] = -1
    return spans


@compiled
def _diagonals(place: np.ndarray, words: np.ndarray, length: int) -> tuple[int, int]:
    """How far the query is shifted in the reference, at its first and its last well-supported stretch."""
    support = np.zeros(length + len(words), np.int32)
    for j, word in enumerate(words):
        if place[word] >= 0:
            support[j - place[word] + length] += 1
    main, enough = support.argmax(), min(support.max(), 6)
    left = right = -1
    for j, word in enumerate(words):
        diagonal = j - place[word] + length
        if place[word] >= 0 and support[diagonal] >= enough and abs(diagonal - main) <= length // 5:
            left, right = diagonal if left < 0 else left, diagonal
    return left - length, right - length
