"""The settings for reading a prediction file.

This imports no library, so that the command line can use it and still start quickly.
`predictions.options` has the same settings as records that check what a user gives.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal

Scale = Literal["fraction", "percent"]
METHODS = ("first-hit", "threshold", "lca", "top-hit", "top-hit-plus", "top-n", "top-n-plus")
MAX_HITS = 10
NEAR_BEST = 2.0


@dataclass
class VotingSettings:
    """How search hits become calls. Rules files and manifests have the same keys."""

    method: str | None = None
    identities: str | list[float] | None = None
    max_hits: int | None = None
    near_best: float | None = None

    def voting(self) -> dict[str, Any]:
        """The voting options that were given."""
        given = {each.name: getattr(self, each.name) for each in fields(VotingSettings)}
        return {name: value for name, value in given.items() if value is not None}


@dataclass
class ReadSettings(VotingSettings):
    format: str | None = None
    ranks: str | Sequence[str] | None = None
    scale: Scale | None = None
    reference_taxonomy: Any = None  # a path, or a table
    columns: str | None = None
