"""The tables of CRABS, which have no header."""

import re
from functools import partial

from taxbench.ingest.formats import Format
from taxbench.ingest.references.headerless import names_in_columns
from taxbench.ingest.references.library import Library, LibraryFormat, Request
from taxbench.ingest.references.lineages import by_label_or_position
from taxbench.ingest.references.rows import table_library
from taxbench.ingest.tables import DELIMITERS, head_cells, headerless_table
from taxbench.ingest.text.source import Source
from taxbench.taxonomy.signs import TO_SPECIES

# From version 1, the name that the source database gave stands before the taxid.
ROW = re.compile(r"(?![0-9 ]*\t)[^\t]+\t(?:[^\t]*\t)??[0-9]+(?:\t[^\t;]*){3,}\t[ACGTURYSWKMBDHVNacgtun-]{8,}")
# Early versions write each name as `genus,9732,Orcinus`.
RANK_AND_TAXID = "^[a-z]+,(?:[0-9]+|nan),"


def _first_row(source: Source) -> list[str]:
    """The cells of the first row, if it is one of CRABS's."""
    rows = (list(map(str.strip, head_cells(source, delimiter)[0])) for delimiter in DELIMITERS)
    return next((row for row in rows if len(row) > 5 and ROW.fullmatch("\t".join(row))), [])


def read(source: Source, request: Request) -> Library:
    table, first = headerless_table(source), _first_row(source)
    taxid, last = 1 if first[1].isdigit() else 2, len(first) - 1
    table.keys[taxid], table.keys[last] = "taxid", "sequence"
    if (short := table.rows.widths <= last).any():
        raise source.error(table.rows.lines[short.argmax()], "the row ends before its sequence.", "Mend it.")
    taken = range(taxid + 1, last)
    columns = [table.rows.column(index).str.replace(RANK_AND_TAXID, "", regex=True) for index in taken]
    names = names_in_columns(columns, table, request, partial(by_label_or_position, usual=TO_SPECIES))
    return table_library(table, 0, taken, names, request)


FORMAT: LibraryFormat = Format(
    "crabs",
    "Any version of CRABS's table: an ID, perhaps a name, the taxid, a column per rank and the sequence.",
    lambda source: bool(_first_row(source)),
    read,
    command="crabs --import --import-format ncbi --input download.fasta --output FILE ...",
)
