"""One classifier on one fold: train once, then classify each read set. It writes only to its own folder.

A stage that ends well leaves a record, and a stage that has a record is not run again.
"""

import json
import logging
import shlex
import shutil
import signal
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import BaseModel

from taxbench.benchmarks.stored import Target
from taxbench.classifiers.recipe import Command, fill
from taxbench.classifiers.runner.inputs import write_queries, write_training
from taxbench.classifiers.runner.measure import BUILT_IN, OUTSIDE, Meter, Usage, processor
from taxbench.classifiers.runner.prepared import PreparedClassifier, find_program
from taxbench.classifiers.runner.task import Task
from taxbench.common.errors import TaxbenchError
from taxbench.ingest.traces.measurement import Measurement, Stage
from taxbench.sequences.alphabets import LETTERS

LOG_BYTES = 20_000

log = logging.getLogger("taxbench")


class StageFailed(TaxbenchError):
    """A failed stage. Its text says why, and ends with the end of the tool's log."""


class Record(BaseModel):
    measurements: list[Measurement]
    model_bytes: int | None = None
    details: dict[str, Any] = {}


@dataclass
class Job:
    classifier: PreparedClassifier
    task: Task
    fold: int
    threads: int
    folder: Path
    _counts: dict[str, int] = field(default_factory=dict)  # of the queries in each read set

    def __str__(self) -> str:
        fold = f", fold {self.fold} of {self.task.folds[-1]}" if len(self.task.folds) > 1 else ""
        return self.classifier.recipe.name + fold

    def queries(self, target: Target) -> pd.DataFrame:
        """The fold's queries, less those that the tool would choke on. They get no call."""
        queries = self.task.materials[target.read_set.reads].queries(self.fold)
        if length := self.classifier.recipe.word_length:
            return queries[
                queries["sequence"].str.contains(f"[{LETTERS[self.classifier.alphabet]}]{{{length}}}")
            ]
        return queries

    def count(self, target: Target) -> int:
        if target.read_set.reads not in self._counts:
            self._counts[target.read_set.reads] = len(self.queries(target))
        return self._counts[target.read_set.reads]

    def output(self, target: Target) -> Path:
        return self._file(target, "out")

    def record(self, target: Target | None = None) -> Record | None:
        """The record of classifying a read set, or with none of training."""
        file = self._file(target, "json")
        return Record.model_validate_json(file.read_bytes()) if file.exists() else None

    def classify(self, target: Target, meter: Meter, seconds: float | None) -> None:
        if self.record(target):
            log.info(f"{self}: {target.read_set.reads} was classified before.")
            return
        files = self._train(meter, seconds)
        recipe, measurements = self.classifier.recipe, list[Measurement]()
        self._file(target, "log").write_text("")
        with self.output(target).open("wb") as joined:
            for commands, queries in self._batches(target):
                folder = _emptied(self.folder / "classify")
                files |= {"queries": write_queries(recipe, queries, folder).name, "output": recipe.output}
                self._run(commands, target, files, meter, seconds, measurements)
                if not (folder / recipe.output).is_file():
                    raise self.failure(target, f'it wrote no file "{recipe.output}"')
                with (folder / recipe.output).open("rb") as output:
                    shutil.copyfileobj(output, joined)
        self._keep(target, Record(measurements=measurements), f"classified {self.count(target):,} queries")

    def failure(self, target: Target | None, cause: str) -> StageFailed:
        """Forget the stage, and say why it failed."""
        self._file(target, "json").unlink(missing_ok=True)
        stage = f"classifying {target.read_set.reads}" if target else "training"
        return StageFailed(f"{self} failed in {stage}: {cause}.\n{self._said(target)}".strip())

    def clear(self) -> None:
        """Remove all but records, logs and outputs: one fold's reference names the queries of the others."""
        for name in ("reference", "train", "model", "classify"):
            shutil.rmtree(self.folder / name, ignore_errors=True)

    def _train(self, meter: Meter, seconds: float | None) -> dict[str, str]:
        """Train unless that is done, and give the paths that commands may use."""
        model, listing = self.folder / "model", self.folder / "reference" / "files.json"
        if self.record() and listing.exists() and model.exists():
            return json.loads(listing.read_text())
        self._file(None, "json").unlink(missing_ok=True)
        folder = _emptied(self.folder / "train")
        _emptied(model)
        written = write_training(self.classifier, self.task.training, self.fold, _emptied(listing.parent))
        files = {key: f"../reference/{file.relative_to(listing.parent)}" for key, file in written.items()}
        files |= {"files": "../reference", "model": "../model"}
        listing.write_text(json.dumps(files))
        self._file(None, "log").write_text("")
        record = Record(measurements=[])
        self._run(self.classifier.commands.train, None, files, meter, seconds, record.measurements)
        record.model_bytes = sum(file.stat().st_size for file in model.rglob("*") if file.is_file()) or None
        if self.classifier.recipe.built_in:
            record.details = json.loads((folder / "details.json").read_text())
        self._keep(None, record, "trained")
        return files

    def _batches(self, target: Target) -> list[tuple[list[Command], pd.DataFrame]]:
        """The commands to run, each with its queries. A search may have other commands for short ones."""
        commands, queries = self.classifier.commands, self.queries(target)
        if not commands.classify_short:
            return [(commands.classify, queries)]
        short = queries["sequence"].str.len() < self.classifier.recipe.short_length
        batches = [(commands.classify, queries[~short]), (commands.classify_short, queries[short])]
        return [batch for batch in batches if len(batch[1])]

    def _run(
        self,
        commands: list[Command],
        target: Target | None,
        files: dict[str, str],
        meter: Meter,
        seconds: float | None,
        measurements: list[Measurement],
    ) -> None:
        """Run commands that classify `target`, or else train, and add to the stage's `measurements`."""
        stage: Stage = "classify" if target else "train"
        values = self.classifier.options | files
        values |= {"threads": self.threads, "ranks": ",".join(self.task.read_set.ranks)}
        where = {"folder": (self.folder / stage).absolute(), "log": self._file(target, "log").absolute()}
        for written in commands:
            left = seconds and max(seconds - sum(each.wall_seconds for each in measurements), 1e-9)
            if self.classifier.recipe.built_in:
                usage = meter.measure(BUILT_IN, seconds=left, **where, **files, **self._built_in(stage))
            else:
                request = self._outside(written, values, gives_calls=bool(target) and written is commands[-1])
                usage = meter.measure(OUTSIDE, seconds=left, **where, **request)
            shown = fill(written, values)
            if not self._succeeded(usage, target):
                program = Path(fill(shown, self.classifier.recipe.places)[0]).name
                raise self.failure(target, f"{program} {_ending(usage, seconds)}")
            measurements.append(self._measurement(stage, shlex.join(shown), usage))

    def _built_in(self, stage: Stage) -> dict[str, Any]:
        return {
            "classifier": self.classifier.recipe.name,
            "stage": stage,
            "threads": self.threads,
            "alphabet": self.classifier.alphabet,
            "options": self.classifier.options,
            "ranks": self.task.read_set.ranks,
        }

    def _outside(self, written: Command, values: Mapping[str, object], gives_calls: bool) -> dict[str, Any]:
        recipe = self.classifier.recipe
        command = fill(written, {**values, **recipe.places})
        if not written[0].startswith("{model}"):
            command[0] = str(find_program(recipe, command[0]))
        stdout = recipe.output if recipe.stdout and gives_calls else None
        return {"command": command, "environment": recipe.environment, "stdout": stdout}

    def _succeeded(self, usage: Usage, target: Target | None) -> bool:
        sign = self.classifier.recipe.success
        return usage.status == 0 or bool(sign and (usage.status or 0) > 0 and sign in self._said(target))

    def _said(self, target: Target | None) -> str:
        """The end of a stage's log."""
        with self._file(target, "log").open("rb") as file:
            file.seek(max(0, file.seek(0, 2) - LOG_BYTES))
            return file.read().decode(errors="replace").replace("\0", "").strip()

    def _measurement(self, stage: Stage, command: str, usage: Usage) -> Measurement:
        wall, cpu_percent = (
            round(usage.wall_seconds, 4),
            round(100 * usage.cpu_seconds / usage.wall_seconds, 1),
        )
        return Measurement(
            stage,
            command,
            wall,
            cpu_percent,
            usage.peak_rss_bytes,
            self.threads,
            self.classifier.options.get("gpu") is True,
            processor(),
        )

    def _keep(self, target: Target | None, record: Record, done: str) -> None:
        (draft := self._file(target, "draft")).write_text(record.model_dump_json(), "utf-8")
        draft.replace(self._file(target, "json"))
        if record.measurements:
            which = f" of {target.read_set.reads}" if target else ""
            log.info(
                f"{self}: {done}{which} in {sum(each.wall_seconds for each in record.measurements):.1f} s."
            )

    def _file(self, target: Target | None, suffix: str) -> Path:
        stem = f"classify-{target.read_set.read_set_id}-{target.checksum[:12]}" if target else "train"
        return self.folder / f"{stem}.{suffix}"


def _emptied(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def _ending(usage: Usage, seconds: float | None) -> str:
    if usage.status is None:
        return f"was stopped at the time limit of {seconds:g} s"
    if usage.status == -signal.SIGKILL:
        return "was killed, perhaps for lack of memory"
    return f"ended with status {usage.status}" if usage.status > 0 else f"ended by signal {-usage.status}"
