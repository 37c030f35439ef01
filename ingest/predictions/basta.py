"""BASTA's lowest common ancestors."""

import re
from dataclasses import replace

import pandas as pd

from taxbench.ingest.formats import Format
from taxbench.ingest.predictions.common import Context, RawCalls, Reader
from taxbench.ingest.predictions.lineages import lineage_calls, places, plain_items
from taxbench.ingest.tables import find_delimiter, head_cells, plain_rows
from taxbench.ingest.text.source import Source
from taxbench.taxonomy.lineages import split_names

RANKS = ["domain", "phylum", "class", "order", "family", "genus", "species"]
TOP = "(?:[Uu]nknown|Eukaryota|Bacteria|Archaea|Viruses)(?:[; ]|$)"
HIT_COUNT = r" \([0-9]+\)$"
ANSWER = rf"(?:Unknown|(?:[^;:]*;){{1,{len(RANKS)}}})(?:{HIT_COUNT})?"
# Rank prefixes and scores are other tools'.
OTHER = re.compile(r"__|[0-9]\);")


def _fits(row: list[str]) -> bool:
    return (
        len(row) > 1 and bool(re.fullmatch(ANSWER, row[1])) and not OTHER.search(row[1]) and not any(row[3:])
    )


def _is_typical(source: Source) -> bool:
    """Whether anything sets the file apart from mothur's lineages without scores, whose ranks may be any."""
    rows = [
        row for row in head_cells(source, find_delimiter(source, _fits) or "\t") if len(row) > 1 and row[1]
    ]
    marked = (not row[1].endswith(";") or ";unknown;" in row[1] or ";" in "".join(row[2:]) for row in rows)
    fitting = sum(_fits(row) and bool(re.match(TOP, row[1])) for row in rows)
    return 2 * fitting > len(rows) and any(marked)


def read(source: Source, context: Context) -> RawCalls:
    rows = plain_rows(source, _fits)
    rows.refuse_extra_cells(3)
    text = rows.column(1)
    rows.refuse(
        ~text.str.fullmatch(ANSWER), 'the row of "{}" is neither Unknown nor a lineage that ends in ";".'
    )
    row, names = split_names(text.str.replace(HIT_COUNT, "", regex=True), ";")
    items = plain_items(row, names).assign(rank=pd.Categorical.from_codes(places(row), RANKS))
    return replace(lineage_calls(source, context, rows.lines, rows.column(0), items), cut=True)


FORMAT = Format[Reader](
    "basta",
    "BASTA: the query, then `Eukaryota;Streptophyta;unknown;Poales;` or `Unknown`.",
    fits=lambda source: find_delimiter(source, _fits) is not None,
    typical=_is_typical,
    read=read,
    command="basta sequence hits.tsv FILE gb",
    details="The ranks are domain, then phylum to species. The best hit's lineage and the number of hits are "
    "not used.",
)
