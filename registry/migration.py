"""Bringing an older registry up to date. Any command that opens one does this first.

Older tables are migrated, after a backup. Older counts are scored again. Older views are only recreated.
"""

import os
import shutil
from functools import lru_cache
from itertools import chain, count
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
from duckdb import DuckDBPyConnection

from taxbench.common.errors import TaxbenchError
from taxbench.common.paths import PathLike, registry_path
from taxbench.registry.connection import connect_to_read, journal, log
from taxbench.registry.definitions import (
    SCHEMA,
    create_derived_tables,
    create_views,
    drop_views,
    record_versions,
    stored_tables,
)
from taxbench.registry.versions import Versions, is_summary, present_versions, stored_versions
from taxbench.registry.writing import connect_to_write, is_writable, only_writer, writing_errors

# N.sql takes format N to the next. It leaves keys and constraints to `_conform`.
STEPS = Path(__file__).with_name("migrations")
COLUMNS = """
SELECT table_name, list((column_name, data_type, is_nullable) ORDER BY column_index)
FROM duckdb_columns()
WHERE database_name = current_database() AND schema_name = 'store'
    AND table_oid IN (SELECT table_oid FROM duckdb_tables())
GROUP BY table_name
"""


def migrate(db: PathLike | None = None) -> Path | None:
    """Update an older registry in one transaction. Gives its backup, if its tables had to change."""
    path = registry_path(db)
    with connect_to_read(path) as connection:
        current = stored_versions(connection, path) == present_versions()
        if is_summary(connection):
            raise TaxbenchError(f"{path} is a site's summary, which can only be read.\nName a registry.")
    if current:
        return None
    if not is_writable(path.resolve()):
        raise TaxbenchError(f"{path} or its folder is read-only.\nName a writable copy with --db.")
    with writing_errors(path), only_writer(path.resolve()):
        with connect_to_read(path) as connection:  # No other client can write until the copy is made.
            stored = stored_versions(connection, path)
            if stored == present_versions():  # Another process came first.
                return None
            backup = _back_up(path, stored.format) if stored.format < present_versions().format else None
        _update(path, path, stored)
    return backup


def up_to_date(path: Path) -> Path:
    """The file to read an older registry from: itself, updated, or a copy if it is read-only."""
    if is_writable(path.resolve()):
        migrate(path)
        return path
    return Path(_updated_copy(path.resolve(), path.stat().st_mtime_ns).name, "registry.duckdb")


@lru_cache(maxsize=2)
def _updated_copy(path: Path, modified: int) -> TemporaryDirectory:
    """A folder that holds the copy, and goes when the process ends."""
    log.info("%s is read-only and from another release, so an updated copy is read instead.", path)
    scratch = TemporaryDirectory(prefix="taxbench-")
    with writing_errors(copy := Path(scratch.name, "registry.duckdb")):
        with connect_to_read(path) as connection:
            stored = stored_versions(connection, path)
            _copy(path, copy)
        _update(copy, path, stored)
    return scratch


def _back_up(path: Path, version: int) -> Path:
    endings = chain([""], (f"-{number}" for number in count(2)))
    names = (Path(f"{path.resolve()}.format-{version}{ending}.backup") for ending in endings)
    backup = next(name for name in names if not name.exists())
    _copy(path.resolve(), backup)
    log.warning("Updating %s from format %d. The old one is kept as %s.", path, version, backup)
    return backup


def _copy(path: Path, copy: Path) -> None:
    draft = Path(f"{copy}.{os.getpid()}.part")
    try:
        for source, target in ((journal(path), journal(copy)), (path, copy)):
            if source.exists():
                shutil.copy(source, draft)
                draft.chmod(draft.stat().st_mode | 0o200)
                draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _update(file: Path, path: Path, stored: Versions) -> None:
    present = present_versions()
    try:
        with connect_to_write(file) as connection:
            connection.begin()
            for step in range(stored.format, present.format):
                connection.execute((STEPS / f"{step}.sql").read_text("utf-8"))
            drop_views(connection)
            if stored.format < present.format:
                _conform(connection)
            if stored.scoring == present.scoring:
                create_views(connection)
            else:
                log.info("Scoring the runs of %s again, by this release's rules.", path)
                _rescore(connection)
            record_versions(connection)
            connection.commit()
    except (
        duckdb.ProgrammingError,
        duckdb.DataError,
        duckdb.IntegrityError,
        duckdb.DependencyException,
    ) as error:
        raise TaxbenchError(f"{path} could not be updated: {error}\nIt is unchanged.") from error


def _conform(connection: DuckDBPyConnection) -> None:
    """Create the tables of schema.sql that are missing, and rebuild those that a step has changed."""
    with duckdb.connect() as model:
        wanted = dict(model.execute(SCHEMA.read_text("utf-8") + COLUMNS).fetchall())
    found = dict(connection.execute(COLUMNS).fetchall())
    for table, create in stored_tables().items():
        if table not in found:
            connection.execute(create)
        elif found[table] != wanted[table]:
            kept = {column[0] for column in found[table]} & {column[0] for column in wanted[table]}
            connection.execute(
                f"CREATE TEMPORARY TABLE old AS SELECT {', '.join(kept)} FROM store.{table};"
                f"DROP TABLE store.{table}; {create}"
                f"INSERT INTO store.{table} BY NAME FROM temp.old; DROP TABLE temp.old"
            )


def _rescore(connection: DuckDBPyConnection) -> None:
    # These load pandas, which recreating the views can do without.
    from taxbench.registry.rescoring import rescore
    from taxbench.registry.scoring import DERIVED_TABLES

    for table in DERIVED_TABLES:
        connection.execute(f"DROP TABLE IF EXISTS store.{table}")
    create_derived_tables(connection)
    create_views(connection)
    rescore(connection)
