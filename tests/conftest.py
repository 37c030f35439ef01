import logging
import os
import shutil
import signal
import tarfile
from pathlib import Path
from types import SimpleNamespace

import pytest
from filelock import FileLock

import taxbench
from taxbench.cli.main import main

pytest_plugins = ["support.study_fixtures"]

SHARED = Path(__file__).resolve().parents[2] / "shared"

# Tests start many short commands, side by side: each would else compile its source and start idle threads.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# A shell starts a background job with Ctrl-C ignored, and the tests of Ctrl-C need it.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="also run the long crash and scale tests")


def pytest_runtest_setup(item):
    if item.get_closest_marker("long") and not item.config.getoption("--long"):
        pytest.skip("needs --long")


@pytest.fixture(autouse=True)
def separate_registry(tmp_path, tmp_path_factory, monkeypatch):
    """Unless a test names another, its registry is a new file, and its cache a new folder."""
    monkeypatch.setenv("TAXBENCH_DB", str(tmp_path / "taxbench.duckdb"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "caches" / tmp_path.name))


@pytest.fixture
def db(tmp_path):
    return tmp_path / "taxbench.duckdb"


@pytest.fixture
def write(tmp_path):
    def write(content, name="file.txt"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def cli(capsys):
    """Run a command in this process, and give its `status`, `out` and `err`."""

    def run(*args):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(arg) for arg in args])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=stop.value.code, out=out, err=err)

    yield run
    logging.getLogger("taxbench").handlers.clear()  # They write to this test's streams.


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the real data in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def made_once(tmp_path_factory):
    """Give the folder of this name, which `make` fills once for all of the session's processes."""
    base = tmp_path_factory.getbasetemp()
    base = base.parent if os.environ.get("PYTEST_XDIST_WORKER") else base

    def folder_of(name, make):
        with FileLock(base / f"{name}.lock"):
            if not (done := base / f"{name}.done").exists():
                (base / name).mkdir()
                make(base / name)
                done.touch()
        return base / name

    return folder_of


@pytest.fixture(scope="session")
def demo_folder(made_once):
    """What `taxbench demo` writes. Tests share it, so one that writes takes a copy."""
    return made_once("demo", taxbench.demo)


@pytest.fixture(scope="session")
def taxclass_folder(shared, made_once):
    def unpack(folder):
        with tarfile.open(shared / "data" / "taxclass.tar.xz") as archive:
            archive.extractall(folder, filter="data")

    return made_once("study-files", unpack) / "taxclass"


@pytest.fixture(scope="session")
def taxclass_db(taxclass_folder, made_once):
    """The novel-taxa study's registry. Tests share it, so one that writes takes `taxclass_copy`."""
    name = "taxclass.duckdb"
    return (
        made_once("study", lambda folder: taxbench.import_taxclass(taxclass_folder, db=folder / name)) / name
    )


@pytest.fixture
def taxclass_copy(taxclass_db, db):
    return shutil.copy(taxclass_db, db)
