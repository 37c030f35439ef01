"""Putting right the rank labels of tools that have only seven letters, or a fixed list, for any taxonomy."""

import numpy as np
import pandas as pd

from taxbench.taxonomy.items import Items, known_depths
from taxbench.taxonomy.ranks import in_order, rank_name
from taxbench.taxonomy.signs import GIVE_RANKS
from taxbench.taxonomy.taxa import Taxonomy


def relabel(written: pd.Categorical, items: Items, taxonomy: Taxonomy) -> pd.Categorical:
    """The items' ranks, with each label moved to the rank at which the taxonomy has most of its names."""
    labels = [rank_name(label) for label in written.categories]
    used = np.zeros((len(labels) + 1, len(items.is_name)), bool)
    used[written.codes, items.names.codes] = True
    used = used[:-1] & items.is_name
    known = used.astype(float) @ known_depths(items.names.categories, taxonomy)
    found = _best_ranks(labels, known / used.sum(axis=1, keepdims=True).clip(1), taxonomy.ranks)
    moved = {label: rank for label, rank in found.items() if label != rank}
    tops = {"domain", "kingdom"}
    if not moved or {*moved, *moved.values()} == tops and not tops <= set(taxonomy.ranks):
        return written  # Tools call the top rank either, and it is matched query by query.
    kept = {label: found.get(label, label) for label, names in zip(labels, used, strict=True) if names.any()}
    ranks = [kept[label] for label in in_order(list(kept))]
    depths = [taxonomy.ranks.index(rank) for rank in ranks if rank in taxonomy.ranks]
    changes = ", ".join(f"{label} as {moved[label]}" for label in in_order(labels) if label in moved)
    if depths != sorted(set(depths)):
        cause = f"the rank labels contradict the taxonomy, which has {changes}, but cannot place them all."
        raise items.error(0, cause, f"{GIVE_RANKS}.")
    items.notes.append(f"The file's rank labels differ from the taxonomy's. Read {changes}.")
    codes, renamed = pd.factorize(pd.Series([*map(kept.get, labels), None], dtype="str"))
    return pd.Categorical.from_codes(codes.astype(np.int16)[written.codes], renamed)


def _best_ranks(labels: list[str], shares: np.ndarray, ranks: list[str]) -> dict[str, str]:
    """Match labels to ranks, best first. A label keeps its own rank unless another fits twice as well."""
    same = np.array(labels, dtype=object)[:, None] == np.array(ranks, dtype=object)
    merit = np.where(same, shares * 2.001, shares * (shares >= 0.5))
    found: dict[str, str] = {}
    while merit.any():
        label, depth = np.unravel_index(merit.argmax(), merit.shape)
        found[labels[label]] = ranks[depth]
        merit[label], merit[:, depth] = 0, 0
    return found
