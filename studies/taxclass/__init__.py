"""Importing the novel-taxa study of Orsholm et al. from its repository, jorsholm/taxclass."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Executor, Future
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

from tqdm import tqdm

from taxbench.benchmarks.stored import Target, load_target
from taxbench.common.errors import InputError
from taxbench.common.paths import PathLike
from taxbench.common.printable import Printable
from taxbench.registry.lookup import find_read_set
from taxbench.registry.records import Benchmark, Classifier, Run
from taxbench.registry.transaction import Transaction, transaction
from taxbench.runs.calls import Calls, resolve_calls
from taxbench.runs.costs import store_model_sizes, store_traces
from taxbench.runs.facts import store_classifier
from taxbench.runs.reading import describe_run
from taxbench.runs.storing import store_run
from taxbench.studies.notes import Note, store_notes
from taxbench.studies.taxclass.benchmarks import (
    ALPHABETS,
    RANKS,
    StudyFiles,
    read_study_files,
    store_study_benchmark,
)
from taxbench.studies.taxclass.classifiers import ENTRIES, StudyClassifier
from taxbench.studies.taxclass.notes import NOT_IN_FOLDER, study_notes
from taxbench.studies.taxclass.predictions import read_study_predictions
from taxbench.studies.taxclass.resources import READS, model_sizes, read_model_sizes, read_study_traces
from taxbench.studies.threads import reading_thread

READ_AHEAD = 6

RunFile = tuple[Path, StudyClassifier, Target]


@dataclass
class StudyImport(Printable):
    stored: int = 0
    unchanged: int = 0
    absent: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        lines = [f"Stored {self.stored} runs; {self.unchanged} were there already."]
        if self.absent:
            lines += [
                f"The files of {len(self.absent)} runs are absent:",
                *(f"  {run}" for run in self.absent),
            ]
        return "\n".join(lines)


def import_taxclass(folder: PathLike, *, replace: bool = False, db: PathLike | None = None) -> StudyImport:
    """Import the study's benchmarks, runs, traces and model sizes: whichever of them the folder has."""
    root = _root(Path(folder))
    report = StudyImport()
    with ExitStack() as stack:
        reader = stack.enter_context(reading_thread())
        # The benchmarks' files are read while the registry opens, and while the first one is stored.
        read = {each: reader.submit(read_study_files, root / each / "data", each) for each in _markers(root)}
        tx = stack.enter_context(transaction(db, create=True))
        files = (
            each for marker in read for each in _find_runs(tx, root, marker, read[marker].result(), report)
        )
        for entry, (run, calls) in tqdm(_read_ahead(files, reader), "Importing", unit="run", disable=None):
            new = store_run(tx, run, calls, entry.about, replace)
            report.stored += new
            report.unchanged += not new
        for marker in _markers(root):  # after the runs, since one that is replaced takes its costs with it
            _store_costs(tx, root, marker, replace)
    return report


def _markers(root: Path) -> list[str]:
    return [marker for marker in RANKS if (root / marker / "data" / "train_tax.tsv").exists()]


def _root(folder: Path) -> Path:
    for root in (folder, folder / "taxclass"):
        if _markers(root):
            return root
    cause = "there is no coi/data/train_tax.tsv or its/data/train_tax.tsv in it."
    raise InputError(
        folder,
        None,
        cause,
        "Name a checkout of jorsholm/taxclass, or the folder that its archive unpacks to.",
    )


def _find_runs(
    tx: Transaction, root: Path, marker: str, files: StudyFiles, report: StudyImport
) -> Iterator[RunFile]:
    """Store a marker's benchmark with its notes, and list its prediction files."""
    benchmark = store_study_benchmark(tx, files, marker)
    notes, entries = study_notes(marker), _entries(tx, benchmark)
    stored = {each.name for each in tx.find(Classifier)}
    for entry in (each for each in entries if each.name not in stored):
        store_classifier(tx, entry.name, entry.about)
    for alphabet, stem in product(ALPHABETS[marker], reversed(READS)):
        target = load_target(tx.sql, find_read_set(tx.sql, benchmark.name, READS[stem], alphabet))
        for entry in (each for each in entries if alphabet == "nt" or each.amino_acids):
            if path := _prediction_file(root / marker / "results" / entry.folder, entry, stem, alphabet):
                yield path, entry, target
            else:
                report.absent.append(f"{entry.name} on {target.read_set}")
                notes.append(
                    Note(classifier=entry.name, reads=READS[stem], alphabet=alphabet, note=NOT_IN_FOLDER)
                )
    store_notes(tx, benchmark.benchmark_id, notes)


def _store_costs(tx: Transaction, root: Path, marker: str, replace: bool) -> None:
    [benchmark] = tx.find(Benchmark, name=f"taxclass-{marker}")
    results, sizes = root / marker / "results", read_model_sizes(root / "results" / "model_sizes.tsv")
    models = []
    for entry in _entries(tx, benchmark):
        alphabets = ALPHABETS[marker] if entry.amino_acids else ["nt"]
        store_traces(tx, read_study_traces(results, entry, benchmark.benchmark_id, alphabets), replace)
        models += model_sizes(sizes, marker, entry, benchmark.benchmark_id)
    store_model_sizes(tx, models)


def _entries(tx: Transaction, benchmark: Benchmark) -> list[StudyClassifier]:
    """The study's classifiers on a benchmark, less any that were withdrawn: importing must not undo that."""
    query = "SELECT classifier FROM store.run_names WHERE benchmark_id = ? AND status = 'withdrawn'"
    withdrawn = {name for (name,) in tx.sql.execute(query, [benchmark.benchmark_id]).fetchall()}
    return [
        each for each in ENTRIES if benchmark.marker.lower() in each.markers and each.name not in withdrawn
    ]


def _prediction_file(folder: Path, entry: StudyClassifier, reads: str, alphabet: str) -> Path | None:
    """The copy that the study scored, or else one made on other cores."""
    stem = entry.stem.format(reads=reads, alphabet=alphabet)
    copies = (folder / f"{stem}_{allocation}.tsv" for allocation in (entry.allocation, 40, 16, 4, 1))
    return next(filter(Path.exists, copies), None)


def _read(path: Path, entry: StudyClassifier, target: Target) -> tuple[Run, Calls]:
    predictions = read_study_predictions(path, entry, target.taxonomy)
    calls = resolve_calls(predictions, target, entry.outside_taxonomy)
    run = Run(classifier=entry.name, threshold=entry.threshold, outside_taxonomy=entry.outside_taxonomy)
    return describe_run(run, predictions, calls, target), calls


def _read_ahead(
    files: Iterator[RunFile], reader: Executor
) -> Iterator[tuple[StudyClassifier, tuple[Run, Calls]]]:
    """Read the next few files while the registry stores the last."""
    pending: deque[tuple[StudyClassifier, Future]] = deque()
    for path, entry, target in files:
        pending.append((entry, reader.submit(_read, path, entry, target)))
        if len(pending) > READ_AHEAD:
            yield pending[0][0], pending.popleft()[1].result()
    while pending:
        yield pending[0][0], pending.popleft()[1].result()
