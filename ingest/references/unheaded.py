"""Taxonomy files that should have no header, but may have been given one."""

import numpy as np

from taxbench.ingest.tables import DELIMITERS, TITLE_LINES, Rows, Table, headerless_table
from taxbench.ingest.text.source import Source


def unheaded_table(
    source: Source, notes: list[str], delimiters: str = DELIMITERS, *, two_columns: bool = False
) -> Table:
    table = headerless_table(source, delimiters, two_columns=two_columns)
    if above := _heading_rows(table.rows):
        notes.append(f"{source.name}: took the text above line {table.rows.lines[above]} as a heading.")
        table.rows = table.rows.where(np.arange(len(table.rows)) >= above)
    return table


def _heading_rows(rows: Rows) -> int:
    """How many rows at the top are titles, which fill one cell, or a header, which is like no other row."""
    top = [[cell.strip() for cell in cells] for cells in rows.cells[: TITLE_LINES + 100].to_pylist()]
    titles = next((index for index, cells in enumerate(top) if sum(map(bool, cells)) > 1), 0)
    first, *below = top[titles:] or [[]]
    numbered = all(any(map(str.isdigit, cells[0])) for cells in below if cells[0])
    worded = all(cell.replace(" ", "").replace("_", "").replace(".", "").isalpha() for cell in first if cell)
    recurring = {*first} - {""} & {cell for cells in below for cell in cells}
    return titles + bool(below and numbered and worded and not recurring)
