"""The long table: taxbench's own format."""

import numpy as np
import pandas as pd

from taxbench.ingest.formats import Format
from taxbench.ingest.predictions.common import SCORES, Context, RawCalls, Reader
from taxbench.ingest.ranks import rank_name
from taxbench.ingest.source import Source
from taxbench.ingest.tables import Header, Rows, Table, find_header

REQUIRED = ("query_id", "rank", "call", "taxon")


def _header(source: Source) -> Header | None:
    return find_header(source, set(REQUIRED).issubset)


def read(source: Source, context: Context) -> RawCalls:
    header = _header(source)
    assert header
    table = Table(source, header)
    rows = table.rows
    query_id, rank, call, taxon = (rows.column(table.find(key) or 0) for key in REQUIRED)
    call = call.str.lower()
    _refuse(rows, ~call.isin(["named", "novel"]), call, 'the call "{}" is neither "named" nor "novel".')
    _refuse(rows, (call == "named") & (taxon == ""), query_id, 'the named call for "{}" has no taxon.')
    _refuse(rows, rank == "", query_id, 'the call for "{}" has no rank.')
    if context.taxonomy and not context.options.get("ranks"):
        known = {*context.taxonomy.ranks, "domain", "kingdom"}
        strange = rank.isin([name for name in rank.unique() if rank_name(name) not in known])
        ranks = ", ".join(context.taxonomy.ranks)
        _refuse(rows, strange, rank, f'the rank "{{}}" is not one of the benchmark\'s: {ranks}.')
    calls = pd.DataFrame({"line": rows.lines, "query_id": query_id, "rank": rank, "taxon": taxon})
    calls["novel"] = call == "novel"
    for score in SCORES:
        if (index := table.find(score)) is not None:
            calls[score] = rows.numbers(index, score)
    return RawCalls(calls)


def _refuse(rows: Rows, bad: pd.Series, values: pd.Series, cause: str) -> None:
    if bad.any():
        row = np.argmax(bad)
        advice = "Correct the row, or remove it if there is no call."
        raise rows.source.error(rows.lines[row], cause.format(values.iloc[row]), advice)


FORMAT = Format[Reader](
    "long",
    "A row per query and rank, with the columns query_id, rank, call, taxon and confidence.",
    fits=lambda source: _header(source) is not None,
    read=read,
    command="taxbench convert FILE",
)
