"""The steps of the Pages workflow: what runs again, and what a failure leaves."""

import importlib.util
import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from taxbench.classifiers import recipe
from taxbench.studies.suite import manifest

GITHUB = Path(__file__).parents[2] / ".github"


@pytest.fixture
def board(tmp_path, monkeypatch):
    """The script, on copies of all that it reads."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(recipe, "SHIPPED", shutil.copytree(recipe.SHIPPED, tmp_path / "recipes"))
    monkeypatch.setattr(manifest, "MANIFESTS", shutil.copytree(manifest.MANIFESTS, tmp_path / "manifests"))
    spec = importlib.util.spec_from_file_location(
        "board", shutil.copytree(GITHUB, tmp_path / "ci") / "board.py"
    )
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return lambda *arguments: CliRunner().invoke(module.main, arguments, catch_exceptions=False).stdout


def finish(board):
    """Leave a result for each job that is due."""
    jobs = json.loads(board("plan"))
    for job in jobs:
        Path("new", job["folder"]).mkdir(parents=True)
    board("gather")
    return jobs


@pytest.mark.parametrize(
    ("file", "old", "new", "again"),
    [
        ("recipes/sintax.toml", "seed = 1", "seed = 2", {"classifier": "sintax"}),
        ("recipes/run_dada2.R", "\n", "\n\n", {"classifier": "dada2"}),
        ("ci/classifiers.toml", "kraken2=2", "kraken2=3", {"classifier": "kraken2"}),
        ("manifests/coi-small.toml", "seed = 1", "seed = 2", {"benchmark": "coi-small"}),
        ("manifests/coi-small.toml", "Moths", "Some moths", None),
        ("recipes/sintax.toml", "the top hit", "the best hit", None),
    ],
)
def test_only_what_changed_runs_again(board, file, old, new, again):
    jobs = finish(board)
    assert len(jobs) <= 256  # the largest matrix
    assert old in (text := Path(file).read_text())
    Path(file).write_text(text.replace(old, new))
    expected = [job for job in jobs if again and again.items() <= job.items()]
    due = finish(board)
    assert [job | {"folder": "", "apt": ""} for job in due] == [
        job | {"folder": "", "apt": ""} for job in expected
    ]
    assert len(list(Path("results").iterdir())) == len(jobs)


def test_a_failed_tool_runs_again_only_on_request(board):
    job = finish(board)[0]
    Path("results", job["folder"], "submission.toml").write_text('[[run]]\nstatus = "failed"\n')
    assert (json.loads(board("plan")), json.loads(board("plan", "--retry"))) == ([], [job])


def test_a_broken_submission_holds_up_no_other(board):
    for name, text in {"a": "[[run]]\n::error::", "b": '[[classifier]]\nname = "b"\n'}.items():
        Path("sent", name).mkdir(parents=True)
        Path("sent", name, "submission.toml").write_text(text)
    [warning] = board("import", "sent").splitlines()
    assert warning.startswith("::warning::sent/a") and Path("taxbench.duckdb").exists()
