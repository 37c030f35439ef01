"""Writing to the registry. Each command's writes are one transaction: all stored, or none."""

import os
import shutil
import tempfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import duckdb
import pandas as pd
import pyarrow as pa
from duckdb import DuckDBPyConnection
from duckdb_sqlalchemy import ConnectionWrapper
from sqlalchemy.exc import DBAPIError
from sqlalchemy.pool import StaticPool
from sqlmodel import Session, SQLModel, create_engine, select

from taxbench.common.errors import TaxbenchError
from taxbench.common.paths import PathLike, registry_path
from taxbench.registry.bulk import append
from taxbench.registry.connection import check_path, journal, log
from taxbench.registry.database import open_for_writing
from taxbench.registry.definitions import create_schema
from taxbench.registry.migration import migrate
from taxbench.registry.rescoring import Unscored
from taxbench.registry.writing import CONFIG, connect_to_write, is_writable, only_writer, writing_errors

Record = TypeVar("Record", bound=SQLModel)

ROOM = 1 << 30


@dataclass
class Transaction:
    """Small records go through `session`, and bulk rows through `sql`. They share the transaction."""

    session: Session
    sql: DuckDBPyConnection
    path: Path
    unscored: Unscored

    def add(self, record: Record) -> Record:
        self.session.add(record)
        self.session.flush()
        return record

    def add_all(self, records: Sequence[SQLModel]) -> None:
        """Add many records of one kind in one statement: the ORM would send them one by one."""
        self.session.flush()
        if records:
            self.insert(
                str(records[0].__tablename__), pa.Table.from_pylist([each.model_dump() for each in records])
            )

    def find(self, model: type[Record], **values: Any) -> list[Record]:
        """The records with these values, in the order of their keys."""
        keys = model.__table__.primary_key  # type: ignore[attr-defined]
        return list(self.session.exec(select(model).filter_by(**values).order_by(*keys)))

    def next_id(self, table: str, column: str) -> int:
        return self.sql.execute(f"SELECT coalesce(max({column}), 0) + 1 FROM store.{table}").fetchall()[0][0]

    def insert(self, table: str, rows: pd.DataFrame | pa.Table) -> None:
        """Append rows to a table, matching columns by name."""
        append(self.sql, table, rows)

    def score(self) -> None:
        """Score the new runs now, so that the views show them."""
        self.unscored.score()


_current: ContextVar[Transaction | None] = ContextVar("transaction", default=None)


@contextmanager
def transaction(
    db: PathLike | None = None, *, create: bool = False, dry_run: bool = False
) -> Iterator[Transaction]:
    """Commit when the block ends without an error. A dry run does the same work, and then undoes it.

    Within another transaction on the same registry, this is part of that one.
    """
    path = registry_path(db)
    if (tx := _current.get()) and tx.path == path.resolve():
        if dry_run:
            raise ValueError("A dry run cannot be undone apart from the transaction around it.")
        yield tx
        return
    _check_place(path, create)
    with (
        writing_errors(path, DBAPIError),
        _file(path, keep=not dry_run) as file,
        _begin(file, path, dry_run) as tx,
    ):
        yield tx
    if not dry_run and (left := journal(path)).exists() and shutil.disk_usage(left.parent).free < ROOM:
        log.warning("Stored, but the disk is nearly full. Keep %s with the registry: it is part of it.", left)


def _check_place(path: Path, create: bool) -> None:
    check_path(path)
    if not create and not path.exists():
        raise TaxbenchError(f"There is no registry at {path}.\nName one with --db, or add a benchmark first.")
    if journal(path).parent != path.resolve().parent:
        raise TaxbenchError(
            f'DuckDB cannot write under a folder with "?" in its name: {path.resolve()}.\n'
            "Name another place with --db."
        )
    if not path.resolve().parent.is_dir():
        raise TaxbenchError(
            f"There is no folder {path.parent} for the registry {path.name}.\nCheck --db, or make the folder."
        )


@contextmanager
def _begin(file: Path, path: Path, dry_run: bool) -> Iterator[Transaction]:
    """A transaction on the registry at `path`, or on its draft."""
    with connect_to_write(file) as connection:
        # This pool leaves the closing to us. Another would do it, and print a Ctrl-C that fell there.
        engine = create_engine(
            "duckdb://", creator=lambda: ConnectionWrapper(connection), poolclass=StaticPool
        )
        with Session(engine, expire_on_commit=False) as session, ExitStack() as cleanup:
            session.connection()  # begins the transaction
            tx = Transaction(session, connection, path.resolve(), Unscored(connection))
            cleanup.callback(_current.reset, _current.set(tx))
            cleanup.callback(open_for_writing.reset, open_for_writing.set((tx.path, connection)))
            yield tx
            if not dry_run:
                tx.score()
                # After an error that someone caught, the commit would save nothing and say nothing.
                connection.execute("FROM store.format").fetchall()
                session.commit()


@contextmanager
def _file(path: Path, keep: bool) -> Iterator[Path]:
    """The file to write to. A new registry is a draft until its first transaction is in it."""
    if not path.exists() and not keep:
        with _draft(None, "taxbench-") as draft:
            yield draft
        return
    if not is_writable(real := path.resolve()):
        raise TaxbenchError(f"{path} or its folder is read-only.\nName a writable copy with --db.")
    with only_writer(real):
        if path.exists():
            migrate(path)  # This first opens it to read, since opening to write can change a file.
            yield path
            return
        prefix = f".taxbench-{zlib.crc32(os.fsencode(real.name)):x}-draft-"
        for abandoned in real.parent.glob(f"{prefix}*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        with _draft(real.parent, prefix) as draft:
            yield draft
            _publish(draft, real)
        log.warning("Made a new registry: %s", path)


@contextmanager
def _draft(folder: Path | None, prefix: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=folder, prefix=prefix) as scratch:
        draft = Path(scratch) / "draft.duckdb"
        with duckdb.connect(draft, config=CONFIG) as connection:
            connection.begin()
            create_schema(connection)
            connection.commit()
        yield draft


def _publish(draft: Path, path: Path) -> None:
    # Closing a database hides a failed checkpoint, and the file alone would then lack the commit.
    if journal(draft).exists():
        with duckdb.connect(draft, config=CONFIG) as connection:
            connection.execute("CHECKPOINT")
    if (left := journal(path)).exists():
        log.warning("%s was left by another registry. It is now %s.old.", left, left)
        left.replace(f"{left}.old")
    draft.replace(path)
