"""A feature table as text, with the sequences down the side or along the top, and any other columns."""

import logging
from statistics import mode

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from taxbench.common.labels import column_key
from taxbench.common.wording import counted
from taxbench.ingest.counts.features import FeatureTable, ReadFinder
from taxbench.ingest.tables import (
    DELIMITERS,
    ID_KEYS,
    NO_NUMBER,
    NUMBER,
    Header,
    Table,
    head_cells,
    split_rows,
)
from taxbench.ingest.text.source import Source

SAMPLE_KEYS = ("sample_id", "sampleid", "sample", "sample_name", "group")
TOTALS = ("total", "totals", "sum", "grand_total", "total_reads", "total_count", "total_abundance")
# Pipelines put these numbers beside the samples.
NOT_COUNTS = (
    "abundance", "size", "length", "seq_length", "spread", "cloud", "quality", "label", "numotus", "taxid",
    "confidence", "consensus", "identity", "pident", "similarity", "evalue", "bitscore", "coverage",
)  # fmt: skip
IN_THOUSANDS = "[1-9][0-9]{0,2}(?:[,.' \xa0\u202f][0-9]{3})+"

log = logging.getLogger("taxbench")


class Cells:
    """A table's cells, as rows by columns of `codes` into their distinct `texts`."""

    def __init__(self, table: Table) -> None:
        width = len(table.keys)
        coded = pc.list_slice(table.rows.cells, 0, width, return_fixed_size_list=True).flatten()
        coded = coded.fill_null(pa.scalar("", coded.type)).dictionary_encode()
        self.table = table
        self.codes = coded.indices.to_numpy().reshape(-1, width)
        self.texts = pd.Index(coded.dictionary, dtype="str").str.strip()
        self.headings = pd.Index(["", *table.header.names][-width:], dtype="str")
        self.is_blank = self.texts.str.lower().isin(NO_NUMBER)
        self.is_number = self.texts.str.fullmatch(f"{NUMBER}|[0-9]+\\.|{IN_THOUSANDS}")
        # A sample with a mistyped count is still a sample, and is refused for that cell.
        numbers = (self.is_number | self.texts.str.fullmatch(f"-{NUMBER}"))[self.codes].sum(axis=0)
        self.numeric = (numbers > 0) & (2 * numbers >= (~self.is_blank)[self.codes].sum(axis=0))

    def column(self, index: int) -> pd.Index:
        return self.texts[self.codes[:, index]]

    def counts(self, rows: np.ndarray, columns: np.ndarray) -> csr_array:
        codes = self.codes[np.ix_(rows, columns)]
        if len(bad := np.argwhere(~(self.is_number | self.is_blank)[codes])):
            row, column = bad[0]
            cause = (
                f'"{self.texts[codes[row, column]]}" under "{self.headings[columns[column]]}" is not a count.'
            )
            raise self.table.source.error(self.table.rows.lines[rows[row]], cause, "Correct it.")
        if blanks := int(self.is_blank[codes].sum()):
            log.info("%s: took %s as 0.", self.table.source.name, counted(blanks, "empty cell"))
        used = self.is_number & (np.bincount(codes.ravel(), minlength=len(self.texts)) > 0)
        numbers = self.texts[used]
        # A mark parts thousands only if the whole table is written so. Else it is a decimal mark.
        if numbers.str.fullmatch(f"[0-9]{{1,3}}|{IN_THOUSANDS}").all():
            numbers = numbers.str.replace("[^0-9]", "", regex=True)
        numbers = numbers.str.replace("[' \xa0\u202f]|,([0-9]{3},)", r"\1", regex=True)
        values = np.zeros(len(self.texts))
        values[used] = pd.to_numeric(numbers.str.replace(",", "."), errors="coerce")
        return csr_array(values[codes])


def read_delimited(source: Source, find: ReadFinder) -> FeatureTable:
    """The side with more of the reads' IDs has the features."""
    cells = Cells(table := open_table(source))
    labelled = sorted({0, *np.flatnonzero(~cells.numeric | np.isin(table.keys, ID_KEYS)).tolist()})
    matches = {index: find.matches(cells.column(index)) for index in labelled}
    side = max(matches, key=matches.__getitem__)
    turned = find.matches(cells.headings) > matches[side]
    if turned:
        side = _sample_column(cells, labelled)
    if find.matches(cells.headings[[side]]):
        advice = f"Add a {'column' if turned else 'row'} that names the samples."
        raise source.error(table.header.line, "the samples have no names.", advice)

    is_count = _count_columns(cells, side)
    labels = cells.column(side)
    has_numbers = cells.is_number[cells.codes][:, is_count].any(axis=1)
    table.rows.refuse(
        (labels == "") & has_numbers, "the row has counts but no name.", "Name it, or remove it."
    )
    rows = np.flatnonzero(
        ~labels.map(column_key).isin(TOTALS) & (labels != "") & ~labels.str.startswith("#q2:")
    )
    values, top = cells.counts(rows, np.flatnonzero(is_count)), cells.headings[is_count]
    if turned:
        return FeatureTable(top, labels[rows], csr_array(values.T))
    return FeatureTable(labels[rows], top, values)


def _count_columns(cells: Cells, side: int) -> np.ndarray:
    """Which columns hold counts. The one at `side` names the rows."""
    table, source = cells.table, cells.table.source
    is_count = (cells.numeric | cells.is_blank[cells.codes].all(axis=0)) & (cells.headings != "")
    is_count &= ~np.isin(table.keys, ID_KEYS)
    is_count[0] &= not _numbers_rows(cells.column(0))
    is_count[side] = False
    if (plain := is_count & ~np.isin(table.keys, [*TOTALS, *NOT_COUNTS])).any():
        is_count = plain
    if not is_count.any():
        raise source.error(
            table.header.line, "no column has counts.", "Give a table of sequences by samples."
        )
    if others := [name for at, name in enumerate(cells.headings) if name and at != side and not is_count[at]]:
        log.info("%s: passed over the columns %s.", source.name, ", ".join(others))
    return is_count


def open_table(source: Source) -> Table:
    """A table whose headings are free, such as the names of samples."""
    found = [(line, each) for each in DELIMITERS if (line := _header_line(source, each))]
    line, delimiter = min(found, key=lambda each: each[0], default=(_header_line(source, " "), " "))
    if not line:
        raise source.error(None, "it is not a table of counts.", "Give TSV, CSV, BIOM or a .qza of one.")
    rows = split_rows(source, delimiter, quoted=True)
    # Whole, since a heading may be a long sequence.
    names = [name.strip() for name in rows.where(rows.lines >= line).cells[0].as_py()]
    header = Header(line, delimiter, names)
    if not (rows.lines > line).any():
        raise source.error(line, "there are no rows under the header.", "Check that the file is whole.")
    return Table(source, header, rows=rows)


def _header_line(source: Source, delimiter: str) -> int | None:
    """The first line that is about as wide as most, and is not a title that a spreadsheet has padded."""
    rows = head_cells(source, delimiter)
    usual = mode(map(len, reversed(rows)))
    for (number, _), cells in zip(source.head, rows, strict=True):
        if len(cells) >= max(2, usual - 1) and usual > 1 and any(cells[1:]):
            return number
    return None


def _sample_column(cells: Cells, labelled: list[int]) -> int:
    if (named := cells.table.find(*SAMPLE_KEYS)) is not None:
        return named
    if not _numbers_rows(cells.column(0)):
        return 0
    return next((index for index in labelled[1:] if cells.column(index).is_unique), 0)


def _numbers_rows(column: pd.Index) -> bool:
    """Whether a column counts up from 0 or 1, as R and pandas number rows."""
    return any(list(column) == list(map(str, range(start, start + len(column)))) for start in (0, 1))
