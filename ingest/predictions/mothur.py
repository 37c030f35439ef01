"""mothur's classify.seqs."""

import re
from dataclasses import replace

import numpy as np

from taxbench.ingest.formats import Format
from taxbench.ingest.predictions.common import Context, RawCalls, Reader
from taxbench.ingest.predictions.lineages import lineage_calls, plain_items, scored_items
from taxbench.ingest.tables import find_delimiter, head_cells, plain_rows
from taxbench.ingest.text.source import Source
from taxbench.taxonomy.lineages import split_names
from taxbench.taxonomy.spelling import name_key

SCORED = re.compile(r"(?:[^;]*\([0-9]{1,3}(?:\.[0-9]+)?\);)+")
FRACTION = re.compile(r"\([01]?\.[0-9]+\);")
PERCENT = re.compile(r"\((?:[2-9]|[1-9][0-9]{1,2})(?:\.[0-9]+)?\);")


def _fits(row: list[str]) -> bool:
    """Fractions in brackets, or a `tax=` string, are from another tool."""
    if len(row) < 2 or not row[1].endswith(";") or any(row[2:]) or re.search(",[a-z]:", row[1]):
        return False
    return bool(PERCENT.search(row[1]) or not FRACTION.search(row[1]))


def _scored(row: list[str]) -> bool:
    return _fits(row) and bool(SCORED.fullmatch(row[1]))


def fits(source: Source) -> bool:
    rows = head_cells(source)
    return find_delimiter(source, _scored) is not None or all(map(_fits, rows[:-1] or rows))


def read(source: Source, context: Context) -> RawCalls:
    rows = plain_rows(source, _fits)
    rows.refuse_extra_cells(2)
    text = rows.column(1)
    cause = 'the lineage of "{}" does not end in a semicolon.'
    unended = ~text.str.endswith(";")
    # A word for no answer, such as BASTA's Unknown, needs none.
    unended &= text.isin([each for each in text[unended].unique() if name_key(each) or not each])
    rows.refuse(unended, cause, "Check that the file is whole.")
    parts = split_names(text, ";")
    depths = np.bincount(parts[0])  # mothur pads every lineage to one depth.
    source.refuse_cut_end(
        len(rows) > 2 and depths[-1] < depths[:-1].min() == depths.max() and text.iloc[-1][-1] == ";"
    )
    items = (
        scored_items(source, rows.lines, *parts) if find_delimiter(source, _scored) else plain_items(*parts)
    )
    cut = items["taxon"].cat.categories.str.endswith("_unclassified").any()
    raw = lineage_calls(source, context, rows.lines, rows.column(0), items)
    return replace(raw, scale="percent", cut=bool(cut))


FORMAT = Format[Reader](
    "mothur",
    "mothur's .taxonomy: the query, then `Fungi(100);Ascomycota(87);` with or without the scores.",
    fits=fits,
    read=read,
    command='mothur "#classify.seqs(fasta=queries.fasta, reference=ref.fasta, taxonomy=ref.tax, cutoff=0)"',
    details="`…_unclassified` is no call, and marks the run as already cut. The usual threshold is 0.8.",
)
