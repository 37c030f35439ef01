"""Any prediction file as the long table."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from taxbench.ingest.predictions import read_predictions
from taxbench.ingest.predictions.common import SCORES
from taxbench.ingest.predictions.normalise import Predictions, hold_novel
from taxbench.ingest.settings import ReadSettings
from taxbench.ingest.text.source import TableLike

BATCH_QUERIES = 50_000


def convert(file: TableLike, **options: Any) -> pd.DataFrame:
    """Read a classifier's output, in any format, as the long table: a row per query and rank with a call."""
    # The command line has checked its options, and would start a tenth later with pydantic.
    from taxbench.common.validation import from_keywords
    from taxbench.ingest.predictions.options import ReadOptions

    return pd.concat(convert_in_batches(file, from_keywords(ReadOptions, options)), ignore_index=True)


def convert_in_batches(file: TableLike, options: ReadSettings) -> Iterator[pd.DataFrame]:
    """Like `convert`, some thousand queries at a time."""
    predictions = read_predictions(file, options=options)
    silent = ~(predictions.novel.any(axis=1) | predictions.names.notna().any(axis=1))
    summary = f"Read {len(predictions.ids):,} queries as {predictions.format}; {silent.sum():,} have no call."
    for message in (summary, *predictions.notes):
        logging.getLogger("taxbench").info(message)
    for start in range(0, len(predictions.ids) or 1, BATCH_QUERIES):
        rows = slice(start, start + BATCH_QUERIES)
        scores = {name: values[rows] for name, values in predictions.scores.items()}
        ids, names, novel = predictions.ids[rows], predictions.names.iloc[rows], predictions.novel[rows]
        yield long_table(replace(predictions, ids=ids, names=names, novel=novel, scores=scores))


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
