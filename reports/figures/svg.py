"""A chart as an SVG file, drawn by matplotlib.

Artists go straight on a figure that has one point per CSS pixel, since an Axes takes several times as long.
"""

import math
import re
from collections.abc import Iterator, Sequence
from functools import cache
from io import StringIO
from typing import Any

import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.markers import MarkerStyle
from matplotlib.patches import Rectangle
from matplotlib.path import Path
from matplotlib.text import Text

from taxbench.reports.figures.chart import Axis, Chart, Point, Series
from taxbench.reports.figures.labels import LETTER_WIDTH, Align, place_labels
from taxbench.reports.figures.marks import SHAPES

INK, GRID, FONT_SIZE = "#3c4450", "#e2e5ea", 12
SETTINGS: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "taxbench",
    "text.parse_math": False,
    "font.family": "DejaVu Sans",
}
NO_METADATA = dict.fromkeys(["Creator", "Date", "Format", "Type"])
# The figure follows the page's theme, and a link to #c3 fades every classifier but that one.
STYLE = """<style>
text{font-family:system-ui,-apple-system,"Segoe UI",Roboto,Helvetica,Arial,sans-serif!important}
.series text{paint-order:stroke;stroke:#fff;stroke-width:3px}
svg:has(:target) .series:not(:target){opacity:.14}.series:target>g>path{stroke-width:2.6px!important}
@media(prefers-color-scheme:dark){text{fill:#d3d8e0!important}.series text{stroke:#1e2129}
#grid path{stroke:#3a3f4b!important}#guide path{stroke:#aab1bd!important}}
</style>"""


class Renderer(RendererSVG):
    def get_text_width_height_descent(self, s: str, prop: Any, ismath: Any) -> tuple[float, float, float]:
        """The browser sets the text in its own fonts from an anchor, so measuring it here would be wasted."""
        return len(s) * LETTER_WIDTH, FONT_SIZE, 0


def draw(charts: Sequence[Chart]) -> list[bytes]:
    with matplotlib.style.context(["default", SETTINGS]):
        figure = Figure(dpi=72)
        return [_draw(chart, figure) for chart in charts]


def _draw(chart: Chart, figure: Figure) -> bytes:
    file = StringIO()
    renderer = Renderer(chart.width, chart.height, file, metadata=NO_METADATA)
    for key, artists in Plot(chart).groups():
        renderer.open_group("", gid=key)
        for artist in artists:
            artist.set_figure(figure)
            artist.draw(renderer)
        renderer.close_group("")
    renderer.finalize()
    return _tidy(file.getvalue()).encode()


@cache
def _marker(shape: int) -> MarkerStyle:
    return MarkerStyle(Path([*SHAPES[shape], SHAPES[shape][0]], closed=True))


def _tidy(svg: str) -> str:
    svg = re.sub(r"<!DOCTYPE[^>]*>|(?<=>)\s+(?=<)", "", svg)
    svg = re.sub(r'<g id="(c\d+)">', r'<g id="\1" class="series">', svg)
    return svg.replace("<defs>", "<defs>" + STYLE, 1)


class Plot:
    """A chart laid out in pixels, from the lower left corner."""

    def __init__(self, chart: Chart) -> None:
        self.chart = chart
        self.left = 26 + 8 * max(4, *(len(text) for _, text in chart.y.ticks))
        self.right, self.top = chart.width - 20, chart.height - 8
        widest = max((len(text) for _, text in chart.x.ticks), default=0) * LETTER_WIDTH
        self.slanted = widest * len(chart.x.ticks) > self.right - self.left
        self.bottom = (16 + min(widest, 110) * 0.6 if self.slanted else 26) + (20 if chart.x.label else 0)

    def groups(self) -> Iterator[tuple[str, list[Artist]]]:
        yield "grid", [self._grid()]
        yield "axes", [*self._x_axis(), *self._y_axis()]
        if self.chart.guide:
            yield "guide", [self._line(self.chart.guide, color=INK, linewidth=1, dashes=(4, 4))]
        yield "bars", list(self._bars())
        groups: dict[str, list[Artist]] = {}
        for series in self.chart.series:
            groups.setdefault(series.mark.key, []).extend(self._series(series))
        for key, name in self._names():
            groups[key].append(name)
        yield from groups.items()

    def x(self, value: float) -> float:
        return _scale(value, self.chart.x, self.left, self.right)

    def y(self, value: float | None) -> float:
        return math.nan if value is None else _scale(value, self.chart.y, self.bottom, self.top)

    def _line(self, points: Sequence[Point], **style: Any) -> Line2D:
        return Line2D([self.x(x) for x, _ in points], [self.y(y) for _, y in points], **style)

    def _grid(self) -> Line2D:
        x, y = self.chart.x, self.chart.y
        points: list[Point] = []
        for at, _ in y.ticks:
            points += [(x.low, at), (x.high, at), (x.low, None)]
        for at, _ in () if self.chart.bars else x.ticks:
            points += [(at, y.low), (at, y.high), (at, None)]
        return self._line(points, color=GRID, linewidth=1)

    def _x_axis(self) -> Iterator[Text]:
        for at, text in self.chart.x.ticks:
            if self.slanted:
                yield _text(self.x(at) + 6, self.bottom - 12, _short(text), "right", rotation=35)
            else:
                yield _text(self.x(at), self.bottom - 17, text)
        yield _text((self.left + self.right) / 2, 6, self.chart.x.label)

    def _y_axis(self) -> Iterator[Text]:
        for at, text in self.chart.y.ticks:
            yield _text(self.left - 5, self.y(at) - 4, text, "right")
        yield _text(12, (self.bottom + self.top) / 2, self.chart.y.label, rotation=90)

    def _series(self, series: Series) -> Iterator[Line2D]:
        mark, joined = series.mark, series.line and series.marked is None
        line = {"color": mark.colour, "linewidth": 1.3}
        marker = {
            "marker": _marker(mark.shape),
            "markersize": (9.5 if joined else 11.5) * max(map(max, SHAPES[mark.shape])),
            "markerfacecolor": "none" if mark.hollow else mark.colour,
            "markeredgewidth": 1.4 if mark.hollow else 0,
        }
        if series.line:
            yield self._line(series.points, **line, **(marker if joined else {}))
        if not joined:
            yield self._line(series.markers, linestyle="none", **line, **marker)

    def _names(self) -> Iterator[tuple[str, Text]]:
        ends = [(each, point) for each in self.chart.series for point in each.markers[-1:]]
        points = [(self.x(x), self.y(y), _short(each.label)) for each, (x, y) in ends]
        frame = (self.left, self.bottom, self.chart.width, self.chart.height)
        for number, (x, y, label), align in place_labels(points, frame):
            yield ends[number][0].mark.key, _text(x, y - 4, label, align, fontsize=11)

    def _bars(self) -> Iterator[Artist]:
        floors = [0.0] * len(self.chart.x.ticks)
        for layer in self.chart.bars:
            for at, (height, label) in enumerate(zip(layer.heights, layer.labels, strict=True)):
                left, low, high = self.x(at - 0.44), self.y(floors[at]), self.y(floors[at] + height)
                floors[at] += height
                yield Rectangle(
                    (left, low),
                    self.x(at + 0.44) - left,
                    high - low,
                    color=layer.colour,
                    linewidth=0,
                    alpha=0.55,
                )
                if high - low >= 12:
                    yield _text(self.x(at), (low + high) / 2 - 4, label, fontsize=11)


def _scale(value: float, axis: Axis, start: float, end: float) -> float:
    warp = math.log if axis.log else float
    share = (warp(value) - warp(axis.low)) / (warp(axis.high) - warp(axis.low))
    return round(start + share * (end - start), 1)


def _short(text: str) -> str:
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    return text if len(text) <= 24 else text[:23] + "…"


def _text(
    x: float, y: float, text: str, align: Align = "center", fontsize: int = FONT_SIZE, rotation: int = 0
) -> Text:
    return Text(
        x,
        y,
        text,
        color=INK,
        horizontalalignment=align,
        fontsize=fontsize,
        rotation=rotation,
        rotation_mode="anchor",
    )
