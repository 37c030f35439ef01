"""Which runs' costs may be compared: those measured on one machine, with the same cores and GPU."""

from collections import defaultdict
from typing import NamedTuple

from taxbench.reports import wording
from taxbench.reports.site.contents import Board, Row


class Allocation(NamedTuple):
    hardware: str | None
    cores: int | None
    gpu: bool

    @classmethod
    def of(cls, row: Row) -> "Allocation":
        return cls(row.hardware, row.cores, row.gpu)

    def __str__(self) -> str:
        machine = f"machine: {self.hardware}" if self.hardware else "machine not recorded"
        return f"{wording.allocation(self.cores, self.gpu)}{'' if self.gpu else ', no GPU'} ({machine})"


def allocations(board: Board) -> dict[Allocation, dict[str, Row]]:
    """What classifying cost each run, by allocation. The one that the most runs share comes first."""
    found: dict[Allocation, dict[str, Row]] = defaultdict(dict)
    for row in board.find("resources", stage="classify"):
        if row.classifier in board.runs:
            found[Allocation.of(row)][row.classifier] = row
    order = sorted(found, key=lambda each: (-len(found[each]), not each.hardware, each.gpu, each.cores or 0))
    return {each: found[each] for each in order}


def usual(board: Board) -> tuple[Allocation | None, dict[str, Row]]:
    return next(iter(allocations(board).items()), (None, {}))
