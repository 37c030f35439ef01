"""The table reader: delimited text as columns of text, with the line of each row. No value is retyped."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice, pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from taxbench.common.labels import column_key
from taxbench.ingest.text.limits import MAX_COLUMNS, MIB
from taxbench.ingest.text.source import Source
from taxbench.taxonomy.ranks import KNOWN, in_order, rank_name, rename_ranks

DELIMITERS = "\t,;"
TITLE_LINES = 30
FENCE = "```"
BATCH_BYTES = 8 * MIB
BATCH_ROWS = 10_000
NUMBER = r"(?:[0-9]*[.,])?[0-9]+(?:[eE][+-]?[0-9]+)?"
NO_NUMBER = ["", "na", "n/a", "#n/a", "nan", "none", "null", "-"]
ID_KEYS = (
    "query_id", "id", "query", "sequence_id", "seq_id", "seqid", "feature_id", "featureid", "otu_id",
    "asv_id", "read_id", "qseqid", "otu", "asv", "accession", "processid",
)  # fmt: skip
# In a table of specimens, these four more often head a region, a study group or a culture's number.
USUAL_RANKS = set(KNOWN) - {"realm", "cohort", "section", "strain"}
WHOLE = "Check that the file is whole."
RowTest = Callable[[list[str]], object]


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

    def column(self, index: int | np.ndarray) -> pd.Series:
        """The trimmed cells at one position, or at one for each row. A shorter row gives an empty cell."""
        positions = pa.array(self.cells.offsets.to_numpy()[:-1] + index, mask=self.widths <= index)
        return pd.Series(
            pc.utf8_trim_whitespace(self.cells.values.take(positions)).fill_null(""), dtype="str"
        )

    def numbers(self, index: int, what: str) -> np.ndarray:
        return parse_numbers(self.column(index), self.lines, self.source, what)

    def groups(self, start: int, size: int) -> tuple[np.ndarray, list[pd.Series]]:
        """The cells from `start` on, which come in groups: each group's row, and a column for each member."""
        tails = pc.list_slice(self.cells, start)
        text = pd.Series(tails.flatten(), dtype="str")
        columns = [text.iloc[first::size].reset_index(drop=True).str.strip() for first in range(size)]
        return pc.list_parent_indices(tails).to_numpy()[::size], columns

    def where(self, keep: np.ndarray) -> "Rows":
        return self if keep.all() else Rows(self.source, self.lines[keep], self.cells.filter(keep))

    def filled_widths(self) -> np.ndarray:
        """The widths without the empty cells that a spreadsheet pads rows with."""
        offsets = self.cells.offsets.to_numpy()
        filled = np.flatnonzero(_is_filled(self.cells.values))
        return (np.append(0, filled + 1)[np.searchsorted(filled, offsets[1:])] - offsets[:-1]).clip(0)

    def unpadded(self) -> "Rows":
        if ((widths := self.filled_widths().clip(1)) == self.widths).all():
            return self
        ends = self.cells.offsets.to_numpy()[:-1] + widths
        kept = np.arange(len(self.cells.values)) < np.repeat(ends, self.widths)
        starts = np.append(0, np.cumsum(widths)).astype(np.int32)
        return Rows(self.source, self.lines, pa.ListArray.from_arrays(starts, self.cells.values.filter(kept)))

    def refuse(self, bad: np.ndarray | pd.Series, cause: str, advice: str = WHOLE, column: int = 0) -> None:
        """Refuse the first bad row. `{}` in the cause stands for its cell in `column`."""
        if bad.any():
            row = int(np.argmax(bad))
            raise self.source.error(self.lines[row], cause.replace("{}", self.column(column)[row]), advice)

    def refuse_extra_cells(self, width: int) -> None:
        wide = self.where(self.widths > width)
        if (extra := (widths := wide.filled_widths()) > width).any():
            cause = f'the row has {widths[extra][0]} cells, but should have {width}: "{{}}" is one too many.'
            wide.refuse(extra, cause, "Remove the extra cell, or quote it.", widths[extra][0] - 1)

    def refuse_cut_end(self) -> None:
        """Refuse a file that stops in mid-line, in a row shorter than any other."""
        if len(self) > 1 and self.lines[-1] == self.source.unended_line:
            self.source.refuse_cut_end(self.widths[-1] < self.widths[:-1].min())


@dataclass
class Header:
    line: int
    delimiter: str
    names: list[str]

    @cached_property
    def keys(self) -> list[str]:
        return [column_key(name) for name in self.names]


class Table:
    """The rows under a header, or a batch of `rows`. `keys` are the columns' names, as compared."""

    def __init__(
        self, source: Source, header: Header | None, *, quoted: bool = True, rows: Rows | None = None
    ) -> None:
        assert header, "a reader is given only files that fit it"
        self.source, self.header, self.keys = source, header, list(header.keys)
        found = split_rows(source, header.delimiter, quoted=quoted) if rows is None else rows
        cause = f"the row has more than {MAX_COLUMNS:,} cells, which is the limit."
        found.refuse(found.widths > MAX_COLUMNS, cause, "Remove the columns that are not needed.")
        found = found.unpadded() if header.delimiter == " " else found
        self.rows = _without_filler(found.where(found.lines > header.line), header.names)
        if rows is None and not len(self.rows):
            raise source.error(header.line, "there are no rows under the header.", WHOLE)
        if header.line:
            self.rows.refuse_cut_end()
        if self.keys[0] and self._has_row_names():
            self.keys.insert(0, "")  # R writes no heading over row names.
        self.rows.refuse_extra_cells(len(self.keys))

    def find(self, *keys: str) -> int | None:
        """The position of the first of these columns that the table has."""
        key = next((key for key in keys if key in self.keys), None)
        if key is not None and self.keys.count(key) > 1:
            raise self.source.error(self.header.line, f'two columns are named "{key}".', "Keep one of them.")
        return None if key is None else self.keys.index(key)

    def position(self, *keys: str) -> int:
        """As `find`, for a column that must be there."""
        if (index := self.find(*keys)) is None:
            raise self.source.error(self.header.line, f'the table has no column "{keys[0]}".', "Add it.")
        return index

    def column(self, *keys: str) -> pd.Series:
        return self.rows.column(self.position(*keys))

    def id_column(self, taken: Sequence[int]) -> int:
        """The column that is named as an ID, or else the first one that has no other use."""
        free = (
            index
            for index, key in enumerate(self.keys)
            if index not in taken and _rank(key) not in USUAL_RANKS
        )
        if (index := self.find(*ID_KEYS)) is None and (index := next(free, None)) is None:
            raise self.source.error(
                self.header.line, "the table has no ID column.", 'Add a column named "id".'
            )
        return index

    def rank_columns(self, given: Sequence[str], expected: Sequence[str] = ()) -> dict[str, int]:
        """Where each rank's names are, highest first. `given` is `--ranks`, `expected` a benchmark's."""
        found: dict[str, int] = {}
        for key in self.keys:
            rank = rank_name(key) if rank_name(key) in (*given, *expected) else _rank(key)
            if rank in (*USUAL_RANKS, *given, *expected) and (
                rank not in found or self.has_taxids(found[rank])
            ):
                found[rank] = self.position(key)
        if not given:
            return {rank: found[rank] for rank in in_order(list(found))}
        return {new: found[old] for old, new in rename_ranks(list(found), given, self.source.name).items()}

    def has_taxids(self, index: int) -> bool:
        cells = self.rows.column(index).str.lower()
        cells = cells[~cells.isin([*NO_NUMBER, "###"])]
        return 2 * cells.str.fullmatch(r"(\w+:)?-?[0-9.]+( \[.*)?").sum() >= len(cells)

    def _has_row_names(self) -> bool:
        """Whether every row has one cell more than the header, and not just a closing delimiter."""
        if not len(self.rows) or (self.rows.widths != len(self.keys) + 1).any():
            return False
        if "row names" not in self.source.memo:  # Every batch must come to the same answer.
            batches = row_batches(self.source.whole, self.header.delimiter, quoted=True)
            last = (rows.where(rows.lines > self.header.line).column(len(self.keys)) for rows in batches)
            self.source.memo["row names"] = any((cells != "").any() for cells in last)
        return self.source.memo["row names"]


def heads_ranks(keys: Sequence[str], ranks: Sequence[str] = ()) -> bool:
    """Whether a line is the header of a column per rank, and not a title or a row that mentions a rank."""
    found = sum(_rank(key) in USUAL_RANKS or key in ranks for key in keys)
    return found >= 1 and (not keys[0] or any(key in ID_KEYS for key in keys) or found * 3 >= len(keys))


@lru_cache(1 << 12)
def _rank(key: str) -> str:
    return rank_name(key.removesuffix("_name"))


def find_header(source: Source, fits: RowTest, delimiters: str = DELIMITERS) -> Header | None:
    """The first line, under any title, whose column keys fit. R's `write.table` parts them by blanks."""
    if ("headers", delimiters) not in source.memo:
        source.memo["headers", delimiters] = list(_possible_headers(source, delimiters))
    return next((header for header in source.memo["headers", delimiters] if fits(header.keys)), None)


def _possible_headers(source: Source, delimiters: str) -> Iterator[Header]:
    for number, line in source.head[:TITLE_LINES]:
        for delimiter in sorted(filter(line.__contains__, delimiters), key=line.count, reverse=True):
            yield Header(number, delimiter, _split_line(line, delimiter))
    (number, line), (names, *below) = source.head[0], (_split_line(line, " ") for _, line in source.head[:2])
    if "\t" not in line and len(names) > 1 and all(len(row) - len(names) in (0, 1) for row in below):
        yield Header(number, " ", names)


def table_batches(source: Source, header: Header, *, quoted: bool = True) -> Iterator[Table]:
    """A table in batches, for one that may not fit in memory."""
    tables = (
        Table(source, header, rows=rows) for rows in row_batches(source, header.delimiter, quoted=quoted)
    )
    filled = (table for table in tables if len(table.rows))
    yield next(filled, None) or Table(source, header)  # which refuses a table with no rows
    yield from filled


def head_cells(source: Source, delimiter: str = "\t") -> list[list[str]]:
    """The cells of the file's first lines."""
    if ("cells", delimiter) not in source.memo:
        source.memo["cells", delimiter] = [_split_line(line, delimiter) for _, line in source.head]
    return source.memo["cells", delimiter]


def _split_line(line: str, delimiter: str) -> list[str]:
    """A line's cells, to tell a format by. A very long one loses its middle, so no pattern takes long."""
    line = line.strip(" ")
    quoted = '"' in line and len(line) < csv.field_size_limit()
    cells = next(csv.reader([line], delimiter=delimiter)) if quoted else line.split(delimiter, MAX_COLUMNS)
    return [(cell if len(cell) < 1000 else cell[:500] + cell[-500:]).strip() for cell in cells]


def find_delimiter(source: Source, fits: RowTest) -> str | None:
    """The delimiter that makes one of the first rows fit: a tab, unless the file was saved in another way."""
    delimiters = "\t" if any("\t" in line for _, line in source.head) else ",; "
    return next((each for each in delimiters if any(map(fits, head_cells(source, each)))), None)


def plain_rows(source: Source, fits: RowTest, *, quotes: bool = True) -> Rows:
    """The rows of a tool that writes no header, without any title, header or empty row that a user added."""
    delimiter = find_delimiter(source, fits) or "\t"
    quoted = quotes and any(f'{delimiter}"' in delimiter + line for _, line in source.head)
    rows = _without_filler(split_rows(source, delimiter, quoted=quoted))
    keep = ~(rows.column(0).str.startswith("#").to_numpy() & (rows.widths == 1))
    for (number, _), cells in zip(source.head, head_cells(source, delimiter), strict=True):
        if fits(cells):
            break
        # R heads a single column with x.
        if column_key(cells[0]) in (("", "name", *ID_KEYS) if any(cells[1:]) else ("x",)):
            keep &= (rows.lines > number) | ((rows.lines < number) & (rows.column(1) != "").to_numpy())
    keep &= rows.lines > title_end(source, delimiter)
    return rows.where(keep)


def title_end(source: Source, delimiter: str) -> int:
    """The last line of a title that opens the file, or 0. A title is words, and an ID alone is none."""
    end = 0
    for (number, line), (following, _) in pairwise(source.head):
        text = line.rstrip(delimiter + " ")
        if delimiter in text or (text and " " not in text.strip()):
            break
        # With empty cells after it, this may be a query with no answer, unless an empty row follows.
        if not text or delimiter not in line or following > number + 1:
            end = number
    return end


def headerless_table(
    source: Source, delimiters: str = DELIMITERS, *, two_columns: bool = False, notes: list[str] | None = None
) -> Table:
    """A table whose columns have no names, without its comments and, given `notes` to say so, any heading.

    With `two_columns`, a second column that is not in quotes may hold the comma or blank that sets it off.
    """
    sample = [line for _, line in source.head if not line.startswith("#")]
    delimiter = next((each for each in delimiters if sum(each in x for x in sample) * 2 >= len(sample)), "\t")
    if two_columns and delimiter != "\t" and not any('"' in line for line in sample):
        numbers, text = read_lines(source)
        rows = Rows(source, numbers, pc.split_pattern(text, delimiter, max_splits=1))
    else:
        rows = split_rows(source, delimiter, quoted=True)
    rows = rows.where(~rows.column(0).str.startswith("#").to_numpy())
    table = Table(
        source, Header(0, delimiter, [""] * min(rows.widths.max(initial=1), MAX_COLUMNS)), rows=rows
    )
    if not len(table.rows):
        raise source.error(None, "the table has no rows.", WHOLE)
    if notes is not None and (above := _heading_rows(table.rows)):
        notes.append(f"{source.name}: took the text above line {table.rows.lines[above]} as a heading.")
        table.rows = table.rows.where(np.arange(len(table.rows)) >= above)
    return table


def _heading_rows(rows: Rows) -> int:
    """How many rows at the top are titles, which fill one cell, or a header, which is like no other row."""
    top = [[cell.strip() for cell in cells] for cells in rows.cells[: TITLE_LINES + 100].to_pylist()]
    titles = next((index for index, cells in enumerate(top) if sum(map(bool, cells)) > 1), 0)
    first, *below = top[titles:]
    numbered = all(any(map(str.isdigit, cells[0])) for cells in below if cells[0])
    worded = all(re.sub("[ _.]", "", cell).isalpha() for cell in first if cell)
    recurring = {*first} - {""} & {cell for cells in below for cell in cells}
    return titles + bool(below and numbered and worded and not recurring)


def _without_filler(rows: Rows, header: Sequence[str] = (FENCE,)) -> Rows:
    """Drop what spreadsheets, joining files and pasting leave: empty rows, headers and code fences."""
    keep = np.ones(len(rows), bool)
    suspects = np.flatnonzero(rows.column(0).str.startswith(FENCE) | rows.column(0).isin(["", header[0]]))
    for index, written in zip(suspects, rows.cells.take(suspects).to_pylist(), strict=True):
        cells = [cell.strip() for cell in written]
        keep[index] = any(cells) and cells != header and not (cells[0][:3] == FENCE and len(cells) == 1)
    return rows.where(keep)


def split_rows(source: Source, delimiter: str = "\t", *, quoted: bool = False) -> Rows:
    """Every line that is not blank, split. With `quoted`, cells may be in double quotes, as in CSV."""
    first, *more = batches = list(row_batches(source, delimiter, quoted=quoted))
    lines = np.concatenate([rows.lines for rows in batches])
    return Rows(source, lines, pa.concat_arrays([rows.cells for rows in batches])) if more else first


def row_batches(source: Source, delimiter: str, *, quoted: bool) -> Iterator[Rows]:
    """Like `split_rows`, with flat memory."""
    cell = f'(?:"[^"{delimiter}]*"|[^"{delimiter}]*)'
    for numbers, text in line_batches(source):
        if quoted and pc.any(pc.match_substring(text, '"')).as_py():
            if not pc.all(pc.match_substring_regex(text, f"^{cell}(?:[{delimiter}]{cell})*$")).as_py():
                rest = _quoted_rows(source, delimiter, numbers[0])
                while batch := list(islice(rest, BATCH_ROWS)):
                    lines, cells = zip(*batch, strict=True)
                    yield Rows(source, np.array(lines), pa.array(cells, pa.list_(pa.large_string())))
                return
            text = pc.replace_substring(text, '"', "")
        yield Rows(source, numbers, pc.split_pattern(text, delimiter))


def _quoted_rows(source: Source, delimiter: str, first: int) -> Iterator[tuple[int, list[str]]]:
    """Rows from line `first` on, whose cells may hold quotes, delimiters and line ends."""
    taken: list[str] = []

    def lines(skipped: int) -> Iterator[str]:
        text = (
            line for chunk in source.chunks(BATCH_BYTES) for line in io.StringIO(chunk.decode(), newline="\n")
        )
        for line in islice(text, skipped, None):
            taken.append(line)
            yield line

    reader = csv.reader(
        lines(first - source.first_line), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    while True:
        try:
            if (cells := next(reader, None)) is None:
                return
        except csv.Error as error:
            # Most programs write tabs with no quoting, so there a quote may just open a name.
            if delimiter != "\t" or len(taken) > 1:
                raise source.error(first, f"a double quote is out of place ({error}).", "Fix it.") from error
            cells = taken[0].rstrip("\n").split(delimiter)
        if not taken[0].isspace():
            yield first, cells
        first += len(taken)
        taken.clear()


def line_batches(source: Source) -> Iterator[tuple[np.ndarray, pa.Array]]:
    """The lines that are not blank, and their numbers, some megabytes at a time."""
    first = source.first_line
    for chunk in source.chunks(BATCH_BYTES):
        text = pc.split_pattern(pa.array([chunk], pa.large_binary()).view(pa.large_string()), "\n").values
        filled = _is_filled(text)
        yield np.flatnonzero(filled) + first, text.filter(filled)
        first += len(text) - 1


def read_lines(source: Source) -> tuple[np.ndarray, pa.Array]:
    numbers, text = zip(*line_batches(source), strict=True)
    return np.concatenate(numbers), pa.concat_arrays(text)


def _is_filled(text: pa.Array) -> np.ndarray:
    return pc.and_not(pc.not_equal(text, ""), pc.utf8_is_space(text)).to_numpy(zero_copy_only=False)


def are_numbers(cells: Sequence[str]) -> bool:
    return all(re.fullmatch(NUMBER, cell) for cell in cells)


def parse_numbers(text: pd.Series, lines: np.ndarray, source: Source, what: str) -> np.ndarray:
    """Floats, with NaN for none. A comma is a decimal mark, since no score needs a thousands separator."""
    # In Arrow, since pandas parses a pattern again on every call.
    cells = pa.chunked_array(text.fillna("").astype("str")).combine_chunks().dictionary_encode()
    codes = cells.indices.to_numpy()
    cleaned = pc.replace_substring(pc.utf8_trim_whitespace(cells.dictionary), ",", ".")
    given = pc.if_else(pc.is_in(pc.utf8_lower(cleaned), pa.array(NO_NUMBER)), None, cleaned)
    valid = pc.match_substring_regex(given, r"^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?$")
    if (bad := ~valid.fill_null(True).to_numpy(zero_copy_only=False)).any():
        row = bad[codes].argmax()
        cause = f'the {what} "{text.iloc[row]}" is not a number.'
        raise source.error(lines[row], cause, "Correct it, or leave it empty.")
    return pc.cast(given, pa.float64()).to_numpy(zero_copy_only=False)[codes]
