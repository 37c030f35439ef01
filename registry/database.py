"""Reading the registry. This needs only duckdb, so that reading commands start quickly."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from duckdb import DuckDBPyConnection

from taxbench.common.paths import PathLike, registry_path
from taxbench.registry.connection import connect_to_read, interruptible
from taxbench.registry.versions import is_summary, present_versions, stored_versions

# The registry that this thread has a transaction on.
open_for_writing: ContextVar[tuple[Path, DuckDBPyConnection] | None] = ContextVar("writing", default=None)


@contextmanager
def reading(db: PathLike | None = None, *, allow_files: bool = False) -> Iterator[DuckDBPyConnection]:
    """A connection that cannot change the registry, nor touch other files unless that is allowed.

    An older registry is first brought up to date. Within a transaction, this is that one's connection.
    """
    path = registry_path(db)
    if (writing := open_for_writing.get()) and writing[0] == path.resolve():
        yield writing[1]
        return
    with interruptible():
        with connect_to_read(path, allow_files) as connection:
            if stored_versions(connection, path) == present_versions() or is_summary(connection):
                yield connection
                return
        from taxbench.registry.migration import up_to_date

        with connect_to_read(up_to_date(path), allow_files) as connection:
            yield connection
