"""The ways to split a library. Each says which records are queries, and what each fold's reference lacks."""

import logging
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from taxbench.common.errors import TaxbenchError
from taxbench.sequences.neighbours import Neighbours

log = logging.getLogger("taxbench")

LINKS = 8  # the neighbours of each sequence that its cluster is traced through


@dataclass
class Split:
    """Which records are queries, and which each fold's reference lacks.

    `fold` is 0 for a record that is no query. `hidden` is folds x records, and its row 0 is fold 1.
    """

    fold: np.ndarray
    hidden: np.ndarray
    groups: pd.Series | None = None


def by_folds(fold: np.ndarray) -> Split:
    return Split(fold, fold == np.arange(1, fold.max(initial=0) + 1)[:, None])


def kfold(eligible: np.ndarray, folds: int, rng: np.random.Generator) -> Split:
    if not 2 <= folds <= eligible.sum():
        raise TaxbenchError(
            f"{eligible.sum():,} queries cannot be split into {folds:,} folds.\n"
            "Give --folds from 2 to their number, or use --design holdout for a single one."
        )
    fold = np.zeros(len(eligible), int)
    fold[eligible] = rng.permutation(eligible.sum()) % folds + 1
    return by_folds(fold)


def holdout(eligible: np.ndarray, share: float, rng: np.random.Generator) -> Split:
    fold = np.zeros(len(eligible), int)
    fold[rng.choice(np.flatnonzero(eligible), max(1, round(share * eligible.sum())), replace=False)] = 1
    return by_folds(fold)


def leaked(eligible: np.ndarray) -> Split:
    """Ask every record against the whole library, in one fold."""
    return Split(eligible.astype(int), np.zeros((1, len(eligible)), bool))


def by_column(
    eligible: np.ndarray, values: pd.Series, hold_out: Sequence[str], folds: int, rng: np.random.Generator
) -> Split:
    """Hold out the named values, or else each value in turn. Too many for the folds share them."""
    keys = values.map(_key, na_action="ignore").astype("str")
    sizes = keys[eligible].value_counts().sort_index()
    if unknown := [value for value in hold_out if _key(value) not in sizes]:
        listed = ", ".join(values[eligible].value_counts().index[:20])
        raise TaxbenchError(
            f'No query has "{unknown[0]}" as its {values.name}.\nThe commonest are: {listed}.'
        )
    fold_of = {_key(value): 1 for value in hold_out}
    if not hold_out:
        if len(sizes) < 2:
            raise TaxbenchError(f'The column "{values.name}" needs two or more values to split by.')
        filled = np.zeros(min(folds, len(sizes)), int)
        for key, size in (
            sizes.sample(frac=1, random_state=rng).sort_values(ascending=False, kind="stable").items()
        ):
            fold_of[key] = int(filled.argmin()) + 1
            filled[fold_of[key] - 1] += size
    split = by_folds(keys.map(fold_of).fillna(0).to_numpy(int))
    return Split(split.fold * eligible, split.hidden, values.groupby(keys).transform("first"))


def _key(value: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", value).casefold().split()).rstrip(".")


def by_identity(
    eligible: np.ndarray,
    sequences: pd.Series,
    neighbours: Neighbours,
    identities: Sequence[float],
    share: float,
    rng: np.random.Generator,
) -> Split:
    """Edgar's cross-validation by identity: a fold for each, whose queries lie that far from its reference.

    Sequences that are closer than that form a cluster, which is held out whole.
    """
    codes, distinct = pd.factorize(sequences)
    first = np.unique(codes, return_index=True)[1]
    texts, copies = np.array(distinct, object), ~np.isin(np.arange(len(codes)), first)
    links = neighbours.search(texts.tolist(), hidden=copies, itself=first, places=LINKS)

    def within(asked: np.ndarray, hidden: np.ndarray, low: float, high: float) -> np.ndarray:
        nearest = neighbours.nearest(sequences[asked], hidden)
        return np.flatnonzero(asked)[(nearest >= low) & (nearest <= high)]

    fold, hiddens, labels = np.zeros(len(codes), int), list[np.ndarray](), {}
    for identity in sorted(identities):
        low, high = identity - (margin := 0.5 if identity > 90 else 1), identity + margin
        source, place = np.nonzero(links.identity > high)
        edges = coo_array(
            (np.ones(len(source)), (source, codes[links.rows[source, place]])), (len(first),) * 2
        )
        cluster = connected_components(edges, directed=False)[1][codes]
        free = eligible & (fold == 0)
        hidden = _some_clusters(cluster, share, rng)
        # Clusters that give no query go back, and that can bring a reference too close to another's.
        hidden = np.isin(cluster, cluster[within(hidden & free, hidden, low, high)])
        if len(queries := within(hidden & free, hidden, low, high)):
            hiddens.append(hidden)
            fold[queries], labels[len(hiddens)] = len(hiddens), f"{identity:g}%"
        else:
            log.info(
                f"No held-out sequence has its nearest reference at {identity:g}%, so that fold is left out."
            )
    return Split(fold, np.array(hiddens), pd.Series(fold).map(labels))


def _some_clusters(cluster: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
    """The records of random clusters that together hold at most this share of them."""
    sizes, room = np.bincount(cluster), max(1, share * len(cluster))
    chosen = np.zeros(len(sizes), bool)
    for each in rng.permutation(len(sizes)).tolist():
        if sizes[each] <= room:
            chosen[each], room = True, room - sizes[each]
    return chosen[cluster]
