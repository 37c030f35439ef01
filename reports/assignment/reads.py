"""A row per read: its last name, why it stops there, and what the checklist and the counts say of it."""

import numpy as np
import pandas as pd

from taxbench.analysis.assignment.result import Assignment, Stop
from taxbench.ingest.counts import SampleCounts
from taxbench.ingest.references.checklist import Checklist
from taxbench.ingest.references.library import Library
from taxbench.taxonomy.spelling import name_key

SEPARATOR = "; "  # between names in one cell


def read_table(
    assignment: Assignment, counts: SampleCounts | None, checklist: Checklist | None
) -> pd.DataFrame:
    """`name`, `rank` and `probability` are of the lowest name kept. `likeliest` is the name at `stop_rank`.

    Only counts add `reads` and `samples`.
    """
    kept, reads = assignment.kept.to_numpy(), assignment.reads
    last = (np.arange(len(kept)), kept.shape[1] - 1 - kept[:, ::-1].argmax(axis=1))
    following = (last[0], kept.argmin(axis=1))
    lowest = {
        "name": pd.array(assignment.candidates.to_numpy(object)[last], dtype="str"),
        "rank": pd.array(np.array(assignment.ranks)[last[1]], dtype="str"),
        "probability": assignment.probability.to_numpy()[last],
    }
    table = pd.DataFrame(lowest, index=reads.index)
    table.loc[~kept.any(axis=1)] = np.nan
    for column in ("stop", "stop_rank", "novel_probability"):
        table[column] = reads[column]
    table["likeliest"] = pd.array(assignment.candidates.to_numpy(object)[following], dtype="str")
    table["likeliest_probability"] = assignment.probability.to_numpy()[following]
    table.loc[kept[:, -1], ["likeliest", "likeliest_probability"]] = np.nan
    # Taxa that are equally far from a novel read are no tie.
    tied = kept[:, -1] | (reads["stop"] == Stop.SEVERAL)
    alternatives = [
        sorted(each) if tie else [] for each, tie in zip(reads["alternatives"], tied, strict=True)
    ]
    table["alternatives"] = [SEPARATOR.join(each) for each in alternatives]
    if checklist:
        listed = listed_species(checklist, assignment.prepared.library)
        table["on_checklist"] = _on_checklist(table, listed, checklist)
        table["alternatives_on_checklist"] = [
            SEPARATOR.join(name for name in each if name in listed) for each in alternatives
        ]
    for column in ("nearest", "nearest_name", "identity"):
        table[column] = reads[column]
    if counts:
        table["reads"], table["samples"] = counts.totals, (counts.values > 0).sum(axis=0)
    return table


def listed_species(checklist: Checklist, library: Library) -> set[str]:
    """The library's names for the species of the checklist."""
    if len(checklist.missing(library)) == len(checklist.species):
        return set()
    return set(library.names["species"][checklist.marks(library)].unique())


def genus_of(name: str) -> str:
    return name_key(name).partition(" ")[0]


def _on_checklist(table: pd.DataFrame, species: set[str], checklist: Checklist) -> pd.Series:
    """A list of species says nothing of a name above genus."""
    genera = set(map(genus_of, checklist.species))
    names, ranks = table["name"].fillna(""), table["rank"]
    listed = np.where(ranks == "genus", names.map(genus_of).isin(genera), names.isin(species))
    return pd.Series(np.where(listed, "yes", "no"), table.index).where(ranks.isin(["genus", "species"]))


def disagreements(assignment: Assignment) -> pd.DataFrame:
    """Each read at the highest rank where classifiers give different names, with the name that was kept."""
    parts, open_reads = [], pd.Series(True, assignment.ids)
    for rank, kept in assignment.names.astype("str").items():
        names = pd.DataFrame(
            {key: each[rank].astype("str") for key, each in assignment.by_classifier.items()}
        )
        first = names.bfill(axis=1).iloc[:, 0]
        differ = open_reads & (names.notna() & names.ne(first, axis=0)).any(axis=1)
        parts.append(pd.concat([pd.DataFrame({"rank": rank, "kept": kept}), names], axis=1)[differ])
        open_reads &= ~differ
    return pd.concat(parts).rename_axis("query_id").reset_index()
