"""Banded local alignment of one sequence with 32 references at once, a reference to a vector lane."""

import numpy as np

from taxbench.classifiers.builtin.kmers import UNKNOWN, Packed, compiled, list_kmers
from taxbench.classifiers.builtin.novelty.lanes import WIDTH, add, fill, if_equal, larger, load, store

MATCH = 4
# A transition, any other mismatch, the first place of a gap, each further place.
SCORING = {"nt": np.array([-2, -4, -9, -2]), "aa": np.array([-2, -2, -10, -2])}
REACH = 40  # how far an alignment may stray from its main diagonal
LONGEST = 32_000 // MATCH  # letters of a query that are compared; a perfect score must fit 16 bits
SEED = {"nt": 7, "aa": 3}
OUTSIDE = UNKNOWN + 1  # the code of a place beyond a reference's ends


def list_words(references: Packed, k: int, base: int) -> Packed:
    """The word that ends at each place of each reference."""
    words = np.empty(len(references.codes), np.int16)
    list_kmers(references.codes, k, base, words)
    return Packed(words, references.starts)


@compiled
def find_offsets(queries: Packed, references: Packed, found: np.ndarray, k: int, base: int) -> np.ndarray:
    """Where each query starts in each candidate, by the diagonal with most shared words.

    `references` holds the word that ends at each place, as `list_words` gives them.
    """
    offsets = np.zeros(found.shape, np.int32)
    place = np.full(base**k + 1, -1, np.int32)
    for query in range(len(found)):
        codes = queries.codes[queries.starts[query] : queries.starts[query + 1]]
        words = np.empty(len(codes), np.int32)
        list_kmers(codes, k, base, words)
        for i in range(len(words)):
            place[words[i]] = i
        place[-1] = -1
        for lane in range(WIDTH):
            reference = found[query, lane]
            if reference >= 0:
                other = references.codes[references.starts[reference] : references.starts[reference + 1]]
                offsets[query, lane] = _offset(place, len(codes), other)
        for word in words:
            place[word] = -1
    return offsets


@compiled
def _offset(place: np.ndarray, length: int, words: np.ndarray) -> int:
    votes = np.zeros(length + len(words), np.int32)
    best = most = 0
    for j in range(len(words)):
        i = place[words[j]]
        diagonal = j - i + length if i >= 0 else 0
        votes[diagonal] += i >= 0
        if votes[diagonal] > most:
            best, most = diagonal, votes[diagonal]
    return best - length


@compiled
def align(
    queries: Packed, references: Packed, found: np.ndarray, offsets: np.ndarray, scoring: np.ndarray
) -> tuple:
    """Smith-Waterman scores with affine gaps, and the number of places where both have a known letter."""
    scores, overlaps = np.zeros(found.shape, np.int16), np.zeros(found.shape, np.int16)
    for query in range(len(found)):
        codes = queries.codes[queries.starts[query] : queries.starts[query + 1]]
        skip = max(0, min(-offsets[query, 0], len(codes) - LONGEST))
        codes = codes[skip : skip + LONGEST]
        letters = np.full((len(codes) + 2 * REACH, WIDTH), OUTSIDE, np.int16)
        for lane in range(WIDTH):
            reference = found[query, lane]
            if reference >= 0:
                other = references.codes[references.starts[reference] : references.starts[reference + 1]]
                start = offsets[query, lane] + skip - REACH
                for j in range(max(0, -start), min(len(letters), len(other) - start)):
                    letters[j, lane] = other[np.uint64(start + j)]
        for i in range(len(codes)):
            if codes[i] != UNKNOWN:
                for lane in range(letters.shape[1]):
                    overlaps[query, lane] += letters[i + REACH, lane] < UNKNOWN
        _fill_band(codes, letters, scoring, scores[query])
    return scores, overlaps


@compiled
def _fill_band(codes: np.ndarray, letters: np.ndarray, scoring: np.ndarray, out: np.ndarray) -> None:
    band = 2 * REACH + 1
    above, gaps_above = np.zeros((band + 1, WIDTH), np.int16), np.zeros((band + 1, WIDTH), np.int16)
    zero, unknown, opening, extending = fill(0), fill(UNKNOWN), fill(scoring[2]), fill(scoring[3])
    best = zero
    for i in range(len(codes)):
        known = codes[i] != UNKNOWN
        same, similar = fill(codes[i]), fill(codes[i] ^ 2)
        match, near, mismatch = fill(MATCH * known), fill(scoring[0] * known), fill(scoring[1] * known)
        gap_left = zero
        for j in range(band):
            letter = load(letters, i + j)
            gain = if_equal(
                letter,
                same,
                match,
                if_equal(letter, similar, near, if_equal(letter, unknown, zero, mismatch)),
            )
            gap_above = load(gaps_above, j + 1)
            cell = larger(larger(add(load(above, j), gain), zero), gap_above)
            opened = add(cell, opening)
            best = larger(best, cell)
            store(above, j, larger(cell, gap_left))
            store(gaps_above, j, larger(add(gap_above, extending), opened))
            gap_left = larger(add(gap_left, extending), opened)
    store(out, 0, best)
