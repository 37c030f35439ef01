"""A table with a column per rank but no header, such as taxonomizr writes."""

import numpy as np
import pandas as pd

from taxbench.ingest.formats import Format
from taxbench.ingest.references.library import Library, LibraryFormat, Request
from taxbench.ingest.references.lineages import Lineages, place_lineages
from taxbench.ingest.references.mothur import has_header
from taxbench.ingest.references.rows import table_library
from taxbench.ingest.references.unheaded import unheaded_table
from taxbench.ingest.tables import DELIMITERS
from taxbench.ingest.text.source import Source


def fits(source: Source) -> bool:
    middle = source.head[len(source.head) // 2][1]
    return max(map(middle.count, DELIMITERS)) > 1 and not has_header(source)


def read(source: Source, request: Request) -> Library:
    table = unheaded_table(source, request.notes)
    columns = [table.rows.column(index) for index in range(len(table.keys))]
    worded = [
        index for index, cells in enumerate(columns) if cells.str.fullmatch(r"[0-9][0-9.,eE+ ]*").mean() < 0.5
    ]
    while worded and (columns[worded[-1]] == "").all():
        worded.pop()
    ids = worded[0] if worded and _looks_like_ids(columns[worded[0]]) else 0
    taken = [index for index in worded if index > ids]
    if not taken:
        raise source.error(table.rows.lines[0], "no column holds names.", "Add a column for each rank.")
    codes, paths = pd.MultiIndex.from_arrays([columns[index] for index in taken]).factorize()
    lines = table.rows.lines[np.unique(codes, return_index=True)[1]]
    names = place_lineages(Lineages(source, paths.tolist(), codes, lines), request)
    return table_library(table, ids, taken, names, request)


def _looks_like_ids(cells: pd.Series) -> bool:
    return cells.str.contains("[0-9]").all() and cells.nunique() * 2 > len(cells)


FORMAT: LibraryFormat = Format(
    "headerless",
    "A table with an ID and a column per rank, but no header. Columns of numbers are left out.",
    fits,
    read,
    generic=True,
    command='write.table(lineages, "taxonomy.csv", sep = ",", col.names = FALSE)  # in R',
)
