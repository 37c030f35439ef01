"""The three things that a registry records of the taxbench that last wrote it."""

import hashlib
from functools import cache
from pathlib import Path
from typing import NamedTuple

import duckdb
from duckdb import DuckDBPyConnection

from taxbench.common.errors import TaxbenchError
from taxbench.common.paths import PACKAGE
from taxbench.registry.connection import not_a_registry

FORMAT_VERSION = 2  # of schema.sql
SCORING_VERSION = 2  # of registry/scoring/, the keys of names and the checksum of calls
VIEWS = PACKAGE / "registry" / "views"


class Versions(NamedTuple):
    format: int
    scoring: int
    views: str


def present_versions() -> Versions:
    return Versions(FORMAT_VERSION, SCORING_VERSION, _views_checksum())


def stored_versions(connection: DuckDBPyConnection, path: Path) -> Versions:
    try:
        [(version,)] = connection.execute(
            "SELECT version::INTEGER FROM store.format WHERE version > 0"
        ).fetchall()
        if version > FORMAT_VERSION:
            raise TaxbenchError(
                f"{path} has the newer format {version}, and this taxbench reads {FORMAT_VERSION}.\n"
                "Upgrade taxbench."
            )
        if version == 1:
            return Versions(1, 1, "")
        [stored] = connection.execute("SELECT version, scoring, views FROM store.format").fetchall()
    except (duckdb.ProgrammingError, duckdb.DataError, ValueError):
        raise not_a_registry(path) from None
    return Versions(*stored)


def is_summary(connection: DuckDBPyConnection) -> bool:
    """Whether this is a site's summary, which has counts without the calls that they came from."""
    query = "SELECT EXISTS (FROM store.benchmarks) AND NOT EXISTS (FROM store.queries)"
    return connection.execute(query).fetchall()[0][0]


@cache
def _views_checksum() -> str:
    files = sorted([*VIEWS.rglob("*.sql"), *VIEWS.glob("*.toml")], key=Path.as_posix)
    return hashlib.sha256("".join(file.read_text("utf-8") for file in files).encode()).hexdigest()
