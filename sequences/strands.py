"""Turning reads to the strand that the reference is written on."""

from collections.abc import Collection

import numpy as np

from taxbench.sequences.compiling import compiled
from taxbench.sequences.kmers import UNKNOWN, Packed, pack

K = 8
MAX_ROUNDS = 10
MARGIN = 0.1  # the evidence per letter that it takes to overrule how a reference was written


def pack_references(sequences: Collection[str], alphabet: str) -> tuple[Packed, np.ndarray]:
    """The references, all on one strand, and each 8-mer's evidence for that strand."""
    packed = pack(sequences, alphabet)
    return packed, orient(packed, alphabet)


def orient(packed: Packed, alphabet: str) -> np.ndarray:
    """Turn references to one strand, in place, and give each 8-mer's evidence for that strand."""
    if alphabet != "nt":
        return np.zeros(0, np.float32)
    opposite = np.arange(4**K)[::-1].reshape((4,) * K).T.ravel()
    seen = np.zeros(4**K, np.int32)
    _tally(packed, seen)
    counts = np.arange(2 * (len(packed.starts) - 1), dtype=np.float32)
    if 2 * (seen * 1.0 * seen[opposite]).sum() > (seen**2.0).sum():
        # An even mix of strands. The most conserved words settle it, since they span all clades.
        _agree(packed, seen, opposite, counts, 0.0)
    _agree(packed, seen, opposite, np.log1p(counts), MARGIN)
    return (np.log1p(seen) - np.log1p(seen[opposite])).astype(np.float32)


def pack_queries(sequences: Collection[str], alphabet: str, evidence: np.ndarray) -> Packed:
    """The queries, each on the strand that is most like the reference."""
    packed = pack(sequences, alphabet)
    if alphabet == "nt":
        _turn(packed, evidence)
    return packed


@compiled
def _tally(packed: Packed, seen: np.ndarray) -> None:
    for row in range(len(packed.starts) - 1):
        for kmer in _kmers(packed, row):
            seen[kmer] += 1


@compiled
def _agree(packed: Packed, seen: np.ndarray, opposite: np.ndarray, worth: np.ndarray, margin: float) -> None:
    """Turn each reference that the others know better backwards. `worth` is the evidence of each count."""
    most = len(worth) - 1
    for _ in range(MAX_ROUNDS):
        turned = 0
        for row in range(len(packed.starts) - 1):
            kmers = _kmers(packed, row)
            total = 0.0
            for kmer in kmers:
                total += worth[min(seen[kmer] - 1, most)] - worth[min(seen[opposite[kmer]], most)]
            if total < -margin * len(kmers):
                _reverse_complement(packed, row)
                turned += 1
                for kmer in kmers:
                    seen[kmer] -= 1
                    seen[opposite[kmer]] += 1
        if turned * 100 < len(packed.starts):
            return


@compiled
def _turn(packed: Packed, evidence: np.ndarray) -> None:
    for row in range(len(packed.starts) - 1):
        total = 0.0
        for kmer in _kmers(packed, row):
            total += evidence[kmer]
        if total < 0:
            _reverse_complement(packed, row)


@compiled
def _kmers(packed: Packed, row: int) -> np.ndarray:
    codes = packed.codes[packed.starts[row] : packed.starts[row + 1]]
    kmers = np.empty(len(codes), np.uint16)
    kmer = run = used = 0
    for code in codes:
        kmer = (kmer << 2 | code & 3) & (4**K - 1)
        run = 0 if code == UNKNOWN else run + 1
        kmers[used] = kmer
        used += run >= K
    return kmers[:used]


@compiled
def _reverse_complement(packed: Packed, row: int) -> None:
    codes = packed.codes[packed.starts[row] : packed.starts[row + 1]]
    for i in range((len(codes) + 1) // 2):
        left, right = codes[i], codes[-1 - i]
        codes[i] = right if right == UNKNOWN else 3 - right
        codes[-1 - i] = left if left == UNKNOWN else 3 - left
