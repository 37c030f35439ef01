"""A first pass over unlabelled reads, so that a faulty file is refused before any training or output."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from taxbench.ingest.references.fasta import stream_fasta
from taxbench.ingest.text.source import Source
from taxbench.sequences.alphabets import ALPHABETS

SAMPLE = 5_000


@dataclass
class ReadSurvey:
    source: Source
    batch_size: int
    alphabet: str
    lines: np.ndarray  # of the headers
    only_batch: pd.DataFrame | None  # A small file is not read again.

    @property
    def count(self) -> int:
        return len(self.lines)

    def require_alphabet(self, alphabet: str, holder: str) -> None:
        """Refuse reads that are not in the alphabet of the sequences that `holder` names."""
        if alphabet != self.alphabet:
            cause = f"the reads are {ALPHABETS[self.alphabet]}, but the {holder} has {ALPHABETS[alphabet]}."
            raise self.source.error(None, cause, "Give both in one alphabet.")

    def batches(self) -> Iterator[pd.DataFrame]:
        if self.only_batch is not None:
            return iter([self.only_batch])
        return (batch for batch, _ in stream_fasta(self.source, self.batch_size))

    @cached_property
    def sample(self) -> list[str]:
        """Sequences from all over the file, which is often sorted by abundance."""
        lines = self.lines[np.linspace(0, self.count - 1, min(self.count, SAMPLE)).round().astype(int)]
        batches = (batch["sequence"][batch["line"].isin(lines)] for batch in self.batches())
        return [sequence for batch in batches for sequence in batch]


def survey_reads(source: Source, batch_size: int) -> ReadSurvey:
    """Refuse a faulty record, or one ID for different reads. Only hashes are kept, to spare memory."""
    hashes, lines, alphabets = [], [], []
    for batch, alphabet in stream_fasta(source, batch_size):
        hashes.append([np.fromiter(map(hash, batch[key].tolist()), np.int64) for key in ("id", "sequence")])
        lines.append(batch["line"].to_numpy())
        alphabets.append(alphabet)
    (ids, sequences), line = np.concatenate(hashes, axis=1), np.concatenate(lines)
    _, first, same = np.unique(ids, return_index=True, return_inverse=True)
    if len(clashes := np.flatnonzero(sequences != sequences[first[same]])):
        earlier, later = line[first[same[clashes[0]]]], line[clashes[0]]
        header = next(text for number, text in source.lines() if number == later)
        cause = f'the read "{header[1:81]}" has the same ID as a different one, on line {earlier:,}.'
        advice = "Give each read its own ID. An ID ends at the first blank or ;size=."
        raise source.error(later, cause, advice)
    return ReadSurvey(source, batch_size, alphabets[0], line, batch if len(lines) == 1 else None)
