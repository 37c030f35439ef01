"""What a build does to its folder."""

import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import atomicswap
import pytest
from support.lineage_files import add, submit

import taxbench
from taxbench.common.errors import TaxbenchError
from taxbench.reports.figures.worker import drawing_aside

COMMAND = [Path(sys.executable).with_name("taxbench"), "site"]
# DuckDB gives each file a random identifier, and the list has that file's checksum.
VARYING = ("summary.duckdb", ".taxbench-site.json")
LINEAGES = {"q1": "F1;Morus;Morus alba", "q2": "F2;Ficus;Ficus carica"}


def contents(folder):
    return {
        file.relative_to(folder): file.read_bytes()
        for file in folder.rglob("*")
        if file.is_file() and file.name not in VARYING
    }


def make_site(folder):
    add(folder, LINEAGES.values(), LINEAGES, db=(db := folder / "taxbench.duckdb"))
    submit(folder, LINEAGES, db=db)
    taxbench.build_site(folder / "site", db)


@pytest.fixture
def out(made_once, tmp_path):
    """The site of a registry with one run. Both are this test's own copies."""
    return shutil.copytree(made_once("one-run-site", make_site), tmp_path, dirs_exist_ok=True) / "site"


@pytest.mark.long
def test_the_same_registry_gives_the_same_bytes(board, tmp_path):
    elsewhere = os.environ | {"PYTHONHASHSEED": "7", "TZ": "Asia/Tokyo"}
    subprocess.run(
        [*COMMAND, "build", "--db", board.db, "--out", "again"], check=True, cwd=tmp_path, env=elsewhere
    )
    first, again = contents(board.out), contents(tmp_path / "again")
    assert [path for path in first.keys() | again.keys() if first.get(path) != again.get(path)] == []


@pytest.mark.long
def test_a_rebuild_equals_a_first_build(out, tmp_path):
    add(tmp_path, LINEAGES.values(), LINEAGES, name="other")
    taxbench.submit(tmp_path / "calls.tsv", benchmark="other", classifier="d")
    taxbench.build_site(out)
    # This changes the other benchmark too, where the classifier now has another colour.
    taxbench.submit(tmp_path / "calls.tsv", benchmark="b", classifier="d", category="probabilistic")
    taxbench.build_site(out)
    submit(tmp_path, {"q1": "F1;Morus"}, replace=True)
    (out / "methods.html").unlink()
    taxbench.build_site(out)
    assert contents(out) == contents(taxbench.build_site(tmp_path / "first").parent)


def test_only_its_own_files_are_removed(out):
    mine = [out / "CNAME", out / "benchmarks/b/full-nt/notes.txt"]
    for file in [*mine, edited := out / "classifiers/c.html"]:
        file.write_text("mine")
    taxbench.withdraw(benchmark="b", classifier="c")
    taxbench.build_site(out)
    assert [file.read_text() for file in mine] == ["mine"] * 2 and not edited.exists()
    assert not (out / "benchmarks/b/full-nt/species-ar.html").exists()


@pytest.mark.parametrize("path", ["index.html", "assets"])
def test_another_file_in_the_way_stops_the_build(out, tmp_path, cli, path):
    (out := tmp_path / "mine").mkdir()
    (out / path).write_text("mine")
    result = cli("site", "build", "--out", out)
    assert result.status == 1 and str(out / path) in result.err
    assert contents(out) == {Path(path): b"mine"}


@pytest.mark.parametrize(
    "step, error",
    [("taxbench.reports.site.build.run_mkdocs", KeyboardInterrupt), ("pathlib.Path.write_bytes", OSError)],
)
def test_a_failed_build_leaves_the_earlier_site(out, tmp_path, monkeypatch, step, error):
    def fail(*_):
        raise error

    before = contents(out)
    submit(tmp_path, {"q1": "F1"}, "new")
    monkeypatch.setattr(step, fail)
    with pytest.raises(error):
        taxbench.build_site(out)
    assert contents(out) == before


@pytest.mark.long
def test_overwrite_replaces_a_file_in_the_way(out, tmp_path, cli):
    (out := tmp_path / "mine").mkdir()
    (out / "index.html").write_text("mine")
    assert cli("site", "build", "--out", out, "--overwrite").status == 0
    assert "Which classifier" in (out / "index.html").read_text("utf-8")


@pytest.mark.long
def test_ctrl_c_while_files_move_lets_them_all_arrive(out, tmp_path, monkeypatch):
    submit(tmp_path, {"q1": "F1"}, "new")
    whole, swap = contents(taxbench.build_site(tmp_path / "whole").parent), atomicswap.swap
    monkeypatch.setattr(atomicswap, "swap", lambda *paths: signal.raise_signal(signal.SIGINT) or swap(*paths))
    with pytest.raises(KeyboardInterrupt):
        taxbench.build_site(out)
    assert contents(out) == whole


KILLED = """
import os, sys, atomicswap, taxbench
swap = atomicswap.swap
def dying(*paths):
    if sys.argv[2] == "after":
        swap(*paths)
    os.kill(os.getpid(), 9)
atomicswap.swap = dying
taxbench.build_site(sys.argv[1], publish_truth=True)
"""


@pytest.mark.long
@pytest.mark.parametrize("when", ["before", "after"])
def test_a_killed_build_leaves_one_whole_site_and_no_truth_outlives_the_next(out, tmp_path, when):
    before = contents(out)
    submit(tmp_path, {"q1": "F1"}, "new")
    after = contents(taxbench.build_site(tmp_path / "whole", publish_truth=True).parent)
    assert subprocess.run([sys.executable, "-c", KILLED, out, when]).returncode == -signal.SIGKILL
    assert contents(out) == {"before": before, "after": after}[when]
    taxbench.build_site(out)
    assert list(tmp_path.rglob("truth.csv")) == [tmp_path / "whole/downloads/truth.csv"]


def test_no_registry_is_an_error_and_makes_no_folder(tmp_path, cli):
    result = cli("site", "build", "--out", tmp_path / "site")
    assert result.status == 1 and "There is no registry" in result.err
    assert not (tmp_path / "site").exists()


@pytest.mark.long
def test_serve_answers_on_loopback(out):
    with subprocess.Popen(
        [*COMMAND, "serve", "--port", "0", "--out", out], stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            address = next(
                found[0] for line in server.stderr if (found := re.search(r"http://127.0.0.1:\d+/", line))
            )
            assert b"Which classifier should I use?" in build_opener(ProxyHandler({})).open(address).read()
        finally:
            server.terminate()


def test_a_figure_that_cannot_be_drawn_is_an_error(tmp_path):
    with pytest.raises(TaxbenchError, match="could not be drawn"), drawing_aside() as draw:
        draw({tmp_path / "figure.svg": "no chart"})
