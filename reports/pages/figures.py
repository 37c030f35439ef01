"""A benchmark's pages of figures. A page with nothing to show is left out."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from taxbench.reports.figures import (
    accuracy,
    calibration,
    clades,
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
from taxbench.reports.site.caveats import Caveat, caveats
from taxbench.reports.site.contents import Page, Site, SiteBenchmark, SiteReadSet

Figures = Callable[[Any], Iterable[Figure]]

OF_A_BOARD: dict[str, list[Figures]] = {
    "Accuracy": [accuracy.figures],
    "Errors": [errors.figures],
    "Confidence": [coverage.figures, calibration.figures],
    "Novelty": [novelty.figures],
    "Clades": [clades.figures],
    "Groups": [groups.figures],
    "Cost": [cost.figures, scaling.figures],
}
OF_A_BENCHMARK: dict[str, list[Figures]] = {
    "Reads": [length.figures, reads.figures],
    "Series": [series.figures],
}


def pages(site: Site) -> Iterator[Page]:
    for tab, makers in OF_A_BOARD.items():
        for read_set in site.scored_read_sets:
            yield from _page(tab, makers, read_set.benchmark, read_set)
    for tab, makers in OF_A_BENCHMARK.items():
        for benchmark in site.benchmarks:
            if benchmark.scored_read_sets:
                yield from _page(tab, makers, benchmark, None)


def _page(
    tab: str, makers: list[Figures], benchmark: SiteBenchmark, read_set: SiteReadSet | None
) -> Iterator[Page]:
    figures = [
        figure for make in makers for figure in make(read_set or benchmark) if any(figure.views.values())
    ]
    if figures:
        read_sets = [read_set] if read_set else benchmark.scored_read_sets
        yield Page(
            f"{(read_set or benchmark).folder}/{tab.lower()}",
            f"{benchmark.name}: {tab.lower()}" + (f", {read_set.label}" if read_set else ""),
            "figures.html",
            {"figures": [(figure, _caveats(read_sets, figure.forced)) for figure in figures]},
            benchmark,
            read_set,
            tab,
            shows=benchmark.siblings if tab == "Series" else [],
            summary=". ".join(figure.title for figure in figures) + ".",
        )


def _caveats(read_sets: list[SiteReadSet], forced: bool) -> dict[str, list[Caveat]]:
    """Each classifier's caveats on any of these boards, one of each kind."""
    found: dict[str, dict[str, Caveat]] = {}
    for read_set in read_sets:
        for name in read_set.runs:
            for caveat in caveats(read_set, name, forced):
                found.setdefault(name, {}).setdefault(caveat.label.lstrip("0123456789, "), caveat)
    return {name: list(kinds.values()) for name, kinds in found.items()}
