"""Accuracy against read length in bases."""

from collections import defaultdict
from collections.abc import Iterator

from taxbench.reports.figures.chart import Chart, Point, Series, count_axis, share_axis
from taxbench.reports.figures.panels import Figure, Panel, by_rank, drawn
from taxbench.reports.site.contents import SiteBenchmark
from taxbench.reports.wording import QUERIES, count, percent

ROWS = """
    SELECT benchmark, rank, partition, classifier, median_length, value FROM length_metrics
    WHERE metric = 'accuracy' AND setting = 'AR' AND value IS NOT NULL AND median_length IS NOT NULL
"""


def figures(benchmark: SiteBenchmark) -> Iterator[Figure]:
    if len({row.median_length for row in benchmark.find(ROWS)}) > 1:
        yield by_rank(
            benchmark.scored_read_sets[0],
            "Accuracy against read length",
            "Each point is one read set, at its median length, with each classifier used as recommended."
            " Read sets can also differ in which part of the marker they cover.",
            lambda rank: drawn(_panel(benchmark, rank, partition) for partition in QUERIES),
        )


def _panel(benchmark: SiteBenchmark, rank: str, partition: str) -> Panel:
    rows = benchmark.find(ROWS, rank=rank, partition=partition)
    lines: dict[str, list[Point]] = defaultdict(list)
    for row in rows:
        lines[row.classifier].append((row.median_length, round(row.value, 4)))
    chart = Chart(
        count_axis("Median length, in bases", max((row.median_length for row in rows), default=1)),
        share_axis(f"Accuracy at {rank}", (row.value for row in rows)),
        [Series(benchmark.site.classifiers[name].mark, points) for name, points in lines.items()],
    )
    told = (
        f"{name}: {', '.join(f'{percent(y)} at {count(x)}' for x, y in points)}"
        for name, points in lines.items()
    )
    return Panel(QUERIES[partition], chart, f"Accuracy at {rank} by read length in bases. {'; '.join(told)}.")
