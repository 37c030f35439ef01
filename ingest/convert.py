"""Any prediction file as the long table."""

import logging
from dataclasses import replace
from typing import IO, Unpack

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from taxbench.ingest.predictions import read_predictions
from taxbench.ingest.predictions.common import SCORES, ReadOptions
from taxbench.ingest.predictions.normalise import Predictions, hold_novel
from taxbench.registry.paths import PathLike

BATCH_ROWS = 1 << 17


def convert(file: PathLike, **options: Unpack[ReadOptions]) -> pd.DataFrame:
    """Read a classifier's output, in any format, as the long table: a row per query and rank with a call."""
    predictions = read_predictions(file, **options)
    table = long_table(predictions)
    silent = ~(predictions.novel.any(axis=1) | predictions.names.notna().any(axis=1))
    summary = f"Read {len(predictions.ids):,} queries as {predictions.format}; {silent.sum():,} have no call."
    for message in (summary, *predictions.notes):
        logging.getLogger("taxbench").info(message)
    return table


def carry_novel(predictions: Predictions) -> Predictions:
    """The predictions with each novel call in place of the names below it."""
    if not predictions.novel.any():
        return predictions
    novel, scores = hold_novel(predictions.novel, predictions.scores)
    return replace(predictions, names=predictions.names.mask(novel), novel=novel, scores=scores)


def long_table(predictions: Predictions) -> pd.DataFrame:
    """The calls, query by query and highest rank first. `taxon` is missing for a novel call."""
    predictions = carry_novel(predictions)
    names = predictions.names
    taxa: list[str] = []
    codes = np.empty(names.shape, np.int64)
    for depth, rank in enumerate(names):
        column = names[rank].astype("category").cat
        codes[:, depth] = np.where(column.codes < 0, -1, column.codes.astype(np.int64) + len(taxa))
        taxa += column.categories.tolist()
    cells = row, depths = np.nonzero(predictions.novel | (codes >= 0))
    table = {
        "query_id": pd.array(predictions.ids, dtype="str").take(row),
        "rank": pd.array(names.columns, dtype="str").take(depths),
        "call": pd.array(["named", "novel"], dtype="str").take(predictions.novel[cells].astype(int)),
        "taxon": pd.array(taxa, dtype="str").take(codes[cells], allow_fill=True),
        "confidence": np.full(len(row), np.nan),
    }
    scores = {name: predictions.scores[name][cells] for name in SCORES if name in predictions.scores}
    return pd.DataFrame(table | scores, copy=False)


def write_long(table: pd.DataFrame, stream: IO[bytes], *, header: bool = True) -> None:
    """Write a table as tab-separated UTF-8. Text is left as it is, and quoted only where it must be."""
    if header:
        stream.write(("\t".join(table.columns) + "\n").encode())
    for batch in pa.Table.from_pandas(table, preserve_index=False).to_batches(BATCH_ROWS):
        lines = pc.binary_join_element_wise(*map(_cells, batch.columns), "\t")
        whole = pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "\n")
        stream.write(whole[0].as_buffer().to_pybytes() + b"\n" * bool(len(lines)))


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
