"""No output option of any command destroys a user's file, an input or a registry."""

import shutil
from types import SimpleNamespace

import click
import pytest

import taxbench
from taxbench.cli.demo.simulate import simulate
from taxbench.cli.groups import JOBS
from taxbench.cli.main import cli as root

MODEL = ["--benchmark", "b", "--classifier", "naive-bayes", "--rank", "genus"]
# Each command with an output option, and a name that it would write in a folder. `None` writes a file.
OUTPUTS = {
    "recommend --save": (["--benchmark", "b", "--rank", "order", "--max-error", 0.5], None),
    "rules --save": (MODEL, None),
    "rules --figure": (MODEL, None),
    "calibrate --save": (MODEL, None),
    "calibrate --figure": (MODEL, None),
    "figure --out": (["leaderboard", "--benchmark", "b"], None),
    "classify --save-model": (
        ["queries.fasta", "--reference", "reference.fasta", "--classifier", "majority"],
        "model.json",
    ),
    "benchmark export --out": (["b"], "queries.fasta"),
    "prepare --out": (["reference.fasta"], "reference.fasta"),
    "assign --out": (["queries.fasta", "--reference", "reference.fasta"], "summary.tsv"),
    "export --out": ([], "study.toml"),
    "workflow --out": (["majority", "--benchmark", "b"], "Snakefile"),
    "run --work": (["majority", "--benchmark", "b"], "reference.fasta"),
    "site build --out": ([], "index.html"),
    "site serve --out": (["--port", 0], "index.html"),
    "demo --out": ([], "data/coi/reference.fasta"),
    "init": ([], "README.md"),
}
# These make a whole site before they meet the file in the way.
CASES = [
    pytest.param(each, marks=pytest.mark.long) if each.startswith(("site", "demo", "assign")) else each
    for each in OUTPUTS
]


def commands(group, path=()):
    for name, command in group.commands.items():
        if isinstance(command, click.Group):
            yield from commands(command, (*path, name))
        else:
            yield " ".join((*path, name)), command


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outputs")
    for name, text in simulate("COI", 0).items():
        (folder / name).write_text(text)
    files = {"reference": folder / "reference.fasta", "queries": folder / "queries.fasta"}
    taxbench.add_benchmark("b", marker="COI", **files, db=(db := folder / "taxbench.duckdb"))
    taxbench.run("naive-bayes", benchmark="b", db=db, work=folder / "work")
    return SimpleNamespace(files=[*files.values(), db])


@pytest.fixture
def write_to(made, tmp_path, monkeypatch, cli):
    for file in made.files:
        shutil.copy(file, tmp_path)
    monkeypatch.chdir(tmp_path)

    def run(output, target, *more):
        command, _, option = output.partition(" --")
        return cli(*command.split(), *OUTPUTS[output][0], *([f"--{option}"] if option else []), target, *more)

    return run


def test_every_output_option_is_tried():
    writes = {"--out", "--save", "--figure", "--save-model", "--work"}
    found = {f"{name} {each.opts[0]}" for name, command in commands(root) for each in command.params}
    found -= {
        "suite run --work",
        "suite submit --out",
    }  # One is `run`'s own, and the suite's tests try the other.
    assert {each for each in found if each.split()[-1] in writes} == OUTPUTS.keys() - {"init"}


def test_help_lists_every_command_under_one_job():
    assert sorted(name for names in JOBS.values() for name in names) == sorted(root.commands)


@pytest.mark.parametrize("output", CASES)
def test_a_users_file_stays(write_to, tmp_path, output):
    mine = tmp_path / "mine.svg" / (OUTPUTS[output][1] or "")
    mine.parent.mkdir(parents=True, exist_ok=True)
    mine.write_text("mine")
    result = write_to(output, "mine.svg")
    assert mine.read_text() == "mine"
    assert output == "run --work" or (result.status, "mine.svg" in result.err) == (1, True), result.err


@pytest.mark.parametrize("output", CASES)
def test_a_registry_stays_even_when_told_to_overwrite(write_to, db, tmp_path, output):
    other = tmp_path / "other.svg" / (OUTPUTS[output][1] or "")
    other.parent.mkdir(parents=True, exist_ok=True)
    before = shutil.copy(db, other).read_bytes()
    options = [each.opts[0] for each in dict(commands(root))[output.partition(" --")[0]].params]
    force = ["--overwrite"] if "--overwrite" in options else []
    assert write_to(output, db, *force).status == 1
    write_to(output, "other.svg", *force)
    assert other.read_bytes() == before
    assert len(taxbench.sql("FROM runs WHERE classifier = 'naive-bayes'")) == 1


def test_an_input_stays_even_when_told_to_overwrite(write_to, cli, write, tmp_path):
    rules = write('[keep]\ngenus = "always"\n', "rules.svg")
    for option in ("--save", "--figure"):
        result = cli("rules", *MODEL[:4], "--from", rules, option, rules, "--overwrite")
        assert result.status == 1 and "inputs" in result.err
    reads = shutil.copy("queries.fasta", tmp_path / "model.json")
    arguments = OUTPUTS["classify --save-model"][0][1:]
    assert cli("classify", reads, *arguments, "--save-model", tmp_path, "--overwrite").status == 1
    assert reads.read_bytes() == (tmp_path / "queries.fasta").read_bytes()
