"""Storing, replacing and withdrawing a run. Every run reaches the registry through here."""

import logging
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from taxbench.common.errors import TaxbenchError
from taxbench.registry.records import Allocation, ClassifierFacts, ReadSet, Run, RunParent
from taxbench.registry.scoring import drop_scores
from taxbench.registry.transaction import Transaction
from taxbench.runs.calls import Calls
from taxbench.runs.costs import withdraw_traces
from taxbench.runs.facts import amend_facts, declare_facts

SAME_RUN = {"file_checksum", "calls_checksum", "threshold", "parameters", "outside_taxonomy", "arrived_cut"}
SAME_WORK = {"calls_checksum", "parameters"}


def store_run(
    tx: Transaction,
    run: Run,
    calls: Calls | None,
    about: ClassifierFacts,
    replace: bool = False,
    parents: Sequence[int] = (),
) -> bool:
    """Store a described run and its calls, of which a failed one has none. False if nothing changed."""
    earlier = tx.find(Run, classifier=run.classifier)
    here = [each for each in earlier if each.read_set_id == run.read_set_id]
    old = next((each for each in here if each.status == run.status == "active"), None)
    if old and alike(old, run, SAME_RUN):
        return amend_facts(tx, old, about, replace)
    if old:
        replace_run(tx, old, run, replace)
    declare_facts(tx, run, about, earlier, replacing=old is not None)
    if run.status != "failed" and any(each.status == "failed" for each in here):
        clear_failures(tx, run.read_set_id, run.classifier)
    add_run(tx, run, calls, parents)
    return True


def active_run(tx: Transaction, read_set_id: int, classifier: str) -> Run | None:
    return next(iter(tx.find(Run, read_set_id=read_set_id, classifier=classifier, status="active")), None)


def alike(one: Run, other: Run, keys: set[str]) -> bool:
    return one.model_dump(include=keys) == other.model_dump(include=keys)


def add_run(tx: Transaction, run: Run, calls: Calls | None, parents: Sequence[int] = ()) -> None:
    """Add a run exactly as its record has it. Its classifier must be stored, and its place free."""
    run.run_id = tx.next_id("runs", "run_id")
    tx.add(run)
    tx.add_all([RunParent(run_id=run.run_id, step=n, parent_id=each) for n, each in enumerate(parents, 1)])
    if calls:
        run_ids = pa.array(np.full(len(calls.table), run.run_id, np.int32))
        tx.insert("calls", calls.table.append_column("run_id", run_ids))
        tx.unscored.add(run.run_id, len(calls.table))


def replace_run(tx: Transaction, old: Run, new: Run, allowed: bool) -> None:
    """Clear the place for `new`. The costs stay only if it is the same work under another threshold."""
    if not allowed:
        same_file = old.file_checksum == new.file_checksum
        how = "with other settings" if same_file else f"from another file ({old.file})"
        raise TaxbenchError(
            f'"{new.classifier}" already has a run here, {how}.\n'
            "Add --replace to replace it, or choose another name with --classifier."
        )
    old.status = "replaced"
    tx.add(old)
    tx.score()  # It may be of this transaction, and still waiting for its counts.
    tx.sql.execute("DELETE FROM store.calls WHERE run_id = ?", [old.run_id])
    drop_scores(tx.sql, old.run_id)
    if not alike(old, new, SAME_WORK):
        withdraw_costs(tx, old.read_set_id, old.classifier)
    _withdraw_derived(tx, old)


def withdraw_run(tx: Transaction, run: Run, reason: str | None) -> None:
    """Take a run off the leaderboards, with its costs, its failures and the runs that were made from it."""
    run.status, run.log = "withdrawn", reason
    tx.add(run)
    clear_failures(tx, run.read_set_id, run.classifier)
    withdraw_costs(tx, run.read_set_id, run.classifier)
    _withdraw_derived(tx, run)


def clear_failures(tx: Transaction, read_set_id: int, classifier: str) -> int:
    """Put a classifier's failures on a read set aside, and say how many. They stay on record."""
    failures = tx.find(Run, read_set_id=read_set_id, classifier=classifier, status="failed", cleared=False)
    for run in failures:
        tx.add(run.sqlmodel_update({"cleared": True}))
    return len(failures)


def withdraw_costs(tx: Transaction, read_set_id: int, classifier: str) -> None:
    """Withdraw the traces of classifying a read set, and those of training unless a run still shares them."""
    [read_set] = tx.find(ReadSet, read_set_id=read_set_id)
    trained_for = read_set.model_dump(include={"benchmark_id", "alphabet"})
    withdraw_traces(tx, owner := Allocation(**trained_for, classifier=classifier), read_set.reads)
    if not any(active_run(tx, each.read_set_id, classifier) for each in tx.find(ReadSet, **trained_for)):
        withdraw_traces(tx, owner, None)


def _withdraw_derived(tx: Transaction, parent: Run) -> None:
    for link in tx.find(RunParent, parent_id=parent.run_id):
        for child in tx.find(Run, run_id=link.run_id, status="active"):
            reason = f'Its parent "{parent.classifier}" was {parent.status}.'
            logging.getLogger("taxbench").info('Withdrew "%s". %s', child.classifier, reason)
            withdraw_run(tx, child, reason)
