"""What the reads add up to: the taxa found, those that cannot be told apart, and work for the library.

Each list is made from `read_table`, has the `sequences` and any `reads` of each entry, and is sorted by them.
"""

from collections import defaultdict
from collections.abc import Sequence

import pandas as pd

from taxbench.analysis.assignment.result import Stop
from taxbench.benchmarks.prepare.library import PreparedLibrary
from taxbench.ingest.references.checklist import Checklist
from taxbench.reports.assignment.reads import SEPARATOR, genus_of

CHECKED_REFERENCES = 200  # those nearest to the most reads
LONE_SHARE = 0.01  # of all reads: a name with one reference is worth a look if it has this many


def taxa_found(reads: pd.DataFrame) -> pd.DataFrame:
    """Each lowest name, with the `probability` and `identity` of its surest sequence."""
    surest = reads.sort_values("probability", ascending=False, kind="stable")
    return _grouped(surest, ["name", "rank"], ["probability", "identity", "on_checklist"]).dropna(
        subset="name"
    )


def inseparable(reads: pd.DataFrame) -> pd.DataFrame:
    """Each set of taxa that fit some reads equally well, and the `name` that its commonest read was given."""
    tied = _commonest_first(reads[reads["alternatives"] != ""])
    return _grouped(tied, ["alternatives"], ["name", "rank", "alternatives_on_checklist"])


def references_to_add(
    reads: pd.DataFrame, prepared: PreparedLibrary, checklist: Checklist | None
) -> pd.DataFrame:
    """The taxa within which reads are novel, each with its commonest such read as an `example`."""
    novel = _commonest_first(reads[reads["stop"] == Stop.NOVEL])
    table = _grouped(
        novel.assign(example=novel.index),
        ["name", "rank", "stop_rank"],
        ["example", "nearest_name", "identity"],
    )
    if checklist:
        missing = defaultdict(list)
        for species in checklist.missing(prepared.library):
            missing[genus_of(species)].append(species)
        genera = table["name"].where(table["rank"] == "genus", "")
        table["listed_without_reference"] = [SEPARATOR.join(missing[genus_of(each)]) for each in genera]
    return table


def references_to_check(reads: pd.DataFrame, prepared: PreparedLibrary) -> pd.DataFrame:
    """References nearest to many reads that the audit doubts, and then those on which a common name rests."""
    library = prepared.library
    used = _grouped(reads.dropna(subset="nearest"), ["nearest"], ["nearest_name"]).head(CHECKED_REFERENCES)
    rows = pd.Index(library.records["id"]).get_indexer(used["nearest"])
    doubted = prepared.findings(rows).drop_duplicates("id").set_index("id")

    lowest = library.ranks[-1]
    references = library.names[lowest].value_counts()
    lone = reads[(reads["rank"] == lowest) & reads["name"].isin(references.index[references == 1])]
    lone = _grouped(lone[lone["name"] == lone["nearest_name"]], ["nearest"], ["nearest_name"])
    all_reads = reads["reads"].sum() if "reads" in reads else len(reads)
    lone = lone[(lone[_weight(lone)] >= LONE_SHARE * all_reads) & ~lone["nearest"].isin(doubted.index)]
    parts = [
        used.join(doubted, on="nearest", how="inner"),
        lone.assign(finding="only reference", detail=f"no other sequence backs the name of this {lowest}"),
    ]
    return pd.concat(parts, ignore_index=True).rename(columns={"nearest": "id", "nearest_name": "name"})


def _weight(table: pd.DataFrame) -> str:
    return "reads" if "reads" in table else "sequences"


def _commonest_first(reads: pd.DataFrame) -> pd.DataFrame:
    return reads.sort_values("reads", ascending=False, kind="stable") if "reads" in reads else reads


def _grouped(reads: pd.DataFrame, keys: list[str], of_first: Sequence[str]) -> pd.DataFrame:
    """A row per group, with such of the columns `of_first` as there are from its first read."""
    groups = reads.groupby(keys, dropna=False, observed=True, sort=False)
    table = groups[[each for each in of_first if each in reads]].first(skipna=False)
    table["sequences"] = groups.size().to_numpy()
    if "reads" in reads:
        table["reads"] = groups["reads"].sum().to_numpy()
    return table.reset_index().sort_values(_weight(table), ascending=False, kind="stable", ignore_index=True)
