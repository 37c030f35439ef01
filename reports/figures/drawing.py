"""Shapes and labels at fixed places, and how matplotlib paints them in any format.

Places are in CSS pixels from the lower left corner. No Axes is used, since one takes many times as long.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, Literal, NamedTuple

import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.ft2font import LoadFlags
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Affine2D

from taxbench.reports.figures.marks import GRID, INK, SHAPES, Mark

Align = Literal["left", "center", "right"]
FONT, FONT_SIZE = "DejaVu Sans", 12
SETTINGS: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "taxbench",
    "pdf.fonttype": 42,  # TrueType, which journals ask for
    "text.parse_math": False,
    "font.family": FONT,
}


class Shape(NamedTuple):
    path: Path
    stroke: str = GRID
    width: float = 0
    fill: str = ""
    alpha: float = 1
    dashed: bool = False

    def moved(self, x: float, y: float) -> "Shape":
        return self._replace(path=Path(np.add(self.path.vertices, (x, y)), self.path.codes))


class Label(NamedTuple):
    """One line of text, with its baseline at y."""

    x: float
    y: float
    text: str
    align: Align = "center"
    size: int = FONT_SIZE
    rotation: int = 0
    bold: bool = False

    def moved(self, x: float, y: float) -> "Label":
        return self._replace(x=self.x + x, y=self.y + y)


Element = Shape | Label


class Drawing(NamedTuple):
    width: float
    height: float
    elements: Sequence[Element] = ()

    def at(self, x: float, y: float) -> list[Element]:
        return [each.moved(x, y) for each in self.elements]


def stacked(drawings: Sequence[Drawing], gap: float = 0) -> Drawing:
    """One under the other, flush left."""
    top = height = sum(each.height + gap for each in drawings) - gap
    elements = []
    for each in drawings:
        elements += each.at(0, top - each.height)
        top -= each.height + gap
    return Drawing(max((each.width for each in drawings), default=0), max(height, 0), elements)


def flowed(drawings: Iterable[Drawing], width: float, gap: float = 0) -> Drawing:
    """Side by side, in as many rows as `width` needs."""
    rows: list[list[Drawing]] = []
    for each in drawings:
        if not rows or sum(other.width + gap for other in rows[-1]) + each.width > width:
            rows.append([])
        rows[-1].append(each)
    return stacked([_beside(row, gap) for row in rows])


def _beside(drawings: Sequence[Drawing], gap: float) -> Drawing:
    height, left, elements = max(each.height for each in drawings), 0.0, []
    for each in drawings:
        elements += each.at(left, height - each.height)
        left += each.width + gap
    return Drawing(left - gap, height, elements)


def paragraph(text: str, width: float, size: int = FONT_SIZE, bold: bool = False) -> Drawing:
    lines: list[str] = []
    for word in text.split():
        if lines and text_width(f"{lines[-1]} {word}", size, bold) <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    step = size * 1.4
    labels = [
        Label(0, step * number + size * 0.4, line, "left", size, bold=bold)
        for number, line in enumerate(reversed(lines))
    ]
    return Drawing(width, step * len(lines), labels[::-1])


def line(points: Any, stroke: str, width: float = 1, dashed: bool = False) -> Shape:
    """A point that is not a number breaks the line."""
    path = Path(points)
    path.should_simplify, path.simplify_threshold = len(points) > 30, 0.2  # of a pixel, along a curve
    return Shape(path, stroke, width, dashed=dashed)


def box(x: float, y: float, width: float, height: float, fill: str, alpha: float = 1) -> Shape:
    corners = [(x, y), (x + width, y), (x + width, y + height), (x, y + height), (x, y)]
    return Shape(Path(np.round(corners, 1), closed=True), fill=fill, alpha=alpha)


def markers(points: Any, mark: Mark, radius: Any) -> Shape:
    """A classifier's marker on each point, as one path. `radius` is one number, or one for each point."""
    outline, codes = _outline(mark.shape)
    corners = np.reshape(points, (-1, 1, 2)) + np.reshape(radius, (-1, 1, 1)) * outline
    path = Path(corners.reshape(-1, 2).round(1), codes * len(corners))
    return Shape(path, mark.colour, 1.4) if mark.hollow else Shape(path, fill=mark.colour)


@cache
def _outline(shape: int) -> tuple[np.ndarray, list]:
    corners = SHAPES[shape]
    return np.array([*corners, corners[0]]), [
        Path.MOVETO,
        *(Path.LINETO for _ in corners[1:]),
        Path.CLOSEPOLY,
    ]


def text_width(text: str, size: int = FONT_SIZE, bold: bool = False) -> float:
    return size * sum(_letter_width(letter, bold) for letter in text)


@cache
def _letter_width(letter: str, bold: bool) -> float:
    font = get_font(findfont(FontProperties(family=FONT, weight="bold" if bold else "normal")))
    font.set_size(100, 72)
    if not (glyph := font.get_char_index(ord(letter))):
        return 1
    return font.load_glyph(glyph, LoadFlags.NO_HINTING).linearHoriAdvance / 65536 / 100


def paint(
    element: Element, renderer: RendererBase, figure: Figure, transform: Affine2D, points: float
) -> None:
    """Paint one element. `transform` leads to the renderer's pixels, and a CSS pixel is `points` long."""
    if isinstance(element, Label):
        Text(
            element.x,
            element.y,
            "".join(letter if letter.isprintable() else " " for letter in element.text),
            color=INK,
            horizontalalignment=element.align,
            fontsize=element.size * points,
            fontweight="bold" if element.bold else "normal",
            rotation=element.rotation,
            rotation_mode="anchor",
            transform=transform,
            figure=figure,
        ).draw(renderer)
        return
    style = renderer.new_gc()
    style.set_foreground(element.stroke)
    style.set_linewidth(element.width * points)
    style.set_snap(False)
    if element.dashed:
        style.set_dashes(0, [4 * points, 4 * points])
    renderer.draw_path(
        style, element.path, transform, to_rgba(element.fill, element.alpha) if element.fill else None
    )
    style.restore()
