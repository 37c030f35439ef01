import json
import subprocess
import sys
import time

import psutil
import pytest

import taxbench
from taxbench import TaxbenchError

SPECIES = (
    "SELECT reads, numerator, denominator FROM metrics WHERE classifier = '{}' AND rank = 'species'"
    " AND setting = 'MP' AND partition = 'all' AND metric = 'recall' ORDER BY 1"
)
HISTORY = "SELECT reads, status FROM run_history ORDER BY ALL"


def test_built_ins_are_run_measured_and_described(rows, cli):
    done = cli("run", "majority", "naive-bayes", "--benchmark", "given", "--option", "k=6", "--output", "tsv")
    assert done.status == 0 and len(done.out.splitlines()) == 5
    assert rows(SPECIES.format("naive-bayes (k=6)")) == [("full", 8, 8), ("short", 8, 8)]
    assert rows(SPECIES.format("majority")) == [("full", 2, 8), ("short", 2, 8)]
    [(details,)] = rows("SELECT DISTINCT details FROM runs WHERE classifier LIKE 'naive%'")
    assert json.loads(details)["k"] == 6
    measured = (
        "wall_seconds > 0 AND peak_rss_bytes > 1e7 AND model_bytes > 0 AND hardware <> '' AND cores = 1"
    )
    assert rows(f"SELECT stage, count(*) FROM resources WHERE {measured} GROUP BY 1 ORDER BY 1") == [
        ("classify", 4),
        ("train", 2),
    ]


def test_one_training_serves_every_read_set(rows, tool):
    taxbench.run(tool.file, benchmark="given")
    assert tool.stages == ["train", "classify", "classify"]
    assert rows(SPECIES.format("mine")) == [("full", 8, 8), ("short", 8, 8)]


def test_folds_are_pooled_and_none_shows_the_truth(rows, tool, db):
    taxbench.run(tool.file, benchmark="folded", name="--x; ../$(y)")
    [(queries,)] = rows("SELECT queries FROM benchmarks WHERE benchmark = 'folded'")
    assert rows(SPECIES.format("--x; ../$(y)")) == [("full", queries, queries)]
    assert tool.stages == ["train", "classify"] * 3
    for seen in tool.seen[1::2]:
        told = json.dumps([seen["environment"], seen["argv"], list(seen["files"])])
        assert str(db) not in told and "--x" not in told and "gi|" not in json.dumps(seen["files"])
        [asked] = [text for file, text in seen["files"].items() if file.endswith("queries.fasta")]
        [known] = [text for file, text in seen["files"].items() if file.endswith("reference.fasta")]
        assert asked.count(">") + known.count(">") == 24


def test_what_is_on_the_board_is_not_run_again(rows, tool):
    arguments = {"benchmark": "given", "reads": "full"}
    for threads in (1, 1, 2):
        taxbench.run(tool.file, threads=threads, **arguments)
    assert len(tool.stages) == 4 and rows(HISTORY) == [("full", "active")]
    assert rows("SELECT DISTINCT cores FROM resources ORDER BY 1") == [(1,), (2,)]

    other = {"options": {"confidence": 0.4}, "name": "mine", **arguments}
    with pytest.raises(TaxbenchError, match="other settings"):
        taxbench.run(tool.file, **other)
    assert len(tool.stages) == 4
    taxbench.run(tool.file, replace=True, **other)
    assert rows(SPECIES.format("mine")) == [("full", 0, 8)]  # All are under the recipe's threshold.
    assert rows("SELECT DISTINCT cores FROM resources") == [(1,)]


def test_withdrawn_runs_keep_their_version(rows, tool):
    for version in ("1.0", "1.1", "1.2"):
        tool.write(version=["echo", f"tool {version}"])
        taxbench.run(tool.file, benchmark="given", reads="full")
        taxbench.withdraw(benchmark="given", classifier="mine", reason="Old.")
    assert rows("SELECT version FROM run_history ORDER BY 1") == [("1.0",), ("1.1",), ("1.2",)]


def test_another_version_needs_another_name(rows, tool):
    tool.write(version=["echo", "tool 1.0"])
    taxbench.run(tool.file, benchmark="given", reads="full")
    tool.write(version=["echo", "tool 1.1"])
    with pytest.raises(TaxbenchError, match="--name"):
        taxbench.run(tool.file, benchmark="folded")
    assert rows("SELECT version FROM runs") == [("1.0",)] and len(tool.stages) == 2


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ("crash", "status 1.\nthe disk is on fire"),
        ("nothing", "wrote no file"),
        ("empty", "the file is empty"),
        ("rubbish", "cannot be read"),
        ("strangers", "not one of the queries"),
        pytest.param("hang", "time limit of 2 s", marks=pytest.mark.long),
    ],
)
def test_a_failed_fold_is_never_scored_and_resumes(rows, tool, cli, fault, said):
    tool.misbehave(fault, call=4)
    done = cli("run", tool.file, "--benchmark", "folded", "--time-limit", 2 if fault == "hang" else 60)
    assert done.status == 1 and "fold 2 of 3 failed in classifying" in done.err
    [(status, log)] = rows("SELECT status, log FROM run_history")
    assert status == "failed" and said in log
    assert not rows("FROM metrics") and not rows("FROM resources")
    if fault in ("crash", "rubbish"):
        taxbench.run(tool.file, benchmark="folded")
        assert tool.stages[4:] == ["classify", "train", "classify"]
        assert rows(HISTORY) == [("full", "active"), ("full", "failed")]


def test_names_at_the_wrong_ranks_fail_the_run(rows, tool):
    tool.misbehave("upside down", call=2)
    with pytest.raises(TaxbenchError, match="holds names that the benchmark has at"):
        taxbench.run(tool.file, benchmark="given")
    assert rows(HISTORY) == [("full", "failed"), ("short", "active")]


def test_a_failure_leaves_the_active_run_and_the_other_classifiers(rows, tool):
    taxbench.run(tool.file, benchmark="given", reads="full")
    other = tool.file.with_name("other.toml")
    other.write_text(tool.file.read_text())
    tool.misbehave("crash", call=3)
    with pytest.raises(TaxbenchError, match="mine failed in training"):
        taxbench.run([tool.file, other], benchmark="given", reads="full", replace=True)
    assert rows(SPECIES.format("mine")) == rows(SPECIES.format("other")) == [("full", 8, 8)]


@pytest.mark.long
def test_killing_the_runner_stops_the_tool_and_loses_no_fold(rows, tool):
    tool.misbehave("hang", call=4)
    script = "import sys, taxbench; taxbench.run(sys.argv[1], benchmark='folded')"
    with subprocess.Popen([sys.executable, "-c", script, tool.file]) as runner:
        notes = tool.folder / "seen.jsonl"
        while runner.poll() is None and not (notes.exists() and notes.read_text().count("\n") == 4):
            time.sleep(0.1)
        hanging = psutil.Process(tool.seen[-1]["pid"])
        taxbench.add_reads("given", reads="tiny", length=60)  # The registry is free meanwhile.
        with pytest.raises(TaxbenchError, match="Another process"):
            taxbench.run(tool.file, benchmark="folded")
        runner.kill()
    hanging.wait(10)
    taxbench.run(tool.file, benchmark="folded")
    assert tool.stages[4:] == ["classify", "train", "classify"] and rows(HISTORY) == [("full", "active")]


@pytest.mark.parametrize(
    ("arguments", "fields", "said"),
    [
        (["nonesuch"], {}, "Choose from"),
        (["--option", "speed=2"], {}, 'named "speed"'),
        (["--option", "confidence=high"], {}, "is a number"),
        (["--method", "lca"], {}, 'named "lca"'),
        (["--identities", "coi"], {}, "only for the methods"),
        (["--reads", "long"], {}, 'no read set "long"'),
        (["majority", "--name", "x"], {}, "--name is for one"),
        ([], {"needs": ["no-such-program"], "install": "apt install it"}, "Install it with: apt install it"),
        ([], {"version": ["echo", "No module named it"], "install": "pip install it"}, "pip install it"),
        ([], {"dialect": "klingon"}, 'dialect named "klingon"'),
        ([], {"format": "klingon"}, 'format named "klingon"'),
        ([], {"methods": ["best"]}, 'method named "best"'),
        ([], {"threshold": 80}, "mine.toml: threshold"),
        ([], {"treshold": 0.8}, 'has no key "treshold"'),
        ([], {"nt": {"classify": "tool {queries} > {output}"}}, "argument lists"),
        ([], {"nt": {"classify": [["cat", "{truth}"]]}}, "{truth} has no value"),
        ([], {"dialect": "sintax"}, "{taxonomy} has no value"),
    ],
)
def test_mistakes_are_refused_before_anything_runs(rows, tool, cli, arguments, fields, said):
    tool.write(**fields)
    done = cli("run", tool.file, *arguments, "--benchmark", "given")
    assert done.status == 1 and said in done.err
    assert not tool.stages and not rows(HISTORY)


def test_a_tool_that_prints_its_calls(rows, tool):
    start = [sys.executable, "{recipe}/nearest.py"]
    classify = [[*start, "classify", "{model}", "{queries}", "calls", "{ranks}", "1"], ["cat", "calls"]]
    tool.write(
        stdout=True,
        nt={"train": [[*start, "train", "{reference}", "{taxonomy}", "{model}"]], "classify": classify},
    )
    assert taxbench.run(tool.file, benchmark="given", reads="full")["accuracy"].tolist() == [1]


def test_a_recipe_saved_on_windows(rows, tool):
    tool.file.write_bytes(tool.file.read_text().replace("\n", "\r\n").encode("utf-16"))
    assert taxbench.run(tool.file, benchmark="given", reads="full")["accuracy"].tolist() == [1]


def test_a_tool_is_not_shown_the_registry(rows, tool, db, monkeypatch, tmp_path):
    monkeypatch.setenv("MY_REGISTRY", str(db))
    tool.write(
        format="blast6",
        methods=["lca"],
        nt={"classify": [["sh", "-c", f"(pwd; env) > {tmp_path}/seen; touch output"]]},
    )
    taxbench.run(tool.file, benchmark="given", reads="full")
    assert "PATH=" in (seen := (tmp_path / "seen").read_text()) and db.name not in seen


def test_a_work_folder_loses_only_the_runs_files(rows, tool, tmp_path, cli, db):
    (work := tmp_path / "work").mkdir()
    taxbench.run(tool.file, benchmark="given", reads="short", work=work)
    assert not list(work.iterdir())
    tool.misbehave("crash", call=3)
    with pytest.raises(TaxbenchError, match="Its files are in"):
        taxbench.run(tool.file, benchmark="given", reads="full", work=work)
    [folder] = work.iterdir()
    (folder / "notes.txt").write_text("mine")
    taxbench.run(tool.file, benchmark="given", reads="full", work=work)
    assert (folder / "notes.txt").exists() and not list(folder.glob("fold-*"))
    assert "is a file" in cli("run", tool.file, "--benchmark", "folded", "--work", db).err
