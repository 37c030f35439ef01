"""Which references hold each k-mer. The index is plain arrays, so it can be saved and mapped into memory."""

from typing import NamedTuple

import numpy as np

from taxbench.sequences.batches import in_batches
from taxbench.sequences.compiling import compiled
from taxbench.sequences.kmers import Packed, list_kmers
from taxbench.sequences.lanes import WIDTH

PIECE = 1 << 16  # references; their numbers fit 16 bits, and their scores the processor's cache
# Above this share of a piece, a row of bits is faster than a list. It is smaller only above 1/16.
COMMON, COMMON_IF_LARGE = 1 / 64, 1 / 20


class KmerIndex(NamedTuple):
    """In each piece, the references with a k-mer are a row of `bits` if many, else a run of `holders`."""

    frequency: np.ndarray  # per k-mer: how many references have it
    bit_row: np.ndarray  # pieces x k-mers, or -1
    bits: np.ndarray
    holders: np.ndarray
    holder_starts: np.ndarray  # pieces x (k-mers + 1)


def build_index(references: Packed, k: int, base: int, threads: int = 1) -> KmerIndex:
    size = len(references.starts) - 1

    def piece(rows: slice) -> Packed:
        return Packed(references.codes, references.starts[rows.start : rows.stop + 1])

    def fill(rows: slice) -> None:
        number = rows.start // PIECE
        _fill(piece(rows), k, base, index, index.bit_row[number], index.holder_starts[number].copy())

    counts = in_batches(lambda rows: _count(piece(rows), k, base), size, PIECE, threads, "Counting k-mers")
    index = empty_index(np.array(counts), size, COMMON if size <= 2 * PIECE else COMMON_IF_LARGE)
    in_batches(fill, size, PIECE, threads, "Indexing")
    return index


def empty_index(counts: np.ndarray, size: int, common_share: float) -> KmerIndex:
    """Room for `counts`, which is pieces x k-mers, among `size` references."""
    width = min(size, PIECE)
    common = counts > width * common_share
    bit_row = np.full(counts.shape, -1, np.int32)
    bit_row[common] = np.arange(common.sum())
    starts = np.zeros((len(counts), counts.shape[1] + 1), np.int64)
    starts[:, 1:] = np.where(common, 0, counts)
    np.cumsum(starts, out=starts.ravel())
    bits = np.zeros((common.sum(), -(-width // WIDTH)), np.uint32)
    return KmerIndex(
        counts.sum(axis=0, dtype=np.int32), bit_row, bits, np.empty(starts[-1, -1], np.uint16), starts
    )


@compiled
def count_distinct(sequences: Packed, k: int, base: int) -> np.ndarray:
    """How many different k-mers each sequence has."""
    sizes, last_seen = np.empty(len(sequences.starts) - 1, np.int32), np.full(base**k + 1, -1, np.int32)
    for row in range(len(sizes)):
        sizes[row] = len(_distinct(sequences, row, k, base, last_seen))
    return sizes


@compiled
def _distinct(references: Packed, row: int, k: int, base: int, last_seen: np.ndarray) -> np.ndarray:
    """A sequence's k-mers, each once. `last_seen` has the last row with each k-mer, and a spare place."""
    codes = references.codes[references.starts[row] : references.starts[row + 1]]
    kmers = np.empty(len(codes), np.int32)
    list_kmers(codes, k, base, kmers)
    last_seen[-1], used = row, 0
    for kmer in kmers:
        kmers[np.uint64(used)] = kmer
        used += last_seen[kmer] != row
        last_seen[kmer] = row
    return kmers[:used]


@compiled
def _count(piece: Packed, k: int, base: int) -> np.ndarray:
    counts, last_seen = np.zeros(base**k, np.int32), np.full(base**k + 1, -1, np.int32)
    for row in range(len(piece.starts) - 1):
        for kmer in _distinct(piece, row, k, base, last_seen):
            counts[np.uint32(kmer)] += 1
    return counts


@compiled
def _fill(piece: Packed, k: int, base: int, index: KmerIndex, bit_row: np.ndarray, free: np.ndarray) -> None:
    bits, holders, last_seen = index.bits, index.holders, np.full(base**k + 1, -1, np.int32)
    for row in range(len(piece.starts) - 1):
        for kmer in _distinct(piece, row, k, base, last_seen):
            if bit_row[kmer] >= 0:
                bits[bit_row[kmer], row // WIDTH] |= 1 << row % WIDTH
            else:
                holders[free[kmer]] = row
                free[kmer] += 1
