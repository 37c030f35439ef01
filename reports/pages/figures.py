"""A benchmark's pages of figures. A page with nothing to show is left out."""

from collections.abc import Iterator

from taxbench.reports.figures import catalogue
from taxbench.reports.figures.panels import Figure
from taxbench.reports.site import caveats
from taxbench.reports.site.contents import Page, Site, SiteBenchmark, SiteReadSet


def pages(site: Site) -> Iterator[Page]:
    for tab in catalogue.OF_A_READ_SET:
        for read_set in site.scored_read_sets:
            if figures := catalogue.of_read_set(tab, read_set):
                yield _page(tab, figures, read_set.benchmark, read_set)
    for tab in catalogue.OF_A_BENCHMARK:
        for benchmark in site.benchmarks:
            if benchmark.scored_read_sets and (figures := catalogue.of_benchmark(tab, benchmark)):
                yield _page(tab, figures, benchmark, None)


def _page(tab: str, figures: list[Figure], benchmark: SiteBenchmark, read_set: SiteReadSet | None) -> Page:
    shown = [
        (figure, caveats.across([read_set] if read_set else figure.read_sets, figure.forced))
        for figure in figures
    ]
    return Page(
        f"{(read_set or benchmark).folder}/{tab.lower()}",
        f"{benchmark.name}: {tab.lower()}" + (f", {read_set.label}" if read_set else ""),
        "figures.html",
        {"figures": shown},
        benchmark,
        read_set,
        tab,
        shows=benchmark.siblings if tab == "Series" else [],
        summary=". ".join(figure.title for figure in figures) + ".",
    )
