"""What every prediction reader takes and gives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypedDict

import pandas as pd

from taxbench.ingest.source import Source
from taxbench.ingest.taxonomy import Taxonomy

SCORES = ("confidence", "identity", "consensus")


class ReadOptions(TypedDict, total=False):
    """How to read a prediction file."""

    format: str | None
    ranks: str | Sequence[str] | None
    scale: Literal["fraction", "percent"] | None


@dataclass
class Context:
    """What a reader may know beside its file. There is no `taxonomy` without a benchmark or reference."""

    options: ReadOptions
    taxonomy: Taxonomy | None = None


@dataclass
class RawCalls:
    """The common table, with text as the tool wrote it: one row per query and rank.

    The columns are `line`, `query_id`, `rank` and `taxon`, and optionally `novel` (boolean) and the `SCORES`.
    A query that the tool lists without an answer has a row with no taxon.
    """

    table: pd.DataFrame
    scale: Literal["fraction", "percent"] | None = None  # of the confidences, where the format fixes it
    cut: bool = False  # the tool has already removed the calls under its threshold
    notes: list[str] = field(default_factory=list)


Reader = Callable[[Source, Context], RawCalls]
