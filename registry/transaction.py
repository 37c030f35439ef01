"""Writing to the registry. Each command's writes are one transaction: all stored, or none."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import duckdb
import pandas as pd
import pyarrow as pa
from duckdb import DuckDBPyConnection
from duckdb_sqlalchemy import ConnectionWrapper
from filelock import FileLock
from sqlalchemy.exc import DBAPIError
from sqlalchemy.pool import NullPool
from sqlmodel import Session, SQLModel, create_engine, select

from taxbench.registry.database import OFFLINE, WAIT_SECONDS, connect
from taxbench.registry.definitions import create_schema
from taxbench.registry.errors import TaxbenchError
from taxbench.registry.paths import PathLike, registry_path
from taxbench.registry.scoring import score_runs

Record = TypeVar("Record", bound=SQLModel)

# Older clients and DuckDB-WASM cannot open the default format.
CONFIG = OFFLINE | {"storage_compatibility_version": "v1.4.0"}
BATCH_CALLS = 1_000_000


@dataclass
class Transaction:
    """Small records go through `session`, and bulk rows through `sql`. They share the transaction."""

    session: Session
    sql: DuckDBPyConnection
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
        arrow = rows if isinstance(rows, pa.Table) else pa.Table.from_pandas(rows, preserve_index=False)
        self.sql.register("new_rows", arrow)
        self.sql.execute(f"INSERT INTO store.{table} BY NAME FROM new_rows")
        self.sql.unregister("new_rows")

    def score_later(self, run_id: int, calls: int) -> None:
        """Have a new run scored before the commit. Runs are scored in batches, which is faster."""
        self._unscored[run_id] = calls
        if sum(self._unscored.values()) > BATCH_CALLS:
            self.score()

    def score(self) -> None:
        """Score the new runs now, so that the views show them."""
        if self._unscored:
            score_runs(self.sql, min(self._unscored), max(self._unscored))
            self._unscored.clear()


@contextmanager
def transaction(
    db: PathLike | None = None, *, create: bool = False, dry_run: bool = False
) -> Iterator[Transaction]:
    """Commit when the block ends without an error. A dry run does the same work, and then undoes it."""
    path = registry_path(db)
    if not create and not path.exists():
        raise TaxbenchError(f"There is no registry at {path}.\nName one with --db, or add a benchmark first.")
    try:
        with (
            _file(path, keep=not dry_run) as file,
            connect(file, read_only=False, config=CONFIG) as connection,
        ):
            engine = create_engine(
                "duckdb://", creator=lambda: ConnectionWrapper(connection), poolclass=NullPool
            )
            with Session(engine, expire_on_commit=False) as session:
                session.connection()  # begins the transaction
                yield (tx := Transaction(session, connection))
                if not dry_run:
                    tx.score()
                    session.commit()
    except (duckdb.OperationalError, duckdb.FatalException, DBAPIError) as error:
        raise TaxbenchError(f"{path} could not be written: {error}\nNothing was stored.") from error


@contextmanager
def _file(path: Path, keep: bool) -> Iterator[Path]:
    """The file to write to. A new registry is a draft until its first transaction is in it."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(lock := Path(f"{path}.lock"), timeout=WAIT_SECONDS), ExitStack() as cleanup:
            cleanup.callback(lock.unlink, missing_ok=True)
            if not path.exists():
                with _draft(path) as draft:
                    yield draft
                    if keep:
                        _publish(draft, path)
                return
    yield path


@contextmanager
def _draft(path: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=f"{path.name}.draft-") as scratch:
        draft = Path(scratch) / "draft.duckdb"
        with duckdb.connect(draft, config=CONFIG) as connection:
            connection.begin()
            create_schema(connection)
            connection.commit()
        yield draft


def _publish(draft: Path, path: Path) -> None:
    # Closing a database hides a failed checkpoint, and the file alone would then lack the commit.
    with duckdb.connect(draft, config=CONFIG) as connection:
        connection.execute("CHECKPOINT")
    draft.replace(path)
