"""Taxa as integers. A taxon is a name at a rank under a parent, so homonyms are distinct."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import repeat

import numpy as np
import pandas as pd

from taxbench.taxonomy.names import column_keys, tidy_column
from taxbench.taxonomy.ranks import SECONDARY
from taxbench.taxonomy.spelling import name_key, stored_key
from taxbench.taxonomy.tool_names import tagged_names

NONE = -1
SHARED = -2  # stands for the several taxa of a homonym


@dataclass
class Taxonomy:
    """`taxa` has a row per taxon, at the position of its id, with parents first.

    Its columns are `depth` (0 at the top), `parent_id`, `name`, `key`, `placeholder` and `in_reference`.
    """

    ranks: list[str]
    taxa: pd.DataFrame
    references: pd.Series = field(
        default_factory=lambda: pd.Series(dtype=int)
    )  # lowest taxon by reference ID

    @cached_property
    def lineages(self) -> np.ndarray:
        """Each taxon's ids from the top rank down, NONE below it. An extra last row is for NONE itself."""
        depths, parents = self.taxa["depth"].to_numpy(), self.taxa["parent_id"].to_numpy()
        lineages = np.full((len(depths) + 1, len(self.ranks)), NONE, np.int32)
        for depth in range(len(self.ranks)):
            ids = np.flatnonzero(depths == depth)
            lineages[ids] = lineages[parents[ids]]
            lineages[ids, depth] = ids
        return lineages

    @cached_property
    def by_key(self) -> list[dict[str, list[int]]]:
        """For each rank, the taxa that bear each name. A name that the reference has means only its taxa."""
        index: list[dict[str, list[int]]] = [{} for _ in self.ranks]
        known = self.taxa["in_reference"].tolist()
        depths, keys = self.taxa["depth"].tolist(), self.taxa["key"].tolist()
        for taxon in sorted(range(len(known)), key=lambda taxon: not known[taxon]):
            same = index[depths[taxon]].setdefault(keys[taxon], [])
            if not same or known[same[0]] == known[taxon]:
                same.append(taxon)
        for taxon, name in tagged_names(self.taxa).items():
            index[depths[taxon]][stored_key(name)] = [taxon]
        # A stored name may have quotes or a label, which are stripped from the names of calls.
        for taxon, name in self.taxa["name"][
            self.taxa["name"].str.contains(r"""["'(<:\[]|__|^._|FU$""")
        ].items():
            index[depths[taxon]].setdefault(name_key(name) or keys[taxon], index[depths[taxon]][keys[taxon]])
        return index

    @cached_property
    def _only_taxon(self) -> list[dict[str, int]]:
        return [{key: SHARED if same[1:] else same[0] for key, same in each.items()} for each in self.by_key]

    @cached_property
    def _placeholders(self) -> list[bool]:
        return self.taxa["placeholder"].tolist()

    def names(self, ids: np.ndarray) -> pd.DataFrame:
        """The names of a matrix of taxon ids, with a column per rank."""
        shown = self.taxa["name"].array
        return pd.DataFrame(
            {rank: shown.take(ids[:, i], allow_fill=True) for i, rank in enumerate(self.ranks)}
        )

    def find(self, names: pd.DataFrame) -> np.ndarray:
        """The taxon that each tidy name means, or NONE. A homonym is told apart by its row's other names."""
        found = np.empty(names.shape, np.int32)
        keys = [[*column_keys(names[rank]), ""] for rank in self.ranks]
        codes = np.column_stack([names[rank].cat.codes for rank in self.ranks])
        for depth, only in enumerate(self._only_taxon):
            found[:, depth] = np.array(list(map(only.get, keys[depth], repeat(NONE))))[codes[:, depth]]
        if (rows := (found == SHARED).any(axis=1)).any():
            distinct, inverse = np.unique(codes[rows], axis=0, return_inverse=True)
            options = [
                [self.by_key[i].get(keys[i][code], [NONE]) if code >= 0 else [] for i, code in enumerate(row)]
                for row in distinct.tolist()
            ]
            best = [[self._best(row, depth) for depth in range(len(row))] for row in options]
            found[rows] = np.array(best)[inverse]
        return found

    def _best(self, options: list[list[int]], depth: int) -> int:
        """The candidate that higher names agree with, then lower ones, then gaps; NONE if they tie."""
        if len(options[depth]) < 2:
            return options[depth][0] if options[depth] else NONE

        def support(taxon: int) -> list[bool]:
            above = [self.lineages[taxon, up] in options[up] for up in reversed(range(depth))]
            below = [taxon in self.lineages[each, depth] for each in options[depth + 1 :]]
            gaps = [self._placeholders[self.lineages[taxon, up]] for up in range(depth) if not options[up]]
            return above + below + gaps

        best, second = sorted(options[depth], key=support, reverse=True)[:2]
        return best if support(best) > support(second) else NONE


def build_taxonomy(names: pd.DataFrame) -> tuple[Taxonomy, np.ndarray]:
    """The taxonomy of a reference's tidy names, and each row's taxon ids."""
    columns = {
        "depth": int,
        "parent_id": int,
        "name": "str",
        "key": "str",
        "placeholder": bool,
        "in_reference": bool,
    }
    empty = pd.DataFrame(columns=list(columns)).astype(columns)
    return extend_taxonomy(Taxonomy(list(names), empty), names, in_reference=True)


def extend_taxonomy(
    taxonomy: Taxonomy, names: pd.DataFrame, *, in_reference: bool = False
) -> tuple[Taxonomy, np.ndarray]:
    """The taxonomy with the taxa of these tidy names appended, and each row's taxon ids."""
    filled, gaps = _with_placeholders(names)
    lineages = np.full(names.shape, NONE, np.int32)
    taxa = taxonomy.taxa
    for depth, rank in enumerate(taxonomy.ranks):
        rows = np.flatnonzero(filled[rank].notna())
        parents = lineages[rows, depth - 1] if depth else np.full(len(rows), NONE)
        level, members = _distinct_taxa(filled[rank].iloc[rows], parents, gaps[rows, depth])
        ids = level.merge(taxa.reset_index(), how="left", on=["parent_id", "key"])["index"].to_numpy(
            float, copy=True
        )
        new = np.isnan(ids)
        ids[new] = len(taxa) + np.arange(new.sum())
        taxa = pd.concat([taxa, level[new].assign(depth=depth, in_reference=in_reference)], ignore_index=True)
        lineages[rows, depth] = ids[members]
    return replace(taxonomy, taxa=taxa), lineages


def lowest_taxon(lineages: np.ndarray) -> np.ndarray:
    """The last taxon of each lineage. A child's id is always above its parent's."""
    return lineages.max(axis=1)


def _distinct_taxa(
    names: pd.Series, parents: np.ndarray, gaps: np.ndarray
) -> tuple[pd.DataFrame, np.ndarray]:
    """The distinct pairs of parent and name at one rank, and which of them each row has."""
    codes = names.cat.codes.to_numpy()
    members, _ = pd.factorize(parents.astype(np.int64) << 32 | codes)
    first = np.unique(members, return_index=True)[1]
    taxa = {
        "parent_id": parents[first],
        "name": names.cat.categories[codes[first]],
        "key": pd.Index(column_keys(names), dtype="str")[codes[first]],
        "placeholder": gaps[first],
    }
    return pd.DataFrame(taxa), members


def _with_placeholders(names: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
    """Name each gap above a named rank, and say where the gaps were."""
    named = names.notna().to_numpy()
    gaps = ~named & np.logical_or.accumulate(named[:, ::-1], axis=1)[:, ::-1]
    filled = names.copy()
    for depth in np.flatnonzero(gaps.any(axis=0)):
        rank, rows = names.columns[depth], gaps[:, depth]
        above = _nearest(names.iloc[rows, :depth].iloc[:, ::-1])
        if rank in SECONDARY:
            placeholders = above + f"_dummy_{rank}"
        else:
            placeholders = above + f"_{rank}_Incertae_sedis_" + _nearest(names.iloc[rows, depth + 1 :])
        filled[rank] = tidy_column(names[rank].astype("str").mask(rows, placeholders))
    return filled, gaps


def _nearest(names: pd.DataFrame) -> pd.Series:
    """The first name in each row."""
    nearest = pd.Series(index=names.index, dtype="str")
    for rank in names:
        nearest = nearest.fillna(names[rank].astype("str"))
    return nearest.fillna("Root")
