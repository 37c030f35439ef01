"""Accuracy and recall across ranks."""

from collections.abc import Iterator

from taxbench.reports.figures.panels import Figure, Panel, across_ranks, drawn
from taxbench.reports.site.contents import SiteReadSet
from taxbench.reports.wording import QUERIES, SETTINGS, TAXA


def figures(read_set: SiteReadSet) -> Iterator[Figure]:
    def panels(partitions: dict[str, str], label: str, metric: str, setting: str) -> list[Panel]:
        return drawn(
            across_ranks(read_set, title, label, metric, setting, each) for each, title in partitions.items()
        )

    coverage = {each: f"{title}: coverage" for each, title in QUERIES.items()}
    views = {
        SETTINGS[setting]: panels(QUERIES, "Accuracy", "accuracy", setting) for setting in ("FP", "AR", "MP")
    }
    views[SETTINGS["MP"]] += panels(coverage, "Queries with a call", "coverage", "MP")
    yield Figure(
        "Accuracy across ranks",
        "The share of calls that are right. Known queries are in the reference at every rank. Novel queries"
        " are missing from it at some rank, and from there down only “novel” is right.",
        views,
        "Setting",
        forced=True,
    )
    yield Figure(
        "Marginal recall",
        "At each rank: of the queries whose taxon the reference has, how many get its name, and of those that"
        " first leave the reference at this rank, how many are called novel exactly here.",
        {SETTINGS[each]: panels(TAXA, "Marginal recall", "marginal_recall", each) for each in ("FP", "AR")},
        "Setting",
        forced=True,
    )
    yield Figure(
        "Conditional recall",
        "The same, among only the queries that the classifier got right at the rank above, with predictions"
        " forced. It shows at which step a classifier goes astray.",
        {"": panels(TAXA, "Conditional recall", "conditional_recall", "FP")},
        forced=True,
    )
