"""Putting right the rank labels of tools that have only seven letters, or a fixed list, for any taxonomy."""

import numpy as np
import pandas as pd

from taxbench.ingest.predictions.common import Context, RawCalls, categorical
from taxbench.ingest.predictions.placement import GIVE_RANKS, known_depths, name_keys
from taxbench.ingest.text.source import Source
from taxbench.taxonomy.ranks import in_order, rank_name
from taxbench.taxonomy.taxa import Taxonomy


def relabelled(raw: RawCalls, source: Source, context: Context) -> RawCalls:
    """For a table whose headings are the tool's own, whatever ranks it was trained on."""
    if context.guide and not context.ranks:
        items = raw.table.assign(taxon=categorical(raw.table["taxon"]))
        raw.table["rank"] = relabel(items, context.guide, source, raw.notes)
    return raw


def relabel(items: pd.DataFrame, taxonomy: Taxonomy, source: Source, notes: list[str]) -> pd.Series:
    """The items' ranks, with each label moved to the rank at which the taxonomy has most of its names."""
    labels = [rank_name(label) for label in items["rank"].cat.categories]
    shares, filled = _shares(items, taxonomy)
    found = _best_ranks(labels, shares, taxonomy.ranks)
    moved = {label: rank for label, rank in found.items() if label != rank}
    if not moved:
        return items["rank"]
    kept = {label: found.get(label, label) for label, named in zip(labels, filled, strict=True) if named}
    ranks = [kept[label] for label in in_order(list(kept))]
    depths = [taxonomy.ranks.index(rank) for rank in ranks if rank in taxonomy.ranks]
    changes = ", ".join(f"{label} as {moved[label]}" for label in in_order(labels) if label in moved)
    if depths != sorted(set(depths)):
        cause = f"the rank labels contradict the taxonomy, which has {changes}, but cannot place them all."
        raise source.error(items["line"].iloc[0], cause, f"{GIVE_RANKS}.")
    notes.append(f"The file's rank labels differ from the taxonomy's. Read {changes}.")
    renamed = categorical(pd.Series([*map(kept.get, labels), None], dtype="str"))
    return pd.Series(renamed[items["rank"].cat.codes], items.index)


def _shares(items: pd.DataFrame, taxonomy: Taxonomy) -> tuple[np.ndarray, np.ndarray]:
    """The share of each label's names that the taxonomy has at each rank, and the labels that have names."""
    keys = name_keys(items)
    known, named = known_depths(keys, taxonomy), np.array([bool(key) for key in keys])
    used = np.zeros((len(items["rank"].cat.categories) + 1, len(keys)), bool)
    used[items["rank"].cat.codes, items["taxon"].cat.codes] = True
    used = used[:-1] & named
    return used.astype(float) @ known / used.sum(axis=1, keepdims=True).clip(1), used.any(axis=1)


def _best_ranks(labels: list[str], shares: np.ndarray, ranks: list[str]) -> dict[str, str]:
    """Match labels to ranks, best first. A label keeps its own rank unless another fits twice as well."""
    own = np.array(labels, dtype=object)[:, None] == np.array(ranks, dtype=object)
    merit = np.where(own, shares * 2.001, shares * (shares >= 0.5))
    found: dict[str, str] = {}
    while merit.any():
        label, depth = np.unravel_index(merit.argmax(), merit.shape)
        found[labels[label]] = ranks[depth]
        merit[label], merit[:, depth] = 0, 0
    return found
