"""Tables whose columns have no names."""

import numpy as np
import pyarrow.compute as pc

from taxbench.ingest.limits import MAX_COLUMNS
from taxbench.ingest.source import Source
from taxbench.ingest.tables import DELIMITERS, TITLE_LINES, Header, Rows, Table, read_lines, split_rows


def unheaded_table(
    source: Source, notes: list[str], delimiters: str = DELIMITERS, *, two_columns: bool = False
) -> Table:
    """Comments, titles and an unknown header are left out.

    With `two_columns`, a second column that is not in quotes may hold the comma or blank that sets it off.
    """
    sample = [line for _, line in source.head if not line.startswith("#")]
    delimiter = next(
        (each for each in delimiters if sum(each in line for line in sample) * 2 >= len(sample)), "\t"
    )
    if two_columns and delimiter != "\t" and not any('"' in line for line in sample):
        numbers, text = read_lines(source)
        rows = Rows(source, numbers, pc.split_pattern(text, delimiter, max_splits=1))
    else:
        rows = split_rows(source, delimiter, quoted=True)
    rows = rows.where(~rows.column(0).str.startswith(("#", "```")).to_numpy())
    if above := _heading_rows(rows):
        notes.append(f"{source.name}: took the text above line {rows.lines[above]} as a heading.")
        rows = rows.where(np.arange(len(rows)) >= above)
    table = Table(
        source, Header(0, delimiter, [""] * min(rows.widths.max(initial=1), MAX_COLUMNS)), rows=rows
    )
    if not len(table.rows):
        raise source.error(None, "the table has no rows.", "Check that the file is whole.")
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
