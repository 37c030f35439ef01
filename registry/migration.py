"""Bringing a registry of an older format up to date. Any command that opens one does this first."""

import os
import shutil
from itertools import count
from pathlib import Path

import duckdb

from taxbench.common.errors import TaxbenchError
from taxbench.common.paths import PathLike, registry_path
from taxbench.registry import database
from taxbench.registry.database import connect_to_read, log
from taxbench.registry.definitions import create_derived_tables, create_views, public_views
from taxbench.registry.scoring import DERIVED_TABLES
from taxbench.registry.transaction import Transaction, begin, only_writer, writing_errors

# The SQL that takes the stored tables from each format to the next. Views and derived tables are always
# made anew, so a format that changes only those has "".
STEPS: dict[int, str] = {}

DEFINITIONS = """
SELECT 'VIEW', schema_name, view_name FROM duckdb_views() WHERE NOT internal
UNION SELECT 'MACRO', schema_name, function_name FROM duckdb_functions() WHERE schema_name = 'store'
"""
TO_SCORE = """
SELECT run_id, (SELECT count(*) FROM store.calls WHERE run_id = runs.run_id)
FROM store.runs
WHERE status IN ('active', 'withdrawn')
ORDER BY run_id
"""


def migrate(db: PathLike | None = None) -> Path | None:
    """Copy an older registry, then update it in one transaction. Gives the copy, if it made one."""
    path = registry_path(db)
    connection, version = connect_to_read(path)
    connection.close()
    return None if version == database.FORMAT_VERSION else _migrate(path)


def _migrate(path: Path) -> Path | None:
    with writing_errors(path), only_writer(path.resolve()):
        connection, version = connect_to_read(path)
        with connection:  # No other client can write until the copy is made.
            if version == database.FORMAT_VERSION:  # Another process came first.
                return None
            backup = _back_up(path.resolve(), version)
        log.info("Updating %s from format %d. The old one is kept as %s.", path, version, backup)
        try:
            with begin(path, path) as tx:
                _update(tx, version)
        except (duckdb.ProgrammingError, duckdb.DataError, duckdb.IntegrityError) as error:
            raise TaxbenchError(f"{path} could not be updated: {error}\nIt is unchanged.") from error
    return backup


def _back_up(path: Path, version: int) -> Path:
    names = (Path(f"{path}.format-{version}{f'-{n}' * (n > 1)}.backup") for n in count(1))
    backup = next(name for name in names if not name.exists())
    draft = Path(f"{backup}.{os.getpid()}.part")
    try:
        for suffix in (".wal", ""):
            if Path(f"{path}{suffix}").exists():
                shutil.copy(f"{path}{suffix}", draft)
                draft.replace(f"{backup}{suffix}")
    finally:
        draft.unlink(missing_ok=True)
    return backup


def _update(tx: Transaction, version: int) -> None:
    for kind, schema, name in tx.sql.execute(DEFINITIONS).fetchall():
        if schema == "store" or name in public_views():  # A user's own views stay.
            tx.sql.execute(f'DROP {kind} {schema}."{name}"')
    for table in DERIVED_TABLES:
        tx.sql.execute(f"DROP TABLE IF EXISTS store.{table}")
    for step in range(version, database.FORMAT_VERSION):
        tx.sql.execute(STEPS[step])
    create_derived_tables(tx.sql)
    create_views(tx.sql)
    for run_id, calls in tx.sql.execute(TO_SCORE).fetchall():
        tx.score_later(run_id, calls)
    tx.sql.execute("UPDATE store.format SET version = ?", [database.FORMAT_VERSION])
