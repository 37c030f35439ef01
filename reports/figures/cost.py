"""Accuracy against time and memory."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

from taxbench.reports.figures.chart import Chart, Point, Series, memory_axis, share_axis, time_axis
from taxbench.reports.figures.panels import Figure, Panel, by_rank
from taxbench.reports.site.contents import Row, SiteReadSet
from taxbench.reports.site.costs import Machine, allocations
from taxbench.reports.wording import listed

COSTS = {"wall_seconds": ("Time to classify", time_axis), "peak_rss_bytes": ("Peak memory", memory_axis)}


def figures(read_set: SiteReadSet) -> Iterator[Figure]:
    machines: dict[tuple, tuple[Machine, dict[str, Row]]] = {}
    for allocation, costs in allocations(read_set).items():
        machines.setdefault((allocation.hardware, allocation.gpu), (allocation, costs))
    for number, (allocation, costs) in enumerate(machines.values()):
        text = (
            f"Accuracy on all queries, as recommended, against the cost of classifying them on {allocation}. "
        )
        if allocation.hardware:
            text += (
                "The dashed line is the Pareto front: no classifier is both cheaper and better than one on"
                " it."
            )
        else:
            text += "These costs may come from different machines, so do not compare them."
        title = "Accuracy against cost" + (number > 0) * (
            ", with a GPU" if allocation.gpu else ", on another machine"
        )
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


def _panels(read_set: SiteReadSet, costs: dict[str, Row], comparable: bool, rank: str) -> list[Panel]:
    panels = []
    for field, (label, axis) in COSTS.items():
        points = {
            row.classifier: (cost, row.accuracy)
            for row in read_set.standings(rank)
            if row.accuracy is not None and (cost := getattr(costs.get(row.classifier), field, None))
        }
        if points:
            front = pareto_front(points) if comparable else []
            chart = Chart(
                axis(label, [cost for cost, _ in points.values()]),
                share_axis(f"Accuracy at {rank}", (accuracy for _, accuracy in points.values())),
                [
                    Series(read_set.site.classifiers[name].mark, [at], False, label=name)
                    for name, at in points.items()
                ],
                _stairs([points[name] for name in front]),
                width=460,
                height=340,
            )
            note = f"On the front, cheapest first: {listed(front)}." if front else ""
            panels.append(Panel(label, chart, f"Accuracy at {rank} against {label.lower()}. {note}", note))
    return panels


def _stairs(front: Sequence[tuple[float, float]]) -> list[Point]:
    steps = zip(front, front[1:], strict=False)
    return [*(point for here, then in steps for point in (here, (then[0], here[1]))), *front[-1:]]
