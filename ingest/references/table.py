"""A lineage table: an ID, then a column per rank."""

from collections.abc import Sequence

import pandas as pd

from taxbench.ingest.columns import ID_KEYS, heads_ranks, id_column, rank_columns
from taxbench.ingest.formats import Format
from taxbench.ingest.ids import weights
from taxbench.ingest.names import tidy_names
from taxbench.ingest.ranks import refuse_contradicted_ranks
from taxbench.ingest.references.fasta import BATCH, is_fasta
from taxbench.ingest.references.library import Library, LibraryFormat, Request
from taxbench.ingest.references.lineages import with_empty_ranks
from taxbench.ingest.references.sequences import find_alphabet, tidy_sequences
from taxbench.ingest.source import Source
from taxbench.ingest.tables import Header, Table, find_header

SEQUENCE_KEYS = ("sequence", "seq", "dna_sequence", "nucleotides", "nuc")


def ranked_header(source: Source, ranks: Sequence[str] = ()) -> Header | None:
    return None if is_fasta(source) else find_header(source, lambda keys: heads_ranks(keys, ranks))


def id_header(source: Source) -> Header | None:
    return None if is_fasta(source) else find_header(source, lambda keys: keys[0] in ID_KEYS)


def read(source: Source, request: Request) -> Library:
    ranked = ranked_header(source, request.ranks)
    header = ranked or id_header(source)
    assert header
    table = Table(source, header)
    own = [] if ranked else [key for key in table.keys[1:] if key and key not in SEQUENCE_KEYS]
    columns = rank_columns(table, request.ranks, own)
    if not columns:
        raise source.error(header.line, "no column is named after a rank.", "Add a column for each rank.")
    names = tidy_names(pd.DataFrame({rank: table.rows.column(index) for rank, index in columns.items()}))
    if not request.ranks:
        refuse_contradicted_ranks(names, source.name, header.line)
    taken = list(columns.values())
    return table_library(
        table, id_column(table, taken), taken, with_empty_ranks(names, request.ranks or list(names)), request
    )


def table_library(
    table: Table, ids: int, taken: Sequence[int], names: pd.DataFrame, request: Request
) -> Library:
    """A table's records. Columns other than the ID, the sequence and those `taken` become metadata."""
    rows, source = table.rows, table.source
    written = pd.Index(rows.column(ids)).str.removeprefix(">")
    if (blank := written == "").any():
        raise source.error(rows.lines[blank.argmax()], "the row has no ID.", "Add it.")
    records = pd.DataFrame({"id": written.str.replace(r";size=.*", "", regex=True), "line": rows.lines})
    records = records.assign(weight=weights(written), sequence=pd.Series(dtype="str"))
    alphabet = "nt"
    if (column := table.find(*SEQUENCE_KEYS)) is not None and column != ids:
        records["sequence"], alphabet = _sequences(table, column, request.keep_gaps)
    others = {key: i for i, key in enumerate(table.keys) if key and i not in (ids, column, *taken)}
    metadata = pd.DataFrame({key: rows.column(index) for key, index in others.items()}, index=records.index)
    return Library(source.name, records, names, metadata, alphabet)


def _sequences(table: Table, column: int, keep_gaps: bool) -> tuple[pd.Series, str]:
    cells, lines = table.rows.column(column), table.rows.lines
    cells = cells.mask(cells.isin(["NA", "None"]), "")
    alphabet = find_alphabet(cells.head(BATCH).tolist())
    batches = [slice(start, start + BATCH) for start in range(0, len(cells), BATCH)]
    tidy = pd.concat(
        [
            tidy_sequences(cells[rows].tolist(), alphabet, lines[rows], table.source, keep_gaps)
            for rows in batches
        ],
        ignore_index=True,
    )
    if (empty := tidy == "").all():
        return tidy.mask(empty), alphabet
    if empty.any():
        raise table.source.error(
            lines[empty.argmax()], "the row has no sequence.", "Add it, or remove the row."
        )
    return tidy, alphabet


FORMAT: LibraryFormat = Format(
    "table",
    "A table (TSV, CSV or `.xlsx`) with an ID column and a column per rank. It may have a `sequence` column; "
    "other columns are kept as metadata.",
    lambda source: bool(ranked_header(source) or id_header(source)),
    read,
    generic=True,
)
