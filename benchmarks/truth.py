"""The queries' true lineages, placed in the reference's taxonomy."""

from typing import Literal

import numpy as np
import pandas as pd

from taxbench.common.errors import InputError
from taxbench.ingest.references.library import Library
from taxbench.taxonomy.names import tidy_names
from taxbench.taxonomy.ranks import match_ranks
from taxbench.taxonomy.taxa import NONE, Taxonomy, extend_taxonomy

Ambiguous = Literal["homonym", "same"]
LISTED = 20


def place_queries(
    taxonomy: Taxonomy, queries: Library, ambiguous: Ambiguous | None
) -> tuple[Taxonomy, np.ndarray]:
    """The taxonomy with the queries' taxa added, and each query's taxon ids."""
    names = at_ranks(queries, taxonomy.ranks)
    extended, lineages = extend_taxonomy(taxonomy, names)
    if ambiguous == "same":
        names = _as_in_reference(taxonomy, names, _elsewhere(extended)[lineages])
        extended, lineages = extend_taxonomy(taxonomy, names)
    if ambiguous != "homonym" and (doubtful := _elsewhere(extended)[lineages]).any():
        raise _ambiguity(extended, queries, lineages, doubtful, ambiguous)
    return extended, lineages


def at_ranks(queries: Library, ranks: list[str]) -> pd.DataFrame:
    matched = match_ranks(queries.ranks, ranks)
    if ranks[0] not in matched.values():
        cause = f"its ranks are {', '.join(queries.ranks)}, but the reference's are {', '.join(ranks)}."
        raise InputError(queries.file, None, cause, "Name the ranks that both have with --ranks.")
    names = queries.names[list(matched)].rename(columns=matched)
    return names if list(names) == ranks else tidy_names(names.astype("str").reindex(columns=ranks))


def _elsewhere(taxonomy: Taxonomy) -> np.ndarray:
    """By taxon id, with NONE last: the reference lacks the taxon, but has its name under another parent."""
    taxa = taxonomy.taxa
    named = taxa.groupby(["depth", "key"], sort=False)["in_reference"].transform("any")
    return np.append(named & ~taxa["in_reference"] & ~taxa["placeholder"], False)


def _as_in_reference(taxonomy: Taxonomy, names: pd.DataFrame, doubtful: np.ndarray) -> pd.DataFrame:
    """Give each query the reference's lineage down to its lowest doubtful name."""
    lineages = taxonomy.lineages[np.where(doubtful, taxonomy.find(names), NONE).max(axis=1)]
    return tidy_names(names.astype("str").mask(lineages != NONE, taxonomy.names(lineages)))


def _ambiguity(
    taxonomy: Taxonomy,
    queries: Library,
    lineages: np.ndarray,
    doubtful: np.ndarray,
    ambiguous: Ambiguous | None,
) -> InputError:
    rows = np.flatnonzero(doubtful.any(axis=1))
    taxa = pd.unique(lineages[rows, doubtful[rows].argmax(axis=1)])
    table = taxonomy.taxa

    def parent(taxon: int) -> str:
        return str(table.at[table.at[taxon, "parent_id"], "name"])

    listed = [
        f"  {table.at[taxon, 'name']}: under {parent(taxon)} here, but under "
        + " and ".join(map(parent, taxonomy.by_key[table.at[taxon, "depth"]][table.at[taxon, "key"]]))
        for taxon in taxa[:LISTED]
    ]
    more = [f"  and {len(taxa) - LISTED:,} more"] if len(taxa) > LISTED else []
    advice = "Add --ambiguous homonym if they are other taxa, and so novel"
    if ambiguous:
        advice += ". The reference has several taxa of each name, so otherwise correct the lineages."
    else:
        advice += ", or --ambiguous same to use the reference's lineages for them."
    cause = "\n".join(["the reference has these names only under another parent:", *listed, *more])
    return InputError(queries.file, queries.records["line"].iloc[rows[0]], cause, advice)
