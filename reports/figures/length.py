"""Accuracy against read length in bases."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter

from taxbench.reports.figures.chart import Chart, Point, Series, count_axis, share_axis
from taxbench.reports.figures.panels import Data, Figure, Panel, by_rank, drawn, few
from taxbench.reports.site.contents import SiteBenchmark
from taxbench.reports.site.records import MetricRow
from taxbench.reports.wording import QUERIES, count, listed, percent

COLUMNS = ["classifier", "reads", "median_length", "numerator", "denominator", "value"]


@dataclass(slots=True)
class LengthMetric(MetricRow):
    """Accuracy with all of a benchmark's read sets scored on the same queries."""

    source = "FROM length_metrics WHERE metric = 'accuracy' AND setting <> 'MP' AND value IS NOT NULL"
    median_length: float
    queries_lost: int


def shared_queries(rows: list[LengthMetric]) -> str:
    """The queries that these rows count, in words, with what each read set lacks."""
    text = f"the {count(max(row.denominator for row in rows))} queries that every read set holds"
    lost = {row.reads: f"{row.reads} lacks {count(row.queries_lost)}" for row in rows if row.queries_lost}
    return f"{text} ({listed(list(lost.values()))} of the rest)" if lost else text


def figures(benchmark: SiteBenchmark) -> Iterator[Figure]:
    rows = benchmark.find(LengthMetric, setting="AR", partition="all")
    if len({row.median_length for row in rows}) < 2:
        return
    shown = {(row.reads, row.alphabet) for row in rows}
    read_sets = [each for each in benchmark.scored_read_sets if (each.reads, each.alphabet) in shown]
    yield by_rank(
        read_sets[0],
        "Accuracy against read length",
        "Each point is one read set, at its median length, with each classifier used as recommended (AR)."
        f" All are scored on {shared_queries(rows)}. Read sets can also differ in which part of the marker"
        " they cover.",
        lambda rank: drawn(_panel(benchmark, rank, partition) for partition in QUERIES),
    )._replace(read_sets=read_sets)


def _panel(benchmark: SiteBenchmark, rank: str, partition: str) -> Panel:
    found = benchmark.find(LengthMetric, setting="AR", rank=rank, partition=partition)
    rows = sorted(found, key=attrgetter("median_length", "reads"))
    lines: dict[str, list[Point]] = defaultdict(list)
    for row in rows:
        lines[row.classifier].append((row.median_length, row.value))
    chart = Chart(
        count_axis("Median length, in bases", max((row.median_length for row in rows), default=1)),
        share_axis(f"Accuracy at {rank}", (row.value for row in rows)),
        [Series(benchmark.site.classifiers[name].mark, points) for name, points in lines.items()],
    )
    headings = {row.reads: f"{row.reads}, {count(row.median_length)} bases" for row in rows}
    shares = {(row.classifier, row.reads): row.value for row in rows}
    values = [[name, *(percent(shares.get((name, reads))) for reads in headings)] for name in lines]
    return Panel(
        QUERIES[partition],
        chart,
        f"Accuracy at {rank} by read length in bases.",
        Data(["Classifier", *headings.values()], values),
        Data(COLUMNS, list(map(attrgetter(*COLUMNS), rows))),
        few({rank: [row.denominator for row in rows]}),
    )
