"""The site's pages. Each module's `pages(site)` yields some."""

from collections.abc import Callable, Iterable

from taxbench.reports import choose
from taxbench.reports.pages import (
    benchmarks,
    classifiers,
    communities,
    downloads,
    figures,
    guides,
    home,
    leaderboards,
    library,
    methods,
    my_taxon,
    overall,
    richness,
    sql,
)
from taxbench.reports.site.contents import Page, Site

Maker = Callable[[Site], Iterable[Page]]

# A benchmark's tabs are in this order, after its first ones. Pages about clades come late, since those are
# read meanwhile.
MAKERS: list[Maker] = [
    leaderboards.pages,
    communities.pages,
    choose.pages,
    figures.pages,
    richness.pages,
    benchmarks.pages,
    library.pages,
    methods.pages,
    guides.pages,
    downloads.pages,
    sql.pages,
    my_taxon.pages,
    overall.pages,
    home.pages,
    benchmarks.index,
    classifiers.pages,
]
