import os
import shutil
import tomllib
from pathlib import Path

import pytest
from support.lineage_files import write_lineages, write_table
from support.simulated_study import write_benchmark, write_calls, write_manifest, write_run

import taxbench
from taxbench.ingest.predictions.options import ReadOptions
from taxbench.registry.records import ClassifierFacts
from taxbench.studies import manifest, runs
from taxbench.studies.loading import StudyError

TIME = """\tCommand being timed: "sintax"
\tUser time (seconds): 7.00
\tSystem time (seconds): 1.00
\tPercent of CPU this job got: 100%
\tElapsed (wall clock) time (h:mm:ss or m:ss): 0:0{}.00
\tMaximum resident set size (kbytes): 2048
\tExit status: 0
"""


def rows(query):
    return [tuple(row) for row in taxbench.sql(query).itertuples(index=False)]


def problems(path, **options):
    with pytest.raises(StudyError) as refusal:
        taxbench.import_study(path, **options)
    return refusal.value.problems


def test_the_published_schema_is_current_and_has_every_option():
    published = Path(__file__).parents[2] / "docs" / "manifest.schema.json"
    assert published.read_text("utf-8") == manifest.json_schema(), "Run: python tests/support/pin.py --schema"
    assert ReadOptions.model_fields.keys() <= manifest.RunEntry.model_fields.keys()
    assert ClassifierFacts.model_fields.keys() == manifest.ClassifierEntry.model_fields.keys() - {
        "name",
        "arrival",
    }


def test_a_run_scores_as_its_submit_does_and_is_then_skipped_unread(study, truth, cli, monkeypatch):
    write_run(study / "c", truth, 1, threshold=0.4)
    assert "Stored 1 run; 0 unchanged" in cli("import", study).err
    taxbench.submit(study / "c" / "calls.tsv", benchmark="b", classifier="direct", threshold=0.4)
    scores = "SELECT * EXCLUDE (classifier, value) FROM metrics WHERE classifier = '{}' ORDER BY ALL"
    assert rows(scores.format("c")) == rows(scores.format("direct")) != []
    monkeypatch.setattr(runs, "read_entry", None)
    assert str(taxbench.import_study(study)) == "Stored 0 runs; 1 unchanged."


def test_every_problem_is_reported_at_once_and_no_registry_is_made(study, db):
    truth = write_benchmark(study / "b")
    write_run(study / "good", truth, 1, "good")
    write_run(study / "ids", {"stranger": "F0;G0x0;G0x0 s0"}, 1, "ids")
    write_run(study / "keys", truth, 1, treshold=0.8, accuracy=0.99, threshold=80, ranks=3)
    write_run(study / "old", truth, 1, "old", benchmark_checksum="0" * 64)
    write_run(study / "other", truth, 1, benchmark="B")
    write_run(study / "same", truth, 2, "good")
    (study / "torn.toml").write_text("[[run]\n")
    (study / "typo.toml").write_text("[[runs]]\n")
    found = problems(study)
    expected = [
        '"stranger" is not a query', 'line 1: [[run]] has no key "treshold". Is it "threshold"?',
        '"accuracy"', "threshold: it should be less", "ranks: it should be", "another version of b",
        'benchmark named "B"',
        "has another run of good", "not TOML", '"runs" is not part',
    ]  # fmt: skip
    assert [sum(each in problem for problem in found) for each in expected] == [1] * len(found)
    assert not list(db.parent.glob("*duckdb*"))


def test_nothing_outside_the_folder_is_read_and_nothing_is_run(study, truth, tmp_path):
    secret = write_calls(tmp_path / "secret.tsv", truth, 1)
    (folder := study / "c").mkdir()
    write_calls(folder / ".git" / "config", truth, 1)
    (folder / "link.tsv").symlink_to(secret)
    (folder / "up").symlink_to(tmp_path)
    (folder / "taxdump").mkdir()
    (folder / "taxdump" / "nodes.dmp").symlink_to(secret)
    (folder / "linked.toml").symlink_to(write_run(tmp_path / "elsewhere", truth, 1))
    os.mkfifo(folder / "pipe")
    names = [str(secret), "../../secret.tsv", "../benchmarks/b/queries.tsv", "link.tsv", "up/secret.tsv"]
    names += [".git/config", "taxdump", "pipe", "a\0b", "x" * 5000, f"$(touch {tmp_path}/ran)"]
    write_manifest(folder / "run.toml", run=[{"benchmark": "b", "classifier": "c", "file": n} for n in names])
    found = problems(study)
    assert sum("file: " in each for each in found) == len(names)
    assert sum("links outside" in each for each in found) == 2
    assert not (tmp_path / "ran").exists()


def test_a_manifest_alone_changes_nothing_that_is_stored(study, truth, tmp_path):
    trace = {"stage": "classify", "wall_seconds": 9.0, "model_bytes": 5}
    run = tomllib.loads(write_run(study / "c", truth, 1, trace=[trace]).read_text())["run"][0]
    write_manifest(study / "c" / "about.toml", classifier=[{"name": "c", "url": "https://example.org"}])
    taxbench.import_study(study)
    theirs = shutil.copytree(study / "benchmarks" / "b", tmp_path / "theirs")
    benchmark = tomllib.loads((theirs / "benchmark.toml").read_text())["benchmark"][0]
    write_calls(theirs / "calls.tsv", truth, 1)
    write_calls(theirs / "other.tsv", truth, 2)
    owner = {"benchmark": "b", "classifier": "c"}
    for tables in [
        {"run": [run | {"file": "other.tsv"}]},
        {"run": [run | {"status": "withdrawn"}]},
        {"classifier": [{"name": "c", "url": "https://example.com"}]},
        {"trace": [owner | trace | {"wall_seconds": 900.0}]},
        {"model": [owner | {"bytes": 10**12}]},
        {"benchmark": [benchmark | {"simulated": False}]},
        {"benchmark": [benchmark | {"queries": "reference.tsv"}]},
    ]:
        [problem] = problems(write_manifest(theirs / "one.toml", **tables))
        assert "--replace" in problem
    assert "has runs, so it cannot change" in problems(theirs / "one.toml", replace=True)[0]
    assert rows("SELECT status, wall_seconds, model_bytes FROM run_history, resources") == [("active", 9, 5)]


def test_replacing_and_withdrawing_keep_the_record(study, truth):
    trace = [{"stage": "train", "wall_seconds": 1.0}]
    for seed, keys in [(1, {}), (2, {}), (2, {"status": "withdrawn", "log": "A bug."})]:
        write_run(study / "c", truth, seed, trace=trace, **keys)
        taxbench.import_study(study, replace=True)
    assert rows("SELECT status, coalesce(log, '') FROM run_history ORDER BY 1") == [
        ("replaced", ""),
        ("withdrawn", "A bug."),
    ]
    write_run(study / "c", truth, 2, trace=trace)
    assert "Left c on b (full, nt) withdrawn" in str(taxbench.import_study(study))
    assert rows("SELECT classifier FROM leaderboard UNION SELECT classifier FROM resources") == []
    assert taxbench.check()


def test_traces_at_several_core_counts_failed_runs_and_versions_side_by_side(study, truth):
    traces = [{"file": f"{cores}.txt", "cores": cores, "stage": "classify"} for cores in (1, 4)]
    write_run(study / "v1", truth, 1, "t 1", trace=traces)
    write_run(study / "v1-again", truth, 1, "t 1")
    write_run(study / "v2", truth, 2, "t 2")
    for cores in (1, 4):
        (study / "v1" / f"{cores}.txt").write_text(TIME.format(8 // cores))
    failed = {"benchmark": "b", "classifier": "t 3", "status": "failed", "log": "out of memory"}
    about = [{"name": f"t {n}", "tool": "t", "version": str(n)} for n in (1, 2, 3)]
    write_manifest(study / "v1" / "more.toml", run=[failed], classifier=about)
    assert [taxbench.import_study(study).stored for _ in range(2)] == [3, 0]
    assert rows("SELECT cores, wall_seconds, speedup FROM resources ORDER BY 1") == [(1, 8, 1), (4, 2, 4)]
    assert rows("SELECT version, status FROM run_history ORDER BY 1") == [
        ("1", "active"),
        ("2", "active"),
        ("3", "failed"),
    ]
    assert taxbench.check()


def test_a_manifest_saved_on_windows_and_a_dry_run(study, truth, cli):
    file = write_run(study / "c", truth, 1, "Épi")
    file.write_bytes(file.read_text("utf-8").replace("\n", "\r\n").encode("utf-16"))
    assert "Added Épi on b" in cli("import", file, "--dry-run").err
    assert rows("FROM run_history") == []


def test_a_derived_run_leaves_with_its_parent(rich_db, db):
    shutil.copy(rich_db, db)
    taxbench.withdraw(benchmark="folds", classifier="first")
    assert rows("SELECT status, log FROM run_history WHERE derived_from IS NOT NULL") == [
        ("withdrawn", 'Its parent "first" was withdrawn.')
    ]


@pytest.mark.parametrize(
    "text",
    [
        "synonym\taccepted\nOld_genus\tG0x0\nold genus S0\tG0x0 s0\nF0\tF0\n",
        "Accepted name;Rank;Synonym\r\nG0x0;Genus;Old genus\r\nG0x0 s0;;Old genus s0\r\nF1;genus;F0\r\n",
        "Old genus,G0x0\nOld genus s0,G0x0 s0\nG0x0,G1x1\n",
    ],
)
def test_a_synonym_table_renames_calls_once_and_counts_them(study, truth, text):
    ids = [id for id, lineage in truth.items() if lineage == "F0;G0x0;G0x0 s0"]
    write_run(study / "c", truth, 1, synonyms="synonyms.txt")
    write_lineages(study / "c" / "calls.tsv", dict.fromkeys(ids, "F0;Old genus;Old genus s0"))
    (study / "c" / "synonyms.txt").write_text(text)
    taxbench.import_study(study)
    assert rows("SELECT calls_renamed, calls_not_in_reference FROM runs") == [(2 * len(ids), 0)]
    assert (
        rows("SELECT count(*) FROM outcomes WHERE setting = 'MP' AND correct") == [(3 * len(ids),)] != [(0,)]
    )


def test_submit_says_what_synonyms_changed_and_refuses_two_meanings(tmp_path, truth, cli):
    calls = write_lineages(tmp_path / "calls.tsv", {"q0": "Old"})
    command = ("submit", calls, "--benchmark", "b", "--classifier", "c", "--synonyms")
    table = write_table(tmp_path / "s.tsv", ["from", "to"], [["Old", "F0"], ["old", "F1"]])
    assert 'line 3: "old" has another accepted name on line 2' in cli(*command, table).err
    assert "second column" in cli(*command, write_table(table, ["F0", "Old"], [])).err
    assert "changed 1 call" in cli(*command, write_table(table, ["from", "to"], [["Old", "F0"]])).err
