"""Reading a large prediction file in parts, so that only its calls are held in memory and never its text."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from taxbench.ingest.predictions.common import Context, RawCalls, Reader, categorical, refuse_repeats
from taxbench.ingest.text.limits import MIB
from taxbench.ingest.text.source import Source
from taxbench.taxonomy.lineages import as_arrow

PART_BYTES = 16 * MIB
QUOTED_LINES = 100


def read_in_parts(read: Reader, source: Source, context: Context) -> RawCalls:
    """What `read` gives for the whole file, before its `whole_file` steps.

    A part may end amid a query's rows, so its last query is dropped, and opens the next part.
    """
    parts: list[RawCalls] = []
    tables: list[pa.Table] = []
    start, line, size = 0, 1, PART_BYTES
    while start + size * 1.5 < source.size:
        line_starts = _line_starts(source, start, size)
        raw = read(source.part(range(start, line_starts[-1]), line), context)
        lines = raw.table["line"].to_numpy()
        if (whole := lines < lines.max(initial=0)).any():
            tables.append(_compact(raw.table[whole]))
            parts.append(replace(raw, table=pd.DataFrame()))
            start, line, size = line_starts[lines.max() - line], lines.max(), PART_BYTES
        else:
            size *= 2
    last = read(source.part(range(start, source.size), line), context)
    if not parts:
        return last
    tables.append(_compact(last.table))
    return _joined([*parts, last], _joined_table(tables), source)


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


def _compact(table: pd.DataFrame) -> pa.Table:
    """The table in Arrow, with each distinct text once. Pandas keeps a second copy of every category."""
    columns = {}
    for name, column in table.items():
        if column.dtype.kind in "biuf":
            columns[name] = pa.array(column.to_numpy())
        else:
            coded = column.array if isinstance(column.dtype, pd.CategoricalDtype) else categorical(column)
            codes = pa.array(coded.codes, pa.int32(), mask=coded.codes < 0)
            columns[name] = pa.DictionaryArray.from_arrays(codes, as_arrow(coded.categories.astype("str")))
    return pa.table(columns)


def _joined_table(tables: list[pa.Table]) -> pd.DataFrame:
    """One table from the parts', which it uses up. A part that lacks a column has no values there."""
    whole = pa.concat_tables(tables, promote_options="permissive")
    tables.clear()
    columns = {}
    for name in whole.column_names:
        column, whole = whole[name].combine_chunks(), whole.drop_columns(name)
        pa.default_memory_pool().release_unused()
        if pa.types.is_dictionary(column.type):
            categories = pd.Index(column.dictionary, dtype="str")
            columns[name] = pd.Categorical.from_codes(column.indices.fill_null(-1).to_numpy(), categories)
        else:
            column = column.fill_null(False) if pa.types.is_boolean(column.type) else column
            columns[name] = column.to_numpy(zero_copy_only=False, writable=True)
    return pd.DataFrame(columns, copy=False)


def _joined(parts: list[RawCalls], table: pd.DataFrame, source: Source) -> RawCalls:
    lines = table["line"].to_numpy()
    if "row" in table:
        table["row"] = np.cumsum(np.diff(lines, prepend=lines[0]) != 0, dtype=np.int32)
    if not parts[0].several_lines:
        _refuse_parted_queries(table["query_id"].array, lines, source)
    return RawCalls(
        table,
        scale=parts[0].scale,
        cut=any(raw.cut for raw in parts),
        notes=list(dict.fromkeys(note for raw in parts for note in raw.notes)),
        several_lines=parts[0].several_lines,
        final_ranks=any(raw.final_ranks for raw in parts),
        whole_file=max((raw.whole_file for raw in parts), key=len),
    )


def _refuse_parted_queries(ids: pd.Categorical, lines: np.ndarray, source: Source) -> None:
    any_line = np.zeros(len(ids.categories), lines.dtype)
    any_line[ids.codes] = lines
    if (parted := any_line[ids.codes] != lines).any():
        found = np.unique(lines[ids.codes == ids.codes[parted.argmax()]])
        rule = "A query's rows must stand together. Remove the repeat, or sort the rows by query."
        refuse_repeats(source.name, found, 0 * found, pd.Series([ids[parted.argmax()]] * len(found)), rule)
