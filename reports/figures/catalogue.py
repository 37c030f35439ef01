"""Which figures there are, by the tab that shows them."""

from collections.abc import Callable, Iterable

from taxbench.reports.figures import (
    accuracy,
    calibration,
    cost,
    coverage,
    errors,
    groups,
    length,
    novelty,
    reads,
    scaling,
    series,
)
from taxbench.reports.figures.panels import Figure
from taxbench.reports.site.contents import SiteBenchmark, SiteReadSet

OF_A_READ_SET: dict[str, list[Callable[[SiteReadSet], Iterable[Figure]]]] = {
    "Accuracy": [accuracy.figures],
    "Errors": [errors.figures],
    "Confidence": [coverage.figures, calibration.figures],
    "Novelty": [novelty.figures],
    "Groups": [groups.figures],
    "Cost": [cost.figures, scaling.figures],
}
OF_A_BENCHMARK: dict[str, list[Callable[[SiteBenchmark], Iterable[Figure]]]] = {
    "Reads": [length.figures, reads.figures],
    "Series": [series.figures],
}


def of_read_set(tab: str, read_set: SiteReadSet) -> list[Figure]:
    return [figure for make in OF_A_READ_SET[tab] for figure in make(read_set) if any(figure.views.values())]


def of_benchmark(tab: str, benchmark: SiteBenchmark) -> list[Figure]:
    return [
        figure for make in OF_A_BENCHMARK[tab] for figure in make(benchmark) if any(figure.views.values())
    ]
