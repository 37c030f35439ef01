"""The site's pages. Each module's `pages(site)` yields some; a benchmark's tabs come in this order."""

from collections.abc import Callable, Iterable

from taxbench.reports.pages import (
    benchmarks,
    classifiers,
    downloads,
    figures,
    guides,
    home,
    leaderboards,
    library,
)
from taxbench.reports.site.contents import Page, Site

PAGES: list[Callable[[Site], Iterable[Page]]] = [
    home.pages,
    leaderboards.pages,
    figures.pages,
    benchmarks.pages,
    library.pages,
    classifiers.pages,
    guides.pages,
    downloads.pages,
]
