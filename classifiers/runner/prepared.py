"""A recipe made ready to run: its tool found, its options settled, and the names of its runs chosen."""

import hashlib
import logging
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from pydantic import BaseModel

from taxbench.classifiers import builtin
from taxbench.classifiers.function import function_recipe, is_function
from taxbench.classifiers.recipe import Commands, Recipe, Value, fill, find_recipe
from taxbench.classifiers.runner.measure import environment
from taxbench.classifiers.runner.option_files import GivenFile
from taxbench.common.errors import TaxbenchError
from taxbench.common.labels import check_label
from taxbench.common.paths import PathLike
from taxbench.registry.lookup import one_of
from taxbench.registry.records import ClassifierFacts

VERSION_SECONDS = 300
KINDS = {bool: "true or false", int: "a number", float: "a number"}
WITH_IDENTITIES = ("threshold", "top-n-plus")


class Variant(BaseModel):
    """One classifier on the leaderboard. A search gives one for each method."""

    name: str
    parameters: str | None
    method: str | None = None
    identities: str | None = None


class PreparedClassifier(BaseModel):
    """A recipe with its options, its tool's version and the names of its runs."""

    recipe: Recipe
    alphabet: str
    options: dict[str, Value]
    version: str | None
    variants: list[Variant] = []
    caveat: str | None = None  # how this version of the tool falls short of its authors' advice
    files: dict[str, GivenFile] = {}  # by option

    @property
    def commands(self) -> Commands:
        return getattr(self.recipe, self.alphabet)

    @property
    def about(self) -> ClassifierFacts:
        facts = ClassifierFacts(**self.recipe.model_dump(exclude={"version"}), version=self.version)
        facts.description = " ".join(filter(None, [facts.description, self.caveat])) or None
        given = [
            f"{told} ({file.path.name})"
            for option, file in self.files.items()
            if (told := self.recipe.files[option].outside_information)
        ]
        facts.outside_information = "; ".join(filter(None, [facts.outside_information, *given])) or None
        return facts

    @property
    def outside_taxonomy(self) -> bool:
        return any(self.recipe.files[option].outside_taxonomy for option in self.files)

    @property
    def parameters(self) -> str:
        if self.recipe.built_in:
            return list_options(self.options)
        lines = [
            shlex.join(fill(each, self.options)) for each in self.commands.train + self.commands.classify
        ]
        short = f"under {self.recipe.short_length} letters: "
        lines += [short + shlex.join(fill(each, self.options)) for each in self.commands.classify_short]
        return "; ".join(lines + [f"{option}: SHA-256 {file.sha256}" for option, file in self.files.items()])

    def follow_advice(self) -> None:
        """Add the recipe's advised arguments, or a caveat if this version of the tool lacks them."""
        if not (advised := self.recipe.advised):
            return
        if _numbers(self.version or "") >= _numbers(advised.since):
            self.commands.classify[-1].extend(advised.arguments)
            return
        self.caveat = (
            f"{self.recipe.tool or self.recipe.name} {self.version} lacks {shlex.join(advised.arguments)}, "
            f"which came in {advised.since}: {advised.without}"
        )
        logging.getLogger("taxbench").warning(f"{self.caveat} Its runs are marked so.")

    def checksum(self, *more: object) -> str:
        """A checksum of all that its output depends on, the recipe's own scripts included."""
        parts = [part for command in self.commands.every for part in command]
        named = [part.removeprefix("{recipe}/") for part in parts if part.startswith("{recipe}/")]
        scripts = [file.read_bytes() for name in named if (file := Path(self.recipe.folder, name)).is_file()]
        settings = self.recipe.model_dump(
            include={"name", "dialect", "word_length", "output", "stdout", "environment"}
        )
        facts = (settings, self.parameters, self.alphabet, self.version, scripts, more)
        return hashlib.sha256(repr(facts).encode()).hexdigest()


def prepare_classifiers(
    classifiers: Sequence[PathLike | Callable],
    alphabet: str,
    *,
    name: str | None = None,
    options: Mapping[str, Value] | None = None,
    methods: Sequence[str] = (),
    identities: str | None = None,
) -> list[PreparedClassifier]:
    """Find and prepare the classifiers, checking all that can be checked before the first one runs."""
    recipes = list(map(_recipe_of, dict.fromkeys(classifiers)))
    if not recipes or (name and len(recipes) > 1):
        raise TaxbenchError("--name is for one classifier." if recipes else "Name a classifier to run.")
    for method in methods:
        one_of(method, [each for recipe in recipes for each in recipe.methods], "method of these classifiers")
    prepared = []
    for recipe, given in zip(recipes, _share_out(options or {}, recipes), strict=True):
        if not getattr(recipe, alphabet):
            raise TaxbenchError(f"{recipe.name} has no commands for the alphabet {alphabet}.")
        files = _find_files(recipe, given)
        given |= {option: file.path.name for option, file in files.items()}
        classifier = PreparedClassifier(
            recipe=recipe, alphabet=alphabet, options=recipe.options | given, version=None, files=files
        )
        classifier.version = find_version(classifier)
        classifier.follow_advice()
        classifier.variants = _variants(classifier, name, given, methods, identities)
        prepared.append(classifier)
    _check_variants([each for classifier in prepared for each in classifier.variants], identities)
    return prepared


def _recipe_of(classifier: PathLike | Callable) -> Recipe:
    return (
        function_recipe(classifier)
        if callable(classifier) or is_function(classifier)
        else find_recipe(classifier)
    )


def find_program(recipe: Recipe, name: str) -> Path:
    [name] = fill([name], recipe.places)
    if not (found := shutil.which(name)):
        raise _missing(recipe, f"needs the program {name}, which is not on the PATH")
    return Path(found).absolute()


def find_version(classifier: PreparedClassifier) -> str | None:
    """The tool's version. A tool that is not installed is refused here."""
    recipe = classifier.recipe
    if recipe.built_in:
        return builtin.BUILTINS[recipe.name].version
    for name in [
        *(each[0] for each in classifier.commands.every),
        *recipe.needs,
    ]:
        if not name.startswith("{model}"):
            find_program(recipe, fill([name], classifier.options)[0])
    if not recipe.version:
        return None
    program, *arguments = fill(recipe.version, classifier.options | recipe.places)
    try:
        with tempfile.TemporaryDirectory() as scratch:  # Some tools write a log whenever they start.
            said = subprocess.run(
                [find_program(recipe, program), *arguments],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                cwd=scratch,
                env=environment() | recipe.environment,
                timeout=VERSION_SECONDS,
            ).stdout.decode(errors="replace")
    except (OSError, subprocess.TimeoutExpired) as error:
        raise _missing(recipe, f"could not be started ({error})") from None
    if not (found := recipe.version_pattern.search(said)):
        raise _missing(recipe, f'gave no version. It said: "{said.strip()[-300:]}"')
    return found[found.lastindex or 0]


def _numbers(version: str) -> list[int]:
    return [int(each) for each in re.findall(r"\d+", version)]


def _missing(recipe: Recipe, fault: str) -> TaxbenchError:
    advice = f"\nInstall it with: {recipe.install}" if recipe.install else ""
    return TaxbenchError(f"{recipe.name} {fault}.{advice}")


def default_options(recipe: Recipe) -> dict[str, Value]:
    return builtin.options(recipe.name) if recipe.built_in else recipe.options


def _share_out(options: Mapping[str, Value], recipes: list[Recipe]) -> list[dict[str, Value]]:
    """Give each option to the classifiers that have it. One left at its default is not given."""
    if not options:  # Finding a built-in's options loads its libraries.
        return [{} for _ in recipes]
    defaults = [default_options(each) for each in recipes]
    for name in options:
        one_of(name, sorted({key for each in defaults for key in each}), "option of these classifiers")
    shares = [
        {key: new for key, new in sorted(options.items()) if each.get(key, new) != new} for each in defaults
    ]
    for recipe, given in zip(recipes, shares, strict=True):
        _check_options(recipe, given)
    return shares


def _check_options(recipe: Recipe, given: dict[str, Value]) -> None:
    if recipe.built_in:
        builtin.check_options(recipe.name, given)
        return
    for key, value in given.items():
        if (kind := KINDS.get(type(recipe.options[key]))) and kind != KINDS.get(type(value)):
            raise TaxbenchError(f'The option {key} of {recipe.name} is {kind}, and not "{value}".')


def _find_files(recipe: Recipe, given: dict[str, Value]) -> dict[str, GivenFile]:
    files = {}
    for option, kind in recipe.files.items():
        if option in given and given[option] not in kind.words:
            words = [*filter(None, [str(recipe.options[option])]), *kind.words]
            files[option] = GivenFile.find(str(given[option]), option, words)
    return files


def _variants(
    classifier: PreparedClassifier,
    name: str | None,
    given: dict[str, Value],
    methods: Sequence[str],
    identities: str | None,
) -> list[Variant]:
    stem, parameters = name or classifier.recipe.name, classifier.parameters
    chosen = [each for each in classifier.recipe.methods if each in methods or not methods]
    variants = []
    for method in chosen or [""]:
        floors = identities if method in WITH_IDENTITIES else None
        reading = {"identities": floors} if floors else {}
        label = stem if not method or (name and len(chosen) == 1) else f"{stem}-{method}"
        if given and not name:
            label += f" ({list_options(given)})"
        voting = list_options({"method": method} | reading) if method else ""
        settings = "; ".join(filter(None, [parameters, voting]))
        variants.append(
            Variant(name=label, parameters=settings or None, method=method or None, identities=floors)
        )
    return variants


def _check_variants(variants: list[Variant], identities: str | None) -> None:
    names = [each.name for each in variants]
    for name in names:
        check_label(name, "classifier")
        if names.count(name) > 1:
            raise TaxbenchError(f'Two of the classifiers are named "{name}".\nRun one with --name.')
    if identities and not any(each.identities for each in variants):
        raise TaxbenchError(f"--identities is only for the methods {' and '.join(WITH_IDENTITIES)}.")


def list_options(options: Mapping[str, Value]) -> str:
    return ", ".join(f"{key}={value}" for key, value in options.items())
