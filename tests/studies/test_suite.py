"""The suite's manifests, downloads and commands, on simulated files from a server on loopback."""

import gzip
import hashlib
import os
import random
import shutil
import socket
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest

import taxbench
from taxbench.cli.demo.simulate import simulate
from taxbench.studies.suite import downloads, manifest
from taxbench.studies.suite.manifest import PublishedFile, load_manifests

AT = f"someone/barcodes/{'a' * 40}/data"
HEAD = """
version = 1
marker = "COI"
description = "Simulated."
citation = "Nobody"
licence = "CC0"
ranks = ["order", "family", "genus", "species"]
"""


def pin(key, name, content):
    return (
        f'{key}.at = "{AT}/{name}"\n{key}.sha256 = "{hashlib.sha256(content).hexdigest()}"\n'
        f"{key}.size = {len(content)}\n"
    )


@pytest.fixture(scope="module")
def files():
    return {name: text.encode() for name, text in simulate("COI", 0).items()}


@pytest.fixture
def suite(files, tmp_path, monkeypatch):
    """A suite of two: `given` has its own queries and short reads, and `split` only the library."""
    (folder := tmp_path / "manifests").mkdir()
    library = "[[library.part]]\n" + pin("sequences", "reference.fasta", files["reference.fasta"])
    queries = "[[queries.part]]\n" + pin("sequences", "queries.fasta", files["queries.fasta"])
    (folder / "given.toml").write_text(f"{HEAD}{library}{queries}[short]\nlength = 100\n")
    (folder / "split.toml").write_text(f"{HEAD}{library}[split]\nseed = 1\nshare = 0.2\n")
    monkeypatch.setattr(manifest, "MANIFESTS", folder)
    return folder


@pytest.fixture
def server(files, monkeypatch):
    """Serves the files. `fault` changes how it answers for queries.fasta."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    state = SimpleNamespace(asked=[], fault=None, over=threading.Event())

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            name = self.path.removeprefix(f"/{AT}/")
            state.asked.append(name)
            content, fault = files[name], state.fault if name == "queries.fasta" else None
            self.send_response(404 if fault == "absent" else 200)
            if fault != "cut, of no stated length":
                self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            if fault == "changed":
                content = content.replace(b"ACGT", b"ACGA", 1)
            self.wfile.write(content[:1000] if fault and fault.startswith(("cut", "stall")) else content)
            if fault == "stalled":
                state.over.wait(5)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=[0.01], daemon=True).start()
        state.url = f"http://127.0.0.1:{http.server_port}"
        yield state
        state.over.set()
        http.shutdown()


@pytest.fixture
def folder(files, tmp_path):
    (folder := tmp_path / "my files").mkdir()
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return folder


def cached():
    found = Path(os.environ["XDG_CACHE_HOME"]).rglob("*")
    return sorted(each.name for each in found if each.is_file() and each.name != ".lock")


def test_files_are_downloaded_once(suite, server, cli, tmp_path):
    first = cli("suite", "add", "--mirror", server.url)
    assert first.status == 0, first.err
    assert server.asked == ["reference.fasta", "queries.fasta"]
    elsewhere = taxbench.add_suite(mirror=server.url, db=tmp_path / "other.duckdb")
    assert len(server.asked) == 2
    assert list(elsewhere.added) == ["given", "split"]


def test_a_damaged_file_in_the_cache_is_downloaded_again(suite, server, tmp_path):
    taxbench.add_suite("split", mirror=server.url)
    [kept] = Path(os.environ["XDG_CACHE_HOME"]).rglob("reference.fasta")
    kept.write_text(">cut")
    assert taxbench.add_suite("split", mirror=server.url, db=tmp_path / "other.duckdb").added
    assert server.asked == ["reference.fasta"] * 2


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("changed", "has the checksum"),
        ("cut", "the download broke off"),
        ("cut, of no stated length", "It was cut short"),
        ("stalled", "could not be downloaded"),
        ("absent", "the server answered 404"),
    ],
)
def test_a_bad_download_leaves_nothing(suite, server, cli, db, monkeypatch, fault, cause):
    monkeypatch.setattr(downloads, "SILENT_SECONDS", 1)
    server.fault = fault
    result = cli("suite", "add", "--mirror", server.url)
    assert (result.status, cause in result.err, "queries.fasta" in result.err) == (1, True, True), result.err
    assert cached() == ["reference.fasta"]
    assert not db.exists()
    server.fault = None
    assert cli("suite", "add", "--mirror", server.url).status == 0


def test_ctrl_c_in_a_download_leaves_nothing(suite, server, db, monkeypatch):
    def interrupted(self, url, file, _):
        Path(file).write_text(">half")
        raise KeyboardInterrupt

    monkeypatch.setattr(downloads.pooch.HTTPDownloader, "__call__", interrupted)
    with pytest.raises(KeyboardInterrupt):
        taxbench.add_suite(mirror=server.url)
    assert (cached(), db.exists()) == ([], False)


def test_no_network_is_named(suite, cli, db, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        result = cli("suite", "add", "--mirror", f"http://127.0.0.1:{deaf.getsockname()[1]}")
    assert (result.status, "check the network" in result.err, "--from" in result.err) == (1, True, True)
    assert (cached(), db.exists()) == ([], False)


def test_a_folder_gives_what_a_download_gives(suite, server, folder, tmp_path):
    plain = folder / "reference.fasta"
    (folder / "deeper").mkdir()
    (folder / "deeper" / "renamed.fa.gz").write_bytes(gzip.compress(plain.read_bytes()))
    plain.unlink()
    (folder / "queries.fasta").write_bytes((folder / "queries.fasta").read_bytes().replace(b"\n", b"\r\n"))
    downloaded = taxbench.add_suite(mirror=server.url, db=tmp_path / "other.duckdb")
    assert taxbench.add_suite(folder=folder).added == downloaded.added


def test_what_a_folder_lacks_is_listed(suite, folder, cli):
    (folder / "queries.fasta").unlink()
    (folder / "my-queries.fasta").write_text(">mine\nACGT\n")
    result = cli("suite", "add", "--from", folder)
    assert result.status == 0
    assert f"Left out given, as the folder lacks:\n  {AT}/queries.fasta" in result.err
    assert taxbench.list_suite().set_index("benchmark")["added"].to_dict() == {"given": False, "split": True}
    assert cli("suite", "add", "given", "--from", folder).status == 1


def test_a_changed_file_in_a_folder_is_refused(suite, folder, files, cli, db):
    (folder / "queries.fasta").write_bytes(files["queries.fasta"][:-50])
    result = cli("suite", "add", "--from", folder)
    assert result.status == 1
    assert f"{folder / 'queries.fasta'}: its checksum is not that of" in result.err
    assert not db.exists()


def test_a_benchmark_that_comes_out_otherwise_is_refused(suite, folder, cli, db):
    (suite / "split.toml").write_text(f'checksum = "{"0" * 64}"' + (suite / "split.toml").read_text())
    result = cli("suite", "add", "--from", folder)
    assert (result.status, "split came out with the checksum" in result.err, db.exists()) == (1, True, False)


def test_another_version_is_not_mixed_in(suite, folder, cli):
    taxbench.add_suite("split", folder=folder)
    (suite / "split.toml").write_text(
        (suite / "split.toml").read_text().replace("version = 1", "version = 2")
    )
    result = cli("suite", "add", "--from", folder)
    assert (result.status, "another version of split" in result.err) == (1, True)


def test_a_users_benchmark_of_the_same_name_stays(suite, folder, cli):
    files = {"reference": folder / "queries.fasta", "queries": folder / "reference.fasta"}
    taxbench.add_benchmark("split", marker="COI", **files)
    result = cli("suite", "add", "--from", folder)
    assert (result.status, "--db" in result.err) == (1, True), result.err
    assert taxbench.sql("SELECT benchmark, design FROM benchmarks").values.tolist() == [["split", "given"]]


def test_adding_and_running_again_do_no_work(suite, folder, cli, db):
    assert "Run `taxbench suite add` first" in cli("suite", "run", "majority").err
    taxbench.add_suite(folder=folder)
    first = cli("suite", "run", "majority", "--output", "tsv")
    assert (first.status, "majority" in first.out) == (0, True), first.err
    runs = taxbench.sql("SELECT benchmark, reads FROM runs ORDER BY ALL").values.tolist()
    assert runs == [["given", "full"], ["given", "short"], ["split", "full"]]
    before = db.read_bytes()
    assert taxbench.add_suite(mirror="http://127.0.0.1:1").unchanged == ["given", "split"]
    again = cli("suite", "run", "majority", "--output", "tsv")
    assert (again.out, "trained" in again.err) == (first.out, False)
    assert db.read_bytes() == before


def test_a_failure_on_one_benchmark_stops_no_other(suite, folder, write, cli):
    taxbench.add_suite(folder=folder)
    recipe = write('dialect = "fasta"\nformat = "long"\n[nt]\nclassify = [["false"]]\n', "broken.toml")
    result = cli("suite", "run", recipe, "majority", "--reads", "full")
    assert (result.status, "given: broken" in result.err, "split: broken" in result.err) == (1, True, True)
    assert taxbench.sql("SELECT classifier FROM runs")["classifier"].tolist() == ["majority"] * 2


def test_git_blob_is_gits_own_checksum(write):
    file = write(b">a\nACGT\n")
    blob = subprocess.run(
        ["git", "hash-object", file], capture_output=True, text=True, check=True
    ).stdout.strip()
    assert PublishedFile(at=f"{AT}/a", git_blob=blob).checksum_of(file.read_bytes()) == blob


def test_the_shipped_suite_spans_the_markers():
    shipped = load_manifests()
    assert {each.marker for each in shipped} >= {"COI", "ITS", "12S", "16S", "18S", "rbcL"}
    assert {each.marker for each in shipped if each.mock} == {"16S", "ITS", "12S"}
    assert {name for each in shipped for name in each.tuned} <= set(taxbench.recipes()["classifier"])


@pytest.mark.long
def test_the_real_files_give_the_pinned_benchmarks(shared):
    result = taxbench.add_suite(folder=shared / "data")
    pinned = {each.name: each.checksum for each in load_manifests() if each.name not in result.lacking}
    assert {name: each.checksum for name, each in result.added.items()} == pinned
    assert len(pinned) >= 9
    lowest = """
        SELECT count(DISTINCT taxon_id) FILTER (observed_ranks = named_ranks) AS known,
            count(DISTINCT taxon_id) FILTER (observed_ranks < named_ranks) AS novel
        FROM store.queries WHERE named_ranks > 0 GROUP BY benchmark_id
    """
    assert taxbench.sql(lowest).min().min() >= 100


@pytest.mark.long
@pytest.mark.parametrize("marker", ["coi", "its"])
def test_the_studys_benchmarks_are_those_of_its_published_runs(
    marker, taxclass_folder, taxclass_copy, tmp_path
):
    """The real lineages and ITS2 reads, with simulated stand-ins for the other FASTA files."""
    name = f"taxclass-{marker}"
    data = shutil.copytree(taxclass_folder / marker / "data", tmp_path / "data")
    text, draw = (manifest.MANIFESTS / f"{name}.toml").read_text(), random.Random(0)
    for file in filter(lambda file: file.git_blob, load_manifests(name)[0].files):
        rows = (data / ("train_tax.tsv" if "train" in file.name else "test_tax.tsv")).read_text().splitlines()
        records = (f">{row.split()[0]}\n{''.join(draw.choices('ACGT', k=20))}\n" for row in rows[1:])
        (data / file.name).write_text("".join(records))
        text = text.replace(file.git_blob, file.checksum_of((data / file.name).read_bytes()))
    (tmp_path / f"{name}.toml").write_text(text)
    query = f"FROM leaderboard WHERE benchmark = '{name}' ORDER BY ALL"
    before = taxbench.sql(query)
    assert list(taxbench.add_suite(tmp_path / f"{name}.toml", folder=data).added) == [name]
    assert len(before) and taxbench.sql(query).equals(before)
    lengths = taxbench.sql(
        f"SELECT median_length FROM read_sets WHERE benchmark = '{name}' AND alphabet = 'nt'"
    )
    assert lengths["median_length"].notna().tolist() == [True, True]
