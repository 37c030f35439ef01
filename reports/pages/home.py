"""The first screen: for each marker, which classifier to use and what it gets wrong."""

from collections.abc import Iterator
from typing import NamedTuple

from taxbench.reports.pages import overall
from taxbench.reports.site import costs, verdicts
from taxbench.reports.site.caveats import caveats
from taxbench.reports.site.contents import Page, Site, SiteBenchmark, SiteReadSet
from taxbench.reports.site.records import IntervalRow, LeaderboardRow, ResourceRow
from taxbench.reports.site.render import fragments

NEAR = 0.05  # a near-leader may be first, or is at most this far behind in balanced accuracy


class Specialist(NamedTuple):
    """The best on known queries, or on novel ones."""

    best: IntervalRow
    row: LeaderboardRow
    close: list[str]  # the others inside its interval


class Cheapest(NamedTuple):
    row: LeaderboardRow
    cost: ResourceRow
    training: ResourceRow | None
    timed: int  # near-leaders that were measured alike
    near: int


class Advice(NamedTuple):
    leader: LeaderboardRow
    tied: list[str]
    measure: str
    order_note: str
    distrust: verdicts.Distrust | None
    known: Specialist | None
    novel: Specialist | None
    cheapest: Cheapest | None


class Card(NamedTuple):
    benchmark: SiteBenchmark
    first: str  # the HTML of the view that it opens on
    views: str  # the data file with all of them


def pages(site: Site) -> Iterator[Page]:
    mocks = [benchmark for benchmark in site.benchmarks if benchmark.mock]
    shown = [benchmark for benchmark in site.benchmarks if benchmark.scored_read_sets]
    yield Page(
        "index",
        "Which classifier should I use?",
        "home.html",
        {"cards": list(map(_card, shown)), "near": NEAR, "scopes": overall.scopes(site), "mocks": mocks},
        shows=shown,
        summary="Which classifier suits each marker, and what it gets wrong.",
        scripts=("home.js",),
    )


def _card(benchmark: SiteBenchmark) -> Card:
    macros = fragments("advice.html", site=benchmark.site, root="", caveats=caveats)
    views = [
        (read_set.view | {"rank": rank}, macros.advice(read_set, rank, advice(read_set, rank)))
        for read_set in benchmark.scored_read_sets
        for rank in reversed(read_set.ranks)
    ]
    return Card(benchmark, views[0][1], benchmark.site.data(f"{benchmark.folder}/advice", views))


def advice(read_set: SiteReadSet, rank: str) -> Advice | None:
    """None if no classifier names anything at this rank, or private truth withholds the results."""
    rows = [row for row in read_set.standings(rank) if row.accuracy is not None and not row.names_nothing]
    if not rows:
        return None
    return Advice(
        rows[0],
        [row.classifier for row in rows[1:] if row.place == 1],
        verdicts.measure(rows[0])[0].lower(),
        verdicts.order_note(rows),
        verdicts.distrust(read_set, rank),
        _specialist(read_set, rows, "observed_everywhere"),
        _specialist(read_set, rows, "novel_anywhere"),
        _cheapest(read_set, rows),
    )


def _specialist(read_set: SiteReadSet, rows: list[LeaderboardRow], partition: str) -> Specialist | None:
    intervals = read_set.intervals("accuracy", "AR", partition, rows[0].rank)
    values = {name: each.value for name, each in intervals.items() if each.value is not None}
    scored = sorted(
        (row for row in rows if row.classifier in values), key=lambda row: -values[row.classifier]
    )
    if not scored:
        return None
    best = intervals[scored[0].classifier]
    floor = values[best.classifier] if best.low is None else best.low
    return Specialist(
        best, scored[0], [row.classifier for row in scored[1:] if values[row.classifier] >= floor]
    )


def _cheapest(read_set: SiteReadSet, rows: list[LeaderboardRow]) -> Cheapest | None:
    """The fastest near-leader, among those measured on one known machine."""
    floor = (rows[0].balanced_accuracy or 0) - NEAR
    near = {row.classifier: row for row in rows if row.place == 1 or (row.balanced_accuracy or 0) >= floor}
    known = [
        (machine, found)
        for machine, found in costs.allocations(read_set).items()
        if machine.hardware and near.keys() & found
    ]
    if not known:
        return None
    machine, measured = max(known, key=lambda each: len(near.keys() & each[1]))
    timed = [measured[name] for name in near if name in measured]
    fastest = min(timed, key=lambda row: row.wall_seconds)
    trainings = read_set.benchmark.find(
        ResourceRow, classifier=fastest.classifier, alphabet=read_set.alphabet, stage="train"
    )
    training = next((row for row in trainings if costs.Machine.of(row) == machine), None)
    return Cheapest(near[fastest.classifier], fastest, training, len(timed), len(near))
