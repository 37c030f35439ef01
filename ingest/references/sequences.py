"""Sequences in one spelling: upper case, with no gaps, and T for U in nucleotides."""

import re
import string

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from taxbench.ingest.text.source import Source

BLANKS = " \t"
GAPS = "-.~"
MAX_SEQUENCE_LENGTH = 1_000_000  # Whole plastomes, and the mitogenomes of animals, are well below it.
LETTERS = {"nt": "ACGTRYSWKMBDHVN", "aa": string.ascii_uppercase + "*"}
RESPELT = {"nt": {"U": "T", "X": "N", "I": "N", "?": "N"}, "aa": {"?": "X"}}


def find_alphabet(sequences: list[str]) -> str:
    # These letters are amino acids, but not nucleotides in any IUPAC code.
    proteins = [bool(re.search("[EFLPQeflpq]", sequence)) for sequence in sequences[:1000] if sequence]
    return "aa" if sum(proteins) * 2 > len(proteins) else "nt"


def tidy_sequences(
    sequences: list[str], alphabet: str, lines: np.ndarray, source: Source, keep_gaps: bool = False
) -> pd.Series:
    """With `keep_gaps`, every kind of gap becomes `-`."""
    table = _spelling(alphabet)
    text = "\n".join(sequences).encode().translate(table, (BLANKS if keep_gaps else BLANKS + GAPS).encode())
    if (bad := text.find(0)) >= 0:
        row = text.count(b"\n", 0, bad)
        letter = next(c for c in sequences[row] if c not in BLANKS and not table[min(ord(c), 255)])
        kind = "a nucleotide" if alphabet == "nt" else "an amino acid"
        cause = f'the sequence holds "{letter}", which is not {kind}.'
        raise source.error(lines[row], cause, "Correct it, or remove the record.")
    tidy = pc.split_pattern(pa.array([text], pa.large_binary()).view(pa.large_string()), "\n").values
    if (lengths := pc.binary_length(tidy).to_numpy()).max() > MAX_SEQUENCE_LENGTH:
        cause = f"the sequence has {lengths.max():,} letters, and the limit is {MAX_SEQUENCE_LENGTH:,}."
        raise source.error(lines[lengths.argmax()], cause, "Cut the marker out of it, or remove the record.")
    return pd.Series(tidy, dtype="str")


def _spelling(alphabet: str) -> bytes:
    """A table for `bytes.translate`, which gives 0 for a byte that no sequence may hold."""
    spelt = {letter: letter for letter in LETTERS[alphabet] + "\n"} | RESPELT[alphabet]
    spelt |= dict.fromkeys(GAPS, "-")
    return bytes(ord(spelt.get(chr(byte).upper(), "\0")) for byte in range(128)) + bytes(128)
