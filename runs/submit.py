"""Submitting and withdrawing a classifier's results."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from taxbench.benchmarks.stored import frame, load_target
from taxbench.common.errors import TaxbenchError
from taxbench.common.paths import PathLike
from taxbench.common.printable import Printable
from taxbench.common.validation import from_keywords
from taxbench.ingest.predictions.options import ReadOptions
from taxbench.ingest.text.source import TableLike
from taxbench.ingest.traces import TraceOptions, read_traces
from taxbench.registry.lookup import (
    COMMUNITY_METRICS,
    ReadSetKey,
    find_benchmark,
    find_read_set,
    is_mock,
    one_of,
)
from taxbench.registry.records import Allocation, ClassifierFacts, ReadSet, Run
from taxbench.registry.transaction import Transaction, transaction
from taxbench.runs.costs import as_traces, model_sizes, store_model_sizes, store_traces
from taxbench.runs.folds import refuse_partial_traces
from taxbench.runs.reading import read_run
from taxbench.runs.storing import active_run, clear_failures, store_run, withdraw_costs, withdraw_run

STANDING = """
SELECT rank, position, place, (SELECT count(*) FROM runs WHERE {read_set}) AS runs,
    balanced_accuracy, accuracy, observed_accuracy, novel_accuracy
FROM leaderboard
WHERE {read_set} AND setting = 'AR' AND classifier = ?
ORDER BY list_position(?, rank)
"""
COMMUNITY = f"""
SELECT rank, {COMMUNITY_METRICS} FROM community_means
WHERE {{read_set}} AND classifier = ?
ORDER BY list_position(?, rank)
"""
# Where each classifier shows on a benchmark: by a run, a failure or a trace.
SHOWN = """
WITH shown AS (
    SELECT classifier, alphabet, reads FROM run_history
    WHERE benchmark = $1 AND (status = 'active' OR status = 'failed' AND NOT cleared)
    UNION SELECT classifier, alphabet, reads FROM resources WHERE benchmark = $1
)
FROM shown ORDER BY ALL
"""


class SubmitOptions(ReadOptions, TraceOptions, ClassifierFacts):
    """How to read the file and its traces, and what the classifier is."""


@dataclass
class Submission(Printable):
    """What was read, and where the run stands at each rank under AR: on a mock, by community metrics."""

    read_set: ReadSetKey
    run: Run
    changed: bool
    unknown_names: list[str]
    notes: list[str]
    standing: pd.DataFrame
    tables = ("standing",)

    def __str__(self) -> str:
        run = self.run
        shown = [*self.unknown_names[:3], "…"] if len(self.unknown_names) > 3 else self.unknown_names
        examples = f" ({', '.join(shown)})"
        read = (
            f"Read {run.file} as {run.format}: {run.queries_matched:,} queries matched, "
            f"{run.queries_left_out:,} left out, {run.names_not_in_reference:,} names not in the reference"
            f"{examples if self.unknown_names else ''}."
        )
        return "\n".join([read, *self.notes])


def submit(
    file: TableLike,
    *,
    benchmark: str,
    classifier: str,
    reads: str | None = None,
    alphabet: str | None = None,
    threshold: float | None = None,
    parameters: str | None = None,
    outside_taxonomy: bool = False,
    cut: bool = False,
    synonyms: TableLike | None = None,
    traces: TableLike | Sequence[TableLike] | None = (),
    all_folds: bool = False,
    replace: bool = False,
    dry_run: bool = False,
    db: PathLike | None = None,
    **options: Any,
) -> Submission:
    """Score a classifier's output and put it on the leaderboard.

    `threshold` is the classifier's recommended confidence, from 0 to 1, and `cut` says that the file has
    already lost its calls under one. With `outside_taxonomy`, names that the reference lacks are novel calls.
    `synonyms` is a table that turns its names into the benchmark's.
    `all_folds` says that a trace of one command covers every fold.
    The same file again changes nothing; another one needs `replace`.
    `options` are the fields of `SubmitOptions`.
    """
    given = from_keywords(SubmitOptions, options)
    run = Run(
        classifier=classifier,
        threshold=threshold,
        parameters=parameters,
        outside_taxonomy=outside_taxonomy,
        arrived_cut=cut,
    )
    with transaction(db, dry_run=dry_run) as tx:
        target = load_target(tx.sql, read_set := find_read_set(tx.sql, benchmark, reads, alphabet))
        calls, notes = read_run(run, file, target, given, synonyms)
        changed = store_run(tx, run, calls, given, replace)
        folds = 1 if all_folds else target.queries["fold"].nunique()
        changed |= _store_costs(tx, read_set, classifier, traces, given, folds, replace)
        tx.score()
        query = COMMUNITY if is_mock(tx.sql, benchmark) else STANDING
        standing = frame(tx.sql, query.format(read_set=read_set.where), [classifier, read_set.ranks])
        return Submission(read_set, Run(**run.model_dump()), changed, calls.unknown_names, notes, standing)


def withdraw(
    *,
    benchmark: str,
    classifier: str,
    reads: str | None = None,
    alphabet: str | None = None,
    reason: str | None = None,
    db: PathLike | None = None,
) -> int:
    """Take a classifier's runs, failures and costs off a benchmark, and say how many runs that was.

    They stay in `run_history`.
    """
    with transaction(db) as tx:
        benchmark_id = find_benchmark(tx.sql, benchmark)
        shown = tx.sql.execute(SHOWN, [benchmark]).fetchall()
        one_of(classifier, sorted({name for name, _, _ in shown}), f"classifier on {benchmark}")
        places = [(letters, name) for each, letters, name in shown if each == classifier]
        if not any(alphabet in (None, letters) and reads in (None, name) for letters, name in places):
            listed = ", ".join(f"{name or 'training'} ({letters})" for letters, name in places)
            raise TaxbenchError(f'"{classifier}" has no run on that read set.\nIt has: {listed}.')
        return sum(
            _withdraw_from(tx, each.read_set_id, classifier, reason)
            for each in tx.find(ReadSet, benchmark_id=benchmark_id)
            if reads in (None, each.reads) and alphabet in (None, each.alphabet)
        )


def _withdraw_from(tx: Transaction, read_set_id: int, classifier: str, reason: str | None) -> int:
    if run := active_run(tx, read_set_id, classifier):
        withdraw_run(tx, run, reason)
        return 1
    withdraw_costs(tx, read_set_id, classifier)
    return clear_failures(tx, read_set_id, classifier)


def _store_costs(
    tx: Transaction,
    read_set: ReadSetKey,
    classifier: str,
    files: TableLike | Sequence[TableLike] | None,
    options: TraceOptions,
    folds: int,
    replace: bool,
) -> bool:
    owner = Allocation(benchmark_id=read_set.benchmark_id, classifier=classifier, alphabet=read_set.alphabet)
    none_given = files is None or (isinstance(files, Sequence) and not files)
    traces = as_traces(owner, read_set.reads, [] if none_given else read_traces(files, options))
    refuse_partial_traces(traces, folds)
    if (size := options.model_bytes) is not None:
        if not traces:
            raise TaxbenchError("A model's size is shown beside its traces.\nGive one with --trace.")
        store_model_sizes(tx, model_sizes(traces, size))
    return store_traces(tx, traces, replace)
