"""Reading a large prediction file in parts, so that only its calls are held in memory and never its text."""

from dataclasses import replace

import numpy as np
import pandas as pd

from taxbench.ingest.predictions.common import Context, RawCalls, Reader, categorical, refuse_repeats
from taxbench.ingest.text.limits import MIB
from taxbench.ingest.text.source import Source

PART_BYTES = 16 * MIB
QUOTED_LINES = 100


def read_in_parts(read: Reader, source: Source, context: Context) -> RawCalls:
    """What `read` gives for the whole file, before its `whole_file` steps.

    A part may end amid a query's rows, so its last query is dropped, and opens the next part.
    """
    parts: list[RawCalls] = []
    start, line, size = 0, 1, PART_BYTES
    while start + size * 1.5 < source.size:
        line_starts = _line_starts(source, start, size)
        raw = read(source.part(range(start, line_starts[-1]), line), context)
        lines = raw.table["line"].to_numpy()
        if (whole := lines < lines.max(initial=0)).any():
            parts.append(replace(raw, table=_compact(raw.table[whole])))
            start, line, size = line_starts[lines.max() - line], lines.max(), PART_BYTES
        else:
            size *= 2
    last = read(source.part(range(start, source.size), line), context)
    if not parts:
        return last
    parts.append(replace(last, table=_compact(last.table)))
    return _joined(parts, source)


def _line_starts(source: Source, start: int, size: int) -> np.ndarray:
    """Where each line of a part starts, and where the last one ends, which is not inside quotes."""
    with source.path.open("rb") as stream:
        stream.seek(start)
        text = stream.read(size) + stream.readline()
        quotes, more = text.count(b'"'), b""
        for _ in range(QUOTED_LINES):
            if (quotes + more.count(b'"')) % 2:
                more += stream.readline()
    return start + np.append(0, np.flatnonzero(np.frombuffer(text + more, np.uint8) == ord("\n")) + 1)


def _compact(table: pd.DataFrame) -> pd.DataFrame:
    text = table.select_dtypes(["object", "str"])
    return table.assign(**{name: categorical(text[name]) for name in text})


def _joined(parts: list[RawCalls], source: Source) -> RawCalls:
    tables = [raw.table for raw in parts]
    sizes = [len(table) for table in tables]
    columns = {}
    for name in dict.fromkeys(name for table in tables for name in table):
        columns[name] = _joined_column(
            [table.pop(name) if name in table else None for table in tables], sizes
        )
    lines = columns["line"]
    if "row" in columns:
        columns["row"] = np.cumsum(np.diff(lines, prepend=lines[0]) != 0, dtype=np.int32)
    if not parts[0].several_lines:
        _refuse_parted_queries(columns["query_id"], lines, source)
    return RawCalls(
        pd.DataFrame(columns, copy=False),
        scale=parts[0].scale,
        cut=any(raw.cut for raw in parts),
        notes=list(dict.fromkeys(note for raw in parts for note in raw.notes)),
        several_lines=parts[0].several_lines,
        final_ranks=any(raw.final_ranks for raw in parts),
        whole_file=max((raw.whole_file for raw in parts), key=len),
    )


def _joined_column(pieces: list[pd.Series | None], sizes: list[int]) -> np.ndarray | pd.Categorical:
    """One column from each part's piece of it. A part that lacks the column has no values there."""
    model = next(piece for piece in pieces if piece is not None)
    absent = False if model.dtype == bool else None
    filled = [
        pd.Series(absent, range(size), model.dtype) if piece is None else piece
        for piece, size in zip(pieces, sizes, strict=True)
    ]
    if not isinstance(model.dtype, pd.CategoricalDtype):
        return np.concatenate(filled)
    lists = [piece.cat.categories.astype("str") for piece in filled]
    joined = categorical(lists[0].append(lists[1:]))
    recodes = np.split(joined.codes, np.cumsum([len(each) for each in lists[:-1]]))
    codes = [np.append(new, np.int8(-1))[piece.cat.codes] for new, piece in zip(recodes, filled, strict=True)]
    return pd.Categorical.from_codes(np.concatenate(codes), dtype=joined.dtype, validate=False)


def _refuse_parted_queries(ids: pd.Categorical, lines: np.ndarray, source: Source) -> None:
    any_line = np.zeros(len(ids.categories), lines.dtype)
    any_line[ids.codes] = lines
    if (parted := any_line[ids.codes] != lines).any():
        found = np.unique(lines[ids.codes == ids.codes[parted.argmax()]])
        rule = "A query's rows must stand together. Remove the repeat, or sort the rows by query."
        refuse_repeats(source.name, found, 0 * found, pd.Series([ids[parted.argmax()]] * len(found)), rule)
