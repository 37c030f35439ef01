"""Importing the novel-taxa study of Orsholm et al. from its repository, jorsholm/taxclass."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

from tqdm import tqdm

from taxbench.benchmarks.stored import Target, load_target
from taxbench.common.errors import InputError
from taxbench.common.paths import PathLike
from taxbench.registry.lookup import find_read_set
from taxbench.registry.records import Benchmark, Run
from taxbench.registry.transaction import Transaction, transaction
from taxbench.runs.calls import Calls, resolve_calls
from taxbench.runs.costs import store_model_sizes, store_traces
from taxbench.runs.facts import store_classifier
from taxbench.runs.reading import describe_run
from taxbench.runs.storing import store_run
from taxbench.studies.taxclass.benchmarks import ALPHABETS, RANKS, store_study_benchmark
from taxbench.studies.taxclass.classifiers import ENTRIES, Entry
from taxbench.studies.taxclass.predictions import read_study_predictions
from taxbench.studies.taxclass.resources import READS, model_sizes, read_model_sizes, read_study_traces

READ_AHEAD = 4

Job = tuple[Path, Entry, Target]


@dataclass
class StudyImport:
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
    with transaction(db, create=True) as tx:
        jobs = [job for marker in _markers(root) for job in _prepare(tx, root, marker, report, replace)]
        for entry, (run, calls) in tqdm(_read_ahead(jobs), "Importing", len(jobs), unit="run", disable=None):
            new = store_run(tx, run, calls, entry.about, replace)
            report.stored += new
            report.unchanged += not new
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


def _prepare(tx: Transaction, root: Path, marker: str, report: StudyImport, replace: bool) -> Iterator[Job]:
    """Store a marker's benchmark and costs, and list its prediction files."""
    benchmark = store_study_benchmark(tx, root / marker / "data", marker)
    targets = {
        (stem, alphabet): load_target(tx.sql, find_read_set(tx.sql, benchmark.name, READS[stem], alphabet))
        for alphabet, stem in product(ALPHABETS[marker], reversed(READS))
    }
    results, sizes = root / marker / "results", read_model_sizes(root / "results" / "model_sizes.tsv")
    withdrawn = _withdrawn(tx, benchmark)
    models = []
    for entry in (entry for entry in ENTRIES if marker in entry.markers and entry.name not in withdrawn):
        alphabets = ALPHABETS[marker] if entry.amino_acids else ["nt"]
        store_classifier(tx, entry.name, entry.about)
        store_traces(tx, read_study_traces(results, entry, benchmark.benchmark_id, alphabets), replace)
        models += model_sizes(sizes, marker, entry, benchmark.benchmark_id)
        for (stem, alphabet), target in targets.items():
            if alphabet in alphabets:
                if path := _prediction_file(results / entry.folder, entry, stem, alphabet):
                    yield path, entry, target
                else:
                    report.absent.append(f"{entry.name} on {target.read_set}")
    store_model_sizes(tx, models)


def _withdrawn(tx: Transaction, benchmark: Benchmark) -> set[str]:
    """Classifiers that the board's owner took off it, and that importing again must not bring back."""
    query = "SELECT classifier FROM store.run_names WHERE benchmark_id = ? AND status = 'withdrawn'"
    return {name for (name,) in tx.sql.execute(query, [benchmark.benchmark_id]).fetchall()}


def _prediction_file(folder: Path, entry: Entry, reads: str, alphabet: str) -> Path | None:
    """The copy that the study scored, or else one made on other cores."""
    stem = entry.stem.format(reads=reads, alphabet=alphabet)
    copies = (folder / f"{stem}_{allocation}.tsv" for allocation in (entry.allocation, 40, 16, 4, 1))
    return next(filter(Path.exists, copies), None)


def _read(path: Path, entry: Entry, target: Target) -> tuple[Run, Calls]:
    predictions = read_study_predictions(path, entry, target.taxonomy)
    calls = resolve_calls(predictions, target, entry.outside_taxonomy)
    run = Run(classifier=entry.name, threshold=entry.threshold, outside_taxonomy=entry.outside_taxonomy)
    return describe_run(run, predictions, calls, target), calls


def _read_ahead(jobs: list[Job]) -> Iterator[tuple[Entry, tuple[Run, Calls]]]:
    """Read the next few files while the registry stores the last."""
    pending: deque[tuple[Entry, Future]] = deque()
    with ThreadPoolExecutor(1) as pool:
        for job in jobs:
            pending.append((job[1], pool.submit(_read, *job)))
            while len(pending) > READ_AHEAD or (pending and job is jobs[-1]):
                entry, future = pending.popleft()
                yield entry, future.result()
