"""The pages that explain: the methods, and how to submit."""

from collections.abc import Iterator

from taxbench.registry.scoring.bootstrap import RESAMPLES
from taxbench.reports.site.contents import Page, Site


def pages(site: Site) -> Iterator[Page]:
    context = {"resamples": RESAMPLES}
    yield Page(
        "methods", "Methods", "methods.html", context, summary="How classifiers are scored.", prose=True
    )
    yield Page("submit", "Submit a classifier", "submit.html", summary="How to get on the board.", prose=True)
