"""Accuracy against time and memory."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

from taxbench.reports.figures.chart import Chart, Point, Series, memory_axis, share_axis, time_axis
from taxbench.reports.figures.panels import Data, Figure, Panel, by_rank
from taxbench.reports.site.contents import SiteReadSet
from taxbench.reports.site.costs import Machine, allocations
from taxbench.reports.site.records import ResourceRow
from taxbench.reports.wording import duration, listed, percent, size

COSTS = {
    "wall_seconds": ("Time to classify", time_axis, duration),
    "peak_rss_bytes": ("Peak memory", memory_axis, size),
}


def figures(read_set: SiteReadSet) -> Iterator[Figure]:
    machines: dict[tuple, tuple[Machine, dict[str, ResourceRow]]] = {}
    for allocation, costs in allocations(read_set).items():
        machines.setdefault((allocation.hardware, allocation.gpu), (allocation, costs))
    for number, (allocation, costs) in enumerate(machines.values()):
        text = (
            f"Balanced accuracy, as recommended (AR), against the cost of classifying all queries on"
            f" {allocation}. "
        )
        if allocation.hardware:
            text += (
                "The dashed line is the Pareto front: no classifier is both cheaper and better than one on"
                " it."
            )
        else:
            text += "These costs may come from different machines, so do not compare them."
        if estimated := [name for name, row in costs.items() if row.estimated]:
            text += f" The costs of {listed(estimated)} are estimates."
        title = "Accuracy against cost"
        if number:
            title += f", on {allocation}"
        yield by_rank(read_set, title, text, partial(_panels, read_set, costs, bool(allocation.hardware)))


def pareto_front(points: dict[str, tuple[float, float]]) -> list[str]:
    """The names of the (cost, accuracy) points that no other beats, cheapest first."""
    front: list[str] = []
    best = -math.inf
    for name in sorted(points, key=lambda name: (points[name][0], -points[name][1])):
        if points[name][1] > best or points[name] == points[front[-1]]:
            front.append(name)
            best = points[name][1]
    return front


def _panels(read_set: SiteReadSet, costs: dict[str, ResourceRow], comparable: bool, rank: str) -> list[Panel]:
    panels = []
    for field, (label, axis, as_text) in COSTS.items():
        points = {
            row.classifier: (cost, row.balanced_accuracy)
            for row in read_set.standings(rank)
            if row.balanced_accuracy is not None and (cost := getattr(costs.get(row.classifier), field, None))
        }
        if not points:
            continue
        front = pareto_front(points) if comparable else []
        chart = Chart(
            axis(label, [cost for cost, _ in points.values()]),
            share_axis(f"Balanced accuracy at {rank}", (accuracy for _, accuracy in points.values())),
            [
                Series(read_set.site.classifiers[name].mark, [at], False, label=name)
                for name, at in points.items()
            ],
            _stairs([points[name] for name in front]),
            width=460,
            height=340,
        )
        values = Data(
            ["Classifier", label, "Balanced accuracy"],
            [[name, as_text(cost), percent(accuracy)] for name, (cost, accuracy) in points.items()],
        )
        data = Data(
            ["classifier", "measure", "cost", "estimated", "balanced_accuracy"],
            [
                (name, field, cost, costs[name].estimated, accuracy)
                for name, (cost, accuracy) in points.items()
            ],
        )
        note = f"On the front, cheapest first: {listed(front)}." if front else ""
        if any(row.small_group for row in read_set.standings(rank)):
            note += " Too few queries are known or novel to balance, so this is the accuracy on all."
        alt = f"Balanced accuracy at {rank} against {label.lower()}. {note}"
        panels.append(Panel(label, chart, alt, values, data, note.strip()))
    return panels


def _stairs(front: Sequence[tuple[float, float]]) -> list[Point]:
    steps = zip(front, front[1:], strict=False)
    return [*(point for here, then in steps for point in (here, (then[0], here[1]))), *front[-1:]]
