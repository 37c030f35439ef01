"""How to submit a classifier."""

from collections.abc import Iterator

from taxbench.reports.pages.overall import CountedRow
from taxbench.reports.site.contents import Page, Site


def pages(site: Site) -> Iterator[Page]:
    folded = [benchmark for benchmark in site.benchmarks if benchmark.about.folds > 1]
    summary = "How to get on the board."
    yield Page(
        "submit",
        "Submit a classifier",
        "submit.html",
        {"folded": folded, "suite": site.find(CountedRow, in_suite=True)},
        shows=folded,
        summary=summary,
        prose=True,
    )
