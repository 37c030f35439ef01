"""Writing to the registry. Each command's writes are one transaction: all stored, or none."""

import errno
import glob
import shutil
import tempfile
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any, TypeVar

import duckdb
import pandas as pd
import pyarrow as pa
from duckdb import DuckDBPyConnection
from duckdb_sqlalchemy import ConnectionWrapper
from filelock import FileLock, Timeout
from sqlalchemy.exc import DBAPIError
from sqlalchemy.pool import StaticPool
from sqlmodel import Session, SQLModel, create_engine, select

from taxbench.common.errors import TaxbenchError
from taxbench.common.paths import PathLike, registry_path
from taxbench.registry.bulk import append
from taxbench.registry.database import (
    OFFLINE,
    connect,
    connect_current,
    current,
    format_version,
    interruptible,
    log,
    open_transaction,
    say_waiting,
    still_in_use,
    wait_seconds,
)
from taxbench.registry.definitions import create_schema
from taxbench.registry.scoring import score_runs

Record = TypeVar("Record", bound=SQLModel)

# Older clients and DuckDB-WASM cannot open the default format.
CONFIG = OFFLINE | {"storage_compatibility_version": "v1.4.0"}
BATCH_CALLS = 500_000
ROOM = 1 << 30


@dataclass
class Transaction:
    """Small records go through `session`, and bulk rows through `sql`. They share the transaction."""

    session: Session
    sql: DuckDBPyConnection
    path: Path
    _unscored: dict[int, int] = field(default_factory=dict)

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

    def score_later(self, run_id: int, calls: int) -> None:
        """Have a new run scored before the commit. Runs are scored in batches, which is faster."""
        self._unscored[run_id] = calls
        if sum(self._unscored.values()) > BATCH_CALLS:
            self.score()

    def score(self) -> None:
        """Score the new runs now, so that the views show them."""
        for first, last in id_ranges(self._unscored):
            score_runs(self.sql, first, last)
        self._unscored.clear()


def id_ranges(ids: Iterable[int]) -> Iterator[tuple[int, int]]:
    """The first and last of each unbroken stretch. A run between two stretches has no calls to score."""
    for _, stretch in groupby(enumerate(sorted(ids)), lambda pair: pair[1] - pair[0]):
        members = [each for _, each in stretch]
        yield members[0], members[-1]


@contextmanager
def transaction(
    db: PathLike | None = None, *, create: bool = False, dry_run: bool = False
) -> Iterator[Transaction]:
    """Commit when the block ends without an error. A dry run does the same work, and then undoes it.

    Within another transaction on the same registry, this is part of that one.
    """
    path = registry_path(db)
    if tx := open_transaction(path):
        if dry_run:
            raise ValueError("A dry run cannot be undone apart from the transaction around it.")
        yield tx
        return
    if not create and not path.exists():
        raise TaxbenchError(f"There is no registry at {path}.\nName one with --db, or add a benchmark first.")
    with writing_errors(path), _file(path, keep=not dry_run) as file, begin(file, path, dry_run) as tx:
        yield tx
    if not dry_run and (journal := _journal(path)).exists() and shutil.disk_usage(journal.parent).free < ROOM:
        log.warning(
            "Stored, but the disk is nearly full. Keep %s with the registry: it is part of it.", journal
        )


@contextmanager
def begin(file: Path, path: Path, dry_run: bool = False) -> Iterator[Transaction]:
    """A transaction on the registry at `path`, or on its draft, in whatever format it is."""
    # Threads with the same settings would share one database. With their own, they wait as processes do.
    config = CONFIG | {"custom_user_agent": f"taxbench-{threading.get_ident()}"}
    with connect(file, read_only=False, config=config) as connection:
        format_version(connection, path)
        # This pool leaves the closing to us. Another would do it, and print a Ctrl-C that fell there.
        engine = create_engine(
            "duckdb://", creator=lambda: ConnectionWrapper(connection), poolclass=StaticPool
        )
        with Session(engine, expire_on_commit=False) as session, ExitStack() as cleanup:
            session.connection()  # begins the transaction
            tx = Transaction(session, connection, path.resolve())
            cleanup.callback(current.reset, current.set(tx))
            yield tx
            if not dry_run:
                tx.score()
                # After an error that someone caught, the commit would save nothing and say nothing.
                connection.execute("FROM store.format").fetchall()
                session.commit()


@contextmanager
def writing_errors(path: Path) -> Iterator[None]:
    try:
        with interruptible():
            yield
    except Timeout as error:
        raise still_in_use(path, error) from error
    except (duckdb.OperationalError, duckdb.FatalException, DBAPIError, OSError) as error:
        cause = getattr(error, "orig", error)
        if isinstance(cause, OSError) and cause.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise TaxbenchError(f"{path} could not be written: {cause}\nNothing was stored.") from error


@contextmanager
def _file(path: Path, keep: bool) -> Iterator[Path]:
    """The file to write to. A new registry is a draft until its first transaction is in it."""
    if not path.exists() and not keep:
        with _draft(None, "taxbench-") as draft:
            yield draft
        return
    real = path.resolve()
    with only_writer(real):
        if path.exists():
            # Opening to write can change a file, so it is first opened to read.
            connect_current(path).close()
            yield path
            return
        prefix = f".{real.name}.draft-"
        for abandoned in real.parent.glob(f"{glob.escape(prefix)}*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        with _draft(real.parent, prefix) as draft:
            yield draft
            _publish(draft, real)


@contextmanager
def only_writer(path: Path) -> Iterator[None]:
    """Held from before the file opens until it has closed, and while a new one is drafted."""
    path.parent.mkdir(parents=True, exist_ok=True)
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
    if _journal(draft).exists():
        with duckdb.connect(draft, config=CONFIG) as connection:
            connection.execute("CHECKPOINT")
    if (journal := _journal(path)).exists():
        log.warning("%s was left by another registry. It is now %s.old.", journal, journal)
        journal.replace(f"{journal}.old")
    draft.replace(path)


def _journal(path: Path) -> Path:
    return Path(f"{path.resolve()}.wal")
