"""Registries and study folders that several folders of tests share."""

import pytest
from support.simulated_study import fill_registry, write_benchmark

import taxbench


@pytest.fixture(scope="session")
def rich_db(made_once):
    return made_once("rich", lambda folder: fill_registry(folder, folder / "rich.duckdb")) / "rich.duckdb"


@pytest.fixture(scope="session")
def bare_db(tmp_path_factory):
    """The benchmark of `study`, with no run."""
    folder = tmp_path_factory.mktemp("bare")
    write_benchmark(folder)
    taxbench.import_study(folder, db=folder / "bare.duckdb")
    return folder / "bare.duckdb"


@pytest.fixture
def study(tmp_path):
    return tmp_path / "study"


@pytest.fixture
def truth(study, db, bare_db):
    """The study has the benchmark "b", and so has the registry."""
    db.write_bytes(bare_db.read_bytes())
    return write_benchmark(study / "benchmarks" / "b")
