"""A library's lineages as a column of names per rank."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from taxbench.ingest.references.library import Request
from taxbench.ingest.text.source import Source
from taxbench.taxonomy.items import Items
from taxbench.taxonomy.lineages import by_labels, split_lineages
from taxbench.taxonomy.names import tidy_names
from taxbench.taxonomy.placing import by_position
from taxbench.taxonomy.ranks import rename_ranks
from taxbench.taxonomy.signs import refuse_contradicted_ranks

# Gives the names as written, with a row per lineage and a column per rank.
Placer = Callable[[Items, Request], pd.DataFrame]
Splitter = Callable[[pd.Series], tuple[np.ndarray, pd.Series]]


def by_label_or_position(items: Items, request: Request, usual: Sequence[str] = ()) -> pd.DataFrame:
    """`usual` are the format's ranks, for lineages whose names do not tell theirs."""
    ranks = by_labels(items, request.ranks)
    return as_columns(items, by_position(items, request.ranks, usual) if ranks is None else ranks)


def at_fixed_ranks(items: Items, ranks: Sequence[str]) -> pd.DataFrame:
    """For a format in which every lineage has every rank."""
    lengths = np.bincount(items.rows, items.positions >= 0).astype(int)[items.rows]
    if (uneven := lengths != len(ranks)).any():
        cause = f"the lineage has {lengths[uneven][0]} names, but this format has {len(ranks)}."
        raise items.error(uneven.argmax(), cause, "Correct it, or remove the record.")
    return as_columns(items, pd.Categorical.from_codes(items.positions, list(ranks)))


def as_columns(items: Items, ranks: pd.Categorical) -> pd.DataFrame:
    """The items in a row per lineage and a column per rank."""
    used = np.flatnonzero(ranks.codes >= 0)
    cells = np.full((items.rows[-1] + 1, len(ranks.categories)), -1)
    cells[items.rows[used], ranks.codes[used]] = used
    if len(twice := used[cells[items.rows[used], ranks.codes[used]] != used]):
        raise items.error(twice[0], f'the lineage has the rank "{ranks[twice[0]]}" twice.', "Remove one.")
    columns = {
        rank: items.names.take(cells[:, i], allow_fill=True) for i, rank in enumerate(ranks.categories)
    }
    return pd.DataFrame(columns)


def parse_lineages(
    texts: pd.Series,
    lines: np.ndarray,
    source: Source,
    request: Request,
    place: Placer = by_label_or_position,
    split: Splitter = split_lineages,
) -> pd.DataFrame:
    """Tidy names from lineage strings, with rank labels (`g__`, `g:`) or without. One row for each text."""
    codes, distinct = pd.factorize(texts.fillna(""))
    first_lines = np.asarray(lines)[np.unique(codes, return_index=True)[1]]
    rows, parts = split(pd.Series(distinct))
    written = pd.Categorical.from_codes(*pd.factorize(parts), validate=False)
    items = Items(source.name, rows, first_lines[rows], written, np.zeros(len(rows), bool))
    placed = request.rank_file.place(items, request.ranks) if request.rank_file else place(items, request)
    if placed.columns.empty:
        raise source.error(first_lines[0], "no lineage has a name.", "Check the file.")
    request.notes.extend(f"{source.name}: {note}" for note in items.notes)
    names = tidy_names(placed, request.spellings)
    if not request.ranks and not request.rank_file and place is by_label_or_position:
        refuse_contradicted_ranks(names, source.name, first_lines[0])
    return with_ranks(names, request.ranks, source).iloc[codes].reset_index(drop=True)


def with_ranks(names: pd.DataFrame, given: Sequence[str], source: Source) -> pd.DataFrame:
    """Apply `--ranks` to tidy names."""
    if not given:
        return names
    renamed = rename_ranks(list(names), given, source.name)
    return with_empty_ranks(names[list(renamed)].rename(columns=renamed), given)


def with_empty_ranks(names: pd.DataFrame, ranks: Sequence[str]) -> pd.DataFrame:
    nothing = pd.Categorical.from_codes(np.full(len(names), -1), pd.Index([], dtype="str"))
    return pd.DataFrame({rank: names.get(rank, nothing) for rank in ranks}, index=names.index)
