"""Two classifiers side by side, on the same resamples."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from duckdb import DuckDBPyConnection

from taxbench.common.errors import TaxbenchError
from taxbench.common.paths import PathLike
from taxbench.common.printable import Printable
from taxbench.registry.database import reading
from taxbench.registry.lookup import SETTINGS, ReadSetKey, find_read_set, one_of, refuse_mock
from taxbench.registry.mixes import BALANCED, NovelShare, checked_share, sql_share
from taxbench.registry.quoting import literal
from taxbench.registry.scoring.bootstrap import resample
from taxbench.registry.scoring.units import unit_depths

METRICS = {
    "all": "accuracy",
    "observed_everywhere": "accuracy",
    "novel_anywhere": "accuracy",
    "observed_taxa": "marginal_recall",
    "novel_taxa": "marginal_recall",
}

DIFFERENCES = """
WITH balanced AS (
    SELECT a.depth, 'mixed' AS partition, 'balanced_accuracy' AS metric, a.mix AS a, b.mix AS b,
        a.queries AS a_calls, b.queries AS b_calls, a.effective_taxa AS a_taxa, b.effective_taxa AS b_taxa,
        store.pair_error(a.novel_weight, gap) AS standard_error
    FROM (FROM store.ordered([{share}]) WHERE run_id = {a} AND setting = {setting}) AS a
    JOIN (FROM store.ordered([{share}]) WHERE run_id = {b}) AS b USING (setting, rank)
    JOIN (FROM store.pairs WHERE a_id = least({a}, {b}) AND b_id = greatest({a}, {b})) USING (setting, rank)
)
SELECT depth, partition, metric, a, b, a - b AS difference,
    store.clamp(-1, a - b - reach, 1) AS low, store.clamp(-1, a - b + reach, 1) AS high, a_calls, b_calls
FROM (
    SELECT *, standard_error * (store.margin(0.025, a_taxa) + store.margin(0.025, b_taxa)) / 2 AS reach
    FROM (FROM by_partition UNION ALL BY NAME FROM balanced)
)
ORDER BY depth, list_position({partitions}, partition)
"""
TAXA = """
SELECT taxon, lineage, max(queries) AS queries,
    max(correct) FILTER (classifier = $a) AS a_correct,
    max(correct) FILTER (classifier = $b) AS b_correct,
    a_correct - b_correct AS difference
FROM taxon_metrics
WHERE {read_set} AND classifier IN ($a, $b) AND setting = $setting AND rank = $rank
    AND taxon_rank = $taxon_rank
GROUP BY taxon, lineage
HAVING difference <> 0
ORDER BY abs(difference) DESC, taxon, lineage
LIMIT $top
"""


@dataclass
class Comparison(Printable):
    """`differences` has a row per rank and partition: A less B, with its 95% interval.

    Its partition `mixed` has the balanced accuracy that orders the leaderboard, under AR and FP.
    `taxa` are the true taxa at `taxon_rank` in which the number of correct calls at `rank` differs most.
    """

    read_set: ReadSetKey
    differences: pd.DataFrame
    rank: str
    taxon_rank: str
    taxa: pd.DataFrame
    a: str
    b: str
    setting: str

    tables = ("differences", "taxa")

    def __str__(self) -> str:
        return (
            f"a = {self.a}, b = {self.b}, on {self.read_set}, under {self.setting}, with paired 95% intervals"
        )


def compare(
    a: str,
    b: str,
    *,
    benchmark: str,
    reads: str | None = None,
    alphabet: str | None = None,
    setting: str = "AR",
    novel_share: NovelShare = BALANCED,
    rank: str | None = None,
    taxon_rank: str | None = None,
    top: int = 10,
    db: PathLike | None = None,
) -> Comparison:
    """Compare two classifiers on one read set. `rank` and `taxon_rank` are for the list of taxa."""
    setting = one_of(setting.upper(), SETTINGS, "setting")
    share = checked_share(novel_share)
    with reading(db) as connection:
        refuse_mock(connection, benchmark, "A comparison")
        read_set = find_read_set(connection, benchmark, reads, alphabet)
        query = f"SELECT DISTINCT classifier, run_id FROM store.run_ranks WHERE {read_set.where} ORDER BY 1"
        runs = dict(connection.execute(query).fetchall())
        run_ids = [runs[one_of(name, list(runs), f"classifier on {read_set}")] for name in (a, b)]
        if a == b:
            raise TaxbenchError(f'Both classifiers are "{a}".\nName two different ones.')
        rank = read_set.rank(rank)
        depth = read_set.ranks.index(rank)
        taxon_rank = read_set.rank(
            taxon_rank or read_set.ranks[min(unit_depths(read_set.ranks)[depth], depth)]
        )
        if read_set.ranks.index(taxon_rank) > depth:
            raise TaxbenchError(
                f"The taxa are listed at {taxon_rank}, below {rank}.\nChoose a higher rank for them."
            )
        chosen = {"a": a, "b": b, "setting": setting, "rank": rank, "taxon_rank": taxon_rank, "top": top}
        taxa = connection.execute(TAXA.format(read_set=read_set.where), chosen).df()
        differences = _differences(connection, run_ids, setting, share)
    differences.insert(0, "rank", [read_set.ranks[depth] for depth in differences.pop("depth")])
    return Comparison(read_set, differences, rank, taxon_rank, taxa, a, b, setting)


def _differences(
    connection: DuckDBPyConnection, run_ids: list[int], setting: str, share: float | None
) -> pd.DataFrame:
    columns = resample(connection, run_ids, [(setting, *each) for each in METRICS.items()])
    deviations, spreads = columns.pop("deviations"), pd.DataFrame(columns)
    a, b = (columns["run_id"] == run_id for run_id in run_ids)
    pairs = spreads.loc[a, ["depth", "partition", "metric"]].reset_index(drop=True)
    pairs["standard_error"] = np.linalg.norm(deviations[a] - deviations[b], axis=1)
    for name, chosen in {"a": a, "b": b}.items():
        rows = spreads[chosen].reset_index()
        pairs[name] = rows["numerator"] / rows["denominator"]
        pairs[f"{name}_calls"], pairs[f"{name}_taxa"] = rows["denominator"], rows["effective_taxa"]
    connection.register("by_partition", pairs)
    query = DIFFERENCES.format(
        a=run_ids[0], b=run_ids[1], setting=literal(setting), share=sql_share(share), partitions=list(METRICS)
    )
    return connection.sql(query).df()
