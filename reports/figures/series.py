"""Benchmarks of one series, side by side."""

from collections.abc import Iterator

from taxbench.reports.figures.panels import Figure, Panel, across, by_rank, drawn
from taxbench.reports.site.contents import SiteBenchmark
from taxbench.reports.wording import QUERIES


def figures(benchmark: SiteBenchmark) -> Iterator[Figure]:
    if not benchmark.siblings:
        return
    stem = benchmark.about.series + "-"
    family = [each for each in benchmark.site.benchmarks if each is benchmark or each in benchmark.siblings]
    short = len({each.name.removeprefix(stem) for each in family}) == len(family)
    read_sets = {
        each.name.removeprefix(stem * short) + " (leaked)" * each.leaked: each.scored_read_sets[0]
        for each in family
    }

    def panel(rank: str, partition: str) -> Panel:
        steps = {
            label: read_set.metric("accuracy", "AR", partition, rank) for label, read_set in read_sets.items()
        }
        return across(benchmark.site, QUERIES[partition], f"Accuracy at {rank}", steps)

    yield by_rank(
        benchmark.scored_read_sets[0],
        "The series side by side",
        f"The benchmarks of the series {benchmark.about.series} differ in their reference or in how it was"
        " split. Each is shown on its first read set, with classifiers used as recommended.",
        lambda rank: drawn(panel(rank, partition) for partition in QUERIES),
    )
