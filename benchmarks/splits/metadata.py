"""The column that a library is split by: one of its own, or one of a table beside it."""

import numpy as np
import pandas as pd

from taxbench.common.errors import InputError
from taxbench.common.labels import column_key
from taxbench.ingest.references.library import Library
from taxbench.ingest.tables import Table, find_header
from taxbench.ingest.text.ids import find_ids
from taxbench.ingest.text.source import Source, TableLike

NO_VALUE = ["", "NA", "N/A", "None"]


def column_values(library: Library, column: str, file: TableLike | None) -> pd.Series:
    """Each record's value, or none."""
    columns = {column_key(name): name for name in library.metadata}
    if file is not None:
        values = _from_table(library, column, Source(file))
    elif column_key(column) in columns:
        values = library.metadata[columns[column_key(column)]].astype("str")
    else:
        listed = f"Choose from: {', '.join(columns)}; or give" if columns else "Give"
        advice = f"{listed} a table of IDs and that column with --metadata."
        raise InputError(library.file, None, f'there is no column "{column}".', advice)
    values = values.str.strip().rename(column)
    return values.mask(values.isin(NO_VALUE))


def _from_table(library: Library, column: str, source: Source) -> pd.Series:
    """Read the column from a table, whose IDs are in whichever other column matches most records."""
    key = column_key(column)
    if not (header := find_header(source, lambda keys: key in keys and len(keys) > 1)):
        raise source.error(None, f'there is no column "{column}".', "Give a table with a header row.")
    table, known = Table(source, header), pd.Index(library.records["id"])
    others = (pd.Index(table.rows.column(i)) for i, name in enumerate(table.keys) if name != key)
    rows = max((find_ids(ids, known) for ids in others), key=lambda found: len(np.unique(found[found >= 0])))
    if (rows < 0).all():
        raise source.error(None, "no column holds the library's IDs.", f'They look like "{known[0]}".')
    values = table.rows.column(table.keys.index(key)).array
    pairs = pd.DataFrame({"row": rows, "value": values, "line": table.rows.lines})[rows >= 0]
    pairs = pairs.drop_duplicates(["row", "value"])
    if len(again := pairs[pairs["row"].duplicated()]):
        cause = f'"{known[again["row"].iloc[0]]}" has a second {column}.'
        raise source.error(again["line"].iloc[0], cause, "Keep one row for each ID.")
    return pairs.set_index("row")["value"].reindex(library.records.index)
