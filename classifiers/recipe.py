"""Recipes: what to run for a classifier, and how to read what it writes."""

import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, model_validator

from taxbench.benchmarks.export.dialects import DIALECTS
from taxbench.classifiers.builtin import BUILTINS
from taxbench.common.errors import InputError, TaxbenchError
from taxbench.common.paths import PACKAGE, PathLike
from taxbench.ingest.formats import with_plugins
from taxbench.ingest.predictions import FORMATS
from taxbench.ingest.predictions.votes import METHODS
from taxbench.ingest.text.source import Source
from taxbench.ingest.text.toml import read_record
from taxbench.registry.lookup import one_of
from taxbench.registry.records import ToolFacts

SHIPPED = PACKAGE / "classifiers" / "recipes"
PLACEHOLDER = re.compile(r"\{(\w+)\}")
ALWAYS = ("reference", "taxonomy", "files", "model", "threads", "ranks", "recipe")
YIELDING = ("python", "originals")  # An option may have one of these names, and then hides it.
ONE_FILE = ("sintax", "dada2", "unite")  # dialects with the lineages in their headers
ARRAYS = "arrays"  # the built-ins' dialect and format
ADVICE = 'Correct it. Commands are argument lists, as in classify = [["tool", "{queries}", "{output}"]].'

Value = bool | int | float | str
Command = Annotated[list[str], Field(min_length=1)]


class Commands(BaseModel, extra="forbid"):
    train: list[Command] = []
    classify: list[Command] = Field(min_length=1)
    classify_short: list[Command] = []

    @property
    def every(self) -> list[Command]:
        return self.train + self.classify + self.classify_short

    def uses(self, placeholder: str) -> bool:
        return any(f"{{{placeholder}}}" in part for command in self.every for part in command)


class Advised(BaseModel, extra="forbid"):
    """Arguments for the last `classify` command, which the tool has only `since` some version."""

    since: str = Field(pattern=r"^\d+(\.\d+)*$")
    arguments: Command
    without: str  # what goes wrong in an older version


class FileOption(BaseModel, extra="forbid"):
    """An option that names a file, unless it has its default or one of `words`."""

    words: list[str] = []
    outside_information: str | None = None
    outside_taxonomy: bool = False


class Recipe(ToolFacts):
    """How to run one classifier. docs/running.md describes each field."""

    model_config = {"extra": "forbid"}

    name: str
    folder: str = ""
    install: str | None = None
    needs: list[str] = []
    version: Command | None = None
    version_pattern: re.Pattern = re.compile(r"\d+(?:\.\d+)+")
    dialect: str
    advised: Advised | None = None
    short_length: int = Field(default=0, ge=0)
    word_length: int = Field(default=0, ge=0, le=1000)
    format: str
    columns: str | None = None
    scale: Literal["fraction", "percent"] | None = None
    methods: list[str] = []
    output: str = "output"
    stdout: bool = False
    success: str | None = None
    threshold: float | None = Field(default=None, ge=0, le=1)
    options: dict[str, Value] = {}
    files: dict[str, FileOption] = {}
    tuned_on: list[str] = []  # the benchmarks on whose libraries its defaults were chosen
    environment: dict[str, str] = {}
    nt: Commands | None = None
    aa: Commands | None = None

    @property
    def built_in(self) -> bool:
        return not self.folder

    @property
    def places(self) -> dict[str, str]:
        """The paths of this machine, which commands may use but stored settings never hold."""
        return {"recipe": self.folder} | ({} if "python" in self.options else {"python": sys.executable})

    @model_validator(mode="after")
    def _check_commands(self) -> Self:
        if not self.nt and not self.aa:
            raise ValueError("it needs an [nt] or [aa] table with the commands")
        if taken := self.options.keys() & {*ALWAYS, "queries", "output"}:
            raise ValueError(f'"{min(taken)}" cannot name an option')
        if lacking := [name for name in self.files if not isinstance(self.options.get(name), str)]:
            raise ValueError(f"[files.{lacking[0]}] needs an option of that name, with a text as its default")
        known = [name for name in ALWAYS if name != "taxonomy" or self.dialect not in ONE_FILE]
        known += [*YIELDING, *self.options]
        for commands in filter(None, [self.nt, self.aa]):
            _check_placeholders(commands.train, known)
            _check_placeholders(commands.classify + commands.classify_short, [*known, "queries", "output"])
            if commands.classify_short and not (self.short_length and self.methods):
                raise ValueError("classify_short is for a search, and needs short_length and methods")
        if self.advised and not self.version:
            raise ValueError("[advised] needs a version command")
        return self


def known_classifiers() -> list[str]:
    return [*BUILTINS, *sorted(file.stem for file in SHIPPED.glob("*.toml"))]


def find_recipe(classifier: PathLike) -> Recipe:
    """The recipe of a built-in or shipped classifier, or the one in a user's .toml file."""
    name = str(classifier)
    if name.lower().endswith(".toml"):
        return read_recipe(Path(name))
    if name.lower() not in known_classifiers():
        raise TaxbenchError(
            f'There is no classifier named "{name}".\n'
            f"Choose from {', '.join(known_classifiers())}, or give a recipe's .toml file "
            "or a Python function, as in my_method.py:classify."
        )
    return (
        _built_in(name.lower()) if name.lower() in BUILTINS else read_recipe(SHIPPED / f"{name.lower()}.toml")
    )


def read_recipe(file: Path) -> Recipe:
    recipe = read_record(Source(file), Recipe, ADVICE, name=file.stem)
    recipe.folder = str(file.resolve().parent)
    formats = [name for each in with_plugins("predictions", FORMATS) for name in (each.name, *each.aliases)]
    try:
        one_of(recipe.dialect, list(DIALECTS), "dialect")
        one_of(recipe.format, formats, "format")
        for method in recipe.methods:
            one_of(method, METHODS, "method")
    except TaxbenchError as error:
        raise InputError(file, None, str(error)) from None
    return recipe


def fill(command: list[str], values: Mapping[str, object]) -> list[str]:
    """Put in the values that are given. An argument stays one argument, whatever they hold."""
    return [PLACEHOLDER.sub(lambda found: str(values.get(found[1], found[0])), part) for part in command]


def _check_placeholders(commands: list[list[str]], known: list[str]) -> None:
    used = {name for command in commands for part in command for name in PLACEHOLDER.findall(part)}
    if unknown := used.difference(known):
        raise ValueError(f"{{{min(unknown)}}} has no value here. These have: {', '.join(known)}")


def _built_in(name: str) -> Recipe:
    facts = BUILTINS[name]
    commands = Commands(train=[[name, "train"]], classify=[[name, "classify"]])
    return Recipe(
        name=name,
        tool="taxbench",
        category=facts.category,
        description=facts.description,
        language="Python",
        can_say_novel=facts.says_novel,
        threshold=facts.threshold,
        dialect=ARRAYS,
        format=ARRAYS,
        nt=commands,
        aa=commands,
    )
