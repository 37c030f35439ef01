"""What is learned from a library, and its files, so that later reads need no practice."""

from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import pandas as pd
from pydantic import BaseModel

from taxbench.analysis.assignment.evidence import Opinions, ReadEvidence
from taxbench.analysis.assignment.practice import Answered
from taxbench.benchmarks.prepare.library import PreparedLibrary
from taxbench.benchmarks.splits.siblings import ReferencePool
from taxbench.classifiers.builtin.novelty.classifier import Novelty
from taxbench.classifiers.builtin.novelty.decision import Descent
from taxbench.common.errors import InputError
from taxbench.ingest.references.library import Library

FOLDER, REGISTRY = "learned", "practice.duckdb"
TABLES, ANSWERS = ("records", "names", "metadata"), ("truth", "known", "identity")


class Lesson(BaseModel):
    """What the learning depended on, and what it needs beside its tables."""

    release: str
    checksum: str  # of the library as it was given
    primers: str | None
    classifiers: list[str]  # as they were given
    settings: dict[str, str]  # the version and commands of each
    read_length: int
    related: float  # the share of the first reads that had a relative in the library
    file: str
    alphabet: str
    region: str


@dataclass
class Learned:
    lesson: Lesson
    prepared: PreparedLibrary
    source: ReferencePool
    model: Novelty
    practice: Answered

    def save(self, out: Path) -> None:
        _ = self.model.references  # Its index is saved with it.
        self.model.save(folder := out / FOLDER)
        for name in TABLES:
            getattr(self.prepared.library, name).to_parquet(folder / f"{name}.parquet")
        self.prepared.left_out.to_parquet(folder / "left_out.parquet")
        evidence = self.practice.evidence
        others = {f"others_{name}": array for name, array in evidence.others._asdict().items()}
        arrays = evidence.descent._asdict() | others
        arrays |= {name: getattr(self.practice, name) for name in ANSWERS}
        np.savez(folder / "practice.npz", **arrays)
        (folder / "lesson.json").write_text(self.lesson.model_dump_json(indent=1), "utf-8")


def has_lesson(out: Path) -> bool:
    return (out / FOLDER / "lesson.json").is_file()


def load_learned(out: Path, threads: int) -> Learned:
    folder = out / FOLDER
    try:
        lesson = Lesson.model_validate_json((folder / "lesson.json").read_bytes())
        records, names, metadata = (pd.read_parquet(folder / f"{name}.parquet") for name in TABLES)
        library = Library(lesson.file, records, names, metadata.reindex(records.index), lesson.alphabet)
        prepared = PreparedLibrary(library, pd.read_parquet(folder / "left_out.parquet"), lesson.region)
        with np.load(folder / "practice.npz") as arrays:
            descent = Descent(*(arrays[name] for name in Descent._fields))
            others = Opinions(*(arrays[f"others_{name}"] for name in Opinions._fields))
            practice = Answered(ReadEvidence(descent, others), *(arrays[name] for name in ANSWERS))
    except (OSError, ValueError, KeyError, EOFError, BadZipFile) as error:
        cause, advice = "what assign learned cannot be read.", "Give the library itself as --reference."
        raise InputError(folder, None, cause, advice) from error
    return Learned(lesson, prepared, ReferencePool(library), Novelty.load(folder, threads), practice)
