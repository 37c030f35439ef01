"""The settings for reading a prediction file, as records that check what a user gives."""

from typing import Annotated

from pydantic import BaseModel, Field

from taxbench.ingest.settings import ReadSettings, VotingSettings


class VotingOptions(BaseModel, VotingSettings, extra="forbid", defer_build=True):
    max_hits: Annotated[int, Field(ge=1, lt=2**31)] | None = None
    near_best: Annotated[float, Field(ge=0, le=100)] | None = None


class ReadOptions(VotingOptions, ReadSettings):
    pass
