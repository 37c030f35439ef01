"""Sequences as numbers, and the k-mer counter that the built-in classifiers share."""

from collections.abc import Collection
from itertools import islice
from typing import NamedTuple

import numpy as np

from taxbench.common.errors import TaxbenchError
from taxbench.sequences.alphabets import LETTERS
from taxbench.sequences.compiling import compiled, lean

DEFAULT_K = {"nt": 8, "aa": 4}
MAX_K = {"nt": 12, "aa": 5}
UNKNOWN = 31  # the code of an ambiguous letter
PACKED_AT_ONCE = 10_000  # so that a large library is never held as text a second time


class Packed(NamedTuple):
    """Sequences end to end as letter codes. Sequence i is codes[starts[i]:starts[i + 1]]."""

    codes: np.ndarray
    starts: np.ndarray

    def lengths(self) -> np.ndarray:
        return np.diff(self.starts)

    def pieces(self, first: np.ndarray, last: np.ndarray) -> "Packed":
        """Copies of codes[first[i]:last[i]], as new sequences."""
        starts = np.append(0, np.cumsum(last - first))
        pieces = Packed(np.empty(starts[-1], np.uint8), starts)
        _copy(self.codes, first, pieces)
        return pieces

    def take(self, rows: np.ndarray) -> "Packed":
        return self.pieces(self.starts[rows], self.starts[rows + 1])

    def keep(self, rows: np.ndarray) -> "Packed":
        """Like `take`, but over these same codes, so that a large library stays in memory only once."""
        codes, starts = self.take(rows)
        self.codes[: len(codes)] = codes
        return Packed(self.codes[: len(codes)], starts)


class Counts(NamedTuple):
    """A sparse table, row by row. Row i is columns[starts[i]:starts[i + 1]], with the same run of values."""

    values: np.ndarray
    columns: np.ndarray
    starts: np.ndarray

    def rows(self) -> np.ndarray:
        """The row of each entry."""
        return np.repeat(np.arange(len(self.starts) - 1, dtype=np.int32), np.diff(self.starts))


def choose_k(k: int | None, alphabet: str) -> int:
    if k is None:
        return DEFAULT_K[alphabet]
    if k > MAX_K[alphabet]:
        raise TaxbenchError(f"The option k may be at most {MAX_K[alphabet]}, not {k}.")
    return k


def pack(sequences: Collection[str], alphabet: str) -> Packed:
    table = bytes(LETTERS[alphabet].find(chr(byte)) % (UNKNOWN + 1) for byte in range(256))
    starts = np.append(0, np.fromiter(map(len, sequences), np.int64, len(sequences)).cumsum())
    codes, each = np.empty(starts[-1], np.uint8), iter(sequences)
    for first in range(0, len(sequences), PACKED_AT_ONCE):
        text = "".join(islice(each, PACKED_AT_ONCE)).encode("ascii", "replace").translate(table)
        codes[starts[first] : starts[first] + len(text)] = np.frombuffer(text, np.uint8)
    return Packed(codes, starts)


def count_kmers(packed: Packed, k: int, alphabet: str) -> Counts:
    """Sequences x k-mers. A k-mer with an ambiguous letter is skipped."""
    return Counts(*_count(*packed, k, len(LETTERS[alphabet])))


def kmer_space(k: int, alphabet: str) -> int:
    return len(LETTERS[alphabet]) ** k


def spell(kmer: int, k: int, alphabet: str) -> str:
    letters = LETTERS[alphabet]
    return "".join(letters[kmer // len(letters) ** place % len(letters)] for place in reversed(range(k)))


@compiled
def list_kmers(codes: np.ndarray, k: int, base: int, out: np.ndarray) -> None:
    """Write the k-mer that ends at each position, or -1 where there is none."""
    top = base ** (k - 1)
    kmer = run = 0
    if base == 4:  # shifts are several times as quick
        for i in range(len(codes)):
            kmer = kmer << 2 | codes[i] & 3
            run = 0 if codes[i] == UNKNOWN else run + 1
            out[i] = kmer & (4 * top - 1) if run >= k else -1
        return
    for i in range(len(codes)):
        if codes[i] == UNKNOWN:
            kmer = run = 0
        else:
            if run >= k:
                kmer -= codes[i - k] * top
            kmer = kmer * base + codes[i]
            run += 1
        out[i] = kmer if run >= k else -1


@lean
def _copy(codes: np.ndarray, first: np.ndarray, pieces: Packed) -> None:
    for row in range(len(first)):
        source, target = codes[first[row] :], pieces.codes[pieces.starts[row] : pieces.starts[row + 1]]
        for i in range(len(target)):
            target[i] = source[i]


@compiled
def _count(codes: np.ndarray, starts: np.ndarray, k: int, base: int) -> tuple:
    columns = np.empty(len(codes), np.int32)
    values = np.empty(len(codes), np.float32)
    ends = np.zeros(len(starts), np.int64)
    place = np.full(base**k, -1, np.int64)
    used = 0
    for row in range(len(starts) - 1):
        # Listed in place: a row's distinct k-mers never overtake its listed ones.
        listed = columns[starts[row] : starts[row + 1]]
        list_kmers(codes[starts[row] : starts[row + 1]], k, base, listed)
        for kmer in listed:
            if kmer < 0:
                continue
            if place[kmer] >= ends[row]:
                values[place[kmer]] += 1
            else:
                place[kmer], columns[used], values[used] = used, kmer, 1
                used += 1
        ends[row + 1] = used
    return values[:used], columns[:used], ends
