"""The taxa of a fuller taxonomy, joined to the reference's."""

from collections.abc import Mapping

import pandas as pd

from taxbench.benchmarks.add import read_queries
from taxbench.classifiers.aligned.steps import Lineage, Original
from taxbench.common.errors import InputError
from taxbench.taxonomy.names import tidy_column
from taxbench.taxonomy.ranks import match_ranks
from taxbench.taxonomy.taxa import NONE, build_taxonomy, extend_taxonomy


def outside_lineages(
    file: str, ranks: list[str], lineages: Mapping[str, Lineage], originals: Mapping[str, Original]
) -> set[Lineage]:
    """The file's lineages that reach the last rank but one, in the names that the tool has for them.

    A taxon that the reference lacks is never called by name, so it gets a number.
    """
    named = [dict(zip(ranks, originals[name].names, strict=False)) for name in lineages]
    known = pd.DataFrame(named, columns=ranks, dtype="str")
    taxonomy, ours = build_taxonomy(pd.DataFrame({rank: tidy_column(known[rank]) for rank in ranks}))
    names = {
        taxon: name
        for taxa, lineage in zip(ours.tolist(), lineages.values(), strict=True)
        for taxon, name in zip(taxa, lineage, strict=False)
    }
    _, theirs = extend_taxonomy(taxonomy, _read_names(file, ranks))
    rows = [[taxon for taxon in row if taxon != NONE] for row in theirs.tolist()]
    least = max(len(ranks) - 1, 1)
    rows = [row for row in rows if len(row) >= least]
    if not any(row[least - 1] in names for row in rows):
        cause = f"it shares no lineage with the reference, down to the rank {ranks[least - 1]}."
        raise InputError(file, None, cause, "Give lineages in the reference's own classification.")
    return {tuple(names.get(taxon, f"+{taxon}") for taxon in row) for row in rows}


def _read_names(file: str, ranks: list[str]) -> pd.DataFrame:
    library = read_queries(file, None, ranks, given=False, marker="", options={})
    names = library.names.rename(columns=match_ranks(library.ranks, ranks))
    if missing := [rank for rank in ranks if rank not in names]:
        raise InputError(file, None, f"it has no rank {missing[0]}.", f"Give {', '.join(ranks)}.")
    return names[ranks]
