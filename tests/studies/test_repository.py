import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest
import yaml
from support.lineage_files import write_lineages
from support.simulated_study import write_benchmark, write_manifest, write_run

import taxbench
from taxbench.studies.loading import StudyError

ROOT = Path(__file__).parents[2]
SOURCE = "git+https://example.org/taxbench@0123abc"
TRIGGERS = {"push", "pull_request", "schedule", "workflow_dispatch"}


@pytest.fixture
def board(tmp_path):
    return taxbench.init_board(tmp_path / "board", source=SOURCE)


@pytest.fixture(scope="module")
def public_copy(bare_db, tmp_path_factory):
    return taxbench.export_benchmark("b", out=tmp_path_factory.mktemp("public"), mask_ids=True, db=bare_db)


@pytest.fixture
def checksum(public_copy):
    return {"benchmark_checksum": public_copy.manifest["read_sets"][0]["checksum"]}


def workflows(board):
    return [*board.glob(".github/workflows/*"), *ROOT.glob(".github/workflows/*")]


def commit(board, message):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for step in (["init", "-b", "main"], ["add", "."], [*identity, "commit", "-m", message]):
        subprocess.run(["git", "-C", board, *step], check=True, capture_output=True)


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_the_workflows_pass_actionlint(board):
    done = subprocess.run(["actionlint", *workflows(board)], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


def test_no_workflow_gives_rights_to_a_pull_request_or_installs_by_name(board):
    assert len(files := workflows(board)) == 5
    for file in files:
        text, workflow = file.read_text(), yaml.safe_load(file.read_text())
        assert workflow["permissions"] == {"contents": "read"}
        assert set(workflow[True]) <= TRIGGERS  # YAML reads `on` as true.
        assert "pull_request" not in workflow[True] or not re.search(r"secrets\.|: write", text)
        assert not re.search(r"(install|uvx) \W?taxbench", text)
        for job in workflow["jobs"].values():
            assert "permissions" not in job or not any("run" in step for step in job["steps"])
            assert not any("${{" in step.get("run", "") for step in job["steps"])
    assert (board / "requirements.txt").read_text().splitlines()[1:] == [f"taxbench @ {SOURCE}"]


def test_init_overwrites_nothing_and_takes_only_an_address(board, tmp_path, cli):
    assert "not an empty folder" in cli("init", board).err
    assert cli("init", tmp_path / "other", "--source", "taxbench").status == 1
    (tmp_path / "cloned" / ".git").mkdir(parents=True)
    assert cli("init", tmp_path / "cloned").status == 0
    assert (tmp_path / "cloned" / ".github" / "workflows" / "check.yml").exists()


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_following_the_guide_shows_what_a_submission_does(board, checksum, cli, db):
    truth = write_benchmark(board / "benchmarks" / "b")
    (write_run(board / "submissions" / "old", truth, 1, "old").parent / "calls.tsv").write_text(
        "id\tfamily\tgenus\tspecies\nq0\t" + truth["q1"].replace(";", "\t") + "\n"
    )
    commit(board, "Start")
    guide = re.search(r"```toml\n(.*?)```", (board / "CONTRIBUTING.md").read_text(), re.DOTALL)[1]
    file = write_run(board / "submissions" / "new", truth, 2)
    file.write_text(guide.replace('"NAME"', '"b"').replace("SINTAX 2.30", "<b>a|b").replace("0.8", "0.0"))
    (file.parent / "time.txt").write_text(
        "1.00user 0.10system 0:01.20elapsed 91%CPU (0avgtext+0avgdata 2048maxresident)k\n"
    )
    refused = cli("preview", board)
    assert refused.status == 1
    [line] = re.findall('benchmark_checksum = ".+"', refused.out)
    assert tomllib.loads(line) == checksum
    file.write_text(file.read_text().replace('benchmark_checksum = ""', line))
    shown = cli("preview", board)
    assert shown.status == 0
    assert re.search(r"\| 1 +\| \\<b\\>a\\\|b .*\*\*new\*\*", shown.out)
    assert re.search(r"\| 2 +\| old .*was 1 at", shown.out)
    assert not db.exists()


def test_a_change_to_what_is_there_needs_approval(board, checksum, tmp_path):
    truth = write_benchmark(board / "benchmarks" / "b")
    for seed, name in enumerate(["changed", "removed", "moved", "SINTAX"]):
        write_run(board / "submissions" / name, truth, seed, name, **checksum)
    base = shutil.copytree(board, tmp_path / "base")
    write_run(board / "submissions" / "changed", truth, 9, "changed", **checksum)
    shutil.rmtree(board / "submissions" / "removed")
    (board / "submissions" / "moved").rename(board / "submissions" / "elsewhere")
    write_run(board / "submissions" / "alike", truth, 3, "sin-tax", **checksum)
    write_manifest(
        board / "submissions" / "x.toml", classifier=[{"name": "SINTAX", "url": "https://example.com"}]
    )
    (board / "requirements.txt").write_text("other\n")
    preview = taxbench.preview_board(board, base=base)
    assert not preview
    assert sorted(preview.approvals) == [
        'Adds the description of "SINTAX", under a name that is taken.',
        "Changes requirements.txt, which decides how the board is checked and built.",
        'Changes the run of "changed" on b.',
        'Removes the run of "removed" on b.',
        'The new classifier "sin-tax" looks like "SINTAX".',
    ]
    assert "sin-tax on b, full: Its calls and scores are exactly those of SINTAX." in preview.flags
    assert re.search(r"removed .*\*\*leaves\*\*", str(preview))
    preview.approved = True
    assert preview


def test_contributors_validate_without_the_truth_and_the_maintainer_scores(
    board, public_copy, checksum, tmp_path
):
    public = shutil.copytree(public_copy.folder, board / "benchmarks" / "b")
    base = shutil.copytree(board, tmp_path / "base")
    ids = (public / "queries.txt").read_text().split()
    calls = write_run(board / "submissions" / "c", {}, 1, **checksum).with_name("calls.tsv")
    write_lineages(calls, {"stranger": "F0"})
    assert "is not a query of b" in taxbench.preview_board(board, base=base).problems[0]
    write_lineages(calls, dict.fromkeys(ids, "F0"))
    preview = taxbench.preview_board(board, base=base)
    assert preview and preview.standings.empty
    assert preview.unscored == ["c on b (full, nt)"] == taxbench.import_study(board, dry_run=True).unscored
    with pytest.raises(StudyError, match="truth of .b. is not here"):
        taxbench.import_study(board)

    truth = write_benchmark(tmp_path / "truth")
    taxbench.import_study([tmp_path / "truth", board])
    scored = taxbench.sql("SELECT accuracy, private_truth FROM leaderboard, benchmarks WHERE rank = 'family'")
    assert scored.iloc[0].tolist() == [
        sum(each.startswith("F0") for each in truth.values()) / len(truth),
        True,
    ]
    assert "do not publish" in str(taxbench.export_study(tmp_path / "all"))


def test_only_adding_the_approval_label_approves(board):
    steps = yaml.safe_load((board / ".github/workflows/check.yml").read_text())["jobs"]["check"]["steps"]
    conditions = re.fullmatch(r"\$\{\{ (.*) \|\| '' }}", steps[-1]["env"]["APPROVED"])[1].split(" && ")
    assert conditions == ["github.event.action == 'labeled'", "github.event.label.name == 'approved change'"]
