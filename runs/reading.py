"""Reading a run's file into its record and its calls."""

import json
from pathlib import PurePath

import numpy as np
import pyarrow.compute as pc

from taxbench.benchmarks.stored import Target
from taxbench.common.errors import TaxbenchError
from taxbench.common.wording import counted
from taxbench.ingest.predictions import read_predictions
from taxbench.ingest.predictions.normalise import Predictions
from taxbench.ingest.predictions.options import ReadOptions
from taxbench.ingest.text.source import TableLike
from taxbench.registry.records import Run
from taxbench.runs.calls import Calls, resolve_calls
from taxbench.runs.folds import refuse_missing_folds
from taxbench.runs.synonyms import read_synonyms
from taxbench.taxonomy.taxa import NONE, Taxonomy


def read_run(
    run: Run, file: TableLike, target: Target, options: ReadOptions, synonyms: TableLike | None = None
) -> tuple[Calls, list[str]]:
    """Read a run's file and complete its record. Gives its calls, and notes for the user."""
    table = None if synonyms is None else read_synonyms(synonyms, target.taxonomy)
    predictions = read_predictions(file, target.taxonomy, options)
    calls = resolve_calls(predictions, target, run.outside_taxonomy, table)
    matched = np.isin(target.queries["query_no"], calls.query_nos)
    refuse_missing_folds(predictions.file, target.queries["fold"], matched)
    describe_run(run, predictions, calls, target)
    if voting := options.voting():
        run.details = json.dumps(json.loads(run.details or "{}") | {"read": voting})
    notes = [*predictions.notes, *_threshold_notes(run), *_lineage_notes(calls, target.taxonomy)]
    if table:
        notes.append(f"The synonym table changed {counted(calls.renamed, 'call')}.")
    return calls, notes


def describe_run(run: Run, predictions: Predictions, calls: Calls, target: Target) -> Run:
    """Complete a run's record with what its file showed."""
    if run.threshold is not None and not 0 <= run.threshold <= 1:
        raise TaxbenchError(f"The threshold {run.threshold:g} is not from 0 to 1.\nGive 80% as 0.8.")
    run.read_set_id, run.benchmark_checksum = target.read_set.read_set_id, target.checksum
    run.file, run.format = PurePath(predictions.file).name, predictions.format
    run.file_checksum, run.calls_checksum = predictions.checksum, calls.checksum
    run.queries_matched = len(calls.query_nos)
    run.queries_left_out = len(target.queries) - run.queries_matched
    run.names_not_in_reference, run.calls_not_in_reference = len(calls.unknown_names), calls.unknown_calls
    run.calls_renamed, run.score = calls.renamed, calls.score
    run.arrived_cut = run.arrived_cut or predictions.cut or _looks_cut(run, calls)
    return run


def _threshold_notes(run: Run) -> list[str]:
    if not run.threshold or run.score == "confidence":
        return []
    if run.score is None:
        return ["The file has no scores, so the threshold removes no call."]
    return [f"The file has no confidences, so the threshold is {100 * run.threshold:g}% {run.score}."]


def _lineage_notes(calls: Calls, taxonomy: Taxonomy) -> list[str]:
    """Tell of names that are called under a taxon which is not their parent."""
    rows = np.searchsorted(calls.query_nos, calls.table["query_no"].to_numpy())
    taxa = np.full((len(calls.query_nos), len(taxonomy.ranks)), NONE, np.int32)
    taxa[rows, calls.table["depth"].to_numpy()] = calls.table["taxon_id"].fill_null(NONE).to_numpy()
    above, below = taxa[:, :-1], taxa[:, 1:]
    misplaced = (above != NONE) & (below != NONE) & (taxonomy.taxa["parent_id"].to_numpy()[below] != above)
    if not misplaced.any():
        return []
    name, parent = (taxonomy.taxa["name"].iloc[each[misplaced][0]] for each in (below, above))
    return [
        f"The calls are not a real lineage in {misplaced.any(axis=1).sum():,} of the queries, "
        f"such as {name} under {parent}. Each rank is scored as given."
    ]


def _looks_cut(run: Run, calls: Calls) -> bool:
    """Whether calls stop early, and none that is left lies under the threshold."""
    if not run.threshold or not calls.stops_early or not len(calls.table):
        return False
    if run.score in (None, "identity"):
        return True
    lowest = pc.min(calls.table[run.score]).as_py()
    return round(lowest / 100 if run.score == "consensus" else lowest, 11) >= run.threshold
