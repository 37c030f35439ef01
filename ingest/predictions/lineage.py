"""An ID with a lineage in one text, with or without a header."""

import re

import pandas as pd

from taxbench.ingest.formats import Format
from taxbench.ingest.predictions import wide
from taxbench.ingest.predictions.common import SCORES, Context, RawCalls, Reader
from taxbench.ingest.predictions.lineages import lineage_calls, plain_items, scored_items
from taxbench.ingest.tables import (
    NUMBER,
    Header,
    Rows,
    Table,
    are_numbers,
    find_delimiter,
    find_header,
    head_cells,
    plain_rows,
)
from taxbench.ingest.text.source import Source
from taxbench.taxonomy.lineages import split_lineages

LINEAGE = re.compile(r"[\W\d]*[^\W\d].*[;|,].|\w{1,2}(__|:)|[a-z]+__")


def _header(source: Source) -> Header | None:
    return find_header(source, lambda keys: any(key in wide.LINEAGE_KEYS for key in keys))


def _fits(row: list[str]) -> bool:
    """More than one number after the lineage would be a search hit."""
    return len(row) > 1 and bool(LINEAGE.match(row[1])) and not any(are_numbers([x]) for x in row[3:])


def fits(source: Source) -> bool:
    if (header := _header(source)) and wide.ranked_header(source):
        # Beside a column per rank, a column named "taxon" usually holds the lowest name alone.
        rows = head_cells(source, header.delimiter)
        return any(cell.count(";") > 1 for row in rows for cell in row)
    return bool(header) or (not wide.fits(source) and find_delimiter(source, _fits) is not None)


def read(source: Source, context: Context) -> RawCalls:
    if header := _header(source):
        table = Table(source, header)
        return string_calls(table.rows, context, *columns(table))
    rows = plain_rows(source, _fits)
    rows.refuse_cut_end()
    scored = bool(rows.column(2).str.fullmatch(NUMBER).any())
    if find_delimiter(source, _fits) != "\t":
        rows.refuse_extra_cells(2 + scored)  # They would be parts of a lineage that lacks its quotes.
    return string_calls(rows, context, 0, 1, {"confidence": 2} if scored else {})


def columns(table: Table) -> tuple[int, int, dict[str, int]]:
    """Where a table has its IDs, its lineages and its scores."""
    text = table.position(*wide.LINEAGE_KEYS)
    scores = {score: table.position(score) for score in SCORES if score in table.keys}
    return table.id_column([text, *scores.values()]), text, scores


def string_calls(rows: Rows, context: Context, ids: int, text: int, scores: dict[str, int]) -> RawCalls:
    """The calls in a column of lineages. A score for the whole row holds at each of its ranks."""
    lineages = rows.column(text)
    row, parts = split_lineages(lineages)
    items = (
        scored_items(rows.source, rows.lines, row, parts) if _scored(lineages) else plain_items(row, parts)
    )
    items["novel"] = items["taxon"].isin(
        [name for name in items["taxon"].cat.categories if name in ("novel", "unk")]
    )
    for score, index in scores.items():
        if score not in items:
            items[score] = rows.numbers(index, score)[row]
    return lineage_calls(rows.source, context, rows.lines, rows.column(ids), items)


def _scored(lineages: pd.Series) -> bool:
    """A species may end in a year, but only a score follows the first name."""
    return bool(lineages.str.match(r"[^;|,]*\([0-9]{1,3}(\.[0-9]+)?\)([;|,]|$)").any())


FORMAT = Format[Reader](
    "lineage",
    "An ID, then a lineage such as `k__Fungi;p__Ascomycota` or `Fungi;Ascomycota`, and perhaps a confidence.",
    fits=fits,
    read=read,
    generic=True,
    details="Names are parted by semicolons, bars or commas, and each may end in its score: "
    "`Fungi(0.98)`. A header is optional, and calls the column `taxon`, `taxonomy` or `lineage`. `novel` "
    "or `unk` is a novel call.",
)
