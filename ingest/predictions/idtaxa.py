"""IDTAXA's collapsed strings, as R writes them to a table."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from taxbench.ingest.formats import Format
from taxbench.ingest.predictions.common import Context, RawCalls, Reader, categorical
from taxbench.ingest.predictions.lineages import lineage_calls, plain_items, split_last
from taxbench.ingest.tables import find_delimiter, head_cells, parse_numbers, plain_rows
from taxbench.ingest.text.source import Source
from taxbench.taxonomy.lineages import split_names

LINEAGE = re.compile(r"Root \[.*%\].*")
BRACKET = r"^(?:([^,]*), *)?([0-9.]+)%\]$"


def _column(row: list[str]) -> int:
    """Where the lineage is. The ID is the cell before it, since row numbers may come first."""
    return next((index for index, cell in enumerate(row) if LINEAGE.fullmatch(cell)), 0)


def read(source: Source, context: Context) -> RawCalls:
    rows = plain_rows(source, _column)
    at = max(map(_column, head_cells(source, find_delimiter(source, _column) or "\t")))
    rows.refuse_extra_cells(at + 1)
    source.refuse_cut_end(rows.column(at).iloc[-1].endswith(";"))
    row, parts = split_names(rows.column(at), ";")
    names, tails = split_last(parts, " [")
    codes, distinct = pd.factorize(tails)
    bad = np.bincount(row, ~distinct.str.match(BRACKET)[codes]) > 0
    cause = 'in the row of "{}", a name lacks its confidence, as in Fungi [99.1%].'
    rows.refuse(bad, cause, "Check that the file is whole.", at - 1)
    ranks, numbers = (pd.Series(distinct.str.replace(BRACKET, group, regex=True)) for group in (r"\1", r"\2"))
    first_lines = rows.lines[row[~pd.Index(codes).duplicated()]]
    items = plain_items(row, names).assign(
        confidence=parse_numbers(numbers, first_lines, source, "score")[codes]
    )
    if not ranks.isin(["", "rootrank"]).all():
        items["rank"] = categorical(ranks.mask(ranks.isin(["", "rootrank"])))[codes]
    cut = items["taxon"].cat.categories.str.startswith("unclassified_").any()
    raw = lineage_calls(source, context, rows.lines, rows.column(at - 1), items)
    return replace(raw, scale="percent", cut=bool(cut))


FORMAT = Format[Reader](
    "idtaxa",
    "IDTAXA: the query, then `Root [rootrank, 100.0%]; Fungi [kingdom, 99.1%]; …`, with or without ranks.",
    fits=lambda source: find_delimiter(source, _column) is not None,
    read=read,
    command='write.table(IdTaxa(queries, model, type="collapsed", threshold=0), "FILE", sep="\\t")  # in R',
    details="`unclassified_…` is no call, and marks the run as already cut. The usual threshold is 0.6.",
)
