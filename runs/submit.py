"""Submitting and withdrawing a classifier's results."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from taxbench.benchmarks.stored import frame, load_target
from taxbench.common.errors import TaxbenchError
from taxbench.common.paths import PathLike
from taxbench.common.validation import from_keywords
from taxbench.ingest.predictions.options import ReadOptions
from taxbench.ingest.traces import TraceOptions, read_traces
from taxbench.registry.lookup import ReadSetKey, find_benchmark, find_read_set, one_of
from taxbench.registry.records import Allocation, ClassifierFacts, ReadSet, Run
from taxbench.registry.transaction import Transaction, transaction
from taxbench.runs.costs import as_traces, model_sizes, store_model_sizes, store_traces
from taxbench.runs.storing import read_run, store_run, withdraw_run

STANDING = """
SELECT rank, place, (SELECT count(*) FROM runs WHERE {read_set}) AS runs,
    accuracy, observed_accuracy, novel_accuracy
FROM leaderboard
WHERE {read_set} AND setting = 'AR' AND classifier = ?
ORDER BY list_position(?, rank)
"""


class SubmitOptions(ReadOptions, TraceOptions, ClassifierFacts):
    """How to read the file and its traces, and what the classifier is."""


@dataclass
class Submission:
    """What was read, and where the run stands at each rank under AR."""

    read_set: ReadSetKey
    run: Run
    changed: bool
    unknown_names: list[str]
    notes: list[str]
    standing: pd.DataFrame

    def __str__(self) -> str:
        run = self.run
        examples = f" ({', '.join(self.unknown_names[:3])}{', …' * (len(self.unknown_names) > 3)})"
        read = (
            f"Read {run.file} as {run.format}: {run.queries_matched:,} queries matched, "
            f"{run.queries_left_out:,} left out, {run.names_not_in_reference:,} names not in the reference"
            f"{examples if self.unknown_names else ''}."
        )
        return "\n".join([read, *self.notes])


def submit(
    file: PathLike,
    *,
    benchmark: str,
    classifier: str,
    reads: str | None = None,
    alphabet: str | None = None,
    threshold: float | None = None,
    parameters: str | None = None,
    outside_taxonomy: bool = False,
    cut: bool = False,
    synonyms: PathLike | None = None,
    traces: PathLike | Sequence[PathLike] = (),
    replace: bool = False,
    dry_run: bool = False,
    db: PathLike | None = None,
    **options: Any,
) -> Submission:
    """Score a classifier's output and put it on the board.

    `threshold` is the classifier's recommended confidence, from 0 to 1, and `cut` says that the file has
    already lost its calls under one. With `outside_taxonomy`, names that the reference lacks are novel calls.
    `synonyms` is a table that turns its names into the benchmark's.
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
        changed |= _store_costs(tx, read_set, classifier, traces, given, replace)
        tx.score()
        standing = frame(tx.sql, STANDING.format(read_set=read_set.where), [classifier, read_set.ranks])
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
    """Take a classifier's runs off a benchmark's board, and say how many. They stay in `run_history`."""
    with transaction(db) as tx:
        benchmark_id = find_benchmark(tx.sql, benchmark)
        read_sets = {each.read_set_id: each for each in tx.find(ReadSet, benchmark_id=benchmark_id)}
        active = [run for run in tx.find(Run, status="active") if run.read_set_id in read_sets]
        one_of(classifier, sorted({run.classifier for run in active}), f"classifier on {benchmark}")
        own = [(run, read_sets[run.read_set_id]) for run in active if run.classifier == classifier]
        chosen = [
            (run, on) for run, on in own if reads in (None, on.reads) and alphabet in (None, on.alphabet)
        ]
        if not chosen:
            listed = ", ".join(f"{on.reads} ({on.alphabet})" for _, on in own)
            raise TaxbenchError(f'"{classifier}" has no run on that read set.\nIt has runs on: {listed}.')
        for run, _ in chosen:
            withdraw_run(tx, run, reason)
        return len(chosen)


def _store_costs(
    tx: Transaction,
    read_set: ReadSetKey,
    classifier: str,
    files: PathLike | Sequence[PathLike],
    options: TraceOptions,
    replace: bool,
) -> bool:
    owner = Allocation(benchmark_id=read_set.benchmark_id, classifier=classifier, alphabet=read_set.alphabet)
    traces = as_traces(owner, read_set.reads, read_traces(files, options) if files else [])
    if (size := options.model_bytes) is not None:
        if not traces:
            raise TaxbenchError("A model's size is shown beside its traces.\nGive one with --trace.")
        store_model_sizes(tx, model_sizes(traces, size))
    return store_traces(tx, traces, replace)
