"""What must be said of a leaderboard as a whole: whether its rank can be trusted, and how it is ordered."""

from collections.abc import Sequence
from typing import NamedTuple

from taxbench.reports.leaderboard import BALANCED
from taxbench.reports.site.contents import SiteReadSet
from taxbench.reports.site.records import PlacedRow
from taxbench.reports.wording import percent


class Distrust(NamedTuple):
    instead: str | None  # the lowest rank above that can be trusted

    @property
    def reason(self) -> str:
        advice = (
            f"The lowest rank that can be trusted is {self.instead}."
            if self.instead
            else "No rank above can be trusted either."
        )
        return f"Even the leader's names are mostly wrong or missing. {advice}"


def distrust(
    read_set: SiteReadSet, rank: str, setting: str = "AR", share: float | None = BALANCED
) -> Distrust | None:
    def trusted(rank: str) -> bool:
        return any(row.trusted for row in read_set.mix(rank, setting, share))

    if trusted(rank):
        return None
    above = read_set.ranks[: read_set.ranks.index(rank)]
    return Distrust(next(filter(trusted, reversed(above)), None))


def measure(leader: PlacedRow, share: float | None = BALANCED) -> tuple[str, str]:
    """The name of the accuracy that orders a leaderboard, and what it is made of."""
    if leader.small_group or share is None:
        return "Accuracy", f"all queries, {percent(leader.novel_share, 0)} novel"
    name = "Balanced accuracy" if share == BALANCED else "Accuracy"
    return name, f"{1 - share:.0%} known, {share:.0%} novel"


def order_note(rows: Sequence[PlacedRow]) -> str:
    """Why the order or the places are not the usual ones, if they are not."""
    notes = []
    if small := rows[0].small_group:
        notes.append(f"There are too few {small} queries to weigh apart, so all queries count alike.")
    if any(row.no_place == "too few taxa" for row in rows):
        notes.append("There are no places: the queries come from too few taxa to tell classifiers apart.")
    return " ".join(notes)
