"""From runs on the suite to a pull request, with a local repository and a stand-in for gh."""

import os
import shutil
import subprocess
import sys

import duckdb
import pytest
from support.lineage_files import add, write_table

import taxbench
from taxbench.studies.suite.submission import submit_suite

NAME = "Mine; $(1) *"
REFERENCE = ["F1;Morus;Morus alba", "F2;Morus;Morus bassanus", "F1;Ficus;Ficus × carica (Miller)"]
TRUTH = {"q1": REFERENCE[1], "q2": REFERENCE[2], "q3": "F1;Ficus;Ficus nova", "q4": "F3;Sula;Sula sula"}
CALLS = [
    ("q1", "family", "named", "F2", 0.9),
    ("q1", "genus", "named", "Morus", 0.8),
    ("q2", "species", "named", "Ficus × carica (Miller)", 1 / 3),
    ("q3", "genus", "named", "Ficus", 1),
    ("q3", "species", "novel", "", 0.7),
    ("q4", "genus", "named", "Unheard", 0.6),
]
GH = """#!{python}
import pathlib, sys
log = pathlib.Path(__file__).with_name("log")
before = log.read_text() if log.exists() else ""
log.write_text(before + " ".join(sys.argv[1:3]) + "\\n")
if sys.argv[2] == "view":
    print("READ")
elif sys.argv[2] == "create" or sys.argv[2] == "list" and "pr create" in before:
    print("https://example.org/pull/1")
"""
RESULTS = [
    "FROM metrics",
    "SELECT * EXCLUDE (arrival) FROM classifiers",
    "FROM resources",
    "SELECT benchmark, calls_checksum FROM store.runs JOIN store.run_names USING (run_id)",
]


def make_registries(folder):
    """`bare` has the benchmarks. `mine` adds a run, one with no call, and one outside the suite."""
    for name in ("a", "b", "own"):
        add(folder, [*REFERENCE, f"F9;Only{name}"], TRUTH, name=name, db=folder / "bare.duckdb")
    with duckdb.connect(folder / "bare.duckdb") as connection:
        connection.execute("""UPDATE store.benchmarks SET parameters = '{"suite": {}}' WHERE name <> 'own'""")
    db = shutil.copy(folder / "bare.duckdb", folder / "mine.duckdb")
    calls = write_table(folder / "calls.tsv", ["query_id", "rank", "call", "taxon", "confidence"], CALLS)
    nothing = write_table(folder / "nothing.tsv", ["id", "family", "genus", "species"], [["q1", "", "", ""]])
    trace = folder / "time.txt"
    trace.write_text("1.00user 0.10system 0:01.20elapsed 91%CPU (0avgtext+0avgdata 2048maxresident)k\n")
    given = {"classifier": NAME, "version": "1.0", "db": db}
    taxbench.submit(calls, benchmark="a", threshold=0.5, traces=[trace], cores=2, model_bytes=5, **given)
    taxbench.submit(nothing, benchmark="b", **given)
    taxbench.submit(calls, benchmark="own", **given)


@pytest.fixture(scope="module")
def registries(made_once):
    return made_once("submission", make_registries)


def git(folder, *arguments):
    return subprocess.run(
        ["git", "-C", folder, *arguments], check=True, capture_output=True, text=True
    ).stdout


def test_a_board_gets_the_same_scores_and_costs_from_the_calls(registries, tmp_path, db):
    mine, board = registries / "mine.duckdb", tmp_path / "board"
    sent = submit_suite(NAME, out=board, tuned_on="a", db=mine)
    assert sent.runs == 2 and sent.folder == board / "submissions" / "mine-1"
    (tmp_path / "empty").mkdir()
    preview = taxbench.preview_board(board, base=tmp_path / "empty", onto=registries / "bare.duckdb")
    assert preview and r"**Mine; \$(1) \***" in str(preview).split("## Overall")[1]

    shutil.copy(registries / "bare.duckdb", db)
    taxbench.import_study(board)
    for query in RESULTS:
        kept = "" if "classifiers" in query else "WHERE benchmark <> 'own'"
        query = f"FROM ({query}) {kept} ORDER BY ALL"
        assert taxbench.sql(query).equals(taxbench.sql(query, db=mine)), query
    assert taxbench.sql("SELECT benchmark FROM overall_cells WHERE tuned").iloc[:, 0].tolist() == ["a"]


def test_a_name_or_benchmark_of_the_boards_own_registry_needs_approval(registries, tmp_path):
    board, _ = tmp_path / "board", (tmp_path / "empty").mkdir()
    board.mkdir()
    entry = (
        '[[benchmark]]\nname = "new"\nmarker = "ITS"\nreference = "reference.tsv"\nqueries = "queries.tsv"\n'
    )
    (board / "x.toml").write_text(f'{entry}[[classifier]]\nname = "mine 1"\n')
    for name in ("reference.tsv", "queries.tsv"):
        shutil.copy(registries / name, board)
    preview = taxbench.preview_board(board, base=tmp_path / "empty", onto=registries / "mine.duckdb")
    assert preview.standings.empty  # The registry's own runs stay where they are.
    assert preview.approvals == [
        f'The new classifier "mine 1" looks like "{NAME}".',
        'Adds the benchmark "new".',
    ]


def test_wrong_names_write_nothing(registries, tmp_path):
    for name, keys, said in [
        ("other", {}, "Choose from: Mine"),
        (NAME, {"tuned_on": "z"}, "no suite benchmark"),
        (NAME, {"db": registries / "bare.duckdb"}, "suite run"),
    ]:
        with pytest.raises(taxbench.TaxbenchError, match=said):
            submit_suite(name, **{"out": tmp_path / "board", "db": registries / "mine.duckdb"} | keys)
    assert not (tmp_path / "board").exists()


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_pull_request_holds_the_submission_alone_and_is_opened_once(registries, tmp_path, monkeypatch):
    (gh := tmp_path / "bin" / "gh").parent.mkdir()
    gh.write_text(GH.format(python=sys.executable))
    gh.chmod(0o755)
    monkeypatch.setenv("PATH", f"{gh.parent}{os.pathsep}{os.environ['PATH']}")
    (tmp_path / "config").write_text("[user]\nname = test\nemail = test@example.org\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    git(tmp_path, "init", "--bare", "--initial-branch=main", "origin")
    git(tmp_path, "clone", "origin", clone := tmp_path / "my clone")
    git(clone, "commit", "--allow-empty", "-m", "Start")
    git(clone, "push", "origin", "HEAD:main")
    (clone / "private.txt").write_text("")
    git(clone, "add", ".")
    git(clone, "commit", "-m", "Not for the board")

    for tuned in ([], [], ["b"]):
        sent = submit_suite(NAME, out=clone, pull_request=True, tuned_on=tuned, db=registries / "mine.duckdb")
        assert sent.pull_request == "https://example.org/pull/1"
    origin = tmp_path / "origin"
    assert git(origin, "log", "--format=%s", "submit-mine-1").splitlines() == [f"Submit {NAME}"] * 2 + [
        "Start"
    ]
    files = git(origin, "ls-tree", "-r", "--name-only", "submit-mine-1").split()
    assert len(files) == 4 and all(each.startswith("submissions/mine-1/") for each in files)
    assert gh.with_name("log").read_text().count("pr create") == 1
    assert not git(clone, "status", "--porcelain") and len(git(clone, "worktree", "list").splitlines()) == 1
