"""Results by true clade, from the top rank to genus: for My taxon, for search and for a classifier's page.

All are as recommended (AR). With private truth there are no clades.
"""

from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple
from urllib.parse import quote_plus
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
import pyarrow as pa
from duckdb import DuckDBPyConnection

from taxbench.registry.quoting import literal
from taxbench.reports.site.contents import Site, SiteBenchmark, SiteReadSet
from taxbench.reports.wording import FEW_QUERIES

PAGE = "my-taxon"
SHOWN = 8  # losses or confusions
LARGE = 200  # queries, beyond which a clade is large enough
COUNTS = ["correct", "named", "named_correctly", "known_correct"]

RESULTS = f"""
    SELECT lineage, taxon, taxon_rank, rank, classifier, queries, observed, known_queries, {", ".join(COUNTS)}
    FROM taxon_metrics
    WHERE {{runs}} AND setting = 'AR' AND taxon_rank IN ({{ranks}})
"""
WRONG_NAMES = """
    SELECT rank, lineage, true_taxon, coalesce(called_taxon, '(a gap in its lineage)') AS called_taxon,
        in_reference, queries, list_position([{classifiers}], classifier) - 1 AS classifier
    FROM confusions
    WHERE {runs} AND setting = 'AR'
"""
OF_CLASSIFIERS = f"""
    SELECT classifier, true_taxon, called_taxon, in_reference, queries FROM wrong_names
    WHERE rank = ?
    QUALIFY row_number() OVER (
        PARTITION BY classifier ORDER BY queries DESC, lineage, called_taxon, in_reference
    ) <= {SHOWN}
    ORDER BY queries DESC, lineage, called_taxon, in_reference
"""
# A pair of a true and a wrong name counts for every clade above the true taxon. Each is listed in JSON as its
# rank, both names, whether the reference has the true one, and the classifiers by number with their queries.
OF_CLADES = f"""
    WITH pairs AS MATERIALIZED (
        SELECT rank, string_split(lineage, ';') AS names,
            row_number() OVER (ORDER BY sum(queries) DESC, lineage, called_taxon, in_reference) AS number,
            json_array(rank, true_taxon, called_taxon, in_reference, list_sort(list([classifier, queries])))
                AS listed
        FROM wrong_names
        GROUP BY rank, lineage, true_taxon, called_taxon, in_reference
    ),
    commonest AS (
        SELECT array_to_string(clade, ';') AS lineage, min(number, {SHOWN}) AS numbers
        FROM (SELECT rank, number, names[:generate_subscripts(names, 1)] AS clade FROM pairs)
        GROUP BY clade, rank
    )
    SELECT lineage, '[' || string_agg(listed, ',' ORDER BY number) || ']'
    FROM (SELECT lineage, unnest(numbers) AS number FROM commonest)
    JOIN pairs USING (number)
    GROUP BY lineage
"""


class Taxon(NamedTuple):
    name: str
    rank: str
    parent: str
    lineage: str
    queries: int
    page: str

    @property
    def address(self) -> str:
        return f"{self.page}#taxon={quote_plus(self.lineage)}"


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
    """The reference's clades where a classifier is most behind at the lowest rank, none inside another.

    A gap counts by the square root of the clade's queries, up to LARGE. So neither chance in small
    clades fills the list, nor one clade that holds nearly everything.
    """
    found, rank = clades(read_set), read_set.ranks[-1]
    column = found.classifiers.index(classifier)
    others = [each for each in found.naming(rank) if each != column]
    rows = found.comparable
    if not others or not len(rows):
        return []
    queries = found.scored["queries"].to_numpy()[rows]
    accuracy = found.counts[rows, :, COUNTS.index("correct")] / queries[:, None]
    best = np.array(others)[accuracy[:, others].argmax(axis=1)]
    gaps = (accuracy[np.arange(len(rows)), best] - accuracy[:, column]) * np.sqrt(queries.clip(max=LARGE))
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
                f"{taxon.address}&rank={quote_plus(rank)}",
                int(queries[at]),
                float(accuracy[at, column]),
                found.classifiers[best[at]],
                float(accuracy[at, best[at]]),
            )
    return list(worst.values())


def confusions(read_set: SiteReadSet, classifier: str) -> list[Confusion]:
    """A classifier's commonest wrong names at the lowest rank."""
    return clades(read_set).confusions_of_classifiers.get(classifier, [])


def clade_ranks(benchmark: SiteBenchmark) -> list[str]:
    """The ranks down to genus, or all but the lowest where there is no genus."""
    ranks = benchmark.ranks
    return ranks[: ranks.index("genus") + 1] if "genus" in ranks else ranks[:-1] or ranks


def parent_lineage(lineage: str, name: str) -> str:
    return lineage[: -len(name)].removesuffix(";")


class CladeResults:
    """One read set's rows of `taxon_metrics` and `confusions`.

    `scored` has a row per clade and rank, in the order of lineages and then of ranks.
    `counts` has the COUNTS of each such row and classifier.
    """

    def __init__(self, read_set: SiteReadSet, connection: DuckDBPyConnection) -> None:
        self.classifiers = list(read_set.runs)
        self.ranks, self._page = read_set.ranks, f"{read_set.folder}/{PAGE}.html"
        batches = ["false"] if read_set.benchmark.about.private_truth else read_set.batches
        ranks = ", ".join(map(literal, clade_ranks(read_set.benchmark)))
        results = _table(connection, [RESULTS.format(runs=each, ranks=ranks) for each in batches]).to_pandas()
        depths = pd.Index(read_set.benchmark.ranks).get_indexer(results["rank"])
        keys = pd.factorize(results["lineage"], sort=True)[0] * len(read_set.benchmark.ranks) + depths
        _, first, rows = np.unique(keys, return_index=True, return_inverse=True)
        columns = ["lineage", "taxon", "taxon_rank", "rank", "queries", "observed", "known_queries"]
        self.scored = results[columns].iloc[first].reset_index(drop=True)
        self.counts = np.zeros((len(first), len(self.classifiers), len(COUNTS)), np.int32)
        self.counts[rows, pd.Index(self.classifiers).get_indexer(results["classifier"])] = results[COUNTS]

        names = ", ".join(map(literal, self.classifiers))
        wrong = _table(connection, [WRONG_NAMES.format(runs=each, classifiers=names) for each in batches])
        connection.register("wrong_names", wrong)
        self.confusions_of_clades: dict[str, str] = dict(connection.execute(OF_CLADES).fetchall())
        self.confusions_of_classifiers: dict[str, list[Confusion]] = defaultdict(list)
        for number, *confusion in connection.execute(OF_CLASSIFIERS, [self.ranks[-1]]).fetchall():
            self.confusions_of_classifiers[self.classifiers[number]].append(Confusion(*confusion))
        connection.unregister("wrong_names")

    @cached_property
    def taxa(self) -> dict[str, Taxon]:
        """The clades by lineage."""
        top = self.scored[self.scored["rank"] == self.scored["taxon_rank"]]
        found: dict[str, Taxon] = {}
        for lineage, name, rank, queries in zip(
            *(top[each].tolist() for each in ("lineage", "taxon", "rank", "queries")), strict=True
        ):
            parent = found.get(parent_lineage(lineage, name))
            found[lineage] = Taxon(name, rank, parent.name if parent else "", lineage, queries, self._page)
        return found

    @cached_property
    def comparable(self) -> np.ndarray:
        """The rows, at the lowest rank, of the clades that the reference has and that are not small."""
        scored = self.scored
        held = scored["lineage"][(scored["rank"] == scored["taxon_rank"]) & (scored["observed"] > 0)]
        large = (scored["rank"] == self.ranks[-1]) & (scored["queries"] >= FEW_QUERIES)
        return np.flatnonzero(large & scored["lineage"].isin(held))

    def naming(self, rank: str) -> list[int]:
        """The classifiers, by number, that give any name at a rank. No other can be the best there."""
        named = self.counts[(self.scored["rank"] == rank).to_numpy(), :, COUNTS.index("named")]
        return np.flatnonzero(named.any(axis=0)).tolist()


_found: WeakKeyDictionary[SiteReadSet, Future[CladeResults]] = WeakKeyDictionary()


def clades(read_set: SiteReadSet) -> CladeResults:
    """A read set's clades, which are read only once."""
    if read_set not in _found:
        (found := Future[CladeResults]()).set_result(CladeResults(read_set, read_set.site.connection))
        _found[read_set] = found
    return _found[read_set].result()


@contextmanager
def reading_ahead(site: Site) -> Iterator[None]:
    """Read every read set's clades on another core, while the block makes the other pages."""
    read_sets = [
        each for each in site.scored_read_sets if each.ranks and each.batches
    ]  # Both ask the registry.
    with site.connection.cursor() as cursor, ThreadPoolExecutor(1) as pool:
        _found.update({each: pool.submit(CladeResults, each, cursor) for each in read_sets})
        try:
            yield
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            cursor.interrupt()


def _table(connection: DuckDBPyConnection, queries: list[str]) -> pa.Table:
    return pa.concat_tables(connection.sql(each).to_arrow_table() for each in queries)
