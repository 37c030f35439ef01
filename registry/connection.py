"""Opening a DuckDB file, and waiting for whoever else holds it.

DuckDB's own file lock keeps writers apart from everyone else. A process loses that lock when it closes any
handle on the file, so nothing but DuckDB may open it.
"""

import logging
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection
from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_delay, wait_random

from taxbench.common.errors import TaxbenchError
from taxbench.common.paths import is_duckdb
from taxbench.registry.quoting import identifier

WAIT_SECONDS = 300
OFFLINE: dict = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
# DuckDB has one class of error for all that can go wrong with a file. These are its words for a held one.
LOCKED = (
    "Conflicting lock",
    "Resource temporarily unavailable",
    "used by another process",
    "already open in",
)

log = logging.getLogger("taxbench")


def connect_to_read(path: Path, allow_files: bool = False) -> DuckDBPyConnection:
    """A read-only connection, which leaves any file as it was."""
    if not path.exists():
        raise TaxbenchError(
            f"There is no registry at {path}.\nName one with --db, or start with `taxbench demo`."
        )
    limits = {"enable_external_access": allow_files, "lock_configuration": True}
    if "?" not in str(path.resolve()):
        return connect(path, read_only=True, config=OFFLINE | limits)
    # Such a file's journal has a name that DuckDB does not allow itself, so the limits come after opening.
    connection = connect(path, read_only=True, config=OFFLINE | {"custom_user_agent": str(allow_files)})
    if connection.execute("SELECT NOT current_setting('lock_configuration')").fetchall()[0][0]:
        connection.execute(";".join(f"SET {name} = {value}" for name, value in limits.items()))
    return connection


def connect(path: Path, *, read_only: bool, config: dict) -> DuckDBPyConnection:
    """Open a DuckDB file, waiting for any other process or thread that holds it."""
    check_path(path)
    attempts = Retrying(
        retry=retry_if_exception(_will_pass),
        wait=wait_random(0.02, 0.2),
        stop=stop_after_delay(wait_seconds()),
        before_sleep=_say_waiting,
        reraise=True,
    )
    try:
        connection = attempts(_open_unchanged, path.resolve(), read_only, config)
    except duckdb.Error as error:
        if _will_pass(error) or _is_open_here(error):
            raise still_in_use(path, error) from error
        if not is_duckdb(path):
            raise not_a_registry(path) from error
        raise TaxbenchError(f"{path} cannot be opened: {error}") from error
    _name_database(connection)
    return connection


def check_path(path: Path) -> None:
    """Refuse the few paths that DuckDB would take for another."""
    text = path.resolve().as_posix()
    if "\\" in text or text.encode(errors="replace").decode() != text:
        raise TaxbenchError(
            f"DuckDB cannot open a path that has a backslash or is not UTF-8: {text!r}.\n"
            "Name another file with --db."
        )


def journal(path: Path) -> Path:
    """Where DuckDB keeps the commits that are not yet in the file itself."""
    before, mark, after = str(path.resolve()).partition("?")
    return Path(f"{before}.wal{mark}{after}")


def _name_database(connection: DuckDBPyConnection) -> None:
    """DuckDB names a database after its file, so that of `store.duckdb` would clash with the schema."""
    [(name,)] = connection.execute("SELECT current_database()").fetchall()
    if name.lower() == "store":
        connection.execute(f"ALTER DATABASE {identifier(name)} SET ALIAS TO registry; USE registry")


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


def not_a_registry(path: Path) -> TaxbenchError:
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
