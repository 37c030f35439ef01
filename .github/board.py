"""The steps of the Pages workflow. Each classifier and benchmark is one job, whose result is one folder.

A folder's name holds a checksum of the manifest, the recipe and the tool's pinned version. So a job is due
exactly when its folder is missing.
"""

import hashlib
import json
import logging
import re
import shutil
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

import taxbench
from taxbench.classifiers.builtin import BUILTINS
from taxbench.classifiers.recipe import find_recipe
from taxbench.common.paths import PACKAGE
from taxbench.studies.suite.manifest import SuiteManifest, load_manifests

RESULTS = Path("results")
INSTALLERS = ("apt", "conda", "pip")
# Training and two read sets must end within the six hours of a job.
STAGE_SECONDS = 110 * 60
PROSE = {"description", "citation", "licence", "tuned", "url", "install"}

data_option = click.option("--from", "data", help="Take the suite's files from this folder.")


def jobs() -> list[dict[str, str]]:
    tools = tomllib.loads(Path(__file__).with_name("classifiers.toml").read_text("utf-8"))
    manifests, found = load_manifests(), []
    for classifier, tool in tools.items():
        install = {key: tool.get(key, "") for key in INSTALLERS}
        recipe = recipe_content(classifier)
        for each in manifests:
            if each.name in tool.get("benchmarks", [each.name]):
                key = hashlib.sha256(repr((install, recipe, benchmark_content(each))).encode()).hexdigest()
                folder = f"{classifier}--{each.name}--{key[:16]}"
                found.append({"classifier": classifier, "benchmark": each.name, "folder": folder} | install)
    return found


def benchmark_content(manifest: SuiteManifest) -> str:
    return manifest.model_dump_json(exclude=PROSE, exclude_defaults=True)


def recipe_content(classifier: str) -> list[object]:
    """Its settings, and the scripts and modules that its commands name. A built-in has a version instead."""
    recipe = find_recipe(classifier)
    settings = recipe.model_dump_json(exclude={*PROSE, "folder"}, exclude_defaults=True)
    if recipe.built_in:
        return [settings, BUILTINS[classifier].version]
    files = [Path(recipe.folder, name) for name in re.findall(r"\{recipe\}/([\w.-]+)", settings)]
    for module in re.findall(r'"taxbench\.([\w.]+)"', settings):
        files += PACKAGE.joinpath(*module.split(".")).parent.glob("*.py")
    return [settings, *(file.read_bytes() for file in sorted(set(files)))]


def has_failure(folder: Path) -> bool:
    manifests = (tomllib.loads(file.read_text("utf-8")) for file in folder.rglob("*.toml"))
    return any(run.get("status") == "failed" for each in manifests for run in each["run"])


@contextmanager
def going_on(what: object) -> Iterator[None]:
    """Report a fault in the workflow's summary, and keep the rest."""
    try:
        yield
    except taxbench.TaxbenchError as error:
        # One line, so that no text of a submission starts a line, where it would be a workflow command.
        click.echo(f"::warning::{' '.join(f'{what}: {error}'.split())}")


@click.group()
def main() -> None:
    """The steps, in the order in which they run."""


@main.command()
@click.option("--retry", is_flag=True, help="Also list the jobs whose tool failed.")
def plan(retry: bool) -> None:
    """Print the jobs that are due, as JSON."""

    def is_due(folder: Path) -> bool:
        return not folder.is_dir() or (retry and has_failure(folder))

    click.echo(json.dumps([job for job in jobs() if is_due(RESULTS / job["folder"])]))


@main.command()
@click.argument("folder")
@click.option("--threads", default=4)
@data_option
def run(folder: str, threads: int, data: str | None) -> None:
    """Do one job, in a registry of its own. A tool's failure is a result too, and is not tried again."""
    [job] = (each for each in jobs() if each["folder"] == folder)
    taxbench.add_suite(job["benchmark"], folder=data, db=(db := f"{folder}.duckdb"))
    with going_on(folder):
        taxbench.run_suite(job["classifier"], threads=threads, time_limit=STAGE_SECONDS, db=db)
    names = taxbench.sql("SELECT DISTINCT classifier FROM run_history", db=db)["classifier"]
    if names.empty:
        raise click.ClickException(f"{job['classifier']} did not start.")
    for name in names:
        taxbench.submit_suite(name, out=Path("new", folder), db=db)


@main.command()
def gather() -> None:
    """Move the new results among those that were kept, and drop any that are out of date."""
    RESULTS.mkdir(exist_ok=True)
    for folder in Path("new").glob("*"):
        shutil.rmtree(RESULTS / folder.name, ignore_errors=True)
        folder.rename(RESULTS / folder.name)
    wanted = {job["folder"] for job in jobs()}
    for folder in RESULTS.iterdir():
        if folder.name not in wanted:
            shutil.rmtree(folder)


@main.command()
@data_option
def add(data: str | None) -> None:
    """Add each benchmark of the suite that can be had."""
    for manifest in load_manifests():
        with going_on(manifest.name):
            click.echo(taxbench.add_suite(manifest.name, folder=data))


@main.command("import")
@click.argument("parent", type=Path)
@click.option("--replace", is_flag=True, help="For results, which may hold two wordings of a description.")
def import_(parent: Path, replace: bool) -> None:
    """Score each folder of results or submissions on its own."""
    for path in sorted(parent.iterdir()):
        if path.is_dir() or path.suffix == ".toml":
            with going_on(path):
                taxbench.import_study(path, replace=replace)


if __name__ == "__main__":
    logging.getLogger("taxbench").addHandler(logging.StreamHandler())
    logging.getLogger("taxbench").setLevel(logging.INFO)
    main()
