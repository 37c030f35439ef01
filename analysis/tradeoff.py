"""What a two-step strategy gains and costs at each threshold of its first step."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from duckdb import DuckDBPyConnection

from taxbench.analysis.answers import Answers, Queries, RunFacts, load_answers, load_queries, load_runs
from taxbench.analysis.conditions import pick
from taxbench.analysis.costs import Cost, load_costs, two_step_costs
from taxbench.analysis.error_bound import THRESHOLDS, steps_of
from taxbench.common.errors import TaxbenchError
from taxbench.common.paths import PathLike
from taxbench.registry.database import reading
from taxbench.registry.lookup import ReadSetKey, find_read_set

MEMBERS = """
SELECT id, fold FROM store.queries JOIN store.reads USING (query_no)
WHERE benchmark_id = {0.benchmark_id} AND read_set_id = {0.read_set_id}
"""
SHARED = "SELECT count(*), count(*) FILTER (a.fold <> b.fold) FROM ({}) AS a JOIN ({}) AS b USING (id)"


class Step(NamedTuple):
    read_set: ReadSetKey
    run: RunFacts


class TradeOff(NamedTuple):
    """By threshold. `accuracy` is AR accuracy, and has a row per rank down to the one that decides."""

    thresholds: np.ndarray
    passed_on: np.ndarray
    accuracy: np.ndarray

    def seconds(self, first: Cost, second: Cost) -> np.ndarray:
        return first.wall_seconds + self.passed_on * second.wall_seconds


def find_steps(
    connection: DuckDBPyConnection,
    first: str,
    second: str,
    benchmark: str,
    first_benchmark: str | None,
    reads: str | None,
    alphabet: str | None,
) -> tuple[Step, Step]:
    read_set = find_read_set(connection, benchmark, reads, alphabet)
    sibling = find_read_set(connection, first_benchmark or benchmark, read_set.reads, read_set.alphabet)
    one, other = (
        Step(on, *load_runs(connection, on, [name])) for on, name in [(sibling, first), (read_set, second)]
    )
    if one == other or one.run.derived_from or other.run.derived_from:
        raise TaxbenchError("The steps must be two different runs, and neither can be derived.")
    [(shared, moved)] = connection.execute(
        SHARED.format(MEMBERS.format(sibling), MEMBERS.format(read_set))
    ).fetchall()
    if moved or not shared:
        cause = f"put {moved:,} queries in different folds" if moved else "have no query in common"
        raise TaxbenchError(f"{sibling.benchmark} and {benchmark} {cause}.\nUse two benchmarks of one split.")
    return one, other


def trade_off(queries: Queries, first: Answers, second: Answers, depth: int, chosen: np.ndarray) -> TradeOff:
    """The first step answers the `chosen` queries whose name at `depth` reaches the threshold."""
    step = steps_of(first.run.score, pick(first.scores, depth), len(chosen))
    settles = first.named[depth] & chosen
    used = np.unique(step[settles])

    def settled(values: np.ndarray) -> np.ndarray:
        return np.bincount(step[settles], values[settles], len(THRESHOLDS))[::-1].cumsum()[::-1][used]

    accuracy = []
    for above in range(depth + 1):
        scored = queries.scored(above) & chosen
        gains = (first.right[above].astype(int) - second.as_recommended[above]) * scored
        accuracy.append((second.as_recommended[above, scored].sum() + settled(gains)) / max(scored.sum(), 1))
    return TradeOff(THRESHOLDS[used], 1 - settled(chosen) / chosen.sum(), np.array(accuracy))


def two_step_curve(
    first: str,
    second: str,
    *,
    benchmark: str,
    first_benchmark: str | None = None,
    rank: str | None = None,
    reads: str | None = None,
    alphabet: str | None = None,
    db: PathLike | None = None,
) -> pd.DataFrame:
    """For each threshold of `two_step`: the share passed on, the estimated time, and AR accuracy by rank."""
    with reading(db) as connection:
        steps = one, other = find_steps(
            connection, first, second, benchmark, first_benchmark, reads, alphabet
        )
        one.run.scored()
        if one.read_set.ranks != other.read_set.ranks:
            raise TaxbenchError("A curve needs two benchmarks that have the same ranks.")
        asked, queries = (load_queries(connection, step.read_set) for step in steps)
        [fast], [slow] = (
            load_answers(connection, asked, [one.run]),
            load_answers(connection, queries, [other.run]),
        )
        costs = two_step_costs(
            *(load_costs(connection, step.read_set)[step.run.classifier] for step in steps)
        )
    at = pd.Index(asked.id).get_indexer(queries.id)
    fast.named, fast.right, fast.scores = (
        fast.named[:, at] & (at >= 0),
        fast.right[:, at],
        pick(fast.scores, (..., at)),
    )
    ranks = other.read_set.ranks
    curve = trade_off(queries, fast, slow, ranks.index(other.read_set.rank(rank)), np.ones(len(at), bool))
    return pd.DataFrame(
        {
            "threshold": curve.thresholds,
            "passed_on": curve.passed_on,
            "estimated_seconds": curve.seconds(*costs[0]).round(2) if costs else np.nan,
            **dict(zip(ranks, curve.accuracy, strict=False)),
        }
    )
