"""Charts as SVG files for the site's pages."""

import re
from collections.abc import Sequence
from functools import cache
from io import StringIO
from typing import Any

import matplotlib.style
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.figure import Figure
from matplotlib.transforms import Affine2D

from taxbench.reports.figures.chart import Chart
from taxbench.reports.figures.drawing import FONT, FONT_SIZE, SETTINGS, Element, Label, paint, text_width
from taxbench.reports.figures.plot import Plot

# The figure follows the page's theme, and a link to #c3 fades every classifier but that one.
STYLE = """<style>
text{font-family:system-ui,-apple-system,"Segoe UI",Roboto,Helvetica,Arial,sans-serif}
path{stroke-linejoin:round}.series text{paint-order:stroke;stroke:#fff;stroke-width:3px}
svg:has(:target) .series:not(:target){opacity:.14}.series:target>path{stroke-width:2.6px!important}
@media(prefers-color-scheme:dark){text{fill:#d3d8e0!important}.series text{stroke:#1e2129}
#grid path{stroke:#3a3f4b!important}#guide path{stroke:#aab1bd!important}}
</style>"""
NEEDLESS = re.compile(rf""" font-family: '{FONT}';(?=[^<]*>)| transform="rotate\(-0 [^"]*"(?=>)""")


def draw(charts: Sequence[Chart]) -> list[bytes]:
    with matplotlib.style.context(["default", SETTINGS]):
        writer = SvgWriter()
        return [writer.file(chart).encode() for chart in charts]


class PageRenderer(RendererSVG):
    def get_text_width_height_descent(self, s: str, prop: Any, ismath: Any) -> tuple[float, float, float]:
        """Guess the size of a text: the browser sets it in its own fonts, from an anchor."""
        return text_width(s), FONT_SIZE, 0


class SvgWriter:
    """Has matplotlib write one element at a time, so that a label that many charts share is written once."""

    def __init__(self) -> None:
        self._text, self._figure, self._unmoved = StringIO(), Figure(dpi=72), Affine2D()
        # With no height, y runs up from 0 whatever the chart's size.
        self._renderer = PageRenderer(0, 0, self._text)
        self._label = cache(self._written)

    def file(self, chart: Chart) -> str:
        size = f'width="{chart.width}" height="{chart.height}"'
        frame = f'viewBox="0 {-chart.height} {chart.width} {chart.height}"'
        parts = [f'<svg xmlns="http://www.w3.org/2000/svg" {size} {frame}>', STYLE]
        keys = {series.mark.key for series in chart.series}
        for key, elements in Plot(chart).layers().items():
            parts.append(f'<g id="{key}" class="series">' if key in keys else f'<g id="{key}">')
            parts += [
                self._label(each) if isinstance(each, Label) else self._written(each) for each in elements
            ]
            parts.append("</g>")
        return "".join([*parts, "</svg>"])

    def _written(self, element: Element) -> str:
        self._text.seek(0)
        self._text.truncate()
        paint(element, self._renderer, self._figure, self._unmoved, 1)
        written = self._text.getvalue().strip()
        if isinstance(element, Label):  # Without its group, whose id would be repeated.
            text = written.partition("\n")[2].rpartition("\n")[0].strip()
            return NEEDLESS.sub("", text)
        return written.replace(" \n", "").replace("L ", "L").replace(" -", "-")
