"""A chart laid out as shapes and labels."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from taxbench.reports.figures.chart import Axis, Chart, Point, Series
from taxbench.reports.figures.drawing import Drawing, Element, Label, Shape, box, line, markers, text_width
from taxbench.reports.figures.labels import LABEL_SIZE, place_labels
from taxbench.reports.figures.marks import BAR_ALPHA, GRID, INK

SLANT = 35  # degrees, of the names on an x axis that has no room for them


class Plot:
    def __init__(self, chart: Chart) -> None:
        self.chart = chart
        self.left = (26 if chart.y.label else 8) + max(32, round(_widest(chart.y)))
        self.right, self.top = chart.width - 20, chart.height - 8
        widest = _widest(chart.x)
        self.slanted = widest * len(chart.x.ticks) > self.right - self.left
        self.bottom = 20 + round(widest * math.sin(math.radians(SLANT))) if self.slanted else 26
        self.bottom += 20 if chart.x.label else 0
        if self.slanted:  # The first name reaches furthest to the left.
            self.left = max(self.left, round(text_width(_short(chart.x.ticks[0][1])) * 0.8))

    def drawing(self) -> Drawing:
        elements = [each for layer in self.layers().values() for each in layer]
        return Drawing(self.chart.width, self.chart.height, elements)

    def layers(self) -> dict[str, list[Element]]:
        """The elements from back to front. Each classifier has a layer, under its mark's key."""
        layers: dict[str, list[Element]] = {
            "grid": [self._grid()],
            "axes": [*self._x_axis(), *self._y_axis()],
            "bars": list(self._bars()),
            "guide": [line(self._pixels(self.chart.guide), INK, dashed=True)] if self.chart.guide else [],
        }
        for series in self.chart.series:
            layers.setdefault(series.mark.key, []).extend(self._series(series))
        for key, name in self._names():
            layers[key].append(name)
        return layers

    def x(self, value: float) -> float:
        return _scale(value, self.chart.x, self.left, self.right)

    def y(self, value: float | None) -> float:
        return math.nan if value is None else _scale(value, self.chart.y, self.bottom, self.top)

    def _pixels(self, points: Sequence[Point]) -> list[tuple[float, float]]:
        return [(self.x(x), self.y(y)) for x, y in points]

    def _grid(self) -> Shape:
        chart, points = self.chart, []
        for at, _ in () if chart.horizontal else chart.y.ticks:
            points += [(self.left, self.y(at)), (self.right, self.y(at)), (math.nan, math.nan)]
        for at, _ in () if chart.bars and not chart.horizontal else chart.x.ticks:
            points += [(self.x(at), self.bottom), (self.x(at), self.top), (math.nan, math.nan)]
        return line(np.reshape(points, (-1, 2)), GRID)

    def _x_axis(self) -> Iterator[Label]:
        for at, text in self.chart.x.ticks:
            if self.slanted:
                yield Label(self.x(at) + 6, self.bottom - 12, _short(text), "right", rotation=SLANT)
            else:
                yield Label(self.x(at), self.bottom - 17, _short(text))
        yield Label((self.left + self.right) / 2, 6, self.chart.x.label)

    def _y_axis(self) -> Iterator[Label]:
        for at, text in self.chart.y.ticks:
            yield Label(self.left - 5, self.y(at) - 4, _short(text), "right")
        yield Label(12, (self.bottom + self.top) / 2, self.chart.y.label, rotation=90)

    def _series(self, series: Series) -> Iterator[Shape]:
        if series.line and series.points:
            yield line(self._pixels(series.points), series.mark.colour, 1.3)
        if marked := [point for point in series.markers if point[1] is not None]:
            usual = 4.75 if series.line and series.marked is None else 5.75
            yield markers(self._pixels(marked), series.mark, series.radii or usual)

    def _names(self) -> Iterator[tuple[str, Label]]:
        ends = [(each, point) for each in self.chart.series for point in each.markers[-1:]]
        points = [(self.x(x), self.y(y), _short(each.label, 24)) for each, (x, y) in ends]
        frame = (self.left, self.bottom, self.chart.width, self.chart.height)
        for number, label in place_labels(points, frame):
            yield ends[number][0].mark.key, label

    def _bars(self) -> Iterator[Element]:
        floors = [0.0] * len((self.chart.y if self.chart.horizontal else self.chart.x).ticks)
        for layer in self.chart.bars:
            for at, (size, text) in enumerate(zip(layer.sizes, layer.labels, strict=True)):
                corners = [(at - 0.44, floors[at]), (at + 0.44, floors[at] + size)]
                floors[at] += size
                pixels = self._pixels([(b, a) for a, b in corners] if self.chart.horizontal else corners)
                (left, right), (low, high) = map(sorted, zip(*pixels, strict=True))
                if size:
                    yield box(left, low, right - left, high - low, layer.colour, BAR_ALPHA)
                if high - low >= 12 and right - left >= text_width(text, LABEL_SIZE) * 0.9:
                    yield Label((left + right) / 2, (low + high) / 2 - 4, text, size=LABEL_SIZE)


def _scale(value: float, axis: Axis, start: float, end: float) -> float:
    if axis.log:
        share = math.log(value / axis.low) / math.log(axis.high / axis.low)
    else:
        share = (value - axis.low) / (axis.high - axis.low)
    return round(start + share * (end - start), 1)


def _widest(axis: Axis) -> float:
    return max((text_width(_short(text)) for _, text in axis.ticks), default=0)


def _short(text: str, most: int = 32) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"
