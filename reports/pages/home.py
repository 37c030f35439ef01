"""The first screen: for each marker, which classifier to use and what it gets wrong."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from taxbench.reports.figures.errors import ERRORS
from taxbench.reports.site import costs
from taxbench.reports.site.caveats import caveats
from taxbench.reports.site.contents import Board, Page, Row, Site

NEAR = 0.05  # a near-leader shares first place, or is at most this far behind in accuracy


class Lead(NamedTuple):
    best: Row  # of `intervals`
    close: list[str]  # the others that it has not clearly beaten


def pages(site: Site) -> Iterator[Page]:
    shown = [benchmark for benchmark in site.benchmarks if benchmark.boards]
    context = {"shown": shown, "advice": advice, "near": NEAR, "caveats": caveats}
    summary = "Which classifier suits each marker, and what it gets wrong."
    yield Page("index", "Which classifier should I use?", "home.html", context, shows=shown, summary=summary)


def advice(board: Board, rank: str) -> dict[str, Any] | None:
    rows = [row for row in board.standings(rank) if row.accuracy is not None]
    if not rows:
        return None
    first = rows[0].classifier
    return {
        "rows": rows,
        "overall": Lead(
            board.intervals("accuracy", "AR", "all", rank)[first],
            [row.classifier for row in rows[1:] if row.place <= rows[0].place],
        ),
        "known": _lead(board, "observed_everywhere", rank),
        "novel": _lead(board, "novel_anywhere", rank),
        "cheapest": _cheapest(board, rows),
        "errors": {
            name: board.metric(name, "MP", partition, rank)[first] for name, (partition, _) in ERRORS.items()
        },
    }


def _lead(board: Board, partition: str, rank: str) -> Lead | None:
    rows = [
        row for row in board.intervals("accuracy", "AR", partition, rank).values() if row.value is not None
    ]
    if not rows:
        return None
    best, *others = sorted(rows, key=lambda row: (-row.value, row.classifier))
    floor = best.value if best.low is None else best.low
    return Lead(best, [row.classifier for row in others if row.value >= floor])


def _cheapest(board: Board, rows: list[Row]) -> dict[str, Any] | None:
    """The fastest near-leader, among those measured on one known machine."""
    near = {row.classifier: row for row in rows if row.place == 1 or row.accuracy >= rows[0].accuracy - NEAR}
    known = [
        (each, found)
        for each, found in costs.allocations(board).items()
        if each.hardware and near.keys() & found
    ]
    if not known:
        return None
    allocation, measured = max(known, key=lambda each: len(near.keys() & each[1]))
    timed = [measured[name] for name in near if name in measured]
    fastest = min(timed, key=lambda row: row.wall_seconds)
    trainings = board.benchmark.find(
        "resources", classifier=fastest.classifier, alphabet=board.alphabet, stage="train"
    )
    return {
        "cost": fastest,
        "training": next((row for row in trainings if costs.Allocation.of(row) == allocation), None),
        "row": near[fastest.classifier],
        "among": len(timed),
        "near": len(near),
    }
