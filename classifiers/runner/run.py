"""Running classifiers on a benchmark, and storing their results."""

import logging
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from typing import Any

import pandas as pd
from tqdm import tqdm
from tqdm.contrib.logging import logging_redirect_tqdm

from taxbench.benchmarks.stored import Target, frame
from taxbench.classifiers.recipe import Value
from taxbench.classifiers.runner.job import Job
from taxbench.classifiers.runner.measure import Meter
from taxbench.classifiers.runner.prepared import PreparedClassifier, prepare_classifiers
from taxbench.classifiers.runner.results import Result, expected, gather, is_due, store_result
from taxbench.classifiers.runner.task import Task, load_task
from taxbench.classifiers.runner.work import remove_work, work_folder, working_in
from taxbench.common.errors import TaxbenchError
from taxbench.common.paths import PathLike, registry_path
from taxbench.ingest.predictions.identities import identity_floors
from taxbench.registry.database import reading
from taxbench.registry.lookup import COMMUNITY_METRICS, is_mock, with_expected_ranks
from taxbench.registry.transaction import transaction

Classifiers = PathLike | Callable | Sequence[PathLike | Callable]

SHOWN_LINES = 8
SUMMARY = """
SELECT classifier, reads, rank, place, balanced_accuracy, accuracy, observed_accuracy, novel_accuracy
FROM leaderboard
WHERE benchmark = ? AND alphabet = ? AND rank = ? AND setting = 'AR'
    AND list_contains(?, reads) AND list_contains(?, classifier)
ORDER BY reads, position
"""
COMMUNITY_SUMMARY = f"""
SELECT classifier, reads, rank, {COMMUNITY_METRICS}
FROM community_means
WHERE benchmark = ? AND alphabet = ? AND rank = ? AND list_contains(?, reads) AND list_contains(?, classifier)
ORDER BY reads, taxon_f DESC, bray_curtis, classifier
"""

log = logging.getLogger("taxbench")


def run(
    classifiers: Classifiers,
    *,
    benchmark: str,
    reads: str | Sequence[str] | None = None,
    alphabet: str | None = None,
    threads: int = 1,
    name: str | None = None,
    options: Mapping[str, Value] | None = None,
    methods: Sequence[str] = (),
    identities: str | None = None,
    time_limit: float | None = None,
    replace: bool = False,
    work: PathLike | None = None,
    db: PathLike | None = None,
) -> pd.DataFrame:
    """Train and run classifiers, by name or from recipe files, and give their standing at the lowest rank.

    Every read set with sequences is classified, unless `reads` names some. `time_limit` is in seconds, for
    each stage of each fold. What is stored already is not run again without `replace`, and what was
    interrupted resumes from the folder `work`. If some fail, the others are stored, and an error follows.
    """
    choices = {"name": name, "options": options, "methods": methods, "identities": identities}
    task, prepared = prepare(classifiers, benchmark, reads, alphabet, [threads], time_limit, db, choices)
    run_prepared(task, prepared, threads, time_limit, replace, work, db)
    return _summary(task, prepared, db)


def run_prepared(
    task: Task,
    prepared: list[PreparedClassifier],
    threads: int,
    time_limit: float | None,
    replace: bool,
    work: PathLike | None,
    db: PathLike | None,
) -> None:
    """Make and store the runs that are due."""
    with reading(db) as connection:
        due = [
            [each for each in expected(classifier, task) if is_due(connection, each, threads, replace)]
            for classifier in prepared
        ]
    registry, failures = registry_path(db), []
    with _classifying(due, threads, time_limit, registry) as classify:
        for classifier, results in zip(prepared, due, strict=True):
            if not results:
                log.info(f"{classifier.recipe.name} has been run already. Add --replace to run it again.")
                continue
            run_key = task.read_set.benchmark + classifier.checksum(task.checksum, threads)
            folder = work_folder(work, registry, run_key)
            jobs = [Job(classifier, task, fold, threads, folder / f"fold-{fold}") for fold in task.folds]
            with working_in(folder):
                gather(jobs, results, classify)
                with transaction(db) as tx:
                    for result in results:
                        store_result(tx, result, replace)
                if failed := dict.fromkeys(each.failure for each in results if each.failure):
                    failures += [_reported(text, folder) for text in failed]
                else:
                    remove_work(folder, [job.folder for job in jobs])
            results.clear()  # Their calls are large.
    if failures:
        raise TaxbenchError(
            "\n\n".join([*failures, "The view run_history has the log. Run again to resume."])
        )


def prepare(
    classifiers: Classifiers,
    benchmark: str,
    reads: str | Sequence[str] | None,
    alphabet: str | None,
    cores: Sequence[int],
    time_limit: float | None,
    db: PathLike | None,
    choices: dict[str, Any],
) -> tuple[Task, list[PreparedClassifier]]:
    check_limits(cores, time_limit)
    with reading(db) as connection:
        task = load_task(connection, benchmark, reads, alphabet)
    prepared = prepare_classifiers(listed(classifiers), task.read_set.alphabet, **choices)
    if choices.get("identities"):
        identity_floors(choices["identities"], task.taxonomy, [])
    return task, prepared


def listed(classifiers: Classifiers) -> Sequence[PathLike | Callable]:
    if isinstance(classifiers, str | os.PathLike) or callable(classifiers):
        return [classifiers]
    return classifiers


def check_limits(cores: Sequence[int], time_limit: float | None) -> None:
    if min(cores, default=0) < 1 or not (time_limit is None or time_limit > 0):
        raise TaxbenchError("The number of threads and the time limit must be above 0.")


@contextmanager
def _classifying(
    due: list[list[Result]], threads: int, seconds: float | None, registry: Path
) -> Iterator[Callable[[Job, Target], None]]:
    """A function that classifies a fold's queries, with one progress bar for all."""
    sizes = [{each.target.read_set.reads: len(each.target.queries) for each in results} for results in due]
    with (
        tqdm(
            total=sum(sum(each.values()) for each in sizes), unit=" queries", disable=None, leave=False
        ) as bar,
        nullcontext() if bar.disable else logging_redirect_tqdm([log]),
        closing(Meter(threads, registry, bar.refresh)) as meter,
    ):

        def classify(job: Job, target: Target) -> None:
            bar.set_description(str(job))
            job.classify(target, meter, seconds)
            bar.update((target.queries["fold"] == job.fold).sum())

        yield classify


def _reported(failure: str, folder: Path) -> str:
    cause, *said = filter(str.strip, failure.splitlines())
    text = (
        "\n  ".join([cause, *(line[:300] for line in said[-SHOWN_LINES:])]) + f"\nIts files are in {folder}."
    )
    if " " in str(folder.resolve()):
        text += " Some tools fail in a path with blanks: choose another with --work."
    return text


def _summary(task: Task, prepared: list[PreparedClassifier], db: PathLike | None) -> pd.DataFrame:
    read_set, names = task.read_set, [each.name for classifier in prepared for each in classifier.variants]
    reads = [target.read_set.reads for target in task.targets]
    with reading(db) as connection:
        query = SUMMARY
        if is_mock(connection, read_set.benchmark):
            query, read_set = COMMUNITY_SUMMARY, with_expected_ranks(connection, read_set)
        return frame(
            connection, query, [read_set.benchmark, read_set.alphabet, read_set.ranks[-1], reads, names]
        )
