"""A table with a column per rank but no header, such as taxonomizr writes."""

from functools import partial

import pandas as pd

from taxbench.ingest.formats import Format
from taxbench.ingest.references.library import Library, LibraryFormat, Request
from taxbench.ingest.references.lineages import Placer, by_label_or_position, parse_lineages
from taxbench.ingest.references.mothur import has_header
from taxbench.ingest.references.rows import table_library
from taxbench.ingest.tables import DELIMITERS, Table, headerless_table
from taxbench.ingest.text.source import Source
from taxbench.taxonomy.lineages import MARK, split_names

NUMBER = r"[0-9][0-9.,eE+\pZ]*"
SEQUENCE = "[ACGTURYSWKMBDHVN.-]{20,}|[acgturyswkmbdhvn.-]{20,}"


def fits(source: Source) -> bool:
    middle = source.head[len(source.head) // 2][1]
    return max(map(middle.count, DELIMITERS)) > 1 and not has_header(source)


def read(source: Source, request: Request) -> Library:
    table = headerless_table(source, notes=request.notes)
    columns = [table.rows.column(index) for index in range(len(table.keys))]
    worded = [index for index, cells in enumerate(columns) if not _mostly(cells, NUMBER)]
    while worded and (columns[worded[-1]] == "").all():
        worded.pop()
    ids = worded[0] if worded and _looks_like_ids(columns[worded[0]]) else 0
    if sequences := [index for index in worded if index > ids and _mostly(columns[index], SEQUENCE)]:
        table.keys[sequences[0]] = "sequence"
    taken = [index for index in worded if index > ids and index not in sequences]
    if not taken:
        raise source.error(table.rows.lines[0], "no column holds names.", "Add a column for each rank.")
    names = names_in_columns([columns[index] for index in taken], table, request)
    return table_library(table, ids, taken, names, request)


def names_in_columns(
    columns: list[pd.Series], table: Table, request: Request, place: Placer = by_label_or_position
) -> pd.DataFrame:
    """Tidy names from columns that hold a lineage, highest rank first."""
    texts = sum((column + MARK for column in columns[1:]), columns[0] + MARK)
    split = partial(split_names, separator=MARK)
    return parse_lineages(texts, table.rows.lines, table.source, request, place, split)


def _mostly(cells: pd.Series, pattern: str) -> bool:
    return cells.str.fullmatch(pattern).mean() >= 0.5


def _looks_like_ids(cells: pd.Series) -> bool:
    return _mostly(cells, ".*[0-9].*") and cells.nunique() * 2 > len(cells)


FORMAT: LibraryFormat = Format(
    "headerless",
    "A table with an ID and a column per rank, but no header. Columns of numbers are left out, and "
    "one of sequences is read as such.",
    fits,
    read,
    generic=True,
    command='write.table(lineages, "taxonomy.csv", sep = ",", col.names = FALSE)  # in R',
)
