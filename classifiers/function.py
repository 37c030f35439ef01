"""A Python function as a recipe, so that it is run, measured and resumed like any outside tool."""

import atexit
import hashlib
import inspect
import json
import os
import pickle
import re
import subprocess
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import cloudpickle
from pydantic import Field, ValidationError

from taxbench.classifiers.recipe import ALWAYS, YIELDING, Commands, Recipe, Value
from taxbench.classifiers.runner.measure import environment
from taxbench.common.errors import InputError, TaxbenchError
from taxbench.common.paths import PathLike
from taxbench.common.validation import causes
from taxbench.registry.records import ClassifierFacts

CALLER = ["-P", "-m", "taxbench.classifiers.function_call"]
IN_FILE = re.compile(r"(.+\.py)(?::(\w+))?", re.IGNORECASE)
USUAL_NAME = "classify"
SHOWN_LINES = 8


class FunctionFacts(ClassifierFacts):
    """What a function may say of itself, in its attribute `recipe`."""

    model_config = {"extra": "forbid"}

    name: str
    language: str | None = "Python"
    threshold: float | None = Field(default=None, ge=0, le=1)
    tuned_on: list[str] = []
    alphabets: list[Literal["nt", "aa"]] = Field(default=["nt"], min_length=1)


def is_function(classifier: PathLike) -> bool:
    """Whether this is the place of a function, and not the name or file of a recipe."""
    return bool(IN_FILE.fullmatch(os.fspath(classifier)))


def function_recipe(classifier: PathLike | Callable) -> Recipe:
    """The recipe that calls a function: itself, or its place, as in `my_method.py:classify`."""
    if callable(classifier):
        file, name = _pickled(classifier), USUAL_NAME
        inner = getattr(classifier, "func", classifier)  # of a partial
        label = getattr(inner, "__name__", type(inner).__name__)
    else:
        path, name = IN_FILE.findall(os.fspath(classifier))[0]
        file, name = Path(path), name or USUAL_NAME
        label = file.stem if name == USUAL_NAME else name
        if not file.is_file():
            raise InputError(
                file, None, "there is no such file.", "Name a function as in my_method.py:classify."
            )
    found = _described(file, name, label)
    try:
        facts = FunctionFacts.model_validate({"name": label} | found["recipe"])
        return _recipe(file, name, facts, found)
    except ValidationError as error:
        raise TaxbenchError(f"{label}: {causes(error, FunctionFacts, 'its recipe')[0]}") from None


def _recipe(file: Path, name: str, facts: FunctionFacts, found: dict[str, Any]) -> Recipe:
    reserved = {*ALWAYS, *YIELDING, "queries", "output"}
    options: dict[str, Value] = {key: each for key, each in found["options"].items() if key not in reserved}
    # The code's checksum is one of the run's settings, so an edited function never passes for the old one.
    code = _checksum([file, *map(Path, found["sources"])])
    call = ["{python}", *CALLER, f"{{recipe}}/{file.name}", name, f"--code={code}"]
    call += ["--threads={threads}", "--ranks={ranks}", *(f"--option={key}={{{key}}}" for key in options)]
    library, reads = ["--reference", "{reference}", "{taxonomy}"], ["--queries", "{queries}", "{output}"]
    if found["trains"]:
        call += ["--model={model}"]
        commands = Commands(train=[call + library], classify=[call + reads])
    else:
        commands = Commands(classify=[call + library + reads])
    return Recipe(
        **facts.model_dump(exclude={"version", "alphabets"}),
        nt=commands if "nt" in facts.alphabets else None,
        aa=commands if "aa" in facts.alphabets else None,
        folder=str(file.absolute().parent),
        version=["printf", "%s", facts.version] if facts.version else None,
        version_pattern=re.compile(".+"),
        dialect="fasta",
        format="wide",
        options=options,
    )


def _described(file: Path, name: str, label: str) -> dict[str, Any]:
    """Another process loads the function, so that its faults show at once and its imports stay there."""
    with TemporaryDirectory(prefix="taxbench-") as scratch:
        answer = Path(scratch, "described.json")
        done = subprocess.run(
            [sys.executable, *CALLER, file.absolute(), name, "--describe", answer],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            cwd=scratch,
            env=environment(),
        )
        if not answer.exists():
            said = done.stderr.decode(errors="replace").strip().splitlines()[-SHOWN_LINES:]
            raise TaxbenchError(
                "\n  ".join([f"{label} could not be loaded.", *(said or ["It ended Python."])])
            )
        return json.loads(answer.read_text("utf-8"))


def _pickled(function: Callable) -> Path:
    """A file that holds the function, with the paths where its imports are found."""
    try:
        content = cloudpickle.dumps(function)
    except (pickle.PicklingError, TypeError) as error:
        raise TaxbenchError(
            f"The function cannot be sent to the process that measures it: {error}.\n"
            "Let it make that object itself, or put it in a file and name it as in my_method.py:classify."
        ) from None
    (folder := _scratch() / hashlib.sha256(content).hexdigest()).mkdir(exist_ok=True)
    # A module's function is pickled by its name alone.
    module = sys.modules.get(getattr(inspect.unwrap(getattr(function, "func", function)), "__module__", ""))
    source = getattr(module, "__file__", None) if module is not sys.modules["__main__"] else None
    places = {"path": [str(Path(each).absolute()) for each in sys.path], "source": source}
    (folder / "places.json").write_text(json.dumps(places), "utf-8")
    (file := folder / "function.pickle").write_bytes(content)
    return file


@cache
def _scratch() -> Path:
    folder = TemporaryDirectory(prefix="taxbench-")
    atexit.register(folder.cleanup)
    return Path(folder.name)


def _checksum(files: list[Path]) -> str:
    return hashlib.sha256(b"".join(sorted({file.read_bytes() for file in files}))).hexdigest()[:12]
