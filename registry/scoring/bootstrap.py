"""The bootstrap over whole true taxa, since errors cluster by clade.

A read set's resamples depend only on its queries. So each run is resampled once, when it is stored, and any
two runs, or a run's known and novel queries, can still be compared on the same resamples.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import product

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection
from threadpoolctl import threadpool_limits

from taxbench.registry.bulk import append
from taxbench.registry.scoring.units import Units, choose_units, effective_taxa

SEED = 0
RESAMPLES = 1000

MetricKey = tuple[str, str, str]  # setting, partition, metric
Columns = dict[str, np.ndarray]
GROUPS = ("all", "observed_everywhere", "novel_anywhere")
STORED: list[MetricKey] = [
    *product(("FP", "MP", "AR"), GROUPS, ("accuracy",)),
    ("MP", "all", "coverage"),
]

TERMS = """
SELECT run_id, pattern_id, depth, position, numerator, denominator
FROM store.verdicts
JOIN (FROM store.metric_terms JOIN (VALUES {metrics}) AS wanted (position, setting, partition, metric)
    USING (setting, partition, metric)) USING (setting, truth, call, correct, correct_above)
WHERE run_id IN ({runs}) AND denominator > 0
"""
READ_SETS = """
SELECT read_set_id, list(run_id ORDER BY run_id),
    (SELECT list(name ORDER BY depth) FROM store.ranks WHERE benchmark_id = read_sets.benchmark_id)
FROM store.runs
JOIN store.read_sets USING (read_set_id)
WHERE run_id IN ({runs})
GROUP BY read_set_id, benchmark_id
ORDER BY read_set_id
"""
PATTERNS = "SELECT pattern_id FROM store.answers WHERE run_id IN ({runs}) ORDER BY run_id, query_no"


def store_spreads(connection: DuckDBPyConnection, first: int, last: int) -> None:
    """Fill `store.spreads` and `store.resamples` for the runs with ids from `first` to `last`."""
    with threadpool_limits(1):  # The products are small, and idle BLAS threads would spin against DuckDB's.
        rows = resample(connection, range(first, last + 1), STORED)
    if not rows:
        return
    deviations = rows.pop("deviations")
    append(connection, "spreads", pa.table(rows))

    overall, known, novel = ((rows["metric"] == "accuracy") & (rows["partition"] == each) for each in GROUPS)
    keys = {name: rows[name][overall] for name in ("run_id", "setting", "depth")}
    placed = keys["setting"] != "MP"
    vectors = {
        "deviations": _lists(deviations[overall], np.full_like(placed, True)),
        "known_deviations": _lists(deviations[known], placed),
        "novel_deviations": _lists(deviations[novel], placed),
    }
    append(connection, "resamples", pa.table(keys | vectors))


def resample(connection: DuckDBPyConnection, run_ids: Sequence[int], metrics: Sequence[MetricKey]) -> Columns:
    """The columns of `store.spreads` for any metrics, and `deviations`, with a column for each resample."""
    parts = list(_resample(connection, run_ids, metrics))
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]} if parts else {}


def _lists(matrix: np.ndarray, kept: np.ndarray) -> pa.ListArray:
    offsets = np.append(0, np.cumsum(kept) * RESAMPLES).astype(np.int32)
    return pa.ListArray.from_arrays(offsets, matrix[kept].ravel(), mask=pa.array(~kept))


def _resample(
    connection: DuckDBPyConnection, run_ids: Sequence[int], metrics: Sequence[MetricKey]
) -> Iterator[Columns]:
    listed = ", ".join(repr((position, *each)) for position, each in enumerate(metrics))
    terms = connection.sql(TERMS.format(metrics=listed, runs=_listed(run_ids))).fetchnumpy()
    for read_set_id, runs, ranks in connection.execute(READ_SETS.format(runs=_listed(run_ids))).fetchall():
        chosen = choose_units(connection, read_set_id, ranks)
        answers = connection.sql(PATTERNS.format(runs=_listed(runs))).fetchnumpy()["pattern_id"]
        for run_id, patterns in zip(runs, np.split(answers, len(runs)), strict=True):
            matrix = _matrix(terms, run_id, (patterns.max() + 1, len(ranks), len(metrics), 2))
            for units in chosen:
                yield _keys(run_id, units, metrics) | _spread(units, patterns, matrix[:, units.scored_depths])


def _listed(run_ids: Sequence[int]) -> str:
    return ", ".join(f"{run_id:d}" for run_id in run_ids)


def _keys(run_id: int, units: Units, metrics: Sequence[MetricKey]) -> Columns:
    names = ("run_id", "unit_depth", "depth", "setting", "partition", "metric", "too_small")
    rows = [
        (run_id, units.depth, depth, setting, partition, metric, (depth, partition) in units.too_small)
        for depth in units.scored_depths
        for setting, partition, metric in metrics
    ]
    return dict(zip(names, map(np.array, zip(*rows, strict=True)), strict=True))


def _matrix(terms: dict, run_id: int, shape: tuple[int, ...]) -> np.ndarray:
    """One run's terms by pattern, rank and metric, as numerator and denominator."""
    rows = np.flatnonzero(terms["run_id"] == run_id)
    matrix = np.zeros(shape, np.float32)
    cells = tuple(terms[name][rows] for name in ("pattern_id", "depth", "position"))
    matrix[cells] = np.column_stack([terms["numerator"][rows], terms["denominator"][rows]])
    return matrix


def _spread(units: Units, patterns: np.ndarray, terms: np.ndarray) -> Columns:
    # Many sums are the same, such as the denominators of FP and AR. Each is resampled once.
    columns = terms.reshape(len(terms), -1).T
    seen: dict[bytes, int] = {}
    firsts = [seen.setdefault(column.tobytes(), index) for index, column in enumerate(columns)]
    distinct, copies = np.unique(firsts, return_inverse=True)
    totals = _totals(units, patterns, columns[distinct].T)
    drawn = (totals.T @ _draws(len(totals)).T).astype(float)[copies]
    above, below = (totals[:, copies[side::2]].astype(float) for side in (0, 1))
    with np.errstate(invalid="ignore", divide="ignore"):
        # A resample with no query in the partition has no value, and is left out.
        deviations = drawn[0::2] / drawn[1::2] - (above.sum(axis=0) / below.sum(axis=0))[:, None]
        deviations = np.nan_to_num(deviations / np.sqrt((drawn[1::2] > 0).sum(axis=1, keepdims=True)))
    return {
        "numerator": above.sum(axis=0).astype(int),
        "denominator": below.sum(axis=0).astype(int),
        "taxa": (below > 0).sum(axis=0),
        "effective_taxa": effective_taxa(below),
        "standard_error": np.linalg.norm(deviations, axis=1),
        "deviations": deviations.astype(np.float32),
    }


def _totals(units: Units, patterns: np.ndarray, terms: np.ndarray) -> np.ndarray:
    """Each unit's sum of terms, given each query's pattern and each pattern's terms."""
    pairs, queries = np.unique(units.of_query * len(terms) + patterns, return_counts=True)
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
