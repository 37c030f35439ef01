"""Results by true clade, from the top rank to genus: for My taxon, for search and for a classifier's page.

All are as recommended (AR). With private truth there are no clades.
"""

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple
from urllib.parse import urlencode
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from taxbench.registry.quoting import literal
from taxbench.reports.site.contents import SiteBenchmark, SiteReadSet
from taxbench.reports.wording import FEW_QUERIES

PAGE = "my-taxon"
SHOWN = 8  # losses or confusions
COUNTS = ["correct", "named", "named_correctly", "known_correct"]

RESULTS = f"""
    SELECT lineage, taxon, taxon_rank, rank, classifier, queries, known_queries, {", ".join(COUNTS)}
    FROM taxon_metrics
    WHERE {{read_set}} AND setting = 'AR' AND taxon_rank IN ({{ranks}})
"""
CONFUSIONS = """
    SELECT rank, lineage, true_taxon, coalesce(called_taxon, '(a gap in its lineage)') AS called_taxon,
        classifier, in_reference, queries
    FROM confusions
    WHERE {read_set} AND setting = 'AR'
"""


class Taxon(NamedTuple):
    name: str
    rank: str
    parent: str
    lineage: str
    queries: int
    address: str


class Loss(NamedTuple):
    """A clade where a classifier is behind the best of the others."""

    taxon: str
    rank: str
    parent: str
    address: str
    queries: int
    accuracy: float
    best: str
    best_accuracy: float


class Confusion(NamedTuple):
    true_taxon: str
    called_taxon: str
    in_reference: bool
    queries: int


def addresses(benchmark: SiteBenchmark) -> list[Taxon]:
    """Each clade of a benchmark's queries, with its address on the first read set that has it."""
    found: dict[str, Taxon] = {}
    for read_set in benchmark.scored_read_sets:
        found |= {lineage: each for lineage, each in clades(read_set).taxa.items() if lineage not in found}
    return list(found.values())


def losses(read_set: SiteReadSet, classifier: str) -> list[Loss]:
    """The clades where a classifier is furthest behind at the lowest rank, none of them inside another."""
    found, rank = clades(read_set), read_set.ranks[-1]
    column = found.classifiers.index(classifier)
    others = [each for each in found.naming(rank) if each != column]
    rows = np.flatnonzero((found.scored["rank"] == rank) & (found.scored["queries"] >= FEW_QUERIES))
    if not others or not len(rows):
        return []
    queries = found.scored["queries"].to_numpy()[rows]
    accuracy = found.counts[rows, :, COUNTS.index("correct")] / queries[:, None]
    best = np.array(others)[accuracy[:, others].argmax(axis=1)]
    gaps = accuracy[np.arange(len(rows)), best] - accuracy[:, column]
    worst: dict[str, Loss] = {}
    for at in np.argsort(-gaps, kind="stable"):
        if gaps[at] <= 0 or len(worst) == SHOWN:
            break
        taxon = found.taxa[found.scored["lineage"].iat[rows[at]]]
        path = f"{taxon.lineage};"
        if not any(path.startswith(other) or other.startswith(path) for other in worst):
            worst[path] = Loss(
                taxon.name,
                taxon.rank,
                taxon.parent,
                f"{taxon.address}&{urlencode({'rank': rank})}",
                int(queries[at]),
                float(accuracy[at, column]),
                found.classifiers[best[at]],
                float(accuracy[at, best[at]]),
            )
    return list(worst.values())


def confusions(read_set: SiteReadSet, classifier: str) -> list[Confusion]:
    """A classifier's commonest wrong names at the lowest rank."""
    return clades(read_set).commonest_confusions.get(classifier, [])


def clade_ranks(benchmark: SiteBenchmark) -> list[str]:
    """The ranks down to genus, or all but the lowest where there is no genus."""
    ranks = benchmark.ranks
    return ranks[: ranks.index("genus") + 1] if "genus" in ranks else ranks[:-1] or ranks


def parent_lineage(lineage: str, name: str) -> str:
    return lineage[: -len(name)].removesuffix(";")


class Clades:
    """One read set's rows of `taxon_metrics` and `confusions`.

    `scored` has a row per clade and rank, in the order of lineages and then of ranks.
    `counts` has the COUNTS of each such row and classifier.
    """

    def __init__(self, read_set: SiteReadSet) -> None:
        self.classifiers = list(read_set.runs)
        self.ranks, self._page = read_set.ranks, f"{read_set.folder}/{PAGE}.html"
        ranks = ", ".join(map(literal, clade_ranks(read_set.benchmark)))
        results = _frame(read_set, RESULTS.replace("{ranks}", ranks))
        depths = pd.Index(read_set.benchmark.ranks).get_indexer(results["rank"])
        keys = pd.factorize(results["lineage"], sort=True)[0] * len(read_set.benchmark.ranks) + depths
        _, first, rows = np.unique(keys, return_index=True, return_inverse=True)
        columns = ["lineage", "taxon", "taxon_rank", "rank", "queries", "known_queries"]
        self.scored = results[columns].iloc[first].reset_index(drop=True)
        self.counts = np.zeros((len(first), len(self.classifiers), len(COUNTS)), np.int32)
        self.counts[rows, pd.Index(self.classifiers).get_indexer(results["classifier"])] = results[COUNTS]
        wrong = _frame(read_set, CONFUSIONS)
        order = ["queries", "lineage", "called_taxon", "classifier", "in_reference"]
        self.confusions = wrong.sort_values(order, ascending=[False, True, True, True, True])

    @cached_property
    def taxa(self) -> dict[str, Taxon]:
        """The clades by lineage."""
        top = self.scored[self.scored["rank"] == self.scored["taxon_rank"]]
        found: dict[str, Taxon] = {}
        for lineage, name, rank, queries in zip(
            *(top[each].tolist() for each in ("lineage", "taxon", "rank", "queries")), strict=True
        ):
            parent = found.get(parent_lineage(lineage, name))
            address = f"{self._page}#{urlencode({'taxon': lineage})}"
            found[lineage] = Taxon(name, rank, parent.name if parent else "", lineage, queries, address)
        return found

    @cached_property
    def commonest_confusions(self) -> dict[str, list[Confusion]]:
        lowest = self.confusions[self.confusions["rank"] == self.ranks[-1]].groupby("classifier").head(SHOWN)
        found = defaultdict(list)
        for classifier, *confusion in lowest[["classifier", *Confusion._fields]].itertuples(index=False):
            found[classifier].append(Confusion(*confusion))
        return found

    def naming(self, rank: str) -> list[int]:
        """The classifiers, by number, that give any name at a rank. No other can be the best there."""
        named = self.counts[(self.scored["rank"] == rank).to_numpy(), :, COUNTS.index("named")]
        return np.flatnonzero(named.any(axis=0)).tolist()


_found: WeakKeyDictionary[SiteReadSet, Clades] = WeakKeyDictionary()


def clades(read_set: SiteReadSet) -> Clades:
    """A read set's clades, which are read only once."""
    if read_set not in _found:
        _found[read_set] = Clades(read_set)
    return _found[read_set]


def _frame(read_set: SiteReadSet, query: str) -> pd.DataFrame:
    connection = read_set.site.connection
    batches = ["false"] if read_set.benchmark.about.private_truth else read_set.batches
    tables = (connection.sql(query.replace("{read_set}", each, 1)).to_arrow_table() for each in batches)
    return pd.concat([table.to_pandas() for table in tables], ignore_index=True)
