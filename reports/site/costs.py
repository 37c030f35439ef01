"""Which runs' costs may be compared: those measured on one machine, with the same cores and GPU."""

from collections import defaultdict
from typing import NamedTuple

from taxbench.registry.quoting import literal
from taxbench.reports import wording
from taxbench.reports.site.contents import SiteReadSet
from taxbench.reports.site.records import ResourceRow


class Machine(NamedTuple):
    hardware: str | None
    cores: int | None
    gpu: bool

    @classmethod
    def of(cls, row: ResourceRow) -> "Machine":
        return cls(row.hardware, row.cores, row.gpu)

    @property
    def where(self) -> str:
        """The condition that picks its rows of `resources`."""
        hardware = "IS NULL" if self.hardware is None else f"= {literal(self.hardware)}"
        cores = "IS NULL" if self.cores is None else f"= {self.cores}"
        return f"hardware {hardware} AND cores {cores} AND gpu = {str(self.gpu).lower()}"

    def __str__(self) -> str:
        machine = f"machine: {self.hardware}" if self.hardware else "machine not recorded"
        return f"{wording.allocation(self.cores, self.gpu)}{'' if self.gpu else ', no GPU'} ({machine})"


def allocations(read_set: SiteReadSet) -> dict[Machine, dict[str, ResourceRow]]:
    """What classifying cost each run, by allocation. The one that the most runs share comes first."""
    found: dict[Machine, dict[str, ResourceRow]] = defaultdict(dict)
    for row in read_set.find(ResourceRow, stage="classify"):
        if row.classifier in read_set.runs:
            found[Machine.of(row)][row.classifier] = row
    order = sorted(found, key=lambda each: (-len(found[each]), not each.hardware, each.gpu, each.cores or 0))
    return {each: found[each] for each in order}


def usual(read_set: SiteReadSet) -> tuple[Machine | None, dict[str, ResourceRow]]:
    return next(iter(allocations(read_set).items()), (None, {}))
