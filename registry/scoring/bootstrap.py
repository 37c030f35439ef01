"""The bootstrap over whole true taxa, since errors cluster by clade.

A read set's resamples depend only on its queries. So each run is resampled once, when it is stored, and any
two runs can still be compared on the same resamples.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa
from duckdb import DuckDBPyConnection
from threadpoolctl import threadpool_limits

from taxbench.registry.bulk import append

SEED = 0
RESAMPLES = 1000

Series = tuple[str, str, str]  # setting, partition, metric
STORED: list[Series] = [
    *(
        (setting, partition, "accuracy")
        for setting in ("FP", "MP", "AR")
        for partition in ("all", "observed_everywhere", "novel_anywhere")
    ),
    ("MP", "all", "coverage"),
]

TERMS = """
SELECT run_id, pattern_id, depth, series, numerator, denominator
FROM store.verdicts
JOIN (FROM store.metric_terms JOIN (VALUES {series}) AS wanted (series, setting, partition, metric)
    USING (setting, partition, metric)) USING (setting, truth, call, correct, correct_above)
WHERE run_id IN ({runs}) AND denominator > 0
"""
CLADES = """
SELECT coalesce(lineage[{depth} + 1], taxon_id, -1) AS clade
FROM store.read_sets
JOIN store.reads USING (read_set_id)
JOIN store.queries USING (benchmark_id, query_no)
LEFT JOIN store.taxa USING (benchmark_id, taxon_id)
WHERE read_set_id = {read_set_id}
ORDER BY query_no
"""


@dataclass
class Units:
    """The taxa that are resampled: `of_query` numbers them from 0."""

    of_query: np.ndarray

    def totals(self, patterns: np.ndarray, terms: np.ndarray) -> np.ndarray:
        """Each unit's sum of terms, given each query's pattern and each pattern's terms."""
        pairs, queries = np.unique(self.of_query * len(terms) + patterns, return_counts=True)
        unit, pattern = np.divmod(pairs, len(terms))
        starts = np.flatnonzero(np.diff(unit, prepend=-1))
        return np.add.reduceat(terms[pattern] * queries[:, None].astype(np.float32), starts)


@lru_cache(maxsize=4)
def _draws(units: int) -> np.ndarray:
    """How often each resample holds each unit."""
    random = np.random.default_rng(SEED)
    draws = np.empty((RESAMPLES, units), np.float32)  # Sums of counts are exact in any order.
    for draw in draws:
        draw[:] = np.bincount(random.integers(units, size=units), minlength=units)
    return draws


def unit_depths(ranks: Sequence[str]) -> list[int]:
    """The rank that is resampled for each rank: genus from the genus down, and family above it."""
    genus = ranks.index("genus") if "genus" in ranks else max(len(ranks) - 2, 0)
    family = ranks.index("family") if "family" in ranks else max(genus - 1, 0)
    return [max(genus, family) if depth >= genus else family for depth in range(len(ranks))]


def resample(
    connection: DuckDBPyConnection, run_ids: Sequence[int], series: Sequence[Series]
) -> Iterator[tuple[pd.DataFrame, np.ndarray]]:
    """For each run, rows of `store.spreads`, and their deviations as a matrix."""
    runs = ", ".join(f"{run_id:d}" for run_id in run_ids)
    listed = ", ".join(repr((index, *each)) for index, each in enumerate(series))
    terms = connection.sql(TERMS.format(series=listed, runs=runs)).fetchnumpy()
    read_sets = connection.execute(
        "SELECT read_set_id, list(run_id ORDER BY run_id),"
        " (SELECT list(name ORDER BY depth) FROM store.ranks WHERE benchmark_id = own.benchmark_id)"
        f" FROM store.run_names AS own WHERE run_id IN ({runs}) GROUP BY read_set_id, benchmark_id ORDER BY 1"
    ).fetchall()
    for read_set_id, own_runs, ranks in read_sets:
        depths = np.array(unit_depths(ranks))
        units = {depth: _units(connection, read_set_id, depth) for depth in np.unique(depths)}
        keys = pd.DataFrame(
            [(depth, *each) for depth in range(len(ranks)) for each in series],
            columns=["depth", "setting", "partition", "metric"],
        )
        for run_id in own_runs:
            query = f"SELECT pattern_id FROM store.answers WHERE run_id = {run_id} ORDER BY query_no"
            patterns = connection.sql(query).fetchnumpy()["pattern_id"]
            matrix = _matrix(terms, run_id, (patterns.max() + 1, len(ranks), len(series), 2))
            parts = [_spread(unit, patterns, matrix[:, depths == depth]) for depth, unit in units.items()]
            columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
            deviations = columns.pop("deviations")
            yield keys.assign(run_id=run_id, **columns), deviations


def store_spreads(connection: DuckDBPyConnection, first: int, last: int) -> None:
    with threadpool_limits(1):  # The products are small, and idle BLAS threads would spin against DuckDB's.
        runs = list(resample(connection, range(first, last + 1), STORED))
    if not runs:
        return
    rows, deviations = pd.concat(rows for rows, _ in runs), np.concatenate([matrix for _, matrix in runs])
    kept = ((rows["partition"] == "all") & (rows["metric"] == "accuracy")).to_numpy()
    offsets = np.append(0, np.cumsum(kept) * RESAMPLES).astype(np.int32)
    lists = pa.ListArray.from_arrays(offsets, deviations[kept].ravel(), mask=pa.array(~kept))
    table = pa.Table.from_pandas(rows, preserve_index=False).append_column("deviations", lists)
    append(connection, "spreads", table)


def _units(connection: DuckDBPyConnection, read_set_id: int, depth: int) -> Units:
    clades = connection.sql(CLADES.format(depth=depth, read_set_id=read_set_id)).fetchnumpy()["clade"]
    return Units(pd.factorize(clades)[0])


def _matrix(terms: dict, run_id: int, shape: tuple[int, ...]) -> np.ndarray:
    """One run's terms by pattern, rank and series, as numerator and denominator."""
    own = np.flatnonzero(terms["run_id"] == run_id)
    matrix = np.zeros(shape, np.float32)
    cells = tuple(terms[name][own] for name in ("pattern_id", "depth", "series"))
    matrix[cells] = np.column_stack([terms["numerator"][own], terms["denominator"][own]])
    return matrix


def _spread(units: Units, patterns: np.ndarray, terms: np.ndarray) -> dict[str, np.ndarray]:
    totals = units.totals(patterns, terms.reshape(len(terms), -1))
    drawn = (totals.T @ _draws(len(totals)).T).astype(float)
    above, below = totals[:, 0::2].astype(float), totals[:, 1::2].astype(float)
    with np.errstate(invalid="ignore", divide="ignore"):
        # A resample with no query in the partition has no value, and is left out.
        deviations = drawn[0::2] / drawn[1::2] - (above.sum(axis=0) / below.sum(axis=0))[:, None]
        deviations = np.nan_to_num(deviations / np.sqrt((drawn[1::2] > 0).sum(axis=1, keepdims=True)))
        return {
            "numerator": above.sum(axis=0).astype(int),
            "denominator": below.sum(axis=0).astype(int),
            "taxa": (below > 0).sum(axis=0),
            "effective_taxa": below.sum(axis=0) ** 2 / (below**2).sum(axis=0),
            "standard_error": np.linalg.norm(deviations, axis=1),
            "deviations": deviations.astype(np.float32),
        }
