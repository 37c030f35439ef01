"""Writing many rows at once."""

import pandas as pd
import pyarrow as pa
from duckdb import DuckDBPyConnection


def append(connection: DuckDBPyConnection, table: str, rows: pd.DataFrame | pa.Table) -> None:
    """Append rows to a table, matching columns by name. Those that the rows lack are NULL."""
    if isinstance(rows, pd.DataFrame):
        rows = pa.Table.from_pandas(rows, preserve_index=False)
    columns = connection.table(f"store.{table}").columns
    assert set(rows.column_names) <= set(columns), f"store.{table} lacks a column"
    in_order = ", ".join(f'"{name}"' if name in rows.column_names else "NULL" for name in columns)
    # A relation, because a registered table would stay in memory until the commit.
    connection.from_arrow(rows).project(in_order).insert_into(f"store.{table}")
