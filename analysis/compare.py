"""Two classifiers side by side, on the same resamples."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from duckdb import DuckDBPyConnection

from taxbench.common.errors import TaxbenchError
from taxbench.common.paths import PathLike
from taxbench.registry.database import reading
from taxbench.registry.lookup import SETTINGS, ReadSetKey, find_read_set, one_of
from taxbench.registry.scoring.bootstrap import resample, unit_depths

METRICS = {
    "all": "accuracy",
    "observed_everywhere": "accuracy",
    "novel_anywhere": "accuracy",
    "observed_taxa": "marginal_recall",
    "novel_taxa": "marginal_recall",
}

DIFFERENCES = """
SELECT rank, partition, metric, a, b, a - b AS difference,
    a - b - margin * standard_error AS low, a - b + margin * standard_error AS high, a_calls, b_calls
FROM (SELECT *, (store.margin(0.025, a_taxa) + store.margin(0.025, b_taxa)) / 2 AS margin FROM pairs)
"""
TAXA = """
SELECT taxon, lineage, a.queries, a.correct AS a_correct, b.correct AS b_correct,
    a.correct - b.correct AS difference
FROM (FROM taxon_metrics WHERE {read_set} AND classifier = $a) AS a
JOIN (FROM taxon_metrics WHERE {read_set} AND classifier = $b) AS b
    USING (setting, rank, taxon_rank, taxon, lineage)
WHERE setting = $setting AND rank = $rank AND taxon_rank = $taxon_rank AND a.correct <> b.correct
ORDER BY abs(difference) DESC, taxon, lineage
LIMIT $top
"""


@dataclass
class Comparison:
    """`differences` has a row per rank and partition: A less B, with its 95% interval.

    `taxa` are the true taxa at `taxon_rank` in which the number of correct calls at `rank` differs most.
    """

    read_set: ReadSetKey
    differences: pd.DataFrame
    rank: str
    taxon_rank: str
    taxa: pd.DataFrame


def compare(
    a: str,
    b: str,
    *,
    benchmark: str,
    reads: str | None = None,
    alphabet: str | None = None,
    setting: str = "AR",
    rank: str | None = None,
    taxon_rank: str | None = None,
    top: int = 10,
    db: PathLike | None = None,
) -> Comparison:
    """Compare two classifiers on one read set. `rank` and `taxon_rank` are for the list of taxa."""
    setting = one_of(setting.upper(), SETTINGS, "setting")
    with reading(db) as connection:
        read_set = find_read_set(connection, benchmark, reads, alphabet)
        query = f"SELECT DISTINCT classifier, run_id FROM store.board WHERE {read_set.where} ORDER BY 1"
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
        return Comparison(
            read_set, _differences(connection, read_set, run_ids, setting), rank, taxon_rank, taxa
        )


def _differences(
    connection: DuckDBPyConnection, read_set: ReadSetKey, run_ids: list[int], setting: str
) -> pd.DataFrame:
    series = [(setting, partition, metric) for partition, metric in METRICS.items()]
    spreads = {
        rows["run_id"][0]: (rows, deviations) for rows, deviations in resample(connection, run_ids, series)
    }
    (a, a_deviations), (b, b_deviations) = (spreads[run_id] for run_id in run_ids)
    pairs = a[["partition", "metric"]].assign(
        rank=[read_set.ranks[depth] for depth in a["depth"]],
        standard_error=np.linalg.norm(a_deviations - b_deviations, axis=1),
    )
    for name, rows in {"a": a, "b": b}.items():
        pairs[name] = rows["numerator"] / rows["denominator"]
        pairs[f"{name}_calls"], pairs[f"{name}_taxa"] = rows["denominator"], rows["effective_taxa"]
    connection.register("pairs", pairs)
    return connection.sql(DIFFERENCES).df()
