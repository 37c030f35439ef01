"""Writing a DataFrame of any size as TSV."""

from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

BATCH_ROWS = 1 << 17


def write_tsv(table: pd.DataFrame, stream: IO[bytes], *, header: bool = True) -> None:
    """Write a table as tab-separated UTF-8. Text is left as it is, and quoted only where it must be."""
    if header:
        stream.write(("\t".join(table.columns) + "\n").encode())
    for batch in pa.Table.from_pandas(table, preserve_index=False).to_batches(BATCH_ROWS):
        lines = pc.binary_join_element_wise(*map(_cells, batch.columns), "\t")
        whole = pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "\n")
        if len(lines):
            stream.write(whole[0].as_buffer().to_pybytes() + b"\n")


def _cells(column: pa.Array) -> pa.Array:
    # Each distinct value is formatted once.
    coded = pc.dictionary_encode(column)
    text = coded.dictionary.cast(pa.string())
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
    return (
        pc.if_else(pc.match_substring_regex(text, '["\t\n\r]'), quoted, text)
        .take(coded.indices)
        .fill_null("")
    )
