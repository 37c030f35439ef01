"""What every writer of a registry needs: the right to write, a connection, and clear errors."""

import errno
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection
from filelock import FileLock, Timeout

from taxbench.common.errors import TaxbenchError
from taxbench.registry.connection import (
    OFFLINE,
    connect,
    interruptible,
    say_waiting,
    still_in_use,
    wait_seconds,
)

# Older clients and DuckDB-WASM cannot open the default format.
CONFIG = OFFLINE | {"storage_compatibility_version": "v1.4.0"}
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def is_writable(path: Path) -> bool:
    """Whether the file, if there is one, and its folder may be written. A read-only mode binds root too."""
    places = [each for each in (path, path.parent) if each.exists()]
    return all(os.access(each, os.W_OK) and each.stat().st_mode & 0o222 for each in places)


def connect_to_write(path: Path) -> DuckDBPyConnection:
    # Threads with the same settings would share one database. With their own, they wait as processes do.
    config = CONFIG | {"custom_user_agent": f"taxbench-{threading.get_ident()}"}
    return connect(path, read_only=False, config=config)


@contextmanager
def only_writer(path: Path) -> Iterator[None]:
    """Held from before the file opens until it has closed, and while a new one is drafted."""
    lock = FileLock(name := Path(f"{path}.lock"), is_singleton=True)  # A writer that migrates takes it twice.
    try:
        lock.acquire(timeout=0)
    except Timeout:
        say_waiting()
        lock.acquire(timeout=wait_seconds())
    try:
        yield
    finally:
        if lock.lock_counter == 1:
            with suppress(OSError):
                name.unlink()
        lock.release()


@contextmanager
def writing_errors(path: Path, *others: type[Exception]) -> Iterator[None]:
    """Turn a held lock, a full disk and the like into errors for the user."""
    failures: tuple[type[Exception], ...] = (duckdb.OperationalError, duckdb.FatalException, OSError, *others)
    try:
        with interruptible():
            yield
    except Timeout as error:
        raise still_in_use(path, error) from error
    except failures as error:
        cause = getattr(error, "orig", error)
        if isinstance(cause, OSError) and cause.errno not in NO_ROOM:
            raise
        raise TaxbenchError(f"{path} could not be written: {cause}\nNothing was stored.") from error
