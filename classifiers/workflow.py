"""Past one machine: a Snakemake workflow whose jobs write files for `taxbench import`."""

import logging
import shutil
import sys
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import Any

import tomli_w
from pydantic import BaseModel, Field, ValidationError

from taxbench.benchmarks.stored import Target
from taxbench.classifiers.recipe import Value
from taxbench.classifiers.runner.job import Job, StageFailed
from taxbench.classifiers.runner.measure import Meter
from taxbench.classifiers.runner.prepared import PreparedClassifier, find_version
from taxbench.classifiers.runner.results import Result, expected, gather
from taxbench.classifiers.runner.run import prepare
from taxbench.classifiers.runner.task import Task, load_task
from taxbench.common.errors import TaxbenchError
from taxbench.common.frames import write_tsv
from taxbench.common.outputs import new_folder
from taxbench.common.paths import PACKAGE, PathLike, registry_path
from taxbench.ingest.predictions.convert import long_table
from taxbench.registry.database import reading

PLAN, FAILURE = "plan.json", "failure.txt"


class Plan(BaseModel):
    """All that the jobs need to know. Commands name a classifier by its place here, from 1."""

    python: str
    db: Path
    benchmark: str
    alphabet: str
    reads: list[str]
    checksums: list[str]
    folds: list[int]
    cores: list[int]
    time_limit: float | None
    classifiers: list[PreparedClassifier] = Field(alias="entrants")  # the key that plans have always had

    def task(self) -> Task:
        with reading(self.db) as connection:
            task = load_task(connection, self.benchmark, self.reads, self.alphabet)
        if _checksums(task) != self.checksums:
            raise TaxbenchError(f"{self.benchmark} has changed.\nWrite the workflow again, to a new folder.")
        return task

    def job(self, task: Task, number: int, cores: int, fold: int) -> Job:
        return Job(
            self.classifiers[number - 1], task, fold, cores, Path(f"jobs/{number}/cores-{cores}/fold-{fold}")
        )


def write_workflow(
    classifiers: PathLike | Sequence[PathLike],
    *,
    benchmark: str,
    out: PathLike,
    cores: Sequence[int] = (1,),
    reads: str | Sequence[str] | None = None,
    alphabet: str | None = None,
    name: str | None = None,
    options: Mapping[str, Value] | None = None,
    methods: Sequence[str] = (),
    identities: str | None = None,
    time_limit: float | None = None,
    db: PathLike | None = None,
) -> int:
    """Write a workflow with a job for each classifier, core count and fold, and give the number of those.

    The arguments are those of `run`. The jobs read the registry, and never write to it.
    """
    choices = {"name": name, "options": options, "methods": methods, "identities": identities}
    task, prepared = prepare(classifiers, benchmark, reads, alphabet, cores, time_limit, db, choices)
    plan = Plan(
        python=sys.executable,
        db=registry_path(db).resolve(),
        benchmark=benchmark,
        alphabet=task.read_set.alphabet,
        reads=list(task.materials),
        checksums=_checksums(task),
        folds=task.folds,
        cores=sorted(set(cores)),
        time_limit=time_limit,
        entrants=prepared,
    )
    _write_folder(Path(out), plan)
    return len(prepared) * len(plan.cores) * len(plan.folds)


def _write_folder(folder: Path, plan: Plan) -> None:
    """Write a new folder. One with this very plan is left as it is, since its jobs may have begun."""
    file, text = folder / PLAN, plan.model_dump_json(indent=1, by_alias=True)
    if file.is_file() and file.read_bytes() == text.encode():
        return
    with new_folder(folder) as draft:
        shutil.copyfile(PACKAGE / "classifiers" / "Snakefile", draft / "Snakefile")
        (draft / PLAN).write_bytes(text.encode())


def run_fold(plan: Plan, number: int, cores: int, fold: int, granted: int) -> None:
    if granted < cores:
        raise TaxbenchError(
            f"This job is timed on {cores} cores, but has {granted}.\nRaise Snakemake's --cores."
        )
    job = plan.job(plan.task(), number, cores, fold)
    if (version := find_version(job.classifier)) != job.classifier.version:
        raise TaxbenchError(f"{job} has version {version} here, and {job.classifier.version} in the plan.")
    (job.folder / FAILURE).unlink(missing_ok=True)
    results = expected(job.classifier, job.task)
    with closing(Meter(cores, plan.db)) as meter:
        gather([job], results, lambda job, target: job.classify(target, meter, plan.time_limit))
    if failure := next(filter(None, (each.failure for each in results)), None):
        (job.folder / FAILURE).write_text(failure, "utf-8")
        raise StageFailed(failure)


def collect(plan: Plan, number: int) -> None:
    """Pool a classifier's folds as a manifest. The calls are those made on the fewest cores."""
    task, classifier = plan.task(), plan.classifiers[number - 1]
    (folder := Path(f"results/{number}")).mkdir(parents=True, exist_ok=True)
    runs: dict[int, dict[str, Any]] = {}
    failed = []
    for cores in plan.cores:
        results = expected(classifier, task)
        gather([plan.job(task, number, cores, fold) for fold in plan.folds], results, _require_done)
        for place, result in enumerate(results, 1):
            if result.failure:
                failed.append(
                    _entry(result, classifier.recipe.threshold) | {"status": "failed", "log": result.failure}
                )
            elif result.predictions:
                if place not in runs:
                    runs[place] = _entry(result, classifier.recipe.threshold) | _write_calls(
                        result, folder / f"calls-{place}.tsv"
                    )
                size = {"model_bytes": result.model_bytes}
                runs[place]["trace"] += [_given(asdict(each) | size) for each in result.measurements]
    about = [_given({"name": each.name, **classifier.about.model_dump()}) for each in classifier.variants]
    manifest = {"classifier": about, "run": [*runs.values(), *failed]}
    (folder / "study.toml").write_text(tomli_w.dumps(manifest, multiline_strings=True), "utf-8")


def _require_done(job: Job, target: Target) -> None:
    """Stop at a fold that has yet to run. That is a failure only if another fold has failed."""
    if not job.record(target):
        failures = sorted(job.folder.parent.glob(f"*/{FAILURE}"))
        raise StageFailed(failures[0].read_text("utf-8") if failures else "")


def _entry(result: Result, threshold: float | None) -> dict[str, Any]:
    read_set = result.target.read_set
    return _given(
        {
            "benchmark": read_set.benchmark,
            "reads": read_set.reads,
            "alphabet": read_set.alphabet,
            "benchmark_checksum": result.target.checksum,
            "classifier": result.variant.name,
            "parameters": result.variant.parameters,
            "threshold": threshold,
            "details": result.details,
            "outside_taxonomy": result.classifier.outside_taxonomy or None,
        }
    )


def _write_calls(result: Result, file: Path) -> dict[str, Any]:
    assert result.predictions
    table, format = long_table(result.predictions), "long"
    if table.empty:  # With no rows, the file would look cut short.
        ids = result.target.queries.index.to_frame(index=False)
        table, format = ids.assign(**dict.fromkeys(result.target.read_set.ranks, "")), "wide"
    with file.open("wb") as stream:
        write_tsv(table, stream)
    return {"file": file.name, "format": format, "cut": result.predictions.cut, "trace": []}


def _given(values: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}


def _checksums(task: Task) -> list[str]:
    return [task.checksum, *(each.checksum for each in task.targets)]


def _read_plan() -> Plan:
    try:
        return Plan.model_validate_json(Path(PLAN).read_bytes())
    except (OSError, ValidationError):
        raise TaxbenchError(
            f"This folder has no {PLAN} that this version of taxbench can read.\n"
            "Write the workflow again with `taxbench workflow`, to a new folder."
        ) from None


def _main(step: str, *numbers: str) -> None:
    logging.getLogger("taxbench").addHandler(logging.StreamHandler())
    logging.getLogger("taxbench").setLevel(logging.INFO)
    try:
        (run_fold if step == "fold" else collect)(_read_plan(), *map(int, numbers))
    except TaxbenchError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    _main(*sys.argv[1:])
