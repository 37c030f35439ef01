"""The mix of known and novel queries that a leaderboard is ordered by."""

from typing import Literal

from taxbench.common.errors import TaxbenchError

NovelShare = float | Literal["own"]
BALANCED = 0.5


def checked_share(novel_share: NovelShare) -> float | None:
    """The share as a number, or None for the benchmark's own."""
    if novel_share == "own":
        return None
    if isinstance(novel_share, str) or not 0 <= novel_share <= 1:
        raise TaxbenchError(f'The novel share is {novel_share}.\nGive a number from 0 to 1, or "own".')
    return float(novel_share)


def sql_share(share: float | None) -> str:
    return "NULL" if share is None else repr(float(share))
