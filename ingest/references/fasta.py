"""FASTA records, read with Biopython, with their sequences in one spelling."""

from itertools import islice

import numpy as np
import pandas as pd
from Bio.SeqIO.FastaIO import SimpleFastaParser

from taxbench.ingest.source import Source

BATCH = 20_000


def is_fasta(source: Source) -> bool:
    return source.head[0][1].startswith(">")


def read_fasta(source: Source) -> tuple[pd.DataFrame, str]:
    """The `header`, `line` and `sequence` of each record, and the alphabet."""
    if not is_fasta(source):
        raise source.error(
            source.head[0][0], 'this is not FASTA: it does not start with ">".', "Check the file."
        )
    batches = []
    with source.path.open(encoding="utf-8") as text:
        records = SimpleFastaParser(text)
        while batch := list(islice(records, BATCH)):
            batches.append(pd.DataFrame(batch, columns=["header", "sequence"], dtype="str"))
    table = pd.concat(batches, ignore_index=True)
    table["line"] = [number for number, line in source.lines() if line.startswith(">")]
    table["sequence"], alphabet = tidy_sequences(table["sequence"], table["line"].to_numpy(), source)
    return table, alphabet


def tidy_sequences(sequences: pd.Series, lines: np.ndarray, source: Source) -> tuple[pd.Series, str]:
    """Upper case with no gaps, and T for U in nucleotides."""
    tidy = sequences.str.upper().str.replace("-", "").str.replace(".", "")
    if (bad := tidy.str.contains(r"[^A-Z*]")).any():
        letter = tidy[bad].str.extract(r"([^A-Z*])").iloc[0, 0]
        raise source.error(lines[np.argmax(bad)], f'the sequence holds "{letter}".', "Remove or correct it.")
    # These letters are amino acids, but not nucleotides in any IUPAC code.
    if tidy.head(BATCH).str.contains("[EFLPQ]").mean() > 0.5:
        return tidy, "aa"
    return tidy.str.replace("U", "T"), "nt"
