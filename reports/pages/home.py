"""The first screen: for each marker, which classifier to use and what it gets wrong."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from taxbench.reports.figures.errors import ERRORS
from taxbench.reports.site import costs
from taxbench.reports.site.caveats import caveats
from taxbench.reports.site.contents import Page, Row, Site, SiteReadSet

NEAR = 0.05  # a near-leader shares first place, or is at most this far behind in accuracy


class Lead(NamedTuple):
    best: Row  # of `intervals`
    close: list[str]  # the others that it has not clearly beaten


def pages(site: Site) -> Iterator[Page]:
    shown = [benchmark for benchmark in site.benchmarks if benchmark.scored_read_sets]
    context = {"shown": shown, "advice": advice, "near": NEAR, "caveats": caveats}
    summary = "Which classifier suits each marker, and what it gets wrong."
    yield Page("index", "Which classifier should I use?", "home.html", context, shows=shown, summary=summary)


def advice(read_set: SiteReadSet, rank: str) -> dict[str, Any] | None:
    rows = [row for row in read_set.standings(rank) if row.accuracy is not None]
    if not rows:
        return None
    first = rows[0].classifier
    return {
        "rows": rows,
        "overall": Lead(
            read_set.intervals("accuracy", "AR", "all", rank)[first],
            [row.classifier for row in rows[1:] if row.place <= rows[0].place],
        ),
        "known": _lead(read_set, "observed_everywhere", rank),
        "novel": _lead(read_set, "novel_anywhere", rank),
        "cheapest": _cheapest(read_set, rows),
        "errors": {
            name: read_set.metric(name, "MP", partition, rank)[first]
            for name, (partition, _) in ERRORS.items()
        },
    }


def _lead(read_set: SiteReadSet, partition: str, rank: str) -> Lead | None:
    rows = [
        row for row in read_set.intervals("accuracy", "AR", partition, rank).values() if row.value is not None
    ]
    if not rows:
        return None
    best, *others = sorted(rows, key=lambda row: (-row.value, row.classifier))
    floor = best.value if best.low is None else best.low
    return Lead(best, [row.classifier for row in others if row.value >= floor])


def _cheapest(read_set: SiteReadSet, rows: list[Row]) -> dict[str, Any] | None:
    """The fastest near-leader, among those measured on one known machine."""
    near = {row.classifier: row for row in rows if row.place == 1 or row.accuracy >= rows[0].accuracy - NEAR}
    known = [
        (each, found)
        for each, found in costs.allocations(read_set).items()
        if each.hardware and near.keys() & found
    ]
    if not known:
        return None
    allocation, measured = max(known, key=lambda each: len(near.keys() & each[1]))
    timed = [measured[name] for name in near if name in measured]
    fastest = min(timed, key=lambda row: row.wall_seconds)
    trainings = read_set.benchmark.find(
        "resources", classifier=fastest.classifier, alphabet=read_set.alphabet, stage="train"
    )
    return {
        "cost": fastest,
        "training": next((row for row in trainings if costs.Machine.of(row) == allocation), None),
        "row": near[fastest.classifier],
        "among": len(timed),
        "near": len(near),
    }
