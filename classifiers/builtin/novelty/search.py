"""Candidate references for a query, by shared k-mers weighted by rarity."""

from typing import NamedTuple

import numpy as np

from taxbench.classifiers.builtin.kmers import Counts, compiled
from taxbench.classifiers.builtin.novelty.lanes import WIDTH, add_where, fill, load, store
from taxbench.classifiers.builtin.novelty.tree import Tree

FULL_SCORE = 32_000  # of a reference that has all of the query's k-mers: it must fit 16 bits
BLOCK = 128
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
    frequency = np.bincount(counts.columns, minlength=space)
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
    index: Index, tree: Tree, queries: Counts, hidden: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Up to 32 references per query, padded with -1, and the weighted share of its k-mers that each has.

    A query does not see the references in its range of `hidden` rows.
    """
    found = np.full((len(hidden), WIDTH), -1, np.int32)
    shared = np.zeros(found.shape, np.float32)
    blocks = -(-len(tree.first) // BLOCK)
    scores, peaks = np.zeros(blocks * BLOCK, np.int16), np.zeros(blocks, np.int16)
    for_depth = QUOTAS[np.arange(tree.first.shape[1] - 2, -1, -1).clip(max=len(QUOTAS) - 1)]
    _search(index, tree, queries.columns, queries.starts, hidden, for_depth, scores, peaks, found, shared)
    return found, shared


@compiled
def _fill_index(index: Index, kmers: np.ndarray, starts: np.ndarray, free: np.ndarray) -> None:
    for reference in range(len(starts) - 1):
        for kmer in kmers[starts[reference] : starts[reference + 1]]:
            if index.bit_row[kmer] >= 0:
                index.bits[index.bit_row[kmer], reference // WIDTH] |= 1 << reference % WIDTH
            else:
                index.holders[free[kmer]] = reference
                free[kmer] += 1


@compiled
def _search(
    index: Index,
    tree: Tree,
    kmers: np.ndarray,
    starts: np.ndarray,
    hidden: np.ndarray,
    quotas: np.ndarray,
    scores: np.ndarray,
    peaks: np.ndarray,
    found: np.ndarray,
    shared: np.ndarray,
) -> None:
    for query in range(len(found)):
        total = _score(index, kmers[starts[query] : starts[query + 1]], scores)
        scores[hidden[query, 0] : hidden[query, 1]] = 0
        _find_peaks(scores, peaks, 0, len(scores))
        for place in range(WIDTH):
            block = _first_largest(peaks)
            if peaks[block] == 0:
                break
            best = block * BLOCK + _first_largest(scores[block * BLOCK : (block + 1) * BLOCK])
            found[query, place], shared[query, place] = best, scores[best] / total
            first, last = _spent(tree, found[query, : place + 1], quotas)
            scores[first:last] = 0
            _find_peaks(scores, peaks, first, last)


@compiled
def _score(index: Index, kmers: np.ndarray, scores: np.ndarray) -> int:
    """Sum the weights of the k-mers that each reference has. Returns the sum over all of them."""
    rarity = 0.0
    for kmer in kmers:
        rarity += index.rarity[kmer]
    scores[:] = 0
    rows, weights = np.zeros(len(kmers) + 3, np.int32), np.zeros(len(kmers) + 3, np.int16)
    common = total = 0
    exact = 0.0
    for kmer in kmers:
        exact += index.rarity[kmer] * FULL_SCORE / rarity
        weight = int(exact) - total  # rounding errors are carried on, so that long reads keep their weight
        total += weight
        if index.bit_row[kmer] >= 0:
            rows[common], weights[common] = index.bit_row[kmer], weight
            common += 1
        for holder in index.holders[index.holder_starts[kmer] : index.holder_starts[kmer + 1]]:
            scores[holder] += weight
    bits = index.bits
    for i in range(0, common, 4):
        a, b, c, d = bits[rows[i]], bits[rows[i + 1]], bits[rows[i + 2]], bits[rows[i + 3]]
        wa, wb, wc, wd = fill(weights[i]), fill(weights[i + 1]), fill(weights[i + 2]), fill(weights[i + 3])
        for word in range(len(a)):
            sums = add_where(add_where(load(scores, word), a[word], wa), b[word], wb)
            store(scores, word, add_where(add_where(sums, c[word], wc), d[word], wd))
    return total


@compiled
def _spent(tree: Tree, chosen: np.ndarray, quotas: np.ndarray) -> tuple[int, int]:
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


@compiled
def _find_peaks(scores: np.ndarray, peaks: np.ndarray, first: int, last: int) -> None:
    for block in range(first // BLOCK, (last + BLOCK - 1) // BLOCK):
        peaks[block] = _largest(scores[block * BLOCK : (block + 1) * BLOCK])


@compiled
def _largest(values: np.ndarray) -> np.int16:
    largest = np.int16(0)
    for i in range(len(values)):
        largest = max(largest, values[i])
    return largest


@compiled
def _first_largest(values: np.ndarray) -> int:
    largest, place = _largest(values), 0
    while values[place] != largest:
        place += 1
    return place
