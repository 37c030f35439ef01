"""A lineage table: an ID, then a column per rank."""

from collections.abc import Sequence

import pandas as pd

from taxbench.ingest.columns import ID_KEYS, heads_ranks, id_column, rank_columns
from taxbench.ingest.ids import weights
from taxbench.ingest.names import tidy_names
from taxbench.ingest.ranks import refuse_contradicted_ranks
from taxbench.ingest.references.library import Library
from taxbench.ingest.source import Source
from taxbench.ingest.tables import Table, find_header


def read_lineage_table(source: Source, ranks: Sequence[str]) -> Library:
    header = find_header(source, lambda keys: heads_ranks(keys, ranks))
    header = header or find_header(source, lambda keys: keys[0] in ID_KEYS)
    if header is None:
        advice = "Start the table with a header: id, then the name of each rank."
        raise source.error(source.head[0][0], "no column is named after a rank.", advice)
    table = Table(source, header)
    columns = rank_columns(table, ranks, () if heads_ranks(table.keys, ranks) else table.keys[1:])
    ids = id_column(table, list(columns.values()))
    written = pd.Index(table.rows.column(ids))
    if "" in written:
        raise source.error(table.rows.lines[(written == "").argmax()], "the row has no ID.", "Add it.")
    names = tidy_names(pd.DataFrame({rank: table.rows.column(index) for rank, index in columns.items()}))
    if not ranks:
        refuse_contradicted_ranks(names, source.name, header.line)
    records = pd.DataFrame({"id": written.str.replace(r";size=.*", "", regex=True), "line": table.rows.lines})
    records = records.assign(weight=weights(written), sequence=pd.Series(dtype="str"))
    others = {key: i for i, key in enumerate(table.keys) if key and i != ids and i not in columns.values()}
    metadata = pd.DataFrame(
        {key: table.rows.column(index) for key, index in others.items()}, index=records.index
    )
    return Library(source.name, records, names, metadata)
