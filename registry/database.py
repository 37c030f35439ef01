"""Opening the registry. This needs only duckdb, so that reading commands start quickly.

DuckDB's own file lock keeps writers apart from everyone else. A process loses that lock when it closes any
handle on the file, so nothing but DuckDB may open it.
"""

import logging
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb
from duckdb import DuckDBPyConnection
from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_delay, wait_random

from taxbench.common.errors import TaxbenchError
from taxbench.common.paths import PathLike, registry_path

if TYPE_CHECKING:
    from taxbench.registry.transaction import Transaction

FORMAT_VERSION = 1
WAIT_SECONDS = 300
OFFLINE: dict = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
# What DuckDB says of a file that another process holds, on Unix and on Windows.
LOCKED = (
    "Conflicting lock",
    "Resource temporarily unavailable",
    "used by another process",
    "already open in",
)
FOREIGN = (
    "not a valid DuckDB",
    "in-memory database",
    "external extensions",
    "sqlite_scanner",
    "Is a directory",
)

log = logging.getLogger("taxbench")
current: ContextVar["Transaction | None"] = ContextVar("current", default=None)


@contextmanager
def reading(db: PathLike | None = None, *, allow_files: bool = False) -> Iterator[DuckDBPyConnection]:
    """A connection that cannot change the registry, nor touch other files unless that is allowed.

    Within a transaction on the same registry, it is that transaction's connection.
    """
    path = registry_path(db)
    if tx := open_transaction(path):
        yield tx.sql
        return
    with interruptible(), connect_current(path, allow_files) as connection:
        yield connection


def open_transaction(path: Path) -> "Transaction | None":
    tx = current.get()
    return tx if tx and tx.path == path.resolve() else None


def connect_current(path: Path, allow_files: bool = False) -> DuckDBPyConnection:
    """Open a registry to read, after bringing an older format up to date."""
    connection, version = connect_to_read(path, allow_files)
    if version == FORMAT_VERSION:
        return connection
    connection.close()
    from taxbench.registry.migration import migrate

    migrate(path)
    return connect_to_read(path, allow_files)[0]


def connect_to_read(path: Path, allow_files: bool = False) -> tuple[DuckDBPyConnection, int]:
    """A read-only connection and the file's format. A file that this refuses is left as it was."""
    if not path.exists():
        raise TaxbenchError(
            f"There is no registry at {path}.\nName one with --db, or start with `taxbench demo`."
        )
    config = OFFLINE | {"enable_external_access": allow_files, "lock_configuration": True}
    connection = connect(path, read_only=True, config=config)
    try:
        return connection, format_version(connection, path)
    except BaseException:
        connection.close()
        raise


def connect(path: Path, *, read_only: bool, config: dict) -> DuckDBPyConnection:
    """Open a DuckDB file, waiting for any other process or thread that holds it."""
    attempts = Retrying(
        retry=retry_if_exception(_will_pass),
        wait=wait_random(0.02, 0.2),
        stop=stop_after_delay(wait_seconds()),
        before_sleep=_say_waiting,
        reraise=True,
    )
    try:
        return attempts(_open_unchanged, path.resolve(), read_only, config)
    except duckdb.Error as error:
        if _will_pass(error) or _is_open_here(error):
            raise still_in_use(path, error) from error
        if any(sign in str(error) for sign in FOREIGN):
            raise _not_a_registry(path) from error
        raise TaxbenchError(f"{path} cannot be opened: {error}") from error


def _open_unchanged(path: Path, read_only: bool, config: dict) -> DuckDBPyConnection:
    """DuckDB reads the header before it takes the lock, so it would miss a commit made in between."""
    while True:
        before = _stamp(path)
        try:
            connection = duckdb.connect(str(path), read_only=read_only, config=config)
        except duckdb.Error as error:
            if _will_pass(error) or _stamp(path) == before:
                raise
        else:
            if _stamp(path) == before:
                return connection
            connection.close()


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_mtime_ns, status.st_size


def format_version(connection: DuckDBPyConnection, path: Path) -> int:
    try:
        [(version,)] = connection.execute(
            "SELECT version::INTEGER FROM store.format WHERE version > 0"
        ).fetchall()
    except (duckdb.ProgrammingError, duckdb.DataError, ValueError):
        raise _not_a_registry(path) from None
    if version > FORMAT_VERSION:
        raise TaxbenchError(
            f"{path} has the newer format {version}, and this taxbench reads {FORMAT_VERSION}.\n"
            "Upgrade taxbench."
        )
    return version


def wait_seconds() -> float:
    try:
        return max(0, float(os.environ.get("TAXBENCH_WAIT") or WAIT_SECONDS))
    except ValueError:
        raise TaxbenchError("TAXBENCH_WAIT must be a number of seconds.") from None


def say_waiting(holder: str = "another process") -> None:
    log.info("The registry is in use by %s. Waiting up to %g s.", holder, wait_seconds())


def still_in_use(path: Path, error: BaseException) -> TaxbenchError:
    return TaxbenchError(
        f"{path} is still in use by {_holder(error)}.\n"
        "Close any DuckDB client that has it open, or set TAXBENCH_WAIT to the seconds to wait."
    )


@contextmanager
def interruptible() -> Iterator[None]:
    """Ctrl-C during a query reaches Python as another error. Make it Ctrl-C again."""
    try:
        yield
    except Exception as error:
        cause: BaseException | None = error
        while cause and not isinstance(cause, KeyboardInterrupt | duckdb.InterruptException):
            cause = cause.__cause__ or cause.__context__
        if cause or "Query interrupted" in str(error) or "KeyboardInterrupt" in str(error):
            raise KeyboardInterrupt from None
        raise


def literal(text: str) -> str:
    """Text as an SQL string, where a parameter cannot stand."""
    return "'" + text.replace("'", "''") + "'"


def _not_a_registry(path: Path) -> TaxbenchError:
    return TaxbenchError(f"{path} is not a taxbench registry.\nName another file with --db.")


def _is_open_here(error: BaseException | None) -> bool:
    return isinstance(error, duckdb.ConnectionException | duckdb.ResourceInUseException)


def _will_pass(error: BaseException) -> bool:
    if _is_open_here(error):
        return threading.active_count() > 1  # A lone thread would wait for itself.
    return isinstance(error, duckdb.IOException) and any(sign in str(error) for sign in LOCKED)


def _holder(error: BaseException | None) -> str:
    return "another connection in this process" if _is_open_here(error) else "another process"


def _say_waiting(state: RetryCallState) -> None:
    if state.attempt_number == 1 and state.outcome:
        say_waiting(_holder(state.outcome.exception()))
