"""Opening the registry to read. This needs only duckdb, so that reading commands start quickly."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection
from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_delay, wait_random

from taxbench.registry.errors import TaxbenchError
from taxbench.registry.paths import PathLike, registry_path

FORMAT_VERSION = 1
WAIT_SECONDS = 300
OFFLINE: dict = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}

log = logging.getLogger("taxbench")


@contextmanager
def reading(db: PathLike | None = None, *, allow_files: bool = False) -> Iterator[DuckDBPyConnection]:
    """A connection that cannot change the registry, nor touch other files unless that is allowed."""
    path = registry_path(db)
    if not path.exists():
        raise TaxbenchError(
            f"There is no registry at {path}.\nName one with --db, or start with `taxbench demo`."
        )
    config = OFFLINE | {"enable_external_access": allow_files, "lock_configuration": True}
    with connect(path, read_only=True, config=config) as connection:
        yield connection


def connect(path: Path, *, read_only: bool, config: dict) -> DuckDBPyConnection:
    """Open an existing registry, waiting for any other process that holds it."""
    _refuse_other_files(path)
    attempts = Retrying(
        retry=retry_if_exception(_is_locked),
        wait=wait_random(0.02, 0.2),
        stop=stop_after_delay(WAIT_SECONDS),
        before_sleep=_say_waiting,
        reraise=True,
    )
    try:
        connection = attempts(duckdb.connect, str(path.absolute()), read_only=read_only, config=config)
    except duckdb.Error as error:
        raise TaxbenchError(f"{path} cannot be opened: {error}") from error
    try:
        _check_version(connection, path)
    except TaxbenchError:
        connection.close()
        raise
    return connection


def literal(text: str) -> str:
    """Text as an SQL string, where a parameter cannot stand."""
    return "'" + text.replace("'", "''") + "'"


def _refuse_other_files(path: Path) -> None:
    # DuckDB would open a CSV or Parquet file as a database in memory, and lose what is written to it.
    with path.open("rb") as file:
        if file.read(12)[8:] != b"DUCK":
            raise TaxbenchError(f"{path} is not a taxbench registry.\nName another file with --db.")


def _check_version(connection: DuckDBPyConnection, path: Path) -> None:
    try:
        [(version,)] = connection.execute("SELECT version FROM store.format").fetchall()
    except duckdb.CatalogException:
        raise TaxbenchError(f"{path} is not a taxbench registry.\nName another file with --db.") from None
    if version > FORMAT_VERSION:
        raise TaxbenchError(
            f"{path} has format {version}, and this taxbench reads {FORMAT_VERSION}.\nUpgrade taxbench."
        )


def _is_locked(error: BaseException) -> bool:
    return isinstance(error, duckdb.IOException) and "lock" in str(error).lower()


def _say_waiting(state: RetryCallState) -> None:
    if state.attempt_number == 1:
        log.info("The registry is in use by another process. Waiting up to %d s.", WAIT_SECONDS)
