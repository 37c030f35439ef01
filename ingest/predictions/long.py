"""The long table: taxbench's own format."""

from functools import partial

import pandas as pd

from taxbench.ingest.formats import Format
from taxbench.ingest.predictions.common import SCORES, Context, RawCalls, Reader
from taxbench.ingest.predictions.relabel import refuse_other_labels
from taxbench.ingest.tables import Header, Rows, Table, find_header
from taxbench.ingest.text.source import Source
from taxbench.taxonomy.ranks import rank_name

REQUIRED = ("query_id", "rank", "call", "taxon")
ADVICE = "Correct the row, or remove it if there is no call."


def _fits(keys: list[str]) -> bool:
    """A table that lacks one of the columns is still this format, and is refused for that."""
    return len({*REQUIRED} & {*keys}) >= 3 and "call" in keys


def _header(source: Source) -> Header | None:
    return find_header(source, _fits)


def read(source: Source, context: Context) -> RawCalls:
    table = Table(source, _header(source))
    rows = table.rows
    at = {key: table.position(key) for key in REQUIRED}
    if "taxon_name" in table.keys and table.has_taxids(at["taxon"]):
        at["taxon"] = table.position("taxon_name")
    query_id, rank, call, taxon = map(rows.column, at.values())
    call = call.str.lower()
    if table.header.delimiter != "\t":
        # Our CSV puts an apostrophe before text that a spreadsheet would run as a formula.
        query_id, taxon = (text.str.replace(r"^'([-=+@])", r"\1", regex=True) for text in (query_id, taxon))
    cause = 'the call "{}" is neither "named" nor "novel".'
    rows.refuse(~call.isin(["named", "novel"]), cause, ADVICE, at["call"])
    cause = 'the named call for "{}" has no taxon.'
    rows.refuse((call == "named") & (taxon == ""), cause, ADVICE, at["query_id"])
    rows.refuse(rank == "", 'the call for "{}" has no rank.', ADVICE, at["query_id"])
    if context.taxonomy and not context.ranks:
        _refuse_other_ranks(rows, rank, at["rank"], context.taxonomy.ranks)
    calls = pd.DataFrame({"line": rows.lines, "query_id": query_id, "rank": rank, "taxon": taxon})
    calls["novel"] = call == "novel"
    for score in SCORES:
        if (index := table.find(score)) is not None:
            calls[score] = rows.numbers(index, score)
            scored = calls[score].notna().to_numpy()
            lost = index == len(table.keys) - 1 and len(rows) > 2 and scored[:-1].all() and not scored[-1]
            source.refuse_cut_end(lost and call.iloc[-1] == "named")
    if "classifier" in table.keys:
        calls["classifier"] = table.column("classifier")
    return RawCalls(calls, several_lines=True, whole_file=[partial(refuse_other_labels, source, context)])


def _refuse_other_ranks(rows: Rows, rank: pd.Series, column: int, ranks: list[str]) -> None:
    strange = [name for name in rank.unique() if rank_name(name) not in (*ranks, "domain", "kingdom")]
    cause = f'the rank "{{}}" is not one of the benchmark\'s: {", ".join(ranks)}.'
    rows.refuse(rank.isin(strange), cause, "Correct it, or give the file's ranks with --ranks.", column)


FORMAT = Format[Reader](
    "long",
    "A row per query and rank, with the columns query_id, rank, call, taxon and confidence.",
    fits=lambda source: _header(source) is not None,
    read=read,
    command="taxbench convert OTHER > FILE",
    details="`call` is `named` or `novel`, and no call has no row. `taxon` is empty for a novel call. "
    "`confidence` is from 0 to 1, or empty. The optional `identity` and `consensus` are scores in percent "
    "that are not probabilities. Rows and columns may come in any order. `classify` adds `classifier`, by "
    "which `apply` knows whose output it is, and `alternatives`, which is not read.",
)
