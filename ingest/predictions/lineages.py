"""Lineages in one text, such as `k__Fungi;p__Ascomycota` or `Fungi(100);Ascomycota(97);`, as calls.

The steps pass on *items*: a table with a row per name, in order, with the columns `row` (the lineage's
number) and `taxon` (categorical), and optionally `rank`, `novel` and scores.
"""

from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from taxbench.ingest.predictions.common import Context, RawCalls, categorical
from taxbench.ingest.tables import NUMBER, parse_numbers
from taxbench.ingest.text.source import Source
from taxbench.taxonomy.items import Items
from taxbench.taxonomy.lineages import as_arrow, by_labels, with_pr2_ranks
from taxbench.taxonomy.placing import UNPLACED, by_position, by_taxonomy
from taxbench.taxonomy.ranks import match_ranks
from taxbench.taxonomy.relabel import relabel
from taxbench.taxonomy.spelling import name_key


def split_last(text: pd.Series, separator: str) -> tuple[pd.Series, pd.Series]:
    """What stands before the last separator, and what follows it: nothing if there is none."""
    parts = pc.split_pattern(as_arrow(text), separator, max_splits=1, reverse=True)
    starts = parts.offsets.to_numpy()
    after = parts.values.take(pa.array(starts[:-1] + 1, mask=np.diff(starts) < 2)).fill_null("")
    return pd.Series(parts.values.take(starts[:-1]), dtype="str"), pd.Series(after, dtype="str")


def places(row: np.ndarray) -> np.ndarray:
    """Each item's place among those of its row, which stand together."""
    starts = np.flatnonzero(np.diff(row, prepend=-1))
    return np.arange(len(row)) - np.repeat(starts, np.diff(starts, append=len(row)))


def plain_items(row: np.ndarray, names: pd.Series) -> pd.DataFrame:
    return pd.DataFrame({"row": row, "taxon": categorical(names)})


def scored_items(source: Source, lines: np.ndarray, row: np.ndarray, parts: pd.Series) -> pd.DataFrame:
    """Items from parts such as `Name (1777)(0.42)`, where only the last bracket is the score."""
    names, tails = split_last(parts, "(")
    codes, distinct = pd.factorize(tails)
    bad = ~distinct.str.fullmatch(rf"{NUMBER}\)")[codes] & (parts != "").to_numpy()
    for index in np.flatnonzero(bad)[~parts[bad].duplicated().to_numpy()]:
        if name_key(parts.iloc[index]):
            source.refuse_cut_end(row[index] == row[-1])
            cause = f'"{parts.iloc[index]}" does not end in a score in brackets.'
            raise source.error(lines[row[index]], cause, "Correct the row, or write the file again.")
    scores = parse_numbers(tails.mask(bad, "").str.removesuffix(")"), lines[row], source, "score")
    return plain_items(row, names).assign(confidence=scores)


def lineage_calls(
    source: Source, context: Context, lines: np.ndarray, ids: pd.Series, items: pd.DataFrame
) -> RawCalls:
    """The common table from the items of a lineage per query, with each name at its rank."""
    row = items["row"].to_numpy()
    table = items.assign(line=lines[row], query_id=categorical(ids)[row])
    return RawCalls(table, whole_file=[partial(_place_names, source, context)])


def _place_names(source: Source, context: Context, raw: RawCalls) -> None:
    """Give a rank to each item in the table: by its label, or else by its position."""
    table, guide = raw.table, None if context.ranks else context.guide
    novel = table["novel"].to_numpy() if "novel" in table else np.zeros(len(table), bool)
    rows, lines = table.pop("row").to_numpy(), table["line"].to_numpy()
    items = Items(source.name, rows, lines, table["taxon"].array, novel, raw.notes)
    if "rank" in table:
        written = table["rank"].mask(items.positions < 0).cat.remove_unused_categories()
        ranks = with_pr2_ranks(items, written.array)
    else:
        ranks = by_labels(items, context.ranks, strict=not guide)
    if ranks is None:
        ranks = by_taxonomy(items, guide) if guide else by_position(items, context.ranks)
        ranks = _with_novel(ranks, items, context) if novel.any() else ranks
    elif guide:
        ranks = relabel(ranks, items, guide)
    table["rank"], table["taxon"] = ranks, items.names


def _with_novel(ranks: pd.Categorical, items: Items, context: Context) -> pd.Categorical:
    """Keep each lineage's first novel call, at the benchmark's first rank from its own down."""
    names, depths, rows = ranks.categories.tolist(), ranks.codes.copy(), items.rows
    wanted = [*map(names.index, match_ranks(names, context.taxonomy.ranks) if context.taxonomy else names)]
    index = np.flatnonzero(items.novel)
    first = index[np.diff(rows[index], prepend=-1) > 0]
    start = np.full(rows[-1] + 1, len(rows), np.int32)
    start[rows[first]] = first
    depths[np.arange(len(rows), dtype=np.int32) > start[rows]] = UNPLACED
    first = first[depths[first] >= 0]
    depths[first] = np.array([*wanted, UNPLACED])[np.searchsorted(wanted, depths[first])]
    return pd.Categorical.from_codes(depths, names)
