"""What the reads add up to: the taxa found, those that cannot be told apart, and work for the library.

Each list is made from `read_table`, has the `sequences` and any `reads` of each entry, and is sorted by them.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from taxbench.analysis.assignment.result import Stop
from taxbench.benchmarks.audit.search import IMPRECISE, MISLABEL, imprecise_names
from taxbench.benchmarks.prepare.library import PreparedLibrary
from taxbench.ingest.references.checklist import Checklist
from taxbench.ingest.references.library import Library
from taxbench.reports.assignment.reads import SEPARATOR, genus_of

CHECKED_REFERENCES = 200  # those nearest to the most reads
VARIANT, NEAR = 99, 90  # percent identity
LONE_SHARE = 0.01  # of the reads: a name with one reference is worth a look if it has this many


def taxa_found(reads: pd.DataFrame) -> pd.DataFrame:
    """Each lowest name, with the facts of its commonest sequence, or else of its surest."""
    facts = ["probability", "identity", "on_checklist", "likeliest", "likeliest_probability", "alternatives"]
    surest = _commonest_first(reads.sort_values("probability", ascending=False, kind="stable"))
    return _grouped(surest, ["name", "rank"], facts).dropna(subset="name")


def inseparable(reads: pd.DataFrame) -> pd.DataFrame:
    """Each set of taxa that fit some reads equally well, and the `name` that its commonest read was given."""
    tied = _commonest_first(reads[reads["alternatives"] != ""])
    return _grouped(tied, ["alternatives"], ["name", "rank", "alternatives_on_checklist"])


def references_to_add(
    reads: pd.DataFrame, prepared: PreparedLibrary, checklist: Checklist | None
) -> pd.DataFrame:
    """The taxa within which reads are novel, each with its commonest such read as an `example`.

    A read within about 1% of a reference is left out, as it may be a variant of it or a sequencing error.
    """
    novel = _commonest_first(reads[(reads["stop"] == Stop.NOVEL) & ~(reads["identity"] >= VARIANT)])
    table = _grouped(
        novel.assign(example=novel.index),
        ["name", "rank"],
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
    """The `id`, `name`, `finding` and `detail` of references that may spoil the names of reads near them."""
    near = reads[reads["identity"] >= NEAR].reset_index(drop=True).rename(columns={"nearest": "id"})
    used = _grouped(near, ["id"], ["nearest_name"]).head(CHECKED_REFERENCES)
    findings = prepared.findings(pd.Index(prepared.library.records["id"]).get_indexer(used["id"]))
    parts = [
        used.merge(findings[findings["finding"] == MISLABEL], on="id"),
        _imprecise_ties(near, prepared.library),
        _lone_references(near, prepared.library),
    ]
    table = pd.concat(parts).drop_duplicates("id").rename(columns={"nearest_name": "name"})
    return table.sort_values(_weight(table), ascending=False, kind="stable", ignore_index=True)


def _imprecise_ties(reads: pd.DataFrame, library: Library) -> pd.DataFrame:
    """References such as "Perca sp. 3", where only they keep a read from having one species."""
    rows = np.flatnonzero(imprecise_names(library.names))
    ids = dict(zip(library.names.iloc[rows, -1], library.records["id"].iloc[rows], strict=True))
    tied = reads[reads["stop"] == Stop.SEVERAL]
    names = tied["alternatives"].astype("str").str.split(SEPARATOR)
    one_precise = np.array([sum(name not in ids for name in each) == 1 for each in names], bool)
    tied = tied.assign(nearest_name=names)[one_precise].explode("nearest_name")
    tied = tied.assign(id=tied["nearest_name"].map(ids)).dropna(subset="id")
    detail = "its name is imprecise, and it ties with a species that might otherwise be named"
    return _grouped(tied, ["id"], ["nearest_name"]).assign(finding=IMPRECISE, detail=detail)


def _lone_references(reads: pd.DataFrame, library: Library) -> pd.DataFrame:
    """References that are the only one of a taxon that many reads are named after."""
    lowest = library.ranks[-1]
    references = library.names[lowest].value_counts()
    lone = reads[(reads["rank"] == lowest) & reads["name"].isin(references.index[references == 1])]
    lone = _grouped(lone[lone["name"] == lone["nearest_name"]], ["id"], ["nearest_name"])
    common = lone[_weight(lone)] >= LONE_SHARE * (reads["reads"].sum() if "reads" in reads else len(reads))
    return lone[common].assign(finding="only-reference", detail=f"it is the only reference of its {lowest}")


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
