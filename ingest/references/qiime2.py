"""A table with a header, in which one column holds the whole lineage."""

from taxbench.ingest.formats import Format
from taxbench.ingest.references.fasta import is_fasta
from taxbench.ingest.references.library import Library, LibraryFormat, Request
from taxbench.ingest.references.lineages import parse_lineages
from taxbench.ingest.references.rows import table_library
from taxbench.ingest.tables import Header, Table, find_header, heads_ranks
from taxbench.ingest.text.source import Source

LINEAGE_KEYS = ("taxon", "taxonomy", "lineage", "gtdb_taxonomy", "consensus_lineage", "taxpath", "taxopath")


def header(source: Source) -> Header | None:
    def fits(keys: list[str]) -> bool:
        return any(key in LINEAGE_KEYS for key in keys) and not heads_ranks(keys)

    return None if is_fasta(source) else find_header(source, fits)


def read(source: Source, request: Request) -> Library:
    found = header(source)
    assert found
    table = Table(source, found)
    table.rows = table.rows.where(~table.rows.column(0).str.startswith("#").to_numpy())
    column = table.position(*LINEAGE_KEYS)
    names = parse_lineages(table.rows.column(column), table.rows.lines, source, request)
    return table_library(table, table.id_column([column]), [column], names, request)


FORMAT: LibraryFormat = Format(
    "qiime2",
    "A table with the columns `Feature ID` and `Taxon` (or `taxonomy`, or `lineage`), or its `.qza`.",
    lambda source: header(source) is not None,
    read,
    command="qiime tools export --input-path taxonomy.qza --output-path taxonomy",
)
