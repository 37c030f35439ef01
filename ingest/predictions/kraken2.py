"""Kraken 2's per-read output."""

import re

from taxbench.ingest.formats import Format
from taxbench.ingest.predictions.common import Context, RawCalls, Reader
from taxbench.ingest.predictions.taxids import taxid_calls
from taxbench.ingest.tables import find_delimiter, plain_rows
from taxbench.ingest.text.source import Source, name_of

TAXID = r"^(?:.*\(taxid ([0-9]{1,18})\)|([0-9]{1,18}))$"


def _fits(row: list[str]) -> bool:
    return len(row) >= 3 and row[0] in ("C", "U") and bool(re.match(TAXID, row[2]))


def read(source: Source, context: Context) -> RawCalls:
    rows = plain_rows(source, _fits)
    rows.refuse_cut_end()
    bad = ~rows.column(0).isin(["C", "U"]) | ~rows.column(2).str.match(TAXID)
    rows.refuse(bad, 'the row of "{}" is not C or U, an ID and a taxid.', "Check the file.", 1)
    taxids = rows.column(2).str.replace(TAXID, r"\1\2", regex=True)
    return taxid_calls(rows, rows.column(1), taxids, _taxonomy(source, context), context)


def _taxonomy(source: Source, context: Context) -> str:
    if (given := context.options.reference_taxonomy) is not None:
        return name_of(given)
    beside = source.origin.parent / "taxonomy"
    if not (beside / "nodes.dmp").is_file():
        advice = "Give the database's folder, with nodes.dmp and names.dmp, as --reference-taxonomy."
        raise source.error(source.head[0][0], "Kraken 2's taxids need its database's taxonomy.", advice)
    context.notes.append(f"The taxids were looked up in {beside}.")
    return str(beside)


FORMAT = Format[Reader](
    "kraken2",
    "Kraken 2's per-read output: C or U, the query, a taxid (with or without its name), length and k-mers.",
    fits=lambda source: find_delimiter(source, _fits) is not None,
    read=read,
    command="kraken2 --db DATABASE --output FILE queries.fasta",
    details="Taxids belong to the database's own taxonomy. Give its folder as `--reference-taxonomy`, "
    "unless it lies beside the file as `taxonomy/`.",
    aliases=("kraken",),
)
