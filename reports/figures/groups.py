"""Accuracy for parts of the queries: by group, by identity to the reference, and by abundance."""

import re
from collections.abc import Iterator

from taxbench.reports.figures.panels import Figure, Panel, across, by_rank, drawn
from taxbench.reports.site.contents import SiteReadSet
from taxbench.reports.wording import QUERIES

ACCURACY = "FROM {} WHERE metric = 'accuracy' AND setting = 'AR'"
GROUPS, BANDS, WEIGHTED = map(ACCURACY.format, ("group_metrics", "identity_metrics", "weighted_metrics"))
MOST_GROUPS = 16


def figures(read_set: SiteReadSet) -> Iterator[Figure]:
    sizes = {
        row.query_group: row.denominator
        for row in read_set.find(GROUPS, rank=read_set.ranks[0], partition="all")
    }
    if len(sizes) > 1:
        largest = sorted(sizes, key=lambda group: -sizes[group])[:MOST_GROUPS]
        steps = {
            group or "no group": (GROUPS, {"query_group": group}) for group in sorted(largest, key=_natural)
        }
        text = "The benchmark sorts its queries into groups. Classifiers are used as recommended."
        text += f" These are the {MOST_GROUPS} largest of {len(sizes):,}." * (len(sizes) > MOST_GROUPS)
        yield _figure(read_set, "By group of queries", text, steps)
    if bands := sorted(
        {(row.identity_from or 0, row.identity_band) for row in read_set.find(BANDS) if row.identity_band}
    ):
        yield _figure(
            read_set,
            "By identity to the nearest reference",
            "Queries by how similar they are to the closest sequence in their reference. Classifiers are"
            " used as recommended.",
            {band: (BANDS, {"identity_band": band}) for _, band in bands},
            "Identity, in percent",
        )
    if any(
        row.denominator
        != read_set.metric("accuracy", "AR", row.partition, row.rank)[row.classifier].denominator
        for row in read_set.find(WEIGHTED)
    ):
        yield _figure(
            read_set,
            "Weighted by abundance",
            "Accuracy with each query counted once, and with each counted as often as it was read."
            " Classifiers are used as recommended.",
            {"each query once": (ACCURACY.format("metrics"), {}), "by abundance": (WEIGHTED, {})},
        )


def _figure(
    read_set: SiteReadSet, title: str, text: str, steps: dict[str, tuple[str, dict]], x_label: str = ""
) -> Figure:
    """Each step is a source of rows, and the values that pick its own."""

    def panel(rank: str, partition: str) -> Panel:
        found = {
            label: read_set.each(source, rank=rank, partition=partition, **where)
            for label, (source, where) in steps.items()
        }
        return across(read_set.site, QUERIES[partition], f"Accuracy at {rank}", found, x_label=x_label)

    return by_rank(read_set, title, text, lambda rank: drawn(panel(rank, partition) for partition in QUERIES))


def _natural(group: str | None) -> list:
    """Puts 97% before 100%."""
    return [int(part) if at % 2 else part for at, part in enumerate(re.split(r"(\d+)", group or ""))]
