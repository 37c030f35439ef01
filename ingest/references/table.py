"""A lineage table: an ID, then a column per rank."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from taxbench.ingest.formats import Format
from taxbench.ingest.references.fasta import is_fasta
from taxbench.ingest.references.library import Library, LibraryFormat, Request
from taxbench.ingest.references.lineages import with_empty_ranks
from taxbench.ingest.references.rows import SEQUENCE_KEYS, ranked_library
from taxbench.ingest.tables import ID_KEYS, Header, find_header, heads_ranks, table_batches
from taxbench.ingest.text.source import Source
from taxbench.taxonomy.ranks import MAX_RANKS, main_ranks
from taxbench.taxonomy.signs import refuse_contradicted_ranks


def ranked_header(source: Source, ranks: Sequence[str] = ()) -> Header | None:
    return None if is_fasta(source) else find_header(source, lambda keys: heads_ranks(keys, ranks))


def id_header(source: Source) -> Header | None:
    return None if is_fasta(source) else find_header(source, lambda keys: keys[0] in ID_KEYS)


def read(source: Source, request: Request) -> Library:
    ranked = ranked_header(source, request.ranks)
    header = ranked or id_header(source)
    assert header
    tables = table_batches(source, header)
    first = next(tables)
    headings = [] if ranked else [key for key in first.keys[1:] if key and key not in SEQUENCE_KEYS]
    columns = first.rank_columns(request.ranks, headings)
    if first.keys[0] == "tax_id" and not request.ranks:  # Emu lists minor ranks too, which few taxa have.
        columns = {rank: columns[rank] for rank in main_ranks(columns)}
    if len(columns) > MAX_RANKS:
        raise source.error(
            header.line, f"the table has more than {MAX_RANKS} ranks.", "Pick some with --ranks."
        )
    if not columns:
        raise source.error(header.line, "no column is named after a rank.", "Add a column for each rank.")
    library = ranked_library(
        chain([first], tables), first.id_column(list(columns.values())), columns, request
    )
    if request.ranks:
        return replace(library, names=with_empty_ranks(library.names, request.ranks))
    refuse_contradicted_ranks(library.names, source.name, header.line)
    return library


FORMAT: LibraryFormat = Format(
    "table",
    "A table (TSV, CSV or `.xlsx`) with an ID column and a column per rank. It may have a `sequence` column; "
    "other columns are kept as metadata.",
    lambda source: bool(ranked_header(source) or id_header(source)),
    read,
    generic=True,
    details="In every format, exact repeats of a record are dropped and counted, and an ID with two lineages "
    "is refused. An ID with two sequences of one lineage is listed, and keeps both, as `ID` and `ID_2`.",
)
