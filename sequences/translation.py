"""Translating sequences whose strand and reading frame are not known."""

from itertools import product

import numpy as np
import pandas as pd
from Bio.Data.CodonTable import unambiguous_dna_by_id
from Bio.Seq import reverse_complement, translate

from taxbench.common.errors import TaxbenchError
from taxbench.sequences.kmers import DEFAULT_K, count_kmers, kmer_space, pack

BASES = "ACGTN"
CODES = bytes(BASES.index(chr(byte) if chr(byte) in BASES else "N") for byte in range(256))
K = DEFAULT_K["aa"]
BATCH = 10_000


class Translator:
    """Translates in the frame most like the references' proteins, less a penalty for each stop.

    Stops alone do not tell: a short read often has several frames without one, and a wrong base can make one.
    """

    def __init__(self, code: int, references: pd.Series) -> None:
        if code not in unambiguous_dna_by_id:
            raise TaxbenchError(
                f"There is no genetic code {code}.\nGive NCBI's number: 1 standard, "
                "2 vertebrate mitochondrial, 5 invertebrate mitochondrial, 11 plastid, and so on."
            )
        codons = ("".join(codon) for codon in product(BASES, repeat=3))
        self.table = np.frombuffer("".join(translate(codon, code) for codon in codons).encode(), np.uint8)
        self.familiar = np.zeros(kmer_space(K, "aa"))
        sample = references.iloc[:: len(references) // 2000 + 1].tolist()
        seen = count_kmers(pack(self._best_frames(sample), "aa"), K, "aa").columns
        self.familiar = np.bincount(seen, minlength=len(self.familiar)) / max(len(sample), 1)

    def translate(self, sequences: pd.Series) -> pd.Series:
        """Each sequence's protein, with `*` for the stops that lie inside."""
        codes, distinct = pd.factorize(sequences)
        batches = (distinct[start : start + BATCH].tolist() for start in range(0, len(distinct), BATCH))
        proteins = pd.Series([each for batch in batches for each in self._best_frames(batch)], dtype="str")
        return proteins.str.rstrip("*").take(codes).set_axis(sequences.index)

    def _best_frames(self, sequences: list[str]) -> list[str]:
        frames = [frame for sequence in sequences for frame in self._frames(sequence)]
        counts = count_kmers(pack(frames, "aa"), K, "aa")
        likeness = np.bincount(counts.rows(), self.familiar[counts.columns], len(frames))
        merit = likeness - np.array([frame.count("*", 0, -1) for frame in frames])
        return [frames[6 * row + best] for row, best in enumerate(merit.reshape(-1, 6).argmax(axis=1))]

    def _frames(self, sequence: str) -> list[str]:
        frames = []
        for strand in (sequence, reverse_complement(sequence)):
            bases = np.frombuffer(strand.encode().translate(CODES), np.uint8)
            acids = self.table[bases[:-2] * 25 + bases[1:-1] * 5 + bases[2:]].tobytes().decode()
            frames += [acids[0::3], acids[1::3], acids[2::3]]
        return frames
