"""Delimited text as columns of text, with the line of each row. Nothing is retyped or guessed from values."""

import csv
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from taxbench.common.errors import InputError
from taxbench.common.labels import column_key
from taxbench.ingest.text.limits import MAX_COLUMNS, MIB
from taxbench.ingest.text.source import Source

DELIMITERS = "\t,;"
TITLE_LINES = 30
FENCE = "```"
BATCH_BYTES = 8 * MIB
BATCH_ROWS = 10_000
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

    def refuse_cut_end(self) -> None:
        """Refuse a file that stops in mid-line, in a row shorter than any other."""
        widths = self.widths
        if len(self) > 1 and self.lines[-1] == self.source.unended_line and widths[-1] < widths[:-1].min():
            advice = "If the file is whole, add a line end. If not, copy it again."
            raise self.source.error(self.lines[-1], "the last row is cut short.", advice)

    def where(self, keep: np.ndarray) -> "Rows":
        return self if keep.all() else Rows(self.source, self.lines[keep], self.cells.filter(keep))


@dataclass
class Header:
    line: int
    delimiter: str
    names: list[str]


def line_batches(source: Source) -> Iterator[tuple[np.ndarray, pa.Array]]:
    """The lines that are not blank, and their numbers, some megabytes at a time."""
    first = 1
    with source.path.open("rb") as stream:
        while chunk := stream.read(BATCH_BYTES) + stream.readline():
            whole = pa.array([chunk], pa.large_binary()).view(pa.large_string())
            text = pc.split_pattern(whole, "\n").values
            filled = pc.and_not(pc.not_equal(text, ""), pc.utf8_is_space(text))
            yield np.flatnonzero(filled.to_numpy(zero_copy_only=False)) + first, text.filter(filled)
            first += len(text) - 1


def read_lines(source: Source) -> tuple[np.ndarray, pa.Array]:
    """The lines that are not blank, and their numbers."""
    numbers, text = zip(*line_batches(source), strict=True)
    return np.concatenate(numbers), pa.concat_arrays(text)


def split_rows(source: Source, delimiter: str = "\t", *, quoted: bool = False) -> Rows:
    """Every line that is not blank, split. With `quoted`, cells may be in double quotes, as in CSV."""
    batches = list(row_batches(source, delimiter, quoted=quoted))
    if len(batches) == 1:
        return batches[0]
    lines = np.concatenate([rows.lines for rows in batches])
    return Rows(source, lines, pa.concat_arrays([rows.cells for rows in batches]))


def row_batches(source: Source, delimiter: str, *, quoted: bool) -> Iterator[Rows]:
    """Like `split_rows`, with flat memory."""
    plain = f'[^"{delimiter}]*'
    simple = f'^(?:"{plain}"|{plain})(?:[{delimiter}](?:"{plain}"|{plain}))*$'
    for numbers, text in line_batches(source):
        if quoted and pc.any(pc.match_substring(text, '"')).as_py():
            if not pc.all(pc.match_substring_regex(text, simple)).as_py():
                yield from _quoted_batches(source, delimiter, numbers[0])
                return
            text = pc.replace_substring(text, '"', "")
        yield Rows(source, numbers, pc.split_pattern(text, delimiter))


def _quoted_batches(source: Source, delimiter: str, first: int) -> Iterator[Rows]:
    rows = _quoted_rows(source, delimiter, first)
    while batch := list(islice(rows, BATCH_ROWS)):
        lines, cells = zip(*batch, strict=True)
        yield Rows(source, np.array(lines), pa.array(cells, pa.list_(pa.large_string())))


def _quoted_rows(source: Source, delimiter: str, first: int) -> Iterator[tuple[int, list[str]]]:
    """Rows from line `first` on, whose cells may hold quotes, delimiters and line ends."""
    with source.path.open(encoding="utf-8", newline="\n") as text:
        taken: list[str] = []
        lines = (taken.append(line) or line for line in islice(text, first - 1, None))  # type: ignore[func-returns-value]
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
        while True:
            try:
                cells = next(reader)
            except StopIteration:
                return
            except csv.Error as error:
                # Most programs write tabs with no quoting, so there a quote may just open a name.
                if delimiter != "\t" or len(taken) > 1:
                    cause = f"a double quote is out of place ({error})."
                    raise source.error(first, cause, "Fix the quoting.") from error
                cells = taken[0].rstrip("\n").split(delimiter)
            if not taken[0].isspace():
                yield first, cells
            first += len(taken)
            taken.clear()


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
        whole = rows is None
        rows = split_rows(source, header.delimiter, quoted=quoted) if rows is None else rows
        if (wide := rows.widths > MAX_COLUMNS).any():
            cause = f"the row has more than {MAX_COLUMNS:,} cells, which is the limit."
            raise source.error(rows.lines[wide.argmax()], cause, "Remove the columns that are not needed.")
        self.rows = self._without_filler(rows.where(rows.lines > header.line))
        if not len(self.rows):
            if whole:
                raise _no_rows(source, header)
            return
        if self.keys[0] and self._has_row_names():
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

    def _has_row_names(self) -> bool:
        if not (self.rows.widths == len(self.keys) + 1).all():
            return False
        return bool((self.rows.column(len(self.keys)) != "").any())

    def _without_filler(self, rows: Rows) -> Rows:
        """Drop what spreadsheets, joining files and pasting leave: empty rows, headers and code fences."""
        first = rows.column(0)
        keep = np.ones(len(rows), bool)
        suspects = np.flatnonzero(first.isin(["", self.header.names[0], FENCE]))
        for index, written in zip(suspects, rows.cells.take(suspects).to_pylist(), strict=True):
            cells = [cell.strip() for cell in written]
            keep[index] = any(cells) and cells not in (self.header.names, [FENCE])
        return rows.where(keep)

    def _refuse_long_rows(self) -> None:
        long = self.rows.where(self.rows.widths > len(self.keys))
        extra = pc.list_slice(long.cells, len(self.keys))
        filled = pc.not_equal(pc.utf8_trim_whitespace(extra.flatten()), "")
        if pc.any(filled).as_py():
            row = pc.list_parent_indices(extra).filter(filled)[0].as_py()
            expected = "the header has" if self.header.line else "the table should have"
            cause = f"the row has {long.widths[row]} cells, but {expected} {len(self.keys)}."
            raise self.source.error(long.lines[row], cause, "Remove the extra cell, or quote it.")


def table_batches(source: Source, header: Header, *, quoted: bool = True) -> Iterator[Table]:
    """A table in parts, for one that may not fit in memory."""
    empty = True
    for rows in row_batches(source, header.delimiter, quoted=quoted):
        if len((table := Table(source, header, rows=rows)).rows):
            empty = False
            yield table
    if empty:
        raise _no_rows(source, header)


def headerless_table(source: Source, delimiters: str = DELIMITERS, *, two_columns: bool = False) -> Table:
    """A table whose columns have no names, without its comments.

    With `two_columns`, a second column that is not in quotes may hold the comma or blank that sets it off.
    """
    sample = [line for _, line in source.head if not line.startswith("#")]
    usual = (each for each in delimiters if sum(each in line for line in sample) * 2 >= len(sample))
    delimiter = next(usual, "\t")
    if two_columns and delimiter != "\t" and not any('"' in line for line in sample):
        numbers, text = read_lines(source)
        rows = Rows(source, numbers, pc.split_pattern(text, delimiter, max_splits=1))
    else:
        rows = split_rows(source, delimiter, quoted=True)
    rows = rows.where(~rows.column(0).str.startswith("#").to_numpy())
    names = [""] * min(rows.widths.max(initial=1), MAX_COLUMNS)
    table = Table(source, Header(0, delimiter, names), rows=rows)
    if not len(table.rows):
        raise source.error(None, "the table has no rows.", "Check that the file is whole.")
    return table


def _no_rows(source: Source, header: Header) -> InputError:
    return source.error(header.line, "there are no rows under the header.", "Check that the file is whole.")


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
