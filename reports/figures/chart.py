"""What a figure shows, as plain values. plot.py lays it out."""

import hashlib
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from taxbench.reports.figures.marks import Mark
from taxbench.reports.wording import duration, size

Point = tuple[float, float | None]
WIDTH, HEIGHT = 380, 320  # in CSS pixels: a phone's width, and a third of a desktop's


class Axis(NamedTuple):
    label: str
    low: float
    high: float
    ticks: Sequence[tuple[float, str]]
    log: bool = False


class Series(NamedTuple):
    """One classifier's points. A missing y breaks the line."""

    mark: Mark
    points: Sequence[Point]
    line: bool = True
    marked: Sequence[Point] | None = None  # where its marker goes, if not on every point
    label: str = ""  # written beside its last marker, where there is room
    radii: Sequence[float] = ()  # of its markers, if they differ

    @property
    def markers(self) -> Sequence[Point]:
        return self.points if self.marked is None else self.marked


class Bars(NamedTuple):
    """One layer of stacked bars, at 0, 1 and so on."""

    colour: str
    sizes: Sequence[float]
    labels: Sequence[str]


class Chart(NamedTuple):
    x: Axis
    y: Axis
    series: Sequence[Series] = ()
    guide: Sequence[Point] = ()  # a dashed line to judge the rest by
    bars: Sequence[Bars] = ()
    width: int = WIDTH
    height: int = HEIGHT
    horizontal: bool = False  # its bars lie along x

    def digest(self) -> str:
        return hashlib.sha256(repr(self).encode()).hexdigest()[:20]


def share_bars(label: str, names: Sequence[str], shares: Mapping[str, Sequence[float]], width: int) -> Chart:
    """A bar for each name, from the top down, divided into the shares of each colour."""
    bars = [Bars(colour, each, [f"{share:.0%}" for share in each]) for colour, each in shares.items()]
    y = Axis("", len(names) - 0.5, -0.5, list(enumerate(names)))
    x = share_axis(label)._replace(low=0, high=1)
    return Chart(x, y, bars=bars, width=width, height=54 + 22 * len(names), horizontal=True)


def share_axis(label: str, values: Iterable[float | None] = (0, 1), least: int = 20) -> Axis:
    """An axis in round percentages. It spans at least `least` points, so that noise does not look large."""
    known = [value * 100 for value in values if value is not None] or [0, 100]
    span = max(max(known) - min(known), least)
    step = next(step for step in (1, 2, 5, 10, 20, 25) if span <= step * 4.5)
    steps = math.ceil(least / step)
    first = min(math.floor(min(known) / step), 100 // step - steps)
    last = max(math.ceil(max(known) / step), first + steps)
    return padded_axis(label, [(n * step / 100, f"{n * step}%") for n in range(first, last + 1)])


def count_axis(label: str, highest: float) -> Axis:
    step = next(m * 10**e for e in range(20) for m in (1, 2, 5) if highest <= m * 10**e * 5)
    ticks = [n * step for n in range(max(math.ceil(highest / step), 1) + 1)]
    return padded_axis(label, [(n, f"{n / 1000:g}k" if n and step >= 1000 else str(n)) for n in ticks])


def padded_axis(label: str, ticks: list[tuple[float, str]]) -> Axis:
    margin = (ticks[-1][0] - ticks[0][0]) * 0.04
    return Axis(label, ticks[0][0] - margin, ticks[-1][0] + margin, ticks)


def named_axis(label: str, names: Sequence[str], margin: float = 0.3) -> Axis:
    return Axis(label, -margin, len(names) - 1 + margin, list(enumerate(names)))


def time_axis(label: str, seconds: Sequence[float]) -> Axis:
    return _log_axis(label, seconds, [0.01, 0.1, 1, 10, 60, 600, 3600, 6 * 3600, 86400, 7 * 86400], duration)


def memory_axis(label: str, sizes: Sequence[float]) -> Axis:
    return _log_axis(label, sizes, [10**power for power in range(3, 14)], size)


def _log_axis(
    label: str, values: Sequence[float], steps: Sequence[float], text: Callable[[float], str]
) -> Axis:
    """From the step under the values to the one over them."""
    low = max((step for step in steps if step <= min(values)), default=min(values)) / 1.2
    high = min((step for step in steps if step >= max(values)), default=max(values)) * 1.2
    return Axis(label, low, high, [(step, text(step)) for step in steps if low <= step <= high], log=True)
