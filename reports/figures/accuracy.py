"""Accuracy and recall across ranks."""

from collections.abc import Iterator

from taxbench.reports.figures.panels import Data, Figure, Panel, across_ranks, by_setting, drawn, lines
from taxbench.reports.site.contents import SiteReadSet
from taxbench.reports.wording import QUERIES, TAXA, listed


def figures(read_set: SiteReadSet) -> Iterator[Figure]:
    def panels(partitions: dict[str, str], label: str, metric: str, setting: str) -> list[Panel]:
        return drawn(
            across_ranks(read_set, title, label, metric, setting, each) for each, title in partitions.items()
        )

    def accuracy(setting: str) -> list[Panel]:
        coverage = {each: f"{title}: coverage" for each, title in QUERIES.items() if setting == "MP"}
        answered = panels(coverage, "Queries with a call", "coverage", setting)
        return panels(QUERIES, "Accuracy", "accuracy", setting) + answered

    yield by_setting(
        "Balanced accuracy across ranks",
        "The measure that orders the leaderboards: the mean of the accuracy on known queries and on novel"
        " ones, so that neither the benchmark's mix of the two nor saying nothing decides.",
        ("AR", "FP"),
        lambda setting: drawn([_balanced(read_set, setting)]),
    )
    yield by_setting(
        "Accuracy across ranks",
        "The share of calls that are right. Known queries are in the reference at every rank. Novel queries"
        " are missing from it at some rank, and from there down only “novel” is right. Where a classifier"
        " may abstain (MP), only the queries that it answers count, so read its coverage too.",
        ("AR", "FP", "MP"),
        accuracy,
    )
    yield by_setting(
        "Marginal recall",
        "At each rank: of the queries whose taxon the reference has, how many get its name, and of those that"
        " first leave the reference at this rank, how many are called novel exactly here.",
        ("AR", "FP"),
        lambda setting: panels(TAXA, "Marginal recall", "marginal_recall", setting),
    )


def _balanced(read_set: SiteReadSet, setting: str) -> Panel:
    rows = {rank: read_set.standings(rank, setting) for rank in read_set.ranks}
    data = Data(
        ["classifier", "rank", "novel_share", "balanced_accuracy", "balanced_low", "balanced_high"],
        [
            (
                row.classifier,
                rank,
                row.novel_share,
                row.balanced_accuracy,
                row.balanced_low,
                row.balanced_high,
            )
            for rank, found in rows.items()
            for row in found
        ],
    )
    steps = {rank: {row.classifier: row.balanced_accuracy for row in found} for rank, found in rows.items()}
    panel = lines(read_set.site, "", "Balanced accuracy", steps, data)
    pooled = [rank for rank, found in rows.items() if found[0].small_group]
    note = f"At {listed(pooled)} too few queries are known or novel, so this is the accuracy on all."
    return panel._replace(chart=panel.chart._replace(width=460, height=340), note=note if pooled else "")
