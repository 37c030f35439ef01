"""Percent identity between a query and its shortlisted references, over the stretch where they overlap."""

import numpy as np

from taxbench.sequences.compiling import compiled, lean
from taxbench.sequences.kmers import UNKNOWN, Packed, list_kmers

BITS = 64
LEAST_REACH, WIDEST_BAND = 16, 4096  # of diagonals; the limit keeps time linear in the length
SUPPORT = 6  # the shared k-mers that make a diagonal part of the overlap


@compiled
def best_identities(
    queries: Packed, references: Packed, rows: np.ndarray, k: int, base: int, places: int, place: np.ndarray
) -> np.ndarray:
    """The identity to each of `rows`, or 0 for one that cannot be among the best `places`.

    It is the overlapping letters of the query, less the edits that it takes to find them in the reference,
    as a share of that overlap or of half the query. `place` is -1 for every k-mer, and one more.
    """
    identity, best = np.zeros(rows.shape), np.empty(places)
    for query in range(len(rows)):
        codes = queries.codes[queries.starts[query] : queries.starts[query + 1]]
        words, vague = np.empty(len(codes), np.int32), 0
        list_kmers(codes, k, base, words)
        for i in range(len(words)):
            place[words[i]] = i
            vague += codes[i] == UNKNOWN
        place[-1], best[:] = -1, 0
        for hit in range(rows.shape[1]):
            row = rows[query, hit]
            if row >= 0 and best[-1] < 100:
                other = references.codes[references.starts[row] : references.starts[row + 1]]
                identity[query, hit] = _identity(codes, other, place, k, base, vague, best[-1])
                _keep_best(best, identity[query, hit])
        for word in words:
            place[word] = -1
    return identity


@lean
def _keep_best(best: np.ndarray, value: float) -> None:
    for i in range(len(best)):
        best[i], value = max(best[i], value), min(best[i], value)


@compiled
def _identity(
    codes: np.ndarray, other: np.ndarray, place: np.ndarray, k: int, base: int, vague: int, to_beat: float
) -> float:
    words = np.empty(len(other), np.int32)
    list_kmers(other, k, base, words)
    left, right = _diagonals(place, words, len(codes))
    first, last = max(0, -left), min(len(codes), len(other) - right)
    compared = max(last - first, len(codes) / 2)
    allowed = last - first - int(to_beat * compared / 100)
    facing = words[max(0, left) + k : max(0, last + right)]
    if last <= first or _fewest_edits(place, facing, k) - vague > allowed:
        return 0.0
    reach = max(min(allowed // 2, (last - first) // 6), LEAST_REACH)
    low, high = min(left, right) + first - reach, max(left, right) + first + reach
    spare = max(0, high - low - WIDEST_BAND) // 2
    return 100 * (last - first - _edits(codes[first:last], other, low + spare, high - spare)) / compared


@compiled
def _diagonals(place: np.ndarray, words: np.ndarray, length: int) -> tuple[int, int]:
    """How far the query is shifted in the reference, at its first and its last well-supported stretch."""
    shared, count = np.empty(len(words) + 1, np.uint32), np.uint64(0)
    for j in range(len(words)):
        shared[count] = j - place[words[j]] + length
        count += np.uint64(place[words[j]] >= 0)
    if count == 0:
        return 0, 0
    support, main, most = np.zeros(length + len(words), np.int32), 0, 0
    for diagonal in shared[:count]:
        support[diagonal] += 1
        if support[diagonal] > most:
            main, most = int(np.int64(diagonal)), support[diagonal]
    left, right, enough = 0, np.int64(count) - 1, min(most, SUPPORT)
    while support[shared[left]] < enough or abs(shared[left] - main) > length // 5:
        left += 1
    while support[shared[right]] < enough or abs(shared[right] - main) > length // 5:
        right -= 1
    return shared[left] - length, shared[right] - length


@lean
def _fewest_edits(place: np.ndarray, words: np.ndarray, k: int) -> int:
    """Each k-mer that the query lacks needs an edit, and those that do not overlap need one each."""
    edits = j = 0
    while j < len(words):
        if place[words[j]] < 0 and words[j] >= 0:
            edits, j = edits + 1, j + k
        else:
            j += 1
    return edits


@compiled
def _edits(codes: np.ndarray, other: np.ndarray, low: int, high: int) -> int:
    """Myers's bit-vector distance from `codes` to a part of `other`, on the diagonals from low to high.

    An ambiguous letter matches any.
    """
    one, every, blocks = np.uint64(1), ~np.uint64(0), (len(codes) + BITS - 1) // BITS
    equal = np.zeros((UNKNOWN + 1, blocks), np.uint64)
    for i in range(len(codes)):
        equal[codes[i], i // BITS] |= one << np.uint64(i % BITS)
    for block in range(blocks):
        for code in range(UNKNOWN):
            equal[code, block] |= equal[UNKNOWN, block]
        equal[UNKNOWN, block] = every
    rises, falls = np.full(blocks, every), np.zeros(blocks, np.uint64)
    fewest, reached, distance = len(codes), 0, 0
    for j in range(max(0, low), min(len(other), len(codes) + high)):
        while reached < blocks and reached * BITS <= j - low:
            distance += min(BITS, len(codes) - reached * BITS)
            reached += 1
        top = max(0, j - high) // BITS
        up, down = np.uint64(top > 0), np.uint64(0)
        for block in range(top, reached):
            b = np.uint64(block)
            same, rise, fall = equal[other[np.uint64(j)], b], rises[b], falls[b]
            vertical = same | fall
            same |= down
            across = (((same & rise) + rise) ^ rise) | same
            more, less = fall | ~(across | rise), rise & across
            bottom = np.uint64(BITS - 1 if block < blocks - 1 else (len(codes) - 1) % BITS)
            more, less, up, down = (
                more << one | up,
                less << one | down,
                more >> bottom & one,
                less >> bottom & one,
            )
            rises[b], falls[b] = less | ~(vertical | more), more & vertical
        distance += int(np.int64(up) - np.int64(down))
        fewest = min(fewest, distance + max(0, len(codes) - reached * BITS))
    return fewest
