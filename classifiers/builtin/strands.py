"""Turning reads to the strand that the reference is written on."""

from collections.abc import Sequence

import numpy as np

from taxbench.classifiers.builtin.kmers import UNKNOWN, Packed, compiled, list_kmers, pack

K = 8


def pack_references(sequences: Sequence[str], alphabet: str) -> tuple[Packed, np.ndarray]:
    """The references, all on one strand, and each 8-mer's evidence for that strand."""
    packed = pack(sequences, alphabet)
    if alphabet != "nt":
        return packed, np.zeros(0, np.float32)
    evidence = np.zeros(4**K, np.float32)
    # Each round turns more references by what the last has settled, so an even mix of strands is no tie.
    size = 1
    while True:
        size = min(size * 8, len(sequences))
        sample = Packed(packed.codes, packed.starts[: size + 1])
        seen = _turn(*sample, evidence)
        evidence = np.log((seen + 1) / (seen[_reverse_complements()] + 1)).astype(np.float32)
        if size == len(sequences):
            return packed, evidence


def pack_queries(sequences: Sequence[str], alphabet: str, evidence: np.ndarray) -> Packed:
    """The queries, each on the strand that is most like the reference."""
    packed = pack(sequences, alphabet)
    if alphabet == "nt":
        _turn(*packed, evidence)
    return packed


def _reverse_complements() -> np.ndarray:
    return np.arange(4**K)[::-1].reshape((4,) * K).T.ravel()


@compiled
def reverse_complement(codes: np.ndarray) -> None:
    for i in range((len(codes) + 1) // 2):
        j = len(codes) - 1 - i
        left, right = codes[i], codes[j]
        codes[i] = right if right == UNKNOWN else 3 - right
        codes[j] = left if left == UNKNOWN else 3 - left


@compiled
def _turn(codes: np.ndarray, starts: np.ndarray, evidence: np.ndarray) -> np.ndarray:
    """Turn sequences in place, and count the 8-mers that they then have."""
    seen = np.zeros(len(evidence), np.int32)
    for row in range(len(starts) - 1):
        sequence = codes[starts[row] : starts[row + 1]]
        kmers = np.empty(len(sequence), np.int32)
        list_kmers(sequence, K, 4, kmers)
        total = 0.0
        for kmer in kmers:
            if kmer >= 0:
                total += evidence[kmer]
        if total < 0:
            reverse_complement(sequence)
            list_kmers(sequence, K, 4, kmers)
        for kmer in kmers:
            if kmer >= 0:
                seen[kmer] += 1
    return seen
