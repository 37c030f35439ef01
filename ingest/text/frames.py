"""A DataFrame or a Parquet file as tab-separated text."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from taxbench.common.frames import BATCH_ROWS, write_tsv
from taxbench.common.labels import column_key
from taxbench.taxonomy.ranks import KNOWN


def frame_text(table: Any, *, header: bool = True) -> Iterator[bytes]:
    """A table of pandas, or of any library that speaks Arrow, with its index first if that holds IDs."""
    frame = (
        pd.DataFrame(table) if isinstance(table, pd.DataFrame | pd.Series) else pa.table(table).to_pandas()
    )
    # Numbered columns are those of a file that was read without a header.
    header = header and not pd.api.types.is_integer_dtype(frame.columns)
    if _is_indexed_by_id(frame):
        frame = frame.reset_index(names=[name or "" for name in frame.index.names], allow_duplicates=True)
    if header:
        names = ["_".join(map(str, name)) if isinstance(name, tuple) else name for name in frame.columns]
        yield _text(pd.DataFrame([names]))
    for start in range(0, len(frame), BATCH_ROWS):
        yield _text(frame.iloc[start : start + BATCH_ROWS])


def parquet_text(path: Path) -> Iterator[bytes]:
    import pyarrow.parquet as pq

    with pq.ParquetFile(path) as file:
        whole = file.metadata.num_rows <= BATCH_ROWS  # Only then does pandas restore an index of numbers.
        for number, batch in enumerate([file.read()] if whole else file.iter_batches(BATCH_ROWS)):
            yield from frame_text(batch.to_pandas(), header=number == 0)


def _is_indexed_by_id(frame: pd.DataFrame) -> bool:
    index = frame.index
    if any(index.names):
        return not set(index.names) <= set(frame.columns)
    if not pd.api.types.is_integer_dtype(index):
        return True
    # Row numbers that filtering left behind are IDs only if no column can be.
    keys = {column_key(str(name)) for name in frame.columns}
    text = {column_key(str(name)) for name in frame.select_dtypes(exclude="number").columns}
    has_id = any(key.endswith(("id", "query", "otu", "asv")) for key in keys)
    return bool(text) and text <= set(KNOWN) and not has_id and not index.equals(pd.RangeIndex(len(index)))


def _text(frame: pd.DataFrame) -> bytes:
    columns = (frame.iloc[:, index].reset_index(drop=True) for index in range(frame.shape[1]))
    plain = {
        str(index): column if column.dtype.kind in "iuf" else column.astype("str")
        for index, column in enumerate(columns)
    }
    stream = io.BytesIO()
    write_tsv(pd.DataFrame(plain), stream, header=False)
    return stream.getvalue()
