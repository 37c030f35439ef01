"""Finding the cells of a prediction file, and refusing rows that are not whole."""

import csv
import os
import re
from collections.abc import Callable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from taxbench.common.errors import InputError
from taxbench.common.labels import column_key
from taxbench.ingest.columns import ID_KEYS
from taxbench.ingest.tables import FENCE, Header, Rows, Table, find_header, parse_numbers, split_rows
from taxbench.ingest.text.source import Source

NUMBER = r"[0-9]*[.,]?[0-9]+(?:[eE][+-]?[0-9]+)?"
ROUNDING_NOISE = 1e-3
RowTest = Callable[[list[str]], object]


def split_line(line: str, delimiter: str) -> list[str]:
    quoted = '"' in line and len(line) < csv.field_size_limit()
    cells = next(csv.reader([line], delimiter=delimiter)) if quoted else line.split(delimiter)
    return [cell.strip() for cell in cells]


def are_numbers(cells: list[str]) -> bool:
    return all(re.fullmatch(NUMBER, cell) for cell in cells)


def head_cells(source: Source, delimiter: str = "\t") -> list[list[str]]:
    return [split_line(line, delimiter) for _, line in source.head]


def find_delimiter(source: Source, fits: RowTest) -> str | None:
    """The delimiter that makes one of the first rows fit: a tab, unless the file was saved in another way."""
    delimiters = "\t" if any("\t" in line for _, line in source.head) else ",; "
    return next((each for each in delimiters if any(map(fits, head_cells(source, each)))), None)


def plain_rows(source: Source, fits: RowTest, *, quotes: bool = True) -> Rows:
    """The rows of a format that has no header, without any title, header or empty row that a user added."""
    delimiter = find_delimiter(source, fits) or "\t"
    quoted = quotes and any(f'{delimiter}"' in delimiter + line for _, line in source.head)
    rows = split_rows(source, delimiter, quoted=quoted)
    first = rows.column(0)
    keep = ~(first.str.startswith(("#", FENCE)).to_numpy() & (rows.widths == 1))
    for index in np.flatnonzero(first == ""):
        keep[index] = any(cell.strip() for cell in rows.cells[index].as_py())
    for number, line in source.head:
        cells = split_line(line, delimiter)
        if fits(cells):
            break
        # R heads a single column with x.
        if column_key(cells[0]) in (("", "name", *ID_KEYS) if any(cells[1:]) else ("x",)):
            keep &= (rows.lines > number) | ((rows.lines < number) & (rows.column(1) != "").to_numpy())
    return rows.where(keep)


def any_header(source: Source, fits: Callable[[list[str]], bool]) -> Header | None:
    """As `find_header`, but also for the blank-separated tables that R's `write.table` gives by default."""
    if header := find_header(source, fits):
        return header
    number, line = source.head[0]
    names = split_line(line.strip(), " ")
    row = split_line(source.head[1][1].strip(), " ") if len(source.head) > 1 else names
    is_table = "\t" not in line and len(names) > 1 and len(row) - len(names) in (0, 1)
    return Header(number, " ", names) if is_table and fits([column_key(name) for name in names]) else None


def whole_table(source: Source, header: Header | None) -> Table:
    """The table under a header that is known to be there."""
    assert header
    rows = split_rows(source, header.delimiter, quoted=True)
    rows = without_empty_ends(rows) if header.delimiter == " " else rows
    try:
        table = Table(source, header, rows=rows)
    except InputError:
        # A last row that is cut short also hides that the other rows start with R's row names.
        rows.where(rows.lines > header.line).refuse_cut_end()
        raise
    if not len(table.rows):
        raise source.error(
            header.line, "there are no rows under the header.", "Check that the file is whole."
        )
    table.rows.refuse_cut_end()
    return table


def grouped_cells(rows: Rows, start: int, size: int) -> tuple[np.ndarray, list[pd.Series]]:
    """The cells from `start` on, which come in groups: each group's row, and a column for each member."""
    tails = pc.list_slice(rows.cells, start)
    text = pd.Series(tails.flatten(), dtype="str")
    columns = [text.iloc[first::size].reset_index(drop=True).str.strip() for first in range(size)]
    return pc.list_parent_indices(tails).to_numpy()[::size], columns


def without_empty_ends(rows: Rows) -> Rows:
    """Rows without the empty cells that a spreadsheet pads them with."""
    offsets, values = rows.cells.offsets.to_numpy(), rows.cells.values
    filled = np.flatnonzero(pc.and_not(pc.not_equal(values, ""), pc.utf8_is_space(values)))
    ends = np.append(0, filled + 1)[np.searchsorted(filled, offsets[1:])].clip(offsets[:-1] + 1)
    if (ends == offsets[1:]).all():
        return rows
    kept = np.arange(len(values)) < np.repeat(ends, rows.widths)
    starts = np.append(0, np.cumsum(ends - offsets[:-1])).astype(np.int32)
    return Rows(rows.source, rows.lines, pa.ListArray.from_arrays(starts, values.filter(kept)))


def refuse(rows: Rows, bad: np.ndarray | pd.Series, cause: str, advice: str, column: int = 0) -> None:
    """Refuse the first bad row. `{}` in the cause stands for its cell in `column`."""
    if bad.any():
        row = int(np.argmax(bad))
        raise rows.source.error(rows.lines[row], cause.format(rows.column(column).iloc[row]), advice)


def refuse_extra_cells(rows: Rows, width: int) -> None:
    for index in range(width, rows.widths.max()):
        refuse(rows, rows.column(index) != "", 'the cell "{}" is one too many.', "Remove it.", index)


def probabilities(text: pd.Series, lines: np.ndarray, source: Source) -> np.ndarray:
    """Numbers that must be there, and from 0 to 1."""
    values = parse_numbers(text, lines, source, "probability")
    if (bad := ~((values >= 0) & (values <= 1 + ROUNDING_NOISE))).any():
        cause = f'the probability "{text.iloc[bad.argmax()]}" is not a number from 0 to 1.'
        raise source.error(lines[bad.argmax()], cause, "Check that the file is whole.")
    return values


def last_bytes(source: Source, count: int) -> bytes:
    with source.path.open("rb") as text:
        text.seek(max(0, text.seek(0, os.SEEK_END) - count))
        return text.read()


def refuse_cut_end(source: Source, incomplete: bool) -> None:
    """Refuse a last row that lacks what all others have, if no line end shows that it is meant so."""
    if incomplete and source.unended_line:
        advice = "If the file is whole, add a line end. If not, copy it again."
        raise source.error(source.unended_line, "the last row is cut short.", advice)


def refuse_open_end(source: Source) -> None:
    """Refuse a file that stops inside a number or inside quotes."""
    last = last_bytes(source, 1 << 16).rpartition(b"\n")[2]
    refuse_cut_end(source, bool(re.search(rb"[\t ,;][0-9]\.$", last) or last.count(b'"') % 2))


def refuse_repeats(source_name: str, lines: np.ndarray, keys: np.ndarray, ids: pd.Series, rule: str) -> None:
    """Refuse the first row whose key an earlier row has."""
    if not pd.Index(keys).has_duplicates:
        return
    order = np.argsort(lines, kind="stable")
    again = order[pd.Index(keys[order]).duplicated().argmax()]
    first = lines[keys == keys[again]].min()
    place = f"also appears on line {first}" if first != lines[again] else "has two calls at one rank"
    raise InputError(source_name, lines[again], f'query "{ids.iloc[again]}" {place}.', rule)


def refuse_scattered(source: Source, lines: np.ndarray, query: np.ndarray, ids: pd.Series) -> None:
    """Refuse a query whose rows do not stand together: the sign of one that was classified twice."""
    starts = np.flatnonzero(np.diff(query, prepend=-1))
    rule = "A query's rows must stand together. Remove the repeat, or sort the file: sort -s -k1,1"
    refuse_repeats(source.name, lines[starts], query[starts], ids.iloc[starts], rule)
