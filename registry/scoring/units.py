"""Choosing the true taxa that the bootstrap resamples. The choice depends on the queries alone."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from duckdb import DuckDBPyConnection

# Known or novel queries that are fewer than these are too small a group to be weighed apart.
GROUP_QUERIES = 20
GROUP_TAXA = 3
# With fewer effective taxa, the next rank down is resampled.
WANTED_TAXA = 5

QUERIES = """
SELECT named_ranks, observed_ranks = named_ranks AS known, {clades}
FROM store.read_sets
JOIN store.reads USING (read_set_id)
JOIN store.queries USING (benchmark_id, query_no)
LEFT JOIN store.taxa USING (benchmark_id, taxon_id)
WHERE read_set_id = {read_set_id}
ORDER BY query_no
"""


@dataclass
class Units:
    """The true taxa at `depth`, which `of_query` numbers from 0."""

    depth: int
    of_query: np.ndarray
    scored_depths: list[int] = field(default_factory=list)  # that they are resampled for
    too_small: set[tuple[int, str]] = field(default_factory=set)  # by scored depth and partition


def unit_depths(ranks: Sequence[str]) -> list[int]:
    """The rank to resample for each rank, given enough taxa: genus from the genus down, family above."""
    genus = ranks.index("genus") if "genus" in ranks else max(len(ranks) - 2, 0)
    family = ranks.index("family") if "family" in ranks else max(genus - 1, 0)
    return [max(genus, family) if depth >= genus else family for depth in range(len(ranks))]


def choose_units(connection: DuckDBPyConnection, read_set_id: int, ranks: Sequence[str]) -> list[Units]:
    usual = unit_depths(ranks)
    # Below the family comes the genus, past any tribes.
    lower = [usual[-1] if depth < usual[-1] else min(depth + 1, len(ranks) - 1) for depth in usual]
    depths = sorted({*usual, *lower})
    clades = ", ".join(f"coalesce(lineage[{depth + 1}], taxon_id, -1) AS clade_{depth}" for depth in depths)
    queries = connection.sql(QUERIES.format(clades=clades, read_set_id=read_set_id)).fetchnumpy()
    units = {depth: Units(depth, pd.factorize(queries[f"clade_{depth}"])[0]) for depth in depths}

    # Ranks that score the same queries share one choice.
    choices: dict[tuple[int, int], tuple[Units, set[str]]] = {}
    for depth in range(len(ranks)):
        scored = queries["named_ranks"] > depth
        if (key := (usual[depth], scored.sum())) not in choices:
            choices[key] = _choose(units[usual[depth]], units[lower[depth]], scored, queries["known"])
        chosen, small = choices[key]
        chosen.scored_depths.append(depth)
        chosen.too_small.update((depth, name) for name in small)
    return [each for each in units.values() if each.scored_depths]


def _choose(coarse: Units, fine: Units, scored: np.ndarray, known: np.ndarray) -> tuple[Units, set[str]]:
    """The units to resample for the scored queries, and the partitions that are too small to weigh."""
    groups = {"observed_everywhere": scored & known, "novel_anywhere": scored & ~known}
    small = {name for name, group in groups.items() if _too_small(np.bincount(fine.of_query[group]))}
    weighed = [scored, *(groups[name] for name in groups.keys() - small)]
    few, more = (
        min(effective_taxa(np.bincount(units.of_query[group])) for group in weighed)
        for units in (coarse, fine)
    )
    return fine if few < min(WANTED_TAXA, more) else coarse, small


def effective_taxa(sizes: np.ndarray) -> np.ndarray:
    """How many taxa of equal size would tell as much as taxa of these sizes, down each column."""
    return sizes.sum(axis=0) ** 2 / np.maximum((sizes**2).sum(axis=0), 1)


def _too_small(sizes: np.ndarray) -> bool:
    return bool(sizes.sum() < GROUP_QUERIES or np.count_nonzero(sizes) < GROUP_TAXA)
