"""FASTA records, read with Biopython, with their sequences in one spelling."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

import numpy as np
import pandas as pd
from Bio.SeqIO.FastaIO import SimpleFastaParser

from taxbench.ingest.references.sequences import find_alphabet, tidy_sequences
from taxbench.ingest.text.ids import bare_ids
from taxbench.ingest.text.source import CHUNK_BYTES, Source

BATCH = 10_000
BATCH_LETTERS = 1 << 24


def is_fasta(source: Source) -> bool:
    lines = [line for _, line in source.head if line[0] not in "#;"]
    # A taxonomy table that was made from the headers may have kept their ">".
    is_table = all("\t" in line for line in lines)
    return bool(lines) and lines[0].startswith(">") and not is_table


def read_fasta(source: Source, keep_gaps: bool = False) -> tuple[pd.DataFrame, str]:
    """The `header`, `line` and `sequence` of each record, and the alphabet."""
    batches, alphabets = zip(*_batches(source, BATCH, keep_gaps), strict=True)
    return pd.concat(batches, ignore_index=True), alphabets[0]


def stream_fasta(source: Source, size: int = BATCH) -> Iterator[tuple[pd.DataFrame, str]]:
    """Like `read_fasta`, with an `id` too, in batches of at most `size` records. IDs may repeat."""
    for batch, alphabet in _batches(source, size, keep_gaps=False):
        yield batch.assign(id=bare_ids(pd.Index(batch["header"]))), alphabet


def _batches(source: Source, size: int, keep_gaps: bool) -> Iterator[tuple[pd.DataFrame, str]]:
    if not is_fasta(source):
        line, text = source.head[0]
        advice = "Convert FASTQ to FASTA first." if text.startswith("@") else "Check the file."
        raise source.error(line, 'this is not FASTA: it does not start with ">".', advice)
    numbers, alphabet = _header_lines(source), ""
    for headers, sequences in _records(source, size):
        lines = np.fromiter(islice(numbers, len(headers)), np.int64)
        if "" in headers:
            raise source.error(lines[headers.index("")], "the header is empty.", "Give the record an ID.")
        alphabet = alphabet or find_alphabet(sequences)
        tidy = tidy_sequences(sequences, alphabet, lines, source, keep_gaps)
        yield pd.DataFrame({"header": headers, "sequence": tidy, "line": lines}, copy=False), alphabet


def _records(source: Source, size: int) -> Iterator[tuple[list[str], list[str]]]:
    headers, sequences, letters = [], [], 0
    with source.path.open(encoding="utf-8", newline="\n") as text:
        for header, sequence in SimpleFastaParser(text):
            headers.append(header.lstrip())
            sequences.append(sequence)
            letters += len(sequence)
            if len(headers) == size or letters > BATCH_LETTERS:
                yield headers, sequences
                headers, sequences, letters = [], [], 0
    if headers:
        yield headers, sequences


def _header_lines(source: Source) -> Iterator[int]:
    """The line of each header, which Biopython does not tell."""
    before, last = 0, b"\n"
    with source.path.open("rb") as stream:
        for chunk in iter(partial(stream.read, CHUNK_BYTES), b""):
            text = np.frombuffer(last + chunk, np.uint8)
            starts = np.flatnonzero(text[:-1] == ord("\n")) + 1
            yield from (before + 1 + np.flatnonzero(text[starts] == ord(">"))).tolist()
            before, last = before + len(starts), chunk[-1:]
