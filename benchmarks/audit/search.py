"""The findings that no view can give: imprecise names, and records at odds with their nearest neighbours."""

import re

import numpy as np
import pandas as pd

from taxbench.ingest.references.library import Library
from taxbench.sequences.neighbours import Nearest, Neighbours
from taxbench.taxonomy.names import column_keys

MISLABEL, OFF_TARGET, IMPRECISE = "mislabel", "off-target", "imprecise-name"
QUALIFIED = re.compile(
    r"(?:^| )(?:spp?|cf|cfr|aff|nr|agg|indet|s\.l|n\.sp|hybrid|complex|group|environmental)"
    r"(?:[ .0-9]|$)|(?:^| )x(?: |$)|[×?/]"
)
NEIGHBOURS = 5
FEWEST_NEIGHBOURS = 2
UNRELATED = 65  # percent; random sequences reach about 55
CLOSE, SAME = 90, 99


def imprecise_names(names: pd.DataFrame) -> np.ndarray:
    """Whether each record's species is given as sp., cf., aff., a hybrid or the like."""
    if "species" not in names:
        return np.zeros(len(names), bool)
    qualified = [bool(QUALIFIED.search(key)) for key in column_keys(names["species"])]
    return np.array([*qualified, False])[names["species"].cat.codes]


def suspects(library: Library, neighbours: Neighbours, rows: np.ndarray | None = None) -> pd.DataFrame:
    """The `finding`, `ref_no` and `detail` of likely mislabels and off-target records, of `rows` or all."""
    sequences = library.records["sequence"].fillna("")
    rows = np.arange(len(library)) if rows is None else np.unique(rows)
    hits = Nearest(np.full((len(library), NEIGHBOURS), -1), np.full((len(library), NEIGHBOURS), 100.0))
    hits.rows[rows], hits.identity[rows] = neighbours.search(
        sequences.iloc[rows].tolist(), itself=rows, places=NEIGHBOURS
    )
    nearest, ids = hits.identity[:, 0], library.records["id"]
    rank = "family" if "family" in library.ranks else library.ranks[max(0, len(library.ranks) - 3)]
    family = library.names[rank].cat.codes.to_numpy()
    # Neighbours much further off than the nearest say nothing, as when a family has few sequences.
    others = np.where(hits.identity >= nearest[:, None] - 5, np.append(family, -1)[hits.rows], -1)
    named = (others >= 0).sum(axis=1)
    elsewhere = (family >= 0) & (others[:, 0] >= 0) & ((others == others[:, :1]).sum(axis=1) == named)
    elsewhere &= (np.append(family, -1)[hits.rows] != family[:, None]).all(axis=1) & (
        named >= FEWEST_NEIGHBOURS
    )
    # The only record of its family can have no neighbour in it.
    elsewhere &= nearest >= np.where(np.bincount(family + 1)[family + 1] > 1, CLOSE, SAME)
    found = [
        (
            MISLABEL,
            row,
            f"its {named[row]} nearest are in the {rank} {library.names[rank].iloc[hits.rows[row, 0]]}, "
            f"not {library.names[rank].iloc[row]}: {ids.iloc[hits.rows[row, 0]]} at {nearest[row]:.1f}%",
        )
        for row in np.flatnonzero(elsewhere)
    ]
    alone = (nearest < UNRELATED) & (sequences != "").to_numpy()
    found += [
        (OFF_TARGET, row, f"no other sequence is within {UNRELATED}% identity")
        for row in np.flatnonzero(alone)
    ]
    return pd.DataFrame(found, columns=["finding", "ref_no", "detail"]).astype({"ref_no": int})
