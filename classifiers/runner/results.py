"""A classifier's jobs summed up as runs, and those put in the registry."""

import json
import logging
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from duckdb import DuckDBPyConnection

from taxbench.benchmarks.stored import Target, read_set_checksum
from taxbench.classifiers.runner.job import Job, Record, StageFailed
from taxbench.classifiers.runner.outputs import pool, read_output
from taxbench.classifiers.runner.prepared import PreparedClassifier, Variant
from taxbench.classifiers.runner.task import Task
from taxbench.common.errors import InputError, TaxbenchError
from taxbench.ingest.predictions.normalise import Predictions
from taxbench.ingest.traces.measurement import Measurement
from taxbench.registry.records import Allocation, Run
from taxbench.registry.transaction import Transaction
from taxbench.runs.calls import Calls, resolve_calls
from taxbench.runs.costs import as_traces, model_sizes, store_model_sizes, store_traces, withdraw_traces
from taxbench.runs.reading import describe_run
from taxbench.runs.storing import active_run, store_run


@dataclass
class Result:
    """One classifier on one read set: its calls and what they cost, or why there are none."""

    classifier: PreparedClassifier
    variant: Variant
    target: Target
    predictions: Predictions | None = None
    measurements: list[Measurement] = field(default_factory=list)
    model_bytes: int | None = None
    details: str | None = None
    failure: str | None = None

    def add_costs(self, jobs: list[Job]) -> None:
        """Take in the records of every fold. A model's size is that of the largest."""
        training = {job.fold: record for job in jobs if (record := job.record())}
        records: list[Record] = [*training.values(), *filter(None, (job.record(self.target) for job in jobs))]
        measurements = [each for record in records for each in record.measurements]
        # Folds on different processors are still one stage, whose time is their sum.
        hardware = " + ".join(sorted({each.hardware or "" for each in measurements}))
        self.measurements = [replace(each, hardware=hardware) for each in measurements]
        self.model_bytes = max((each.model_bytes or 0 for each in training.values()), default=0) or None
        if details := {f"fold {fold}": each.details for fold, each in training.items() if each.details}:
            self.details = json.dumps(details if len(details) > 1 else details.popitem()[1])
        elif voting := self.variant.model_dump(include={"method", "identities"}, exclude_none=True):
            self.details = json.dumps({"read": voting})  # so that `apply` can vote in the same way
        recipe = self.classifier.recipe
        renamed = not self.variant.name.startswith(recipe.name)
        said = {
            "caveat": self.classifier.caveat,
            "tuned_on": recipe.tuned_on,
            "recipe": renamed and recipe.name,
        }
        if said := {key: value for key, value in said.items() if value}:
            self.details = json.dumps(json.loads(self.details or "{}") | said)


def expected(classifier: PreparedClassifier, task: Task) -> list[Result]:
    return [Result(classifier, variant, target) for target in task.targets for variant in classifier.variants]


def gather(jobs: list[Job], results: list[Result], classify: Callable[[Job, Target], None]) -> None:
    """Fill in one classifier's results, fold by fold. A run that lacks a fold has failed."""
    parts, failure = defaultdict(list), None
    try:
        for job in jobs:
            for target in job.task.targets:
                waiting = [(i, each) for i, each in enumerate(results) if each.target is target]
                if waiting and job.count(target):
                    classify(job, target)
                    for i, result in waiting:
                        parts[i].append(read_output(job, target, result.variant))
            job.clear()
    except StageFailed as error:
        failure = str(error)
    for i, result in enumerate(results):
        if parts[i] and len(parts[i]) == sum(job.count(result.target) > 0 for job in jobs):
            result.predictions = pool(parts.pop(i), result.target.read_set.ranks)
            result.add_costs(jobs)
        elif failure is None and len(jobs) == len(jobs[0].task.folds):
            result.failure = (
                f"{result.variant.name} failed: no query of {result.target.read_set} is long enough."
            )
        else:
            result.failure = failure
    for note in dict.fromkeys(
        note for each in results if each.predictions for note in each.predictions.notes
    ):
        logging.getLogger("taxbench").info(note)


def is_due(connection: DuckDBPyConnection, result: Result, threads: int, again: bool) -> bool:
    """Whether the registry lacks this run, or its cost on these cores. One that would clash is refused."""
    name, classifier, read_set = result.variant.name, result.classifier, result.target.read_set
    query = "SELECT benchmark, alphabet, reads, tool, version, parameters, threshold FROM runs"
    rows = connection.execute(f"{query} WHERE classifier = ?", [name]).fetchall()
    stored = False
    for benchmark, alphabet, reads, tool, version, *settings in rows:
        for old, new in [(tool, classifier.recipe.tool), (version, classifier.version)]:
            if old and new and old != new:
                raise TaxbenchError(
                    f'"{name}" has runs made with "{old}", and this is "{new}".\n'
                    "Give it a name of its own with --name."
                )
        if (benchmark, alphabet) == (read_set.benchmark, read_set.alphabet):
            stored |= reads == read_set.reads
            if settings != [result.variant.parameters, classifier.recipe.threshold] and not again:
                raise TaxbenchError(
                    f'"{name}" already has a run on {benchmark}, with other settings.\n'
                    "Add --replace to replace it, or choose another name with --name."
                )
    query = f"SELECT 1 FROM resources WHERE {read_set.where} AND classifier = ? AND cores = ?"
    return again or not stored or not connection.execute(query, [name, threads]).fetchall()


def store_result(tx: Transaction, result: Result, again: bool) -> None:
    """A run that is stored keeps its calls, and gains the new costs, unless it is to be run `again`."""
    variant, target, about = result.variant, result.target, result.classifier.about
    if read_set_checksum(tx.sql, target.read_set) != target.checksum:
        raise TaxbenchError(f"{target.read_set} changed while {variant.name} ran.\nRun it again.")
    run = Run(
        classifier=variant.name,
        read_set_id=target.read_set.read_set_id,
        benchmark_checksum=target.checksum,
        threshold=result.classifier.recipe.threshold,
        parameters=variant.parameters,
        details=result.details,
        outside_taxonomy=result.classifier.outside_taxonomy,
    )
    if not (calls := _calls(result, run)):
        store_run(tx, run.sqlmodel_update({"status": "failed", "log": result.failure}), None, about)
        return
    old = active_run(tx, run.read_set_id, variant.name)
    changed = old is not None and old.parameters != run.parameters
    if again or changed or not old:
        store_run(tx, run, calls, about, replace=again)
    _store_costs(tx, result, changed)


def _calls(result: Result, run: Run) -> Calls | None:
    if not result.predictions:
        return None
    try:
        calls = resolve_calls(result.predictions, result.target, run.outside_taxonomy)
    except InputError as error:
        result.failure = f"{result.variant.name} failed: in its output, {error.cause}"
        return None
    describe_run(run, result.predictions, calls, result.target).file = None
    return calls


def _store_costs(tx: Transaction, result: Result, changed: bool) -> None:
    """Once the settings have `changed`, the costs on other hardware no longer hold."""
    read_set = result.target.read_set
    owner = Allocation(
        benchmark_id=read_set.benchmark_id, classifier=result.variant.name, alphabet=read_set.alphabet
    )
    if changed:
        withdraw_traces(tx, owner, None)
        withdraw_traces(tx, owner, read_set.reads)
    store_traces(tx, traces := as_traces(owner, read_set.reads, result.measurements), replace=True)
    if result.model_bytes:
        store_model_sizes(tx, model_sizes(traces, result.model_bytes))
