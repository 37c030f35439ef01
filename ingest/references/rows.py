"""What the readers of tables share: a table's rows as records."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

import pandas as pd

from taxbench.ingest.references.library import Library, Request
from taxbench.ingest.references.sequences import find_alphabet, tidy_sequences
from taxbench.ingest.tables import Table
from taxbench.ingest.text.ids import weights, without_size
from taxbench.taxonomy.names import tidy_names

SEQUENCE_KEYS = ("sequence", "seq", "dna_sequence", "nucleotides", "nuc")


def table_library(
    table: Table, ids: int, taken: Collection[int], names: pd.DataFrame, request: Request, alphabet: str = ""
) -> Library:
    """Columns other than the ID, the sequence and those `taken` become metadata."""
    rows, source = table.rows, table.source
    rows.refuse_cut_end()
    if (lone := rows.widths == 1).any():
        raise source.error(
            rows.lines[lone.argmax()], "the row has only one cell.", "Complete it, or remove it."
        )
    written = pd.Index(rows.column(ids)).str.removeprefix(">")
    if (blank := written == "").any():
        raise source.error(rows.lines[blank.argmax()], "the row has no ID.", "Add it.")
    records = pd.DataFrame({"id": without_size(written), "line": rows.lines})
    records = records.assign(weight=weights(written), sequence=pd.Series(dtype="str"))
    column = table.find(*SEQUENCE_KEYS)
    if column is not None and column != ids:
        records["sequence"], alphabet = _sequences(table, column, alphabet, request.keep_gaps)
    others = {key: i for i, key in enumerate(table.keys) if key and i not in (ids, column, *taken)}
    metadata = pd.DataFrame({key: rows.column(index) for key, index in others.items()}, index=records.index)
    return Library(source.name, records, names, metadata, alphabet or "nt")


def ranked_library(
    tables: Iterable[Table],
    ids: int,
    columns: Mapping[str, int],
    request: Request,
    unused: Collection[int] = (),
) -> Library:
    """The records of a table that has a column per rank, and comes in batches."""
    parts: list[Library] = []
    for table in tables:
        names = pd.DataFrame({rank: table.rows.column(index) for rank, index in columns.items()})
        alphabet = parts[0].alphabet if parts else ""
        parts.append(table_library(table, ids, {*columns.values(), *unused}, names, request, alphabet))
    return replace(
        parts[0],
        records=pd.concat([part.records for part in parts], ignore_index=True),
        names=tidy_names(pd.concat([part.names for part in parts], ignore_index=True), request.spellings),
        metadata=pd.concat([part.metadata for part in parts], ignore_index=True),
    )


def _sequences(table: Table, column: int, alphabet: str, keep_gaps: bool) -> tuple[pd.Series, str]:
    written = ["" if cell in ("NA", "None") else cell for cell in table.rows.column(column).tolist()]
    alphabet = alphabet or find_alphabet(written)
    tidy = tidy_sequences(written, alphabet, table.rows.lines, table.source, keep_gaps)
    return tidy.mask(tidy == "") if "" in written else tidy, alphabet
