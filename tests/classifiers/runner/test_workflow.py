import shutil
import subprocess

import pytest

import taxbench
from taxbench.classifiers.workflow import Plan, collect, run_fold, write_workflow

COUNTS = "SELECT reads, setting, rank, partition, metric, numerator, denominator FROM metrics ORDER BY ALL"
COSTS = "SELECT stage, cores FROM resources WHERE wall_seconds > 0 AND model_bytes > 0 ORDER BY ALL"


@pytest.mark.long
def test_imported_jobs_equal_a_run(rows, tool, tmp_path, monkeypatch, db, small_registry):
    assert write_workflow(tool.file, benchmark="folded", cores=[2, 1], out=tmp_path / "flow") == 6
    monkeypatch.chdir(tmp_path / "flow")
    plan = Plan.model_validate_json((tmp_path / "flow" / "plan.json").read_bytes())
    with pytest.raises(taxbench.TaxbenchError, match="timed on 2 cores, but has 1"):
        run_fold(plan, 1, 2, 1, granted=1)
    for cores in plan.cores:
        for fold in plan.folds:
            run_fold(plan, 1, cores, fold, cores)
    collect(plan, 1)
    assert db.read_bytes() == small_registry.read_bytes()
    taxbench.import_study("results")
    assert rows(COSTS) == [("classify", 1), ("classify", 2), ("train", 1), ("train", 2)]
    imported = rows(COUNTS)
    shutil.copy(small_registry, db)
    taxbench.run(tool.file, benchmark="folded")
    assert imported and rows(COUNTS) == imported


def test_a_run_with_no_calls_can_be_imported(rows, tool, tmp_path, monkeypatch):
    tool.write(dialect="fasta", format="blast6", methods=["lca"], nt={"classify": [["touch", "{output}"]]})
    write_workflow(tool.file, benchmark="given", reads="full", out=tmp_path / "flow")
    monkeypatch.chdir(tmp_path / "flow")
    plan = Plan.model_validate_json((tmp_path / "flow" / "plan.json").read_bytes())
    run_fold(plan, 1, 1, 1, 1)
    collect(plan, 1)
    taxbench.import_study("results")
    assert rows("SELECT DISTINCT classifier, coverage FROM leaderboard WHERE setting = 'MP'") == [
        ("mine-lca", 0)
    ]


def test_a_folder_with_other_files_is_left_alone(rows, tool, cli):
    done = cli("workflow", tool.file, "--benchmark", "given", "--out", tool.folder)
    assert done.status == 1 and not (tool.folder / "Snakefile").exists()


@pytest.mark.skipif(not shutil.which("snakemake"), reason="needs snakemake")
def test_snakemake_records_a_failure_and_resumes(rows, tool, cli, tmp_path):
    assert cli("workflow", tool.file, "--benchmark", "given", "--out", tmp_path / "a flow").status == 0
    tool.misbehave("crash", call=3)
    for status, history in [(1, ["active", "failed"]), (0, ["active", "active", "failed"])]:
        done = subprocess.run(
            ["snakemake", "--cores", "1"], cwd=tmp_path / "a flow", capture_output=True, text=True
        )
        assert done.returncode == status, done.stderr
        taxbench.import_study(tmp_path / "a flow" / "results")
        assert [row[0] for row in rows("SELECT status FROM run_history ORDER BY 1")] == history
    assert tool.stages == ["train", "classify", "classify", "classify"]
