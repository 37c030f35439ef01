"""The one search for a query's nearest references, by the k-mers that they share."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from taxbench.sequences.clades import Clades, find_clades
from taxbench.sequences.compiling import compiled, lean
from taxbench.sequences.index import PIECE, KmerIndex
from taxbench.sequences.kmers import Counts, Packed, list_kmers
from taxbench.sequences.lanes import (
    WIDTH,
    add_where,
    fill,
    first_equal,
    highest,
    larger,
    load,
    store,
    vectors,
)

FULL_SCORE = 32_000  # of a reference that has all of the query's k-mers: it must fit 16 bits
BLOCK = 512  # references whose highest score is kept, so that the best is found without reading all
NOTHING = np.zeros(0, np.float32)


class Shortlist(NamedTuple):
    """Queries x places, best first."""

    rows: np.ndarray  # -1 for padding
    shared: np.ndarray  # the weighted share of the query's k-mers that each has


class Tally(NamedTuple):
    """Each reference's score for one query, and the highest in each block."""

    scores: np.ndarray
    peaks: np.ndarray


@dataclass
class Search:
    """`rarity` weighs each k-mer; without it they count alike."""

    index: KmerIndex
    size: int
    rarity: np.ndarray = field(default_factory=lambda: NOTHING)
    clades: Clades = field(default_factory=lambda: find_clades(np.zeros((1, 0), np.int32)))

    def shortlist(
        self,
        queries: Counts,
        places: int,
        *,
        hidden: np.ndarray | None = None,
        quotas: np.ndarray | None = None,
        lengths: tuple[np.ndarray, np.ndarray] = (NOTHING, NOTHING),
    ) -> Shortlist:
        """The references with most of each query's k-mers. Of equals, the earlier comes first.

        A query does not see its range of `hidden` rows. `quotas` are the most places for one clade at
        each depth. With the `lengths` of the queries and the references, a reference as short as half of
        the query is not marked down for it, and one of length 0 is not seen.
        """
        count = len(queries.starts) - 1
        found = Shortlist(np.full((count, places), -1, np.int32), np.zeros((count, places), np.float32))
        hidden = np.zeros((count, 2), np.int32) if hidden is None else hidden
        quotas = np.zeros(0, int) if quotas is None else quotas
        terms = np.empty((np.diff(queries.starts).max(initial=0) + 3, 3), np.int32)
        _search(
            self.index,
            self.rarity,
            queries,
            hidden,
            lengths,
            self.clades,
            quotas,
            terms,
            self._tally(),
            found,
        )
        return found

    def rarest(self, queries: Counts, votes: int) -> Counts:
        """Each query's rarest k-mers, up to about so many holders in all: a quick first stage."""
        return Counts(queries.values, *_rarest(queries, self.index.frequency, votes))

    def rescore(
        self,
        queries: Counts,
        rows: np.ndarray,
        references: Packed,
        k: int,
        base: int,
        places: int,
        quotas: np.ndarray,
    ) -> Shortlist:
        """The second stage: the best of each query's `rows`, by all of its k-mers."""
        shape = len(rows), places
        found = Shortlist(np.full(shape, -1, np.int32), np.zeros(shape, np.float32))
        _rescore(self.rarity, queries, rows, references, k, base, self.clades, quotas, self._tally(), found)
        return found

    def _tally(self) -> Tally:
        blocks = -(-self.size // BLOCK)
        tally = Tally(vectors(blocks * BLOCK // WIDTH).ravel(), vectors(blocks // WIDTH + 1).ravel())
        tally.peaks[:] = 0
        return tally


def rarity_of(index: KmerIndex, size: int) -> np.ndarray:
    return np.log((size + 2) / (index.frequency + 1)).astype(np.float32)


@compiled
def _rarest(queries: Counts, frequency: np.ndarray, votes: int) -> tuple:
    # A tally by frequency takes the place of a sort, which numba takes seconds to compile.
    kept, ends = np.empty_like(queries.columns), np.zeros_like(queries.starts)
    costs = np.empty(32 * 8, np.int64)
    for query in range(len(ends) - 1):
        kmers = queries.columns[queries.starts[query] : queries.starts[query + 1]]
        costs[:] = 0
        for kmer in kmers:
            costs[_octave(frequency[kmer])] += frequency[kmer]
        step = spent = 0
        while spent < votes and step < len(costs):
            spent, step = spent + costs[step], step + 1
        used = ends[query]
        for kmer in kmers:
            kept[used] = kmer
            used += _octave(frequency[kmer]) < step
        ends[query + 1] = used
    return kept, ends


@lean
def _octave(number: int) -> int:
    """A logarithm in eighths of a doubling, read from the bits of a float."""
    return int(np.float32(number + 1).view(np.int32) >> 20) - 127 * 8


@lean
def _search(
    index: KmerIndex,
    rarity: np.ndarray,
    queries: Counts,
    hidden: np.ndarray,
    lengths: tuple,
    clades: Clades,
    quotas: np.ndarray,
    terms: np.ndarray,
    tally: Tally,
    found: Shortlist,
) -> None:
    for query in range(len(hidden)):
        kmers = queries.columns[queries.starts[query] : queries.starts[query + 1]]
        total = _weigh(kmers, rarity, terms[:, 0])
        for piece in range(len(index.bit_row)):
            _score(index, piece, kmers, terms, tally.scores[piece * PIECE : (piece + 1) * PIECE])
        if len(lengths[0]):
            _allow_for_length(tally.scores, lengths[1], lengths[0][query])
        tally.scores[hidden[query, 0] : hidden[query, 1]] = 0
        _pick(tally, total, clades, quotas, found.rows[query], found.shared[query])


@compiled
def _rescore(
    rarity: np.ndarray,
    queries: Counts,
    rows: np.ndarray,
    references: Packed,
    k: int,
    base: int,
    clades: Clades,
    quotas: np.ndarray,
    tally: Tally,
    found: Shortlist,
) -> None:
    unclaimed = np.zeros(base**k + 1, np.int16)
    for query in range(len(rows)):
        kmers = queries.columns[queries.starts[query] : queries.starts[query + 1]]
        weights = np.empty(len(kmers), np.int32)
        total = _weigh(kmers, rarity, weights)
        tally.scores[:] = 0
        for row in rows[query]:
            if row >= 0:
                for i in range(len(kmers)):
                    unclaimed[np.uint32(kmers[i])] = weights[i]
                tally.scores[row] = _claim(references, row, k, base, unclaimed)
        for kmer in kmers:
            unclaimed[kmer] = 0
        _pick(tally, total, clades, quotas, found.rows[query], found.shared[query])


@compiled
def _claim(references: Packed, row: int, k: int, base: int, unclaimed: np.ndarray) -> int:
    """The sum of the weights of a reference's k-mers, each taken once."""
    codes = references.codes[references.starts[row] : references.starts[row + 1]]
    kmers, score = np.empty(len(codes), np.int32), 0
    list_kmers(codes, k, base, kmers)
    for kmer in kmers:
        score += unclaimed[kmer]
        unclaimed[kmer] = 0
    return score


@lean
def _weigh(kmers: np.ndarray, rarity: np.ndarray, weights: np.ndarray) -> int:
    """Give each k-mer a whole weight, and return their sum."""
    whole = exact = 0.0
    for kmer in kmers:
        whole += rarity[kmer] if len(rarity) else 1
    scale = FULL_SCORE / whole
    if len(rarity) == 0 and scale >= 1:
        scale = np.floor(scale)  # so that equal counts tie exactly
    total = 0
    for i in range(len(kmers)):
        exact += (rarity[kmers[i]] if len(rarity) else 1) * scale
        weights[i] = (
            int(exact) - total
        )  # rounding errors are carried on, so that long reads keep their weight
        total += weights[i]
    return total


@lean
def _score(index: KmerIndex, piece: int, kmers: np.ndarray, terms: np.ndarray, scores: np.ndarray) -> None:
    """Sum the weights of the k-mers that each reference of a piece has. The first of `terms` has them."""
    bit_row, starts = index.bit_row[piece], index.holder_starts[piece]
    scores[:] = 0
    count = 0
    for i in range(len(kmers)):
        kmer, weight = kmers[i], terms[i, 0]
        terms[count, 1], terms[count, 2] = bit_row[kmer], weight
        count += bit_row[kmer] >= 0
        for holder in index.holders[starts[kmer] : starts[kmer + 1]]:
            scores[holder] += weight
    terms[count : count + 3, 1:] = 0
    for i in range(0, count, 4):
        _add_four(index.bits, terms[i : i + 4], scores)


@lean
def _add_four(bits: np.ndarray, terms: np.ndarray, scores: np.ndarray) -> None:
    """Each of four `terms` has a row of bits in its second place, and that row's weight in its third."""
    a, b, c, d = bits[terms[0, 1]], bits[terms[1, 1]], bits[terms[2, 1]], bits[terms[3, 1]]
    wa, wb, wc, wd = fill(terms[0, 2]), fill(terms[1, 2]), fill(terms[2, 2]), fill(terms[3, 2])
    for word in range(min(len(a), len(scores) // WIDTH)):
        sums = add_where(add_where(load(scores, word), a[word], wa), b[word], wb)
        store(scores, word, add_where(add_where(sums, c[word], wc), d[word], wd))


@lean
def _allow_for_length(scores: np.ndarray, lengths: np.ndarray, length: float) -> None:
    half, whole = np.float32(length / 2), np.float32(length)
    for row in range(len(lengths)):
        scaled = np.float32(scores[row]) * half / min(max(lengths[row], half), whole)
        scores[row] = np.int16(scaled) if lengths[row] > 0 else 0


@lean
def _pick(
    tally: Tally, total: int, clades: Clades, quotas: np.ndarray, rows: np.ndarray, shared: np.ndarray
) -> None:
    _find_peaks(tally, 0, len(tally.scores))
    for place in range(len(rows)):
        best = _best(tally)
        if tally.scores[best] == 0:
            break
        rows[place], shared[place] = best, tally.scores[best] / total
        first, last = _spent(clades, rows[: place + 1], quotas)
        tally.scores[first:last] = 0
        _find_peaks(tally, first, last)


@lean
def _spent(clades: Clades, chosen: np.ndarray, quotas: np.ndarray) -> tuple[int, int]:
    """The rows that the latest choice uses up: its highest clade whose quota is full, or just itself."""
    latest = chosen[-1]
    for depth in range(1, len(quotas)):
        if len(chosen) >= quotas[depth]:
            first, last = clades.first[latest, depth], clades.last[latest, depth]
            inside = 0
            for i in range(len(chosen)):
                inside += (first <= chosen[i]) & (chosen[i] < last)
            if inside >= quotas[depth]:
                return first, last
    return latest, latest + 1


@lean
def _find_peaks(tally: Tally, first: int, last: int) -> None:
    for block in range(first // BLOCK, (last + BLOCK - 1) // BLOCK):
        peak = fill(0)
        for row in range(BLOCK // WIDTH):
            peak = larger(peak, load(tally.scores, block * (BLOCK // WIDTH) + row))
        tally.peaks[block] = highest(peak)


@lean
def _best(tally: Tally) -> int:
    """The first place of the highest score."""
    top = fill(0)
    for row in range(len(tally.peaks) // WIDTH):
        top = larger(top, load(tally.peaks, row))
    score = highest(top)
    return _find(tally.scores, score, _find(tally.peaks, score, 0) * (BLOCK // WIDTH))


@lean
def _find(values: np.ndarray, value: int, row: int) -> int:
    """The first place of a value that is there, from vector number `row` on."""
    while first_equal(load(values, row), fill(value)) == WIDTH:
        row += 1
    return row * WIDTH + first_equal(load(values, row), fill(value))
