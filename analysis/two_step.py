"""Two-step strategies, stored as derived runs."""

import json
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from duckdb import DuckDBPyConnection

from taxbench.analysis.answers import SCORES, RunFacts
from taxbench.analysis.combine import combine, settled, with_ranks
from taxbench.analysis.conditions import Condition
from taxbench.analysis.recommend import check_share
from taxbench.analysis.tradeoff import Step, find_steps
from taxbench.benchmarks.stored import frame, load_target
from taxbench.common.errors import TaxbenchError
from taxbench.common.paths import PathLike
from taxbench.common.printable import Printable
from taxbench.ingest.predictions.normalise import Predictions
from taxbench.registry.lookup import ReadSetKey
from taxbench.registry.records import Allocation, ClassifierFacts, Run, Trace
from taxbench.registry.transaction import Transaction, transaction
from taxbench.runs.calls import resolve_calls
from taxbench.runs.costs import store_traces
from taxbench.runs.reading import describe_run
from taxbench.runs.storing import store_run
from taxbench.taxonomy.names import tidy_column

CALLS = """
SELECT query_no, calls.depth, novel, coalesce(taxa.name, calls.name) AS name, confidence, identity, consensus
FROM store.calls
LEFT JOIN store.taxa ON taxa.benchmark_id = $benchmark AND taxa.taxon_id = calls.taxon_id
WHERE run_id = $run
"""
STANDING = """
SELECT rank, joined.place, joined.accuracy, first.accuracy AS first_accuracy,
    second.accuracy AS second_accuracy, joined.observed_accuracy, joined.novel_accuracy
FROM (FROM leaderboard WHERE {second} AND classifier = $joined AND setting = 'AR') AS joined
JOIN (FROM leaderboard WHERE {second} AND classifier = $second AND setting = 'AR') AS second USING (rank)
LEFT JOIN (FROM leaderboard WHERE {first} AND classifier = $first AND setting = 'AR') AS first USING (rank)
ORDER BY list_position($ranks, rank)
"""
COSTS = """
SELECT stage, cores, gpu, hardware, wall_seconds, cpu_percent, peak_rss_bytes
FROM resources
WHERE benchmark = ? AND alphabet = ? AND coalesce(reads = ?, true) AND classifier = ?
ORDER BY stage, gpu, cores, hardware
"""


@dataclass
class TwoStep(Printable):
    """`standing` has the AR accuracy at each rank, beside those of the two steps alone."""

    read_set: ReadSetKey
    classifier: str
    changed: bool
    passed_on: float
    standing: pd.DataFrame
    costs: pd.DataFrame  # estimated
    tables = ("standing",)

    def __str__(self) -> str:
        lines = [
            f'"{self.classifier}" on {self.read_set}: '
            f"the second step gets {self.passed_on:.1%} of the queries."
        ]
        for cost in self.costs[self.costs["stage"] == "classify"].head(1).itertuples():
            cores = "" if pd.isna(cost.cores) else f" on {cost.cores:.0f} core(s)"
            return f"{lines[0]}\nClassifying would take an estimated {cost.wall_seconds:,.1f} s{cores}."
        return f"{lines[0]}\nIts cost cannot be estimated: the steps have no traces on the same hardware."


def two_step(
    first: str,
    second: str,
    *,
    benchmark: str,
    first_benchmark: str | None = None,
    rank: str | None = None,
    threshold: float | None = None,
    when: str | None = None,
    second_when: str | None = None,
    classifier: str | None = None,
    reads: str | None = None,
    alphabet: str | None = None,
    replace: bool = False,
    dry_run: bool = False,
    db: PathLike | None = None,
) -> TwoStep:
    """Store a run that takes a query's calls from `first` if it is sure, else from `second`.

    It is sure when its name at `rank` reaches `threshold` (by default its own), or else meets `when`.
    It may be a run of `first_benchmark`, which has the same queries and another reference. The second step
    keeps its own threshold, and from `rank` down its calls must also meet `second_when`.
    """
    with transaction(db, dry_run=dry_run) as tx:
        one, other = find_steps(tx.sql, first, second, benchmark, first_benchmark, reads, alphabet)
        read_set = other.read_set
        steps = {
            "rank": one.read_set.rank(read_set.rank(rank)),
            "when": str(_gate(one.run, threshold, when)),
            "second_threshold": str(Condition.at_least(other.run.score, other.run.threshold)),
            "second_when": str(Condition(second_when or "always")),
            "second_read": other.run.read,
        }
        target = load_target(tx.sql, read_set)
        parts = [_stored(tx.sql, step, read_set.ranks, target.queries.index) for step in (one, other)]
        passed_on = round(1 - settled(parts[0], steps).mean(), 9)
        combined = combine(parts[0], parts[1], steps)
        labels = [f"{each.run.classifier} ({each.read_set.benchmark})" for each in (one, other)]
        labels = [first, second] if one.read_set == read_set else labels
        origin = {
            "strategy": "two-step",
            **steps,
            "passed_on": passed_on,
            "parents": [_parent(one), _parent(other)],
        }
        parameters = f"{labels[0]} if its {steps['rank']} has {steps['when']}, else {labels[1]}"
        run = Run(
            classifier=classifier or " then ".join(labels),
            parameters=f"{parameters} where {steps['second_when']}" if second_when else parameters,
            derived_from=json.dumps(origin, ensure_ascii=False),
            details=json.dumps({"read": one.run.read}) if one.run.read else None,
        )
        _refuse_measured_name(tx, read_set, run.classifier)
        calls = resolve_calls(combined, target)
        describe_run(run, combined, calls, target)
        about = ClassifierFacts(
            category="two-step", description=f"Derived from two runs: {' then '.join(labels)}."
        )
        changed = store_run(tx, run, calls, about, replace, [one.run.run_id, other.run.run_id])
        changed |= _store_estimates(tx, run.classifier, one, other, passed_on)
        tx.score()
        query = STANDING.format(first=one.read_set.where, second=read_set.where)
        names = {"joined": run.classifier, "first": first, "second": second, "ranks": read_set.ranks}
        standing = tx.sql.sql(query, params=names).df()
        return TwoStep(
            read_set, run.classifier, changed, passed_on, standing, _costs(tx, read_set, run.classifier)
        )


def _gate(run: RunFacts, threshold: float | None, when: str | None) -> Condition:
    if when and threshold is not None:
        raise TaxbenchError("Give --threshold or --when, and not both.")
    if when:
        return Condition(when)
    if threshold is None and run.score and run.threshold is None:
        raise TaxbenchError(
            f'"{run.classifier}" has no threshold of its own.\n'
            "Give one with --threshold; --curve shows what each does."
        )
    if threshold is None:
        return Condition.at_least(run.score, run.threshold)
    check_share(threshold, "threshold", ends=True)
    return Condition.at_least(run.scored().score, threshold)


def _stored(connection: DuckDBPyConnection, step: Step, ranks: list[str], ids: pd.Index) -> Predictions:
    """A run's calls for these queries, by name, so that another benchmark can take them."""
    keys = {"benchmark": step.read_set.benchmark_id, "run": step.run.run_id}
    calls = connection.sql(CALLS, params=keys).to_arrow_table().to_pandas()
    known = frame(
        connection, "SELECT query_no, id FROM store.queries WHERE benchmark_id = ?", [keys["benchmark"]]
    )
    row = ids.get_indexer(known.set_index("query_no")["id"].loc[calls["query_no"]])
    cells = np.full((len(ids), len(step.read_set.ranks)), -1)
    cells[row[row >= 0], calls["depth"][row >= 0]] = np.flatnonzero(row >= 0)
    names = {
        rank: tidy_column(pd.Series(calls["name"].astype("str").array.take(column, allow_fill=True)))
        for rank, column in zip(step.read_set.ranks, cells.T, strict=True)
    }
    scores = {each: np.append(calls[each], np.nan)[cells] for each in SCORES if calls[each].notna().any()}
    novel = np.append(calls["novel"].to_numpy(bool), False)[cells]
    label = f'"{step.run.classifier}"'
    found = Predictions(label, ids, np.zeros(len(ids), int), pd.DataFrame(names), novel, scores)
    return with_ranks(replace(found, format="derived", ranks_given=True, cut=step.run.arrived_cut), ranks)


def _parent(step: Step) -> dict[str, object]:
    return {
        "benchmark": step.read_set.benchmark,
        "reads": step.read_set.reads,
        "alphabet": step.read_set.alphabet,
        "classifier": step.run.classifier,
        "threshold": step.run.threshold,
    }


def _refuse_measured_name(tx: Transaction, read_set: ReadSetKey, name: str) -> None:
    if any(not run.derived_from for run in tx.find(Run, classifier=name, status="active")):
        raise TaxbenchError(
            f'"{name}" is a classifier with runs of its own.\nChoose another name with --classifier.'
        )


def _costs(tx: Transaction, read_set: ReadSetKey, classifier: str) -> pd.DataFrame:
    return frame(tx.sql, COSTS, [read_set.benchmark, read_set.alphabet, read_set.reads, classifier])


def _store_estimates(tx: Transaction, name: str, first: Step, second: Step, passed_on: float) -> bool:
    """Both steps are trained. The second one's time to classify is scaled to its share of the queries."""
    read_set = second.read_set
    owner = Allocation(benchmark_id=read_set.benchmark_id, classifier=name, alphabet=read_set.alphabet)
    measured = [_costs(tx, step.read_set, step.run.classifier) for step in (first, second)]
    keys = ["stage", "cores", "gpu", "hardware"]
    shared, traces = measured[0][keys].merge(measured[1][keys]), []
    for step, costs, share in zip((first, second), measured, (1, passed_on), strict=True):
        costs = costs.merge(shared).astype({"cores": "Int64", "peak_rss_bytes": "Int64"})
        for cost in costs.astype(object).where(costs.notna(), None).to_dict("records"):
            command = f"estimate: {step.run.classifier}"
            if cost["stage"] == "classify":
                cost |= {"reads": read_set.reads, "wall_seconds": round(cost["wall_seconds"] * share, 3)}
                command += f", on {share:.1%} of the queries"
            traces.append(Trace(**(owner.model_dump() | cost), command=command, estimated=True))
    return store_traces(tx, traces, replace=True)
