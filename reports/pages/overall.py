"""Classifiers by benchmarks, with their mean score and their cost."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from os.path import commonprefix
from typing import NamedTuple

from taxbench.reports.leaderboard import places
from taxbench.reports.site.contents import Page, Site, SiteBenchmark
from taxbench.reports.site.costs import Machine
from taxbench.reports.site.records import FlagRow, ViewRow

FADE = 0.25  # how far below its column's best a cell loses all colour


@dataclass(slots=True)
class CountedRow(ViewRow):
    source = "overall_benchmarks"
    benchmark: str
    reads: str
    alphabet: str
    ranks: list[str] | None
    library: str
    weight: float
    not_counted: str | None
    in_suite: bool
    licence: str | None


@dataclass(slots=True)
class OverallCell(ViewRow):
    source = "overall_cells"
    benchmark: str
    classifier: str
    result: str
    score: float
    silent_ranks: list[str]
    unbalanced: bool
    tuned: bool
    outside_data: bool
    costs_compare: bool
    hardware: str | None
    cores: int | None
    gpu: bool


@dataclass(slots=True)
class OverallRow(ViewRow):
    source = "SELECT []::VARCHAR[] AS left_out, * FROM overall UNION ALL FROM overall_untuned"
    left_out: list[str]
    position: int
    place: int
    worst_place: int
    classifier: str
    score: float
    low: float
    high: float
    benchmarks: int
    benchmarks_scored: int
    benchmarks_tuned: int
    outside_data: bool
    classify_seconds: float | None
    classify_peak_bytes: int | None
    train_seconds: float | None
    train_peak_bytes: int | None
    costs_compare: bool


class Column(NamedTuple):
    benchmark: SiteBenchmark
    about: CountedRow
    cells: dict[str, OverallCell]
    flags: dict[str, str]

    @property
    def best(self) -> float:
        return max((cell.score for cell in self.cells.values()), default=0)

    @property
    def unbalanced(self) -> bool:
        return any(cell.unbalanced for cell in self.cells.values())

    def shade(self, cell: OverallCell) -> float:
        return max(1 - (self.best - cell.score) / FADE, 0) if cell.score else 0


class Scope(NamedTuple):
    """The standing without some benchmarks."""

    key: str  # in the address
    label: str
    left_out: list[str]
    columns: list[Column]
    rows: list[OverallRow]


def pages(site: Site) -> Iterator[Page]:
    if not (found := scopes(site)):
        return
    columns = found[0].columns
    machines = defaultdict(list)
    for column in columns:
        if usual := next((cell for cell in column.cells.values() if cell.costs_compare), None):
            machines[Machine(usual.hardware, usual.cores, usual.gpu)].append(column.benchmark.name)
    context = {
        "scopes": found,
        "places": places,
        "machines": machines,
        "others": [
            (each, row) for each in site.benchmarks for row in each.find(CountedRow) if row.not_counted
        ],
    }
    yield Page(
        "overall",
        "Overall",
        "overall.html",
        context,
        shows=[column.benchmark for column in columns],
        summary="Every classifier on every benchmark, with its mean balanced accuracy and its cost.",
        styles=("overall.css",),
    )


def scopes(site: Site) -> list[Scope]:
    """All benchmarks first, then ever fewer. There are none unless several benchmarks count."""
    columns = [_column(each, row) for each in site.benchmarks for row in each.find(CountedRow) if row.weight]
    if len(columns) < 2:
        return []
    standings = defaultdict(list)
    for row in site.find(OverallRow):
        standings[tuple(row.left_out)].append(row)
    return [
        Scope(
            ",".join(left_out) or "none",
            _label(site, set(left_out)),
            list(left_out),
            [column for column in columns if column.benchmark.name not in left_out],
            standings[left_out],
        )
        for left_out in sorted(standings, key=len)
    ]


def _column(benchmark: SiteBenchmark, about: CountedRow) -> Column:
    flags = benchmark.find(FlagRow, alphabet=about.alphabet)
    return Column(
        benchmark,
        about,
        {cell.classifier: cell for cell in benchmark.find(OverallCell)},
        {flag.classifier: flag.detail for flag in flags if flag.reads in (None, about.reads)},
    )


def _label(site: Site, left_out: set[str]) -> str:
    if not left_out:
        return "All"
    tuned = defaultdict(set)
    for cell in site.find(OverallCell, tuned=True):
        tuned[cell.classifier].add(cell.benchmark)
    if left_out == set().union(*tuned.values()):
        return "Without any tuned"
    names = sorted(name for name in tuned if tuned[name] == left_out)
    tool = commonprefix([f"{name} " for name in names])  # as `blast-` is of a search's methods
    return f"Without those tuned for {tool.rstrip('- (') if tool.endswith(('-', ' ', '(')) else names[0]}"
