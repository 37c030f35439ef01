"""Users' own SQL."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import duckdb

from taxbench.common.errors import TaxbenchError
from taxbench.common.paths import PathLike
from taxbench.registry.database import reading

if TYPE_CHECKING:
    import pandas as pd


@contextmanager
def execute(
    query: str,
    parameters: Sequence[object] | None = None,
    *,
    db: PathLike | None = None,
    allow_files: bool = False,
) -> Iterator[duckdb.DuckDBPyConnection]:
    """Run a query, and give the connection that holds its result."""
    with reading(db, allow_files=allow_files) as connection:
        try:
            if not connection.extract_statements(query):
                raise TaxbenchError("The query is empty.\nTry: SHOW TABLES")
            yield connection.execute(query, parameters)
        except duckdb.PermissionException as error:
            raise TaxbenchError(f"{error}\nTo let a query read or write files, add --allow-files.") from error
        except duckdb.Error as error:
            raise TaxbenchError(str(error)) from error


def sql(
    query: str,
    parameters: Sequence[object] | None = None,
    *,
    db: PathLike | None = None,
    allow_files: bool = False,
) -> "pd.DataFrame":
    """Run a read-only query, with `parameters` for its `?` marks. It touches no file unless `allow_files`."""
    with execute(query, parameters, db=db, allow_files=allow_files) as result:
        return result.df()
