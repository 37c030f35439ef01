"""The page that explains how classifiers are scored."""

from collections.abc import Iterator

from taxbench.reports.glossary import terms
from taxbench.reports.site.contents import Page, Site
from taxbench.reports.site.privacy import FEWEST_QUERIES


def pages(site: Site) -> Iterator[Page]:
    context = {"terms": terms(), "fewest_queries": FEWEST_QUERIES}
    summary = "How classifiers are scored."
    yield Page("methods", "Methods", "methods.html", context, summary=summary, prose=True)
