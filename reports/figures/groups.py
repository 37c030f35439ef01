"""Accuracy for parts of the queries: by group, by identity to the reference, and by abundance."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from taxbench.reports.figures.panels import Figure, Panel, across, by_rank, drawn
from taxbench.reports.site.contents import SiteReadSet
from taxbench.reports.site.records import MetricRow
from taxbench.reports.wording import QUERIES, count

ACCURACY = "FROM {} WHERE metric = 'accuracy' AND setting = 'AR'"
WEIGHTED = ACCURACY.format("weighted_metrics")
MOST_GROUPS = 16
LOCAL = "Local species are those on the benchmark's checklist, and foreign species are all others."

Steps = Mapping[str, Mapping[str, MetricRow]]


@dataclass(slots=True)
class GroupMetric(MetricRow):
    source = ACCURACY.format("group_metrics")
    query_group: str | None


@dataclass(slots=True)
class BandMetric(MetricRow):
    source = ACCURACY.format("identity_metrics")
    identity_band: str
    identity_from: int


def figures(read_set: SiteReadSet) -> Iterator[Figure]:
    yield from (*_groups(read_set), *_bands(read_set), *_weights(read_set))


def _groups(read_set: SiteReadSet) -> Iterator[Figure]:
    found = read_set.find(GroupMetric, rank=read_set.ranks[0], partition="all")
    sizes = {row.query_group: row.denominator for row in found}
    if len(sizes) < 2:
        return
    shown = sorted(sorted(sizes, key=lambda group: -sizes[group])[:MOST_GROUPS], key=_natural)
    which = (
        f"The {MOST_GROUPS} largest of its {len(sizes):,} groups" if sizes.keys() - shown else "Its groups"
    )
    text = f"The benchmark sorts its queries into groups. {which} hold these numbers of queries: "
    text += "; ".join(f"{group or 'no group'}, {count(sizes[group])}" for group in shown) + "."
    if {(group or "").partition(", ")[0] for group in sizes} == {"local", "foreign"}:
        text += f" {LOCAL}"

    def steps(rank: str, partition: str) -> Steps:
        return {
            group or "no group": read_set.each(GroupMetric, rank=rank, partition=partition, query_group=group)
            for group in shown
        }

    yield _figure(read_set, "By group of queries", text, "query_group", steps)


def _bands(read_set: SiteReadSet) -> Iterator[Figure]:
    bands = [
        band
        for _, band in sorted({(row.identity_from, row.identity_band) for row in read_set.find(BandMetric)})
    ]

    def steps(rank: str, partition: str) -> Steps:
        return {
            band: read_set.each(BandMetric, rank=rank, partition=partition, identity_band=band)
            for band in bands
        }

    if bands:
        text = "Queries by how similar they are to the closest sequence in their reference."
        title = "By identity to the nearest reference"
        yield _figure(read_set, title, text, "identity_band", steps, "Identity, in percent")


def _weights(read_set: SiteReadSet) -> Iterator[Figure]:
    def steps(rank: str, partition: str) -> Steps:
        return {
            "each query once": read_set.metric("accuracy", "AR", partition, rank),
            "by abundance": read_set.each(MetricRow, WEIGHTED, rank=rank, partition=partition),
        }

    if any(
        row.denominator
        != read_set.metric("accuracy", "AR", row.partition, row.rank)[row.classifier].denominator
        for row in read_set.find(MetricRow, WEIGHTED)
    ):
        text = "Accuracy with each query counted once, and with each counted as often as it was read."
        yield _figure(read_set, "Weighted by abundance", text, "counted", steps)


def _figure(
    read_set: SiteReadSet,
    title: str,
    text: str,
    step_name: str,
    steps: Callable[[str, str], Steps],
    x_label: str = "",
) -> Figure:
    def panel(rank: str, partition: str) -> Panel:
        label = f"Accuracy at {rank}"
        return across(read_set.site, QUERIES[partition], label, step_name, steps(rank, partition), x_label)

    text += " Classifiers are used as recommended (AR)."
    return by_rank(read_set, title, text, lambda rank: drawn(panel(rank, each) for each in QUERIES))


def _natural(group: str | None) -> list:
    """A sort key that puts 97% before 100%."""
    return [int(part) if at % 2 else part for at, part in enumerate(re.split(r"(\d+)", group or ""))]
