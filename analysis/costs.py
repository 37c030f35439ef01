"""What it cost each run to classify its read set."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from taxbench.registry.lookup import ReadSetKey


class Cost(NamedTuple):
    wall_seconds: float
    peak_rss_bytes: int | None
    cores: int | None
    gpu: bool
    hardware: str | None

    @property
    def allocation(self) -> tuple:
        return self.cores, self.gpu, self.hardware


class Limits(NamedTuple):
    """The most of each that the user can spend, in the order of `Cost`."""

    seconds: float | None = None
    memory: int | None = None
    cores: int | None = None

    def allow(self, cost: Cost) -> bool:
        pairs = zip(self, cost[:3], strict=True)
        return all(limit is None or (used is not None and used <= limit) for limit, used in pairs)

    def smallest(self, costs: Sequence[Cost]) -> Cost | None:
        return next(filter(self.allow, costs), None)


def load_costs(connection: DuckDBPyConnection, read_set: ReadSetKey) -> dict[str, list[Cost]]:
    """Each classifier's measured allocations, smallest first."""
    costs = defaultdict(list)
    for classifier, *cost in connection.execute(
        f"SELECT classifier, {', '.join(Cost._fields)} FROM resources"
        f" WHERE {read_set.where} AND stage = 'classify'"
        " ORDER BY gpu, cores NULLS LAST, wall_seconds, hardware"
    ).fetchall():
        costs[classifier].append(Cost(*cost))
    return costs


def two_step_costs(first: Sequence[Cost], second: Sequence[Cost]) -> list[tuple[Cost, Cost]]:
    """The pairs that were measured on the same allocation, since only those can be added up."""
    return [(one, other) for one in first for other in second if one.allocation == other.allocation]
