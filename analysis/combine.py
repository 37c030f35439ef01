"""Two classifiers' calls as one: the first where it is sure, and the second for the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from taxbench.analysis.conditions import Condition, pick
from taxbench.ingest.predictions.normalise import Predictions
from taxbench.taxonomy.names import tidy_column


def settled(first: Predictions, steps: Mapping[str, Any]) -> np.ndarray:
    """Whether the first step answers each of its queries: it gives a name at the rank, with good scores."""
    when = Condition(steps["when"])
    when.require(list(first.scores), first.file)
    depth = first.names.columns.get_loc(steps["rank"])
    return first.names[steps["rank"]].notna().to_numpy() & when.holds(pick(first.scores, (..., depth)))


def combine(first: Predictions, second: Predictions, steps: Mapping[str, Any]) -> Predictions:
    """Each query has all its calls from one step. Both must have the same ranks."""
    depth = first.names.columns.get_loc(steps["rank"])
    first = _rows(_cut(first, steps["when"], depth), settled(first, steps))
    second = _cut(_cut(second, steps["second_threshold"], 0), steps["second_when"], depth)
    second = _rows(second, ~second.ids.isin(first.ids))
    parts = first, second
    names = pd.concat([part.names.astype("str") for part in parts], ignore_index=True)
    return replace(
        first,
        ids=first.ids.append(second.ids),
        lines=np.concatenate([part.lines for part in parts]),
        names=pd.DataFrame({rank: tidy_column(names[rank]) for rank in names}),
        novel=np.concatenate([part.novel for part in parts]),
        scores={
            score: np.concatenate(
                [part.scores.get(score, np.full(part.novel.shape, np.nan)) for part in parts]
            )
            for score in first.scores | second.scores
        },
        cut=first.cut or second.cut,
    )


def with_ranks(predictions: Predictions, ranks: Sequence[str]) -> Predictions:
    """The same calls under these ranks, with none at a rank that they lack."""
    columns = predictions.names.columns.get_indexer(ranks)
    return replace(
        predictions,
        names=predictions.names.reindex(columns=ranks),
        novel=predictions.novel[:, columns] & (columns >= 0),
        scores={
            name: np.where(columns >= 0, each[:, columns], np.nan)
            for name, each in predictions.scores.items()
        },
    )


def _cut(predictions: Predictions, text: str, start: int) -> Predictions:
    """Drop each call from depth `start` down that fails the condition, and those below it."""
    condition = Condition(text)
    condition.require(list(predictions.scores), predictions.file)
    fails = (predictions.names.notna().to_numpy() | predictions.novel) & ~condition.holds(predictions.scores)
    fails[:, :start] = False
    gone = np.logical_or.accumulate(fails, axis=1)
    names, novel = predictions.names.mask(gone), predictions.novel & ~gone
    return replace(
        predictions, names=names, novel=novel, cut=predictions.cut or (text != "always" and not start)
    )


def _rows(predictions: Predictions, chosen: np.ndarray) -> Predictions:
    return replace(
        predictions,
        ids=predictions.ids[chosen],
        lines=predictions.lines[chosen],
        names=predictions.names[chosen],
        novel=predictions.novel[chosen],
        scores=pick(predictions.scores, chosen),
    )
