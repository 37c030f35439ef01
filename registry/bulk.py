"""Writing many rows at once."""

import pandas as pd
import pyarrow as pa
from duckdb import DuckDBPyConnection


def append(connection: DuckDBPyConnection, table: str, rows: pd.DataFrame | pa.Table) -> None:
    """Append rows to a table, matching columns by name."""
    if isinstance(rows, pd.DataFrame):
        rows = pa.Table.from_pandas(rows, preserve_index=False)
    # DuckDB finds `rows` among these variables. A registered table would stay in memory until the commit.
    connection.execute(f'INSERT INTO store.{table} BY NAME FROM "rows"')
