"""Holding out whole taxa, so that some queries are first novel at each of the lower ranks."""

import logging

import numpy as np
import pandas as pd

from taxbench.benchmarks.splits.designs import Split
from taxbench.taxonomy.taxa import NONE, Taxonomy

log = logging.getLogger("taxbench")

Random = np.random.Generator | np.random.RandomState


def novel_taxa(
    eligible: np.ndarray,
    taxonomy: Taxonomy,
    lineages: np.ndarray,
    folds: int,
    share: float,
    rng: Random,
) -> Split:
    """Hold out `share` of the records in each fold: an equal part for each rank, and one of known taxa."""
    ranks = taxonomy.ranks[: (lineages[eligible] != NONE).any(axis=0).sum()]
    top = min(ranks.index("family") if "family" in ranks else len(ranks), max(0, len(ranks) - 3))
    room = min(share, 1 / folds) * eligible.sum() / (len(ranks) - top + 1)
    unfit = _unfit(taxonomy, lineages)
    fold, hidden = np.zeros(len(eligible), int), np.zeros((folds, len(eligible)), bool)
    for number, gone in enumerate(hidden, 1):
        for depth in range(top, len(ranks)):
            taxa = np.where(gone, NONE, lineages[:, depth])
            parents = lineages[:, depth - 1] if depth else np.zeros(len(taxa), int)
            taken = _take(taxa, parents, eligible & (fold == 0) & ~unfit[taxa], room, rng)
            if not taken.any():
                log.info(f"Fold {number} has no novel {ranks[depth]}: none has a sibling that could stay.")
            gone |= taken
        # Single records, each leaving another of its lowest taxon behind.
        records = np.where(gone, NONE, np.arange(len(gone)))
        taken = _take(records, lineages.max(axis=1), eligible & (fold == 0), room, rng)
        if not taken.any():
            log.info(f"Fold {number} has no known {ranks[-1]}: none has a second sequence that could stay.")
        gone |= taken
        fold[gone & eligible & (fold == 0)] = number
    return Split(fold, hidden)


def _unfit(taxonomy: Taxonomy, lineages: np.ndarray) -> np.ndarray:
    """By taxon id: a placeholder, or a taxon that holds a name which is under another parent too."""
    taxa = taxonomy.taxa
    twice = np.append(taxa.duplicated(["depth", "key"], keep=False) & ~taxa["placeholder"], False)
    unfit = np.append(taxa["placeholder"], True)
    unfit[taxonomy.lineages[twice]] = True
    return unfit


def _take(units: np.ndarray, parents: np.ndarray, usable: np.ndarray, room: float, rng: Random) -> np.ndarray:
    """The records of random units with about `room` usable ones in all. Every parent keeps a unit."""
    records = pd.DataFrame({"unit": units, "parent": parents, "size": usable})[units != NONE]
    table = records.groupby("unit").agg({"parent": "first", "size": "sum"}).sample(frac=1, random_state=rng)
    staying = table["parent"].value_counts().to_dict()
    spare = table[(table["size"] > 0) & table["parent"].duplicated(keep=False)]
    chosen = []
    for unit, parent, size in spare.itertuples():
        if size <= room and staying[parent] > 1:
            chosen.append(unit)
            room, staying[parent] = room - size, staying[parent] - 1
    return np.isin(units, chosen or spare["size"].nsmallest(1).index)
