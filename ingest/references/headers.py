"""What the readers of FASTA with lineages in its headers share."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from taxbench.ingest.formats import Format
from taxbench.ingest.references.fasta import is_fasta, read_fasta
from taxbench.ingest.references.library import Library, LibraryFormat, Request
from taxbench.ingest.references.lineages import Placer, by_label_or_position, parse_lineages
from taxbench.ingest.text.ids import bare_ids, weights
from taxbench.ingest.text.source import Source


def header_ids(fasta: pd.DataFrame) -> pd.Index:
    return bare_ids(pd.Index(fasta["header"]))


@dataclass(frozen=True)
class Dialect:
    """A kind of header. The group of `pattern` that matches is the lineage. It must suit RE2 and `re`."""

    name: str
    description: str
    pattern: str
    place: Placer = by_label_or_position
    ids: Callable[[pd.DataFrame], pd.Index] = header_ids
    generic: bool = False
    origin: str = ""

    @property
    def format(self) -> LibraryFormat:
        return Format(
            self.name,
            self.description,
            self._fits_file,
            self._read,
            generic=self.generic,
            details=self.origin,
        )

    def fits(self, headers: Iterable[str]) -> bool:
        found = [bool(re.search(self.pattern, header[:2000])) for header in headers]
        return any(found) and sum(found) * 2 >= len(found)

    def names(self, headers: pd.Series, lines: np.ndarray, source: Source, request: Request) -> pd.DataFrame:
        found = pc.extract_regex(pa.array(headers), self.pattern)
        if found.null_count:
            row = pc.index(found.is_null(), True).as_py()
            cause = f'"{headers.iloc[row][:80]}" has no lineage in the format "{self.name}".'
            raise source.error(lines[row], cause, f"Expected: {self.description}")
        groups = [pd.Series(pc.struct_field(found, group.name), dtype="str") for group in found.type]
        texts = sum(groups[1:], groups[0])
        return parse_lineages(texts, lines, source, request, self.place)

    def _fits_file(self, source: Source) -> bool:
        return is_fasta(source) and self.fits(line[1:].strip() for _, line in source.head if line[0] == ">")

    def _read(self, source: Source, request: Request) -> Library:
        fasta, alphabet = read_fasta(source, request.keep_gaps)
        names = self.names(fasta["header"], fasta["line"].to_numpy(), source, request)
        records = fasta_records(fasta, self.ids(fasta), source)
        return Library(source.name, records, names, pd.DataFrame(index=records.index), alphabet)


def fasta_records(fasta: pd.DataFrame, ids: pd.Index, source: Source) -> pd.DataFrame:
    for faulty, cause in [
        (ids == "", "the header has no ID."),
        (fasta["sequence"] == "", "the record has no sequence."),
    ]:
        if faulty.any():
            raise source.error(fasta["line"].iloc[faulty.argmax()], cause, "Add it, or remove the record.")
    sizes = weights(pd.Index(fasta["header"]))
    columns = {"id": ids, "line": fasta["line"], "weight": sizes, "sequence": fasta["sequence"]}
    return pd.DataFrame(columns, copy=False)
