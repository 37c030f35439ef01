"""Candidate references for a query, by shared k-mers weighted by rarity."""

from typing import NamedTuple

import numpy as np

from taxbench.classifiers.builtin.novelty.lanes import (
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
from taxbench.classifiers.builtin.novelty.tree import Clades
from taxbench.sequences.kmers import Counts, lean
from taxbench.sequences.sparse import column_sizes

FULL_SCORE = 32_000  # of a reference that has all of the query's k-mers: it must fit 16 bits
BLOCK = 512
COMMON = 1 / 48  # above this share of the references, a row of bits is faster than a list

# The most candidates from one taxon, lowest rank first. The rest show what lies outside it.
QUOTAS = np.array([3, 7, 13, 19, 24, 28])


class Index(NamedTuple):
    """The references that have each k-mer: a row of `bits` if it is common, else a run of `holders`."""

    rarity: np.ndarray
    bit_row: np.ndarray
    bits: np.ndarray
    holders: np.ndarray
    holder_starts: np.ndarray


def build_index(counts: Counts, space: int) -> Index:
    references = len(counts.starts) - 1
    frequency = column_sizes(counts.columns, space)
    common = frequency > references * COMMON
    starts = np.concatenate([[0], np.cumsum(np.where(common, 0, frequency))])
    index = Index(
        rarity=np.log((references + 2) / (frequency + 1)).astype(np.float32),
        bit_row=np.where(common, np.cumsum(common) - 1, -1).astype(np.int32),
        bits=np.zeros((common.sum(), -(-references // WIDTH)), np.uint32),
        holders=np.empty(starts[-1], np.uint32),
        holder_starts=starts,
    )
    _fill_index(index, counts.columns, counts.starts, starts.copy())
    return index


def find_candidates(
    index: Index, tree: Clades, queries: Counts, hidden: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Up to 32 references per query, padded with -1, and the weighted share of its k-mers that each has.

    A query does not see the references in its range of `hidden` rows.
    """
    found = np.full((len(hidden), WIDTH), -1, np.int32)
    shared = np.zeros(found.shape, np.float32)
    blocks = -(-len(tree.first) // BLOCK)
    scores, peaks = vectors(blocks * BLOCK // WIDTH).ravel(), vectors(blocks)
    spare = np.empty((np.diff(queries.starts).max(initial=0) + 3, 2), np.int32)
    for_depth = QUOTAS[np.arange(tree.first.shape[1] - 2, -1, -1).clip(max=len(QUOTAS) - 1)]
    _search(
        index, tree, queries.columns, queries.starts, hidden, for_depth, scores, peaks, spare, found, shared
    )
    return found, shared


@lean
def _fill_index(index: Index, kmers: np.ndarray, starts: np.ndarray, free: np.ndarray) -> None:
    for reference in range(len(starts) - 1):
        for kmer in kmers[starts[reference] : starts[reference + 1]]:
            if index.bit_row[kmer] >= 0:
                index.bits[index.bit_row[kmer], reference // WIDTH] |= 1 << reference % WIDTH
            else:
                index.holders[free[kmer]] = reference
                free[kmer] += 1


@lean
def _search(
    index: Index,
    tree: Clades,
    kmers: np.ndarray,
    starts: np.ndarray,
    hidden: np.ndarray,
    quotas: np.ndarray,
    scores: np.ndarray,
    peaks: np.ndarray,
    spare: np.ndarray,
    found: np.ndarray,
    shared: np.ndarray,
) -> None:
    for query in range(len(found)):
        total = _score(index, kmers[starts[query] : starts[query + 1]], spare, scores)
        scores[hidden[query, 0] : hidden[query, 1]] = 0
        _find_peaks(scores, peaks, 0, len(scores))
        for place in range(WIDTH):
            best = _best(scores, peaks)
            if scores[best] == 0:
                break
            found[query, place], shared[query, place] = best, scores[best] / total
            first, last = _spent(tree, found[query, : place + 1], quotas)
            scores[first:last] = 0
            _find_peaks(scores, peaks, first, last)


@lean
def _score(index: Index, kmers: np.ndarray, common: np.ndarray, scores: np.ndarray) -> int:
    """Sum the weights of the k-mers that each reference has. Returns the sum over all of them."""
    rarity = exact = 0.0
    for kmer in kmers:
        rarity += index.rarity[kmer]
    scores[:] = 0
    count = total = 0
    for kmer in kmers:
        exact += index.rarity[kmer] * (FULL_SCORE / rarity)
        weight = int(exact) - total  # rounding errors are carried on, so that long reads keep their weight
        total += weight
        common[count, 0], common[count, 1] = index.bit_row[kmer], weight
        count += index.bit_row[kmer] >= 0
        for holder in index.holders[index.holder_starts[kmer] : index.holder_starts[kmer + 1]]:
            scores[holder] += weight
    common[count : count + 3] = 0
    for i in range(0, count, 4):
        _add_four(index.bits, common[i : i + 4], scores)
    return total


@lean
def _add_four(bits: np.ndarray, terms: np.ndarray, scores: np.ndarray) -> None:
    """`terms` are four pairs of a row of bits and its weight."""
    a, b, c, d = bits[terms[0, 0]], bits[terms[1, 0]], bits[terms[2, 0]], bits[terms[3, 0]]
    wa, wb, wc, wd = fill(terms[0, 1]), fill(terms[1, 1]), fill(terms[2, 1]), fill(terms[3, 1])
    for word in range(len(a)):
        sums = add_where(add_where(load(scores, word), a[word], wa), b[word], wb)
        store(scores, word, add_where(add_where(sums, c[word], wc), d[word], wd))


@lean
def _spent(tree: Clades, chosen: np.ndarray, quotas: np.ndarray) -> tuple[int, int]:
    """The rows that the latest candidate uses up: its highest taxon whose quota is full, or just itself."""
    latest = chosen[-1]
    for depth in range(1, len(quotas)):
        first, last = tree.first[latest, depth], tree.last[latest, depth]
        inside = 0
        for i in range(len(chosen)):
            inside += (first <= chosen[i]) & (chosen[i] < last)
        if inside >= quotas[depth]:
            return first, last
    return latest, latest + 1


@lean
def _find_peaks(scores: np.ndarray, peaks: np.ndarray, first: int, last: int) -> None:
    """`peaks` has the highest score of each block, lane by lane."""
    for block in range(first // BLOCK, (last + BLOCK - 1) // BLOCK):
        peak = fill(0)
        for row in range(BLOCK // WIDTH):
            peak = larger(peak, load(scores, block * (BLOCK // WIDTH) + row))
        store(peaks, block, peak)


@lean
def _best(scores: np.ndarray, peaks: np.ndarray) -> int:
    """The first place of the highest score."""
    top = fill(0)
    for block in range(len(peaks)):
        top = larger(top, load(peaks, block))
    top, block = fill(highest(top)), 0
    while first_equal(load(peaks, block), top) == WIDTH:
        block += 1
    row = block * (BLOCK // WIDTH)
    while first_equal(load(scores, row), top) == WIDTH:
        row += 1
    return row * WIDTH + first_equal(load(scores, row), top)
