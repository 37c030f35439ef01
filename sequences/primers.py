"""Cutting amplicons out of sequences, by their primers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from Bio.Data.IUPACData import ambiguous_dna_values
from Bio.Seq import reverse_complement

from taxbench.common.errors import TaxbenchError
from taxbench.sequences.compiling import compiled

# Each letter as a bit for each base that it can be.
BITS = bytes(
    sum(1 << "ACGT".index(base) for base in ambiguous_dna_values.get(chr(byte), "")) for byte in range(256)
)
SHORTEST = 8
MISMATCHES = 2


@dataclass
class Primers:
    """A pair of primers, both 5' to 3', as they are ordered. With `open_ends`, one of them is enough."""

    forward: str
    reverse: str
    mismatches: int
    open_ends: bool

    def amplicons(self, sequences: pd.Series, alphabet: str) -> pd.Series:
        """What lies between the primers, on the forward primer's strand, for the sequences that have it."""
        if alphabet != "nt":
            raise TaxbenchError("Primers cut nucleotides, and these sequences are amino acids.")
        ends = base_bits(self.forward), base_bits(reverse_complement(self.reverse))
        amplicons = {each: self._amplicon(each, *ends) for each in sequences.dropna().unique().tolist()}
        return sequences.map(amplicons).astype("str").dropna()

    def cut(self, sequences: pd.Series, alphabet: str) -> pd.Series:
        """The amplicons, of which there must be some."""
        cut = self.amplicons(sequences, alphabet)
        if cut.empty:
            raise TaxbenchError(
                "The primers cut none of the sequences.\nGive both 5' to 3', without adapters. Allow more "
                "--mismatches, or add --open-ends if the sequences stop short of one of them."
            )
        return cut

    def _amplicon(self, sequence: str, opening: np.ndarray, closing: np.ndarray) -> str | None:
        strands = sequence, reverse_complement(sequence)
        sites = [_sites(base_bits(strand), opening, closing, self.mismatches) for strand in strands]
        (cost, start, end), strand = min(zip(sites, strands, strict=True), key=lambda each: each[0][0])
        allowed = 3 * self.mismatches + 1 if self.open_ends else 2 * self.mismatches
        return strand[start:end] if cost <= allowed and start < end else None


def parse_primers(
    primers: str | Sequence[str], mismatches: int = MISMATCHES, open_ends: bool = False
) -> Primers:
    written = primers.split(",") if isinstance(primers, str) else primers
    pair = ["".join(each.split()).upper().replace("U", "T").replace("I", "N") for each in written]
    if len(pair) != 2 or any(len(each) < SHORTEST or not base_bits(each).all() for each in pair):
        raise TaxbenchError(
            f'"{",".join(written)}" is not a pair of primers.\n'
            f"Give FORWARD,REVERSE: each 5' to 3', of {SHORTEST} or more IUPAC letters."
        )
    if not 0 <= mismatches <= (most := min(map(len, pair)) // 3):
        raise TaxbenchError(f"--mismatches must be from 0 to {most}, a third of the shorter primer.")
    return Primers(pair[0], pair[1], mismatches, open_ends)


def base_bits(sequence: str) -> np.ndarray:
    return np.frombuffer(sequence.encode().translate(BITS), np.uint8)


@compiled
def _sites(bits: np.ndarray, opening: np.ndarray, closing: np.ndarray, allowed: int) -> tuple[int, int, int]:
    """The mismatches, start and end of an amplicon. A missing primer costs more than two that are found."""
    missing = 2 * allowed + 1
    first, place = _best_site(bits, opening, allowed)
    start = place + len(opening) if place >= 0 else 0
    second, length = _best_site(bits[start:], closing, allowed)
    cost = (first if place >= 0 else missing) + (second if length >= 0 else missing)
    return cost, start, start + length if length >= 0 else len(bits)


@compiled
def _best_site(bits: np.ndarray, primer: np.ndarray, allowed: int) -> tuple[int, int]:
    """The fewest mismatches and their first place, or -1. An N in the sequence matches only an N."""
    fewest, best = allowed + 1, -1
    for place in range(len(bits) - len(primer) + 1):
        wrong = 0
        for i in range(len(primer)):
            wrong += bits[place + i] & ~primer[i] != 0
            if wrong >= fewest:
                break
        if wrong < fewest:
            fewest, best = wrong, place
    return fewest, best
