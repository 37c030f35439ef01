"""Lineages in one text, such as `k__Fungi;p__Ascomycota` or `Fungi(100);Ascomycota(97);`, as calls.

The steps pass on *items*: a table with a row per name, in order, with the columns `row` (the lineage's
number) and `taxon` (categorical), and optionally `rank`, `novel` and scores.
"""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from taxbench.ingest.predictions.cells import NUMBER, refuse_cut_end
from taxbench.ingest.predictions.common import Context, RawCalls, categorical
from taxbench.ingest.predictions.placement import place
from taxbench.ingest.predictions.relabel import relabel
from taxbench.ingest.tables import parse_numbers
from taxbench.ingest.text.source import Source
from taxbench.taxonomy.names import name_key
from taxbench.taxonomy.ranks import KNOWN, LETTERS

LABEL = re.compile(rf"([a-z]{{1,3}}|superkingdom|{'|'.join(KNOWN)})__|([a-z]):", re.IGNORECASE)
# Nodes that databases put above the highest rank. Meta, with a capital, is a genus of spiders.
ROOTS = [
    "root",
    "Root",
    "ROOT",
    "meta",
    "Main genome",
    "cellular organisms",
    "cellular_organisms",
    "root_1",
    "r__Root",
]
MARK = "\x1f"


def split_names(text: pd.Series, separator: str) -> tuple[np.ndarray, pd.Series]:
    """The trimmed parts of each text, and the number of the text that each is from."""
    parts = pc.split_pattern(_arrow(text.str.removesuffix(separator)), separator)
    names = pd.Series(pc.utf8_trim_whitespace(parts.values), dtype="str")
    return pc.list_parent_indices(parts).to_numpy(), names


def split_lineages(text: pd.Series) -> tuple[np.ndarray, pd.Series]:
    """As `split_names`, at whichever separator these lineages have."""
    text = text.str.removeprefix("tax=").str.removesuffix(";")
    separator = next((each for each in ";|" if text.str.contains(each, regex=False).any()), ",")
    if separator == "," and text.str.match("[a-z]:").any():
        return split_lettered(text)
    if separator == "," and text.str.contains(", ?[0-9]{4}").any():
        # The comma before an author's year is part of the name.
        return split_names(text.str.replace(r", ?([^0-9 ]|$)", MARK + r"\1", regex=True), MARK)
    return split_names(text, separator)


def split_lettered(text: pd.Series) -> tuple[np.ndarray, pd.Series]:
    """Split `k:A,p:B` at the commas before a letter and colon only."""
    if not text.str.contains(",[^a-z]|,[a-z][^:]").any():
        return split_names(text, ",")
    return split_names(text.str.replace(r", ?([a-z]:)", MARK + r"\1", regex=True), MARK)


def split_last(text: pd.Series, separator: str) -> tuple[pd.Series, pd.Series]:
    """What stands before the last separator, and what follows it: nothing if there is none."""
    parts = pc.split_pattern(_arrow(text), separator, max_splits=1, reverse=True)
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
            refuse_cut_end(source, row[index] == row[-1])
            cause = f'"{parts.iloc[index]}" does not end in a score in brackets.'
            raise source.error(lines[row[index]], cause, "Correct the row, or write the file again.")
    scores = parse_numbers(tails.mask(bad, "").str.removesuffix(")"), lines[row], source, "score")
    return plain_items(row, names).assign(confidence=scores)


def lineage_calls(
    source: Source, context: Context, lines: np.ndarray, ids: pd.Series, items: pd.DataFrame
) -> RawCalls:
    """The common table from the items of a lineage per query, with each name at its rank."""
    notes: list[str] = []
    row = items["row"].to_numpy()
    position = _positions(row, items["taxon"].isin(ROOTS).to_numpy())
    items = items.assign(line=lines[row], position=position)
    items = items if "rank" in items else _with_labels(items)
    if "rank" not in items:
        items["rank"] = place(items, source, context, notes)
    else:
        items["rank"] = items["rank"].mask(position < 0).cat.remove_unused_categories()
        if not context.ranks and context.guide:
            items["rank"] = relabel(items, context.guide, source, notes)
    table = items.drop(columns=["row", "position"]).assign(query_id=categorical(ids)[row])
    return RawCalls(table, notes=notes)


def _arrow(text: pd.Series) -> pa.Array:
    values = pa.array(text, pa.large_string())
    return values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values


def _positions(row: np.ndarray, is_root: np.ndarray) -> np.ndarray:
    """Each item's place in its lineage, from 0, with -1 for the root nodes that open it."""
    index = np.arange(len(row))
    first = np.full(row[-1] + 1, len(row))
    np.minimum.at(first, row[~is_root], index[~is_root])
    return (index - first[row]).clip(-1)


def _with_labels(items: pd.DataFrame) -> pd.DataFrame:
    """Take each rank from the name's prefix, if every name has one."""
    names = items["taxon"].cat.categories.tolist()
    codes = items["taxon"].cat.codes.to_numpy()
    labels = [LABEL.match(name) for name in names]
    bare = np.array([not label and bool(name_key(name)) for name, label in zip(names, labels, strict=True)])
    if not any(labels) or (bare[codes] & (items["position"] >= 0)).any() or _has_novel(items):
        return items
    letters = [(label[1] or label[2]).lower() if label else "" for label in labels]
    ranks = pd.Series([LETTERS.get(letter, letter) or None for letter in letters], dtype="str")
    taxa = [name[label.end() :] if label else name for name, label in zip(names, labels, strict=True)]
    return items.assign(
        rank=categorical(ranks)[codes], taxon=categorical(pd.Series(taxa, dtype="str"))[codes]
    )


def _has_novel(items: pd.DataFrame) -> bool:
    """A novel call has no prefix, so only its position tells its rank."""
    return "novel" in items and bool(items["novel"].any())
