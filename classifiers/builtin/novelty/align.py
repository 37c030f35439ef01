"""Banded local alignment of one sequence with 32 references at once, a reference to a vector lane."""

import numpy as np

from taxbench.classifiers.builtin.novelty.sites import Sites
from taxbench.sequences.compiling import compiled, lean
from taxbench.sequences.kmers import UNKNOWN, Packed
from taxbench.sequences.lanes import (
    WIDTH,
    add,
    bits_below,
    eight_bytes,
    fill,
    first_equal,
    highest,
    if_equal,
    larger,
    load,
    store,
    vectors,
)

MATCH = 4
GAP_OPEN, GAP_EXTEND = -9, -2
# A transition, and any other mismatch. The codes of a transition differ in their second bit.
MISMATCHES = {"nt": (-2, -4), "aa": (-2, -2)}
SEED = {"nt": 7, "aa": 3}
SEEDS_SAMPLED = 100
LEAST_REACH, MOST_REACH = 20, 48  # how far an alignment may stray from its diagonal, by the query's length
LONGEST = 32_000 // MATCH  # letters of a query that are compared; a perfect score must fit 16 bits
OUTSIDE = UNKNOWN + 1  # the code of a place beyond a reference's ends


@compiled
def find_offsets(queries: Packed, references: Packed, found: np.ndarray, k: int, base: int) -> np.ndarray:
    """Where each query starts in each candidate, by the diagonal with most shared words."""
    offsets = np.zeros(found.shape, np.int32)
    place = np.full(base**k + 1, -1, np.int32)
    longest = 0
    for reference in found.ravel():
        longest = max(longest, int(references.starts[reference + 1] - references.starts[reference]))
    diagonals, votes = np.empty(longest + 1, np.uint32), np.zeros(len(queries.codes) + longest, np.int32)
    for query in range(len(found)):
        first, last = queries.starts[query], queries.starts[query + 1]
        for i in range(k - 1, last - first):
            place[_word(queries.codes, first + i, k, base)] = i
        place[-1] = -1
        _vote(place, last - first, references, k, base, found[query], diagonals, votes, offsets[query])
        for i in range(k - 1, last - first):
            place[_word(queries.codes, first + i, k, base)] = -1
    return offsets


@lean
def _word(codes: np.ndarray, end: int, k: int, base: int) -> int:
    """The number of the k letters up to `end`, or -1 if one is unknown. All are read at once."""
    if end < k - 1 or len(codes) < 8:
        return -1
    start = min(end - k + 1, len(codes) - 8)
    letters = eight_bytes(codes, start) >> 8 * (end - k + 1 - start) & (1 << 8 * k) - 1
    pairs = (letters & 0x00FF00FF00FF00FF) + (letters >> 8 & 0x00FF00FF00FF00FF) * base
    fours = (pairs & 0x0000FFFF0000FFFF) + (pairs >> 16 & 0x0000FFFF0000FFFF) * base * base
    unknown = letters + 0x0101010101010101 & 0x2020202020202020
    return -1 if unknown else (fours & 0xFFFFFFFF) + (fours >> 32) * base * base * base * base


@lean
def _vote(
    place: np.ndarray,
    length: int,
    references: Packed,
    k: int,
    base: int,
    found: np.ndarray,
    diagonals: np.ndarray,
    votes: np.ndarray,
    offsets: np.ndarray,
) -> None:
    for lane in range(WIDTH):
        if found[lane] < 0:
            return
        first, last = references.starts[found[lane]], references.starts[found[lane] + 1]
        shared = np.uint64(0)
        for j in range(0, last - first, 1 + min(length, last - first) // SEEDS_SAMPLED):
            i = place[_word(references.codes, first + j, k, base)]
            diagonals[shared] = j - i + length
            shared += np.uint64(i >= 0)
        best = 0
        for diagonal in diagonals[:shared]:
            votes[diagonal] += 1
            best = max(best, int(np.int64(votes[diagonal]) << 32 | np.int64(diagonal)))
        for diagonal in diagonals[:shared]:
            votes[diagonal] = 0
        offsets[lane] = (best & 0xFFFFFFFF) - length if shared else 0


@compiled
def align(
    queries: Packed, references: Packed, found: np.ndarray, offsets: np.ndarray, mismatches: tuple, base: int
) -> tuple:
    """Smith-Waterman scores with affine gaps, how many places have a known letter in both, and `Sites`."""
    scores, overlaps = np.zeros(found.shape, np.int16), np.zeros(found.shape, np.int16)
    bits = np.zeros((3, len(queries.codes)), np.uint32)
    for query in range(len(found)):
        codes = queries.codes[queries.starts[query] : queries.starts[query + 1]]
        skip = max(0, min(-int(offsets[query, 0]), len(codes) - LONGEST))
        codes = codes[skip : skip + LONGEST]
        reach = min(max(len(codes) // 10, LEAST_REACH), MOST_REACH)
        letters = vectors(len(codes) + 2 * reach)
        _interleave(references, found[query], offsets[query], skip - reach, letters)
        _count_overlap(codes, letters[reach:], overlaps[query])
        gains = vectors((base + 1) * len(letters))
        _tabulate(letters, mismatches, base, gains)
        ridge = vectors(len(codes))
        _fill_band(codes, gains, base, vectors(2 * reach + 2), vectors(2 * reach + 2), ridge, scores[query])
        _mark_sites(codes, letters[reach:], ridge, scores[query], bits[:, queries.starts[query] + skip :])
    return scores, overlaps, Sites(bits[0], bits[1], bits[2])


@lean
def _mark_sites(
    codes: np.ndarray, letters: np.ndarray, ridge: np.ndarray, scores: np.ndarray, bits: np.ndarray
) -> None:
    """Read the differences from how the best score changes with each letter, which needs no traceback.

    Only the places that the highest-scoring candidate covers are marked.
    """
    before, leader = fill(0), first_equal(load(scores, 0), fill(highest(load(scores, 0))))
    for i in range(len(codes)):
        score = load(ridge, i)
        if codes[i] != UNKNOWN and letters[i, leader] < UNKNOWN:
            covered = bits[0, i] = bits_below(load(letters, i), fill(UNKNOWN))
            bits[1, i] = covered & bits_below(score, before)
            bits[2, i] = covered & bits_below(score, add(before, fill(GAP_EXTEND)))
        before = score


@lean
def _interleave(
    references: Packed, found: np.ndarray, offsets: np.ndarray, shift: int, letters: np.ndarray
) -> None:
    """Lay each reference down its lane, shifted so that its best diagonal is the band's middle."""
    for row in range(len(letters)):
        store(letters, row, fill(OUTSIDE))
    for lane in range(WIDTH):
        if found[lane] >= 0:
            other = references.codes[references.starts[found[lane]] : references.starts[found[lane] + 1]]
            start = offsets[lane] + shift
            for row in range(max(0, -start), min(len(letters), len(other) - start)):
                letters[np.uint64(row), lane] = other[np.uint64(start + row)]


@lean
def _count_overlap(codes: np.ndarray, letters: np.ndarray, out: np.ndarray) -> None:
    total, known = fill(0), fill(UNKNOWN - 1)
    for i in range(len(codes)):
        if codes[i] != UNKNOWN:
            total = if_equal(larger(load(letters, i), known), known, add(total, fill(1)), total)
    store(out, 0, total)


@lean
def _tabulate(letters: np.ndarray, mismatches: tuple, base: int, gains: np.ndarray) -> None:
    """The score of each letter against each row of `letters`. An unknown letter, last, scores nothing."""
    for row in range(len(letters)):
        letter = load(letters, row)
        unlike = if_equal(letter, fill(UNKNOWN), fill(0), fill(mismatches[1]))
        for code in range(base):
            gain = if_equal(letter, fill(code ^ 2), fill(mismatches[0]), unlike)
            store(gains, code * len(letters) + row, if_equal(letter, fill(code), fill(MATCH), gain))
        store(gains, base * len(letters) + row, fill(0))


@lean
def _fill_band(
    codes: np.ndarray,
    gains: np.ndarray,
    base: int,
    above: np.ndarray,
    gaps_above: np.ndarray,
    ridge: np.ndarray,
    out: np.ndarray,
) -> None:
    """`ridge` gets the best score that ends at each letter of the query, and `out` the best of all."""
    zero, opening, extending = fill(0), fill(GAP_OPEN), fill(GAP_EXTEND)
    for j in range(len(above)):
        store(above, j, zero)
        store(gaps_above, j, zero)
    best = zero
    for i in range(len(codes)):
        row = min(codes[i], base) * (len(gains) // (base + 1)) + i
        gap_left = row_best = zero
        for j in range(len(above) - 1):
            gap_above = load(gaps_above, j + 1)
            cell = larger(larger(add(load(above, j), load(gains, row + j)), zero), gap_above)
            opened = add(cell, opening)
            row_best = larger(row_best, cell)
            store(above, j, larger(cell, gap_left))
            store(gaps_above, j, larger(add(gap_above, extending), opened))
            gap_left = larger(add(gap_left, extending), opened)
        store(ridge, i, row_best)
        best = larger(best, row_best)
    store(out, 0, best)
