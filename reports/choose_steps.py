"""The Choose page's figure: the fastest classifiers, each followed by the most accurate one."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from taxbench.analysis.answers import Answers, RunFacts, load_answers, load_queries, load_runs
from taxbench.analysis.costs import Cost, load_costs, two_step_costs
from taxbench.analysis.thresholds import GenusSplit
from taxbench.analysis.tradeoff import trade_off
from taxbench.reports import wording
from taxbench.reports.figures.chart import Axis, Chart, Series, count_axis, share_axis
from taxbench.reports.figures.panels import Data, Figure, Panel
from taxbench.reports.site.contents import SiteReadSet

FIRST_STEPS = 3
SEED = 0  # of the genera that the Choose page holds out
RANKS = ("family", "genus", "species")
TEXT = (
    "A fast classifier answers a query if it is sure of the lowest rank, and else passes it on to the most "
    "accurate one. Each line follows a fast classifier as its threshold rises, from left to right, and its "
    "marker is at the strictest. The dashed line is the accurate one alone. That one is picked on two thirds "
    "of the genera, and the figure shows the other third."
)


class Candidates:
    """Keeps the answers of the fastest runs with scores, and of the most accurate run so far."""

    def __init__(self, split: GenusSplit, runs: Sequence[RunFacts], costs: Mapping[str, list[Cost]]) -> None:
        self.split, self.costs = split, costs
        scored = sorted((run for run in runs if run.score and not run.derived_from), key=self._slowness)
        self._wanted = scored[: FIRST_STEPS + 1]
        self._fast: list[Answers] = []
        self._most_correct = -1
        self.second: Answers | None = None

    def consider(self, answers: Answers) -> None:
        if answers.run in self._wanted:
            self._fast.append(answers)
        correct = answers.as_recommended[self.split.depth, self.split.fitted].sum()
        if correct > self._most_correct and not answers.run.derived_from:
            self._most_correct, self.second = correct, answers

    @property
    def firsts(self) -> list[Answers]:
        others = (
            each
            for each in self._fast
            if each is not self.second and each.named[self.split.depth, self.split.held_out].any()
        )
        return sorted(others, key=lambda each: self._slowness(each.run))[:FIRST_STEPS]

    def _slowness(self, run: RunFacts) -> float:
        return next((cost.wall_seconds for cost in self.costs[run.classifier]), math.inf)


def figure(read_sets: Mapping[SiteReadSet, Candidates]) -> Figure | None:
    """With private truth there is none: a step along a line can be a single query."""
    found = {
        read_set: panels
        for read_set, steps in read_sets.items()
        if not read_set.benchmark.about.private_truth and (panels := _panels(read_set, steps))
    }
    views = {read_set.label: panels for read_set, panels in found.items()}
    return (
        Figure("Two steps", TEXT, views, "Reads", addresses=[each.view for each in found]) if found else None
    )


def figures(read_set: SiteReadSet) -> Iterator[Figure]:
    """The figure of one read set, without the rest of the Choose page."""
    connection, key = read_set.site.connection, read_set.lookup
    runs, queries = load_runs(connection, key), load_queries(connection, key)
    split = GenusSplit(queries, len(read_set.ranks) - 1, queries.held_out(SEED))
    steps = Candidates(split, runs, load_costs(connection, key))
    for answers in load_answers(connection, queries, runs):
        steps.consider(answers)
    if found := figure({read_set: steps}):
        yield found


def _panels(read_set: SiteReadSet, steps: Candidates) -> list[Panel]:
    split, second, firsts = steps.split, steps.second, steps.firsts
    if not second or not firsts:
        return []
    slow = second.run.classifier
    curves = [trade_off(split.queries, first, second, split.depth, split.is_held_out) for first in firsts]
    costs = [two_step_costs(steps.costs[first.run.classifier], steps.costs[slow]) for first in firsts]
    if all(costs) and len({each[0][1] for each in costs}) == 1 and (alone := costs[0][0][1]).wall_seconds:
        xs = [
            curve.seconds(*each[0]) / alone.wall_seconds * 100
            for curve, each in zip(curves, costs, strict=True)
        ]
        x_axis = _percent_axis("Estimated time, against the second step alone", xs)
        time, cores = wording.duration(alone.wall_seconds), wording.allocation(alone.cores, alone.gpu)
        note = f"The second step is {slow}, which alone takes {time} on {cores}."
    else:
        xs = [curve.passed_on * 100 for curve in curves]
        x_axis, note = (
            _percent_axis("Queries passed on to the second step", xs),
            f"The second step is {slow}.",
        )
    panels: list[Panel] = []
    for rank in [rank for rank in read_set.ranks if rank in RANKS] or read_set.ranks[-len(RANKS) :]:
        depth = read_set.ranks.index(rank)
        level = round(
            float(second.as_recommended[depth, split.is_held_out & split.queries.scored(depth)].mean()), 4
        )
        lines = [
            np.column_stack([x, curve.accuracy[depth]]).round(4).tolist()
            for x, curve in zip(xs, curves, strict=True)
        ]
        series = [
            Series(read_set.site.classifiers[first.run.classifier].mark, line, marked=line[-1:])
            for first, line in zip(firsts, lines, strict=True)
        ]
        y_axis = share_axis("Accuracy on all queries (AR)", [level, *(y for line in lines for _, y in line)])
        ends = (
            f"{first.run.classifier} first: {wording.percent(line[-1][1])} at its strictest"
            for first, line in zip(firsts, lines, strict=True)
        )
        alt = f"Two-step accuracy at {rank}. {slow} alone: {wording.percent(level)}. {'; '.join(ends)}."
        chart = Chart(x_axis, y_axis, series, guide=[(x_axis.low, level), (x_axis.high, level)])
        named = {first.run.classifier: line for first, line in zip(firsts, lines, strict=True)}
        values = Data(
            ["First step, at its strictest", x_axis.label, "Accuracy"],
            [
                *(
                    [name, f"{line[-1][0]:.1f}%", wording.percent(line[-1][1])]
                    for name, line in named.items()
                ),
                [f"No first step: {slow} alone", "100.0%", wording.percent(level)],
            ],
        )
        data = Data(
            ["first_step", "second_step", "measure", "percent", "accuracy", "second_step_accuracy"],
            [
                (name, slow, x_axis.label, x, y, level)
                for name, line in named.items()
                for x, y in dict.fromkeys(map(tuple, line))
            ],
        )
        panels.append(Panel(rank.capitalize(), chart, alt, values, data, "" if panels else note))
    return panels


def _percent_axis(label: str, lines: Sequence[np.ndarray]) -> Axis:
    high = round(max(100, *(float(line.max()) for line in lines)) * 1.06)
    ticks = [(at, f"{at:,}%") for at, _ in count_axis(label, high / 1.25).ticks if at <= high]
    return Axis(label, -0.04 * high, high, ticks)
