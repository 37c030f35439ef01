"""Storing a run with its classifier. Every run reaches the registry through here."""

import json
import logging
from pathlib import PurePath

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from taxbench.benchmarks.stored import Target
from taxbench.common.errors import TaxbenchError
from taxbench.common.labels import check_label
from taxbench.common.paths import PathLike
from taxbench.ingest.predictions import read_predictions
from taxbench.ingest.predictions.normalise import Predictions
from taxbench.ingest.predictions.options import ReadOptions
from taxbench.registry.records import Allocation, Classifier, ClassifierFacts, ReadSet, Run
from taxbench.registry.scoring import drop_scores
from taxbench.registry.transaction import Transaction
from taxbench.runs.calls import Calls, resolve_calls
from taxbench.runs.costs import withdraw_traces
from taxbench.runs.synonyms import read_synonyms

SAME_RUN = {
    "file_checksum",
    "calls_checksum",
    "threshold",
    "parameters",
    "outside_taxonomy",
    "arrived_cut",
    "derived_from",
}
CHILDREN = """
SELECT child_id FROM store.parents JOIN store.run_names USING (benchmark, reads, alphabet, classifier)
WHERE run_id = ?
"""


def store_classifier(tx: Transaction, name: str, about: ClassifierFacts) -> None:
    """Add a classifier, or add to what is known of it."""
    check_label(name, "classifier")
    record = tx.session.get(Classifier, name) or Classifier(name=name)
    given = about.declared()
    for key in ("tool", "version"):
        stored = getattr(record, key)
        if stored and given.get(key, stored) != stored:
            if tx.find(Run, classifier=name, status="active"):
                raise TaxbenchError(
                    f'"{name}" has runs with the {key} "{stored}".\n'
                    f"Give another {key} its own name with --classifier."
                )
            _keep_on_record(tx, name, key, stored)
    tx.add(record.sqlmodel_update(given))


def _keep_on_record(tx: Transaction, name: str, key: str, stored: str) -> None:
    """Past runs note the tool or version that their name is about to lose."""
    note = f"Made with the {key} "
    for run in tx.find(Run, classifier=name):
        if note not in (run.log or ""):
            run.log = "\n".join(filter(None, [run.log, f'{note}"{stored}".']))
            tx.add(run)


def read_run(
    run: Run, file: PathLike, target: Target, options: ReadOptions, synonyms: PathLike | None = None
) -> tuple[Calls, list[str]]:
    """Read a run's file and complete its record. Gives its calls, and notes for the user."""
    table = read_synonyms(synonyms, target.taxonomy) if synonyms else None
    predictions = read_predictions(file, target.taxonomy, options)
    calls = resolve_calls(predictions, target, run.outside_taxonomy, table)
    describe_run(run, predictions, calls, target)
    if voting := options.voting():
        run.details = json.dumps(json.loads(run.details or "{}") | {"read": voting})
    renamed = f"The synonym table changed {calls.renamed:,} call{'s' * (calls.renamed != 1)}."
    return calls, predictions.notes + [renamed] * bool(table)


def describe_run(run: Run, predictions: Predictions, calls: Calls, target: Target) -> Run:
    """Complete a run's record with what its file showed."""
    if run.threshold is not None and not 0 <= run.threshold <= 1:
        raise TaxbenchError(f"The threshold {run.threshold:g} is not from 0 to 1.\nGive 80% as 0.8.")
    run.read_set_id, run.benchmark_checksum = target.read_set.read_set_id, target.checksum
    run.file, run.format = PurePath(predictions.file).name, predictions.format
    run.file_checksum, run.calls_checksum = predictions.checksum, calls.checksum
    run.queries_matched, run.queries_left_out = calls.matched, len(target.queries) - calls.matched
    run.names_not_in_reference, run.calls_not_in_reference = len(calls.unknown_names), calls.unknown_calls
    run.calls_renamed, run.score = calls.renamed, calls.score
    run.arrived_cut = run.arrived_cut or predictions.cut or _looks_cut(run, calls)
    return run


def retire_other_run(tx: Transaction, run: Run, replace: bool) -> bool:
    """Clear the run's place on the board. False if the very same run is already there."""
    for old in tx.find(Run, read_set_id=run.read_set_id, classifier=run.classifier, status="active"):
        if old.model_dump(include=SAME_RUN) == run.model_dump(include=SAME_RUN):
            return False
        if not replace:
            how = (
                "with other settings"
                if old.file_checksum == run.file_checksum
                else f"from another file ({old.file})"
            )
            raise TaxbenchError(
                f'"{run.classifier}" already has a run here, {how}.\n'
                "Add --replace to replace it, or choose another name with --classifier."
            )
        old.status = "replaced"
        tx.add(old)
        tx.sql.execute("DELETE FROM store.calls WHERE run_id = ?", [old.run_id])
        tx.score()  # It may be of this transaction, and still waiting for its counts.
        drop_scores(tx.sql, old.run_id)
        _withdraw_derived(tx, old)
    return True


def store_run(
    tx: Transaction, run: Run, calls: Calls | None, about: ClassifierFacts, replace: bool = False
) -> bool:
    """Store a described run and its calls, of which a failed one has none. False if it was already there."""
    new = run.status != "active" or retire_other_run(tx, run, replace)
    store_classifier(tx, run.classifier, about)
    if new:
        run.run_id = tx.next_id("runs", "run_id")
        tx.add(run)
    if new and calls:
        tx.insert(
            "calls", calls.table.append_column("run_id", pa.array(np.full(len(calls.table), run.run_id)))
        )
        tx.score_later(run.run_id, len(calls.table))
    return new


def withdraw_run(tx: Transaction, run: Run, reason: str | None) -> None:
    """Take a run off the board with its traces, and with those of training if no other run shares them."""
    run.status, run.log = "withdrawn", reason
    tx.add(run)
    [on] = tx.find(ReadSet, read_set_id=run.read_set_id)
    owner = Allocation(benchmark_id=on.benchmark_id, classifier=run.classifier, alphabet=on.alphabet)
    withdraw_traces(tx, owner, on.reads)
    sharing = {
        each.read_set_id for each in tx.find(ReadSet, benchmark_id=on.benchmark_id, alphabet=on.alphabet)
    }
    if not any(
        each.read_set_id in sharing for each in tx.find(Run, classifier=run.classifier, status="active")
    ):
        withdraw_traces(tx, owner, None)
    _withdraw_derived(tx, run)


def _withdraw_derived(tx: Transaction, parent: Run) -> None:
    """A run that was made from another leaves the board with it."""
    for (run_id,) in tx.sql.execute(CHILDREN, [parent.run_id]).fetchall():
        for child in tx.find(Run, run_id=run_id, status="active"):
            reason = f'Its parent "{parent.classifier}" was {parent.status}.'
            logging.getLogger("taxbench").info('Withdrew "%s". %s', child.classifier, reason)
            withdraw_run(tx, child, reason)


def _looks_cut(run: Run, calls: Calls) -> bool:
    """Calls stop early, and none that is left lies under the threshold."""
    if not run.threshold or not calls.stops_early or not len(calls.table):
        return False
    return run.score != "confidence" or (pc.min(calls.table["confidence"]).as_py() or 0) >= run.threshold
