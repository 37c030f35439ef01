"""Importing a study: all of it in one transaction, or none."""

import math
import os
from collections.abc import Sequence
from pathlib import Path

from taxbench.common.errors import TaxbenchError
from taxbench.common.paths import PathLike
from taxbench.registry.records import Classifier, Run
from taxbench.registry.transaction import Transaction, transaction
from taxbench.runs.facts import amend_facts, store_classifier
from taxbench.studies import manifest
from taxbench.studies.benchmarks import import_benchmarks
from taxbench.studies.costs import import_costs
from taxbench.studies.loading import Study, StudyError, load_study
from taxbench.studies.progress import Import, ImportReport
from taxbench.studies.public import check_public_benchmarks
from taxbench.studies.runs import RunImport


def import_study(
    paths: PathLike | Sequence[PathLike],
    *,
    replace: bool = False,
    dry_run: bool = False,
    db: PathLike | None = None,
) -> ImportReport:
    """Import manifests, or folders of them, and score their runs. What is unchanged is skipped.

    Nothing that is stored changes without `replace`. A `StudyError` lists every problem.
    """
    listed = [Path(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    study = load_study(listed)
    if not study.entries and not study.problems:
        raise TaxbenchError(
            f"There is no manifest in {', '.join(map(str, listed))}.\n"
            "A manifest is a .toml file. For jorsholm/taxclass, use `taxbench import taxclass DIR`."
        )
    with transaction(db, create=True, dry_run=dry_run) as tx:
        return store_study(tx, study, replace=replace, dry_run=dry_run)


def store_study(
    tx: Transaction, study: Study, *, replace: bool = False, dry_run: bool = False
) -> ImportReport:
    """Only a dry run accepts runs that it cannot score."""
    job = Import(tx, study, replace, ImportReport(dry_run=dry_run))
    import_benchmarks(job)
    without_truth = check_public_benchmarks(job) | study.broken_benchmarks
    _import_classifiers(job)
    import_costs(job, RunImport(job).store_all(without_truth), without_truth)
    if study.problems:
        raise StudyError(study.problems)
    return job.report


def _import_classifiers(job: Import) -> None:
    said: dict[tuple[str, str], manifest.ClassifierEntry] = {}
    for entry in sorted(job.study.of(manifest.ClassifierEntry), key=lambda each: each.arrival or math.inf):
        with job.study.checking(entry):
            about = entry.declared()
            for key, value in about.items():
                if getattr(first := said.setdefault((entry.name, key), entry), key) != value:
                    cause = f'"{entry.name}" has another {key} in {first.place}.'
                    raise entry.error(cause, "Give another classifier, or version, its own name.")
            stored = job.tx.session.get(Classifier, entry.name)
            new = [key for key, value in about.items() if stored and getattr(stored, key) != value]
            if changed := [key for key in new if getattr(stored, key) is not None]:
                job.allow_change(entry, f'the classifier "{entry.name}" exists, with another {changed[0]}.')
            store_classifier(job.tx, entry.name, entry)
            job.facts.setdefault(entry.name, {}).update(about)
            if new:
                job.report.changes.append(f"Changed the {', '.join(new)} of {entry.name}")
                _correct_runs(job, entry)


def _correct_runs(job: Import, entry: manifest.ClassifierEntry) -> None:
    """An entry speaks for the study's runs of its classifier. If there are none, it speaks for all."""
    if not any(run.classifier == entry.name for run in job.study.of(manifest.RunEntry)):
        for run in job.tx.find(Run, classifier=entry.name, status="active"):
            amend_facts(job.tx, run, entry, job.replace)
