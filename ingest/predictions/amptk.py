"""AMPtk's taxonomy, alone or as the last column of its OTU table."""

import re
from dataclasses import replace

from taxbench.ingest.formats import Format
from taxbench.ingest.predictions.common import Context, RawCalls, Reader
from taxbench.ingest.predictions.lineages import lineage_calls, plain_items
from taxbench.ingest.tables import Table, find_delimiter, find_header, plain_rows
from taxbench.ingest.text.source import Source
from taxbench.taxonomy.lineages import split_lineages

# The method, as in GS or GDL, with its score and best hit; or the one classifier that was run.
METHOD = r"(?:[GSU][SD]L?\|[0-9.]+\|[^;]*|UTAX|SINTAX|RDP);"


def _fits(row: list[str]) -> bool:
    return any(re.match(f"{METHOD}[a-z]:", cell) for cell in row[1:])


def read(source: Source, context: Context) -> RawCalls:
    if header := find_header(source, lambda keys: "taxonomy" in keys):
        table = Table(source, header)
        at = table.position("taxonomy")
        rows, ids = table.rows, table.id_column([at])
    else:
        rows, ids, at = plain_rows(source, _fits), 0, 1
    text = rows.column(at)
    cause = 'the row of "{}" does not have a method and a lineage.'
    rows.refuse(~text.str.match(f"{METHOD}|No [Hh]it$"), cause, column=ids)
    source.refuse_cut_end(re.search("(?:[;,][a-z]?:?)$", text.iloc[-1]))
    lineages = text.str.replace(f"^(?:{METHOD})?(?:No [Hh]it$)?", "", regex=True)
    items = plain_items(*split_lineages(lineages))
    return replace(lineage_calls(source, context, rows.lines, rows.column(ids), items), cut=True)


FORMAT = Format[Reader](
    "amptk",
    "AMPtk's `.taxonomy.txt` or OTU table: the query, and `GS|100.0|KY105930;k:Fungi,p:Ascomycota,…`.",
    fits=lambda source: find_delimiter(source, _fits) is not None,
    read=read,
    command="amptk taxonomy -f queries.fasta -d DATABASE -o NAME",
    details="The number is an identity in some rows and a classifier's confidence in others. The two cannot "
    "be ranked together, so the calls have no score.",
)
