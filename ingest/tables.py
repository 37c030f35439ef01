"""Delimited text as columns of text, with the line of each row. Nothing is retyped or guessed from values."""

import csv
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from taxbench.ingest.source import Source

DELIMITERS = "\t,;"
TITLE_LINES = 30
NO_NUMBER = ["", "na", "n/a", "#n/a", "nan", "none", "null", "-"]


@dataclass
class Rows:
    """Rows of any width. Row i was read from line `lines[i]`."""

    source: Source
    lines: np.ndarray
    cells: pa.ListArray

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def widths(self) -> np.ndarray:
        return np.diff(self.cells.offsets.to_numpy())

    def column(self, index: int) -> pd.Series:
        """The trimmed cells at one position; a row that ends before it gives an empty one."""
        positions = pa.array(self.cells.offsets.to_numpy()[:-1] + index, mask=self.widths <= index)
        cells = pc.utf8_trim_whitespace(self.cells.values.take(positions)).fill_null("")
        return pd.Series(cells, dtype="str")

    def numbers(self, index: int, what: str) -> np.ndarray:
        return parse_numbers(self.column(index), self.lines, self.source, what)

    def where(self, keep: np.ndarray) -> "Rows":
        return self if keep.all() else Rows(self.source, self.lines[keep], self.cells.filter(keep))


@dataclass
class Header:
    line: int
    delimiter: str
    names: list[str]


def read_lines(source: Source) -> tuple[np.ndarray, pa.Array]:
    """The lines that are not blank, and their numbers."""
    whole = pa.array([source.path.read_bytes()], pa.large_binary()).view(pa.large_string())
    text = pc.split_pattern(whole, "\n").values
    filled = pc.and_not(pc.not_equal(text, ""), pc.utf8_is_space(text))
    return np.flatnonzero(filled.to_numpy(zero_copy_only=False)) + 1, text.filter(filled)


def split_rows(source: Source, delimiter: str = "\t", *, quoted: bool = False) -> Rows:
    """Every line that is not blank, split. With `quoted`, cells may be in double quotes, as in CSV."""
    if quoted and b'"' in source.path.read_bytes():
        lines, cells = zip(*_quoted_rows(source, delimiter), strict=True)
        return Rows(source, np.array(lines), pa.array(cells, pa.list_(pa.large_string())))
    numbers, text = read_lines(source)
    return Rows(source, numbers, pc.split_pattern(text, delimiter))


def _quoted_rows(source: Source, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    with source.path.open(encoding="utf-8", newline="\n") as text:
        reader = csv.reader(text, delimiter=delimiter, skipinitialspace=True, strict=True)
        start = 1
        try:
            for cells in reader:
                yield start, cells or [""]
                start = reader.line_num + 1
        except csv.Error as error:
            raise source.error(
                start, f"a double quote is out of place ({error}).", "Fix the quoting."
            ) from error


def column_key(name: str) -> str:
    """A column's name as it is compared: `Feature ID` and `#feature-id` give `feature_id`."""
    return re.sub(r"[\W_]+", "_", name.lower()).strip("_")


def find_header(
    source: Source, fits: Callable[[list[str]], bool], delimiters: str = DELIMITERS
) -> Header | None:
    """The first line, under any title, whose column keys fit."""
    for number, line in source.head[:TITLE_LINES]:
        for delimiter in sorted(delimiters, key=line.count, reverse=True):
            if delimiter in line and len(line) < csv.field_size_limit():
                names = [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter))]
                if fits([column_key(name) for name in names]):
                    return Header(number, delimiter, names)
    return None


class Table:
    """The rows under a header. `keys` are the columns' names, as `column_key` gives them."""

    def __init__(
        self, source: Source, header: Header, *, quoted: bool = True, rows: Rows | None = None
    ) -> None:
        self.source, self.header = source, header
        self.keys = [column_key(name) for name in header.names]
        rows = split_rows(source, header.delimiter, quoted=quoted) if rows is None else rows
        self.rows = self._without_filler(rows.where(rows.lines > header.line))
        if not len(self.rows):
            raise source.error(
                header.line, "there are no rows under the header.", "Check that the file is whole."
            )
        if (
            self.keys[0]
            and (self.rows.widths == len(self.keys) + 1).all()
            and self._filled(len(self.keys)).any()
        ):
            self.keys.insert(0, "")  # R writes no heading over row names.
        self._refuse_long_rows()

    def find(self, *keys: str) -> int | None:
        """The position of the first of these columns that the table has."""
        for key in keys:
            if self.keys.count(key) > 1:
                raise self.source.error(
                    self.header.line, f'two columns are named "{key}".', "Keep one of them."
                )
            if key in self.keys:
                return self.keys.index(key)
        return None

    def _filled(self, index: int) -> np.ndarray:
        return (self.rows.column(index) != "").to_numpy()

    def _without_filler(self, rows: Rows) -> Rows:
        """Drop the empty rows that spreadsheets leave and the headers that joining files repeats."""
        first = rows.column(0)
        keep = np.ones(len(rows), bool)
        for index in np.flatnonzero(first.isin(["", self.header.names[0]])):
            cells = [cell.strip() for cell in rows.cells[index].as_py()]
            keep[index] = any(cells) and cells != self.header.names
        return rows.where(keep)

    def _refuse_long_rows(self) -> None:
        widths = self.rows.widths
        for index in range(len(self.keys), widths.max()):
            if (extra := self._filled(index)).any():
                row = extra.argmax()
                cause = f"the row has {widths[row]} cells, but the header has {len(self.keys)}."
                raise self.source.error(self.rows.lines[row], cause, "Remove the extra cell, or quote it.")


def headerless_table(source: Source, delimiters: str = DELIMITERS, width: int = 0) -> Table:
    """A table whose columns have no names. With `width`, its last column takes the rest of each line."""
    sample = [line for _, line in source.head if not line.startswith("#")] or [""]
    delimiter = next((each for each in delimiters if each in sample[-1]), delimiters[0])
    quoted = any(line.startswith('"') or f'{delimiter}"' in line for line in sample) and (
        delimiter != "\t" or sample[0].endswith('"')
    )
    if width and not quoted and delimiter != "\t":
        numbers, text = read_lines(source)
        rows = Rows(source, numbers, pc.split_pattern(text, delimiter, max_splits=width - 1))
    else:
        rows = split_rows(source, delimiter, quoted=quoted)
    rows = rows.where(~rows.column(0).str.startswith("#").to_numpy())
    return Table(source, Header(0, delimiter, [""] * (width or rows.widths.max(initial=1))), rows=rows)


def parse_numbers(text: pd.Series, lines: np.ndarray, source: Source, what: str) -> np.ndarray:
    """Floats, with NaN for none. A comma is a decimal mark, since no score needs a thousands separator."""
    codes, distinct = pd.factorize(text.fillna(""))
    cleaned = distinct.str.strip().str.replace(",", ".")
    given = ~cleaned.str.lower().isin(NO_NUMBER)
    bad = given & ~cleaned.str.fullmatch(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
    if bad.any():
        row = bad[codes].argmax()
        cause = f'the {what} "{text.iloc[row]}" is not a number.'
        raise source.error(lines[row], cause, "Correct it, or leave it empty.")
    return pc.cast(pa.array(cleaned.where(given)), pa.float64()).to_numpy(zero_copy_only=False)[codes]
