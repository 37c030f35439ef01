"""How to read a prediction file.

These are plain pydantic records, since importing SQLModel would add a third to the start of `convert`.
"""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

Scale = Literal["fraction", "percent"]


class VotingOptions(BaseModel, extra="forbid", defer_build=True):
    """How search hits become calls. Rules files and manifests have the same keys."""

    method: str | None = None
    identities: str | list[float] | None = None
    max_hits: Annotated[int, Field(ge=1, lt=2**31)] | None = None
    near_best: Annotated[float, Field(ge=0, le=100)] | None = None

    def voting(self) -> dict[str, Any]:
        """The voting options that were given."""
        return self.model_dump(include=set(VotingOptions.model_fields), exclude_none=True)


class ReadOptions(VotingOptions):
    format: str | None = None
    ranks: str | Sequence[str] | None = None
    scale: Scale | None = None
    reference_taxonomy: Any = None  # a path, or a table
    columns: str | None = None
