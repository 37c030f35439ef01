"""Finding a study's manifests and reading their entries, with every problem kept for one report."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import ValidationError

from taxbench.common.errors import InputError, TaxbenchError
from taxbench.common.validation import causes
from taxbench.common.wording import counted
from taxbench.ingest.text.source import Source
from taxbench.ingest.text.toml import read_toml
from taxbench.studies.files import is_within
from taxbench.studies.manifest import AboutBenchmark, Entry, Manifest, PublicBenchmark

Kind = TypeVar("Kind", bound=Entry)

KINDS: dict[str, type[Entry]] = {
    key: get_args(each.annotation)[0] for key, each in Manifest.model_fields.items()
}
OTHER_TOML = ("pyproject.toml", "pixi.toml", "uv.toml", "ruff.toml")
OPTIONS_AS_KEYS = 'In a manifest an option is a key: --scale percent is written scale = "percent".'


class StudyError(TaxbenchError):
    """Every problem of a study."""

    def __init__(self, problems: list[str]) -> None:
        super().__init__(problems)
        self.problems = problems

    def __str__(self) -> str:
        count = counted(len(self.problems), "problem")
        names_option = any(re.search(r" --(?!replace|dry-run)\w", each) for each in self.problems)
        hint = [OPTIONS_AS_KEYS] if names_option else []
        return "\n\n".join([f"the study has {count}. Nothing was stored.", *self.problems, *hint])


@dataclass
class Study:
    entries: list[Entry] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    broken_benchmarks: set[str] = field(default_factory=set)  # whose runs cannot be checked

    def of(self, kind: type[Kind]) -> list[Kind]:
        return [entry for entry in self.entries if isinstance(entry, kind)]

    @contextmanager
    def checking(self, entry: Entry) -> Iterator[None]:
        """Note a problem with this entry, and carry on."""
        try:
            yield
        except TaxbenchError as error:
            is_placed = isinstance(error, InputError) and str(error).startswith(entry.place)
            self.problems.append(str(error) if is_placed else f"{entry.place}: {error}")


def load_study(paths: Sequence[Path]) -> Study:
    study = Study()
    found = {os.path.realpath(file): file for path in paths for file in _manifests(path, study)}
    for file in found.values():
        try:
            _load(file, study)
        except InputError as error:
            study.problems.append(str(error))
    return study


def _manifests(path: Path, study: Study) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    for folder, subfolders, names in os.walk(path, onerror=lambda error: study.problems.append(str(error))):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        manifests = sorted(name for name in names if _is_manifest(name))
        for each in (Path(folder, name) for name in (*manifests, *subfolders)):
            if not is_within(each.parent, each):
                study.problems.append(
                    f"{each}: it links outside its folder.\nPut the files themselves there."
                )
            elif each.is_file():
                yield each


def _is_manifest(name: str) -> bool:
    return name.lower().endswith(".toml") and not name.startswith(".") and name not in OTHER_TOML


def _load(file: Path, study: Study) -> None:
    tables = read_toml(source := Source(file), "Name a manifest, or correct it.")
    if "read_sets" in tables:
        _add(study, PublicBenchmark, tables, file, None)
        return
    headers = defaultdict(list)  # tomllib does not say where a table was.
    for number, line in source.lines():
        if header := re.match(r"\s*\[\[?\s*(\w+)\s*\]", line):
            headers[header[1]].append(number)
    for key, written in tables.items():
        lines = headers[key]
        if key not in KINDS or not isinstance(written, list):
            cause = f'"{key}" is not part of a manifest.' if key not in KINDS else f"write [[{key}]]."
            advice = f"Each entry starts with one of: {', '.join(f'[[{kind}]]' for kind in KINDS)}."
            study.problems.append(str(InputError(file, next(iter(lines), None), cause, advice)))
            continue
        for index, table in enumerate(written):
            _add(study, KINDS[key], table, file, lines[index] if len(lines) == len(written) else None)


def _add(study: Study, kind: type[Entry], table: Any, file: Path, line: int | None) -> None:
    try:
        entry = kind.model_validate(table, context=file.parent)
    except ValidationError as error:
        subject = next((f"[[{name}]]" for name, each in KINDS.items() if each is kind), "the file")
        study.problems += [str(InputError(file, line, cause)) for cause in causes(error, kind, subject)]
        if issubclass(kind, AboutBenchmark) and isinstance(table, dict):
            study.broken_benchmarks.add(str(table.get("name")))
    else:
        entry._manifest, entry._line = file, line
        study.entries.append(entry)
