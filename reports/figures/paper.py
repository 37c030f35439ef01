"""Drawings as PDF, PNG or SVG files, at the width of a journal's page or column."""

import hashlib
import re
import warnings
import zlib
from collections.abc import Iterable, Sequence
from io import BytesIO
from pathlib import Path

import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.transforms import Affine2D

from taxbench.common.errors import TaxbenchError
from taxbench.common.outputs import Inputs, writing_file
from taxbench.common.paths import PathLike
from taxbench.reports.figures.chart import Chart
from taxbench.reports.figures.drawing import (
    SETTINGS,
    Drawing,
    Element,
    Label,
    box,
    flowed,
    line,
    markers,
    paint,
    paragraph,
    stacked,
    text_width,
)
from taxbench.reports.figures.marks import BAR_ALPHA, Mark
from taxbench.reports.figures.plot import Plot

PAGE = 840  # CSS pixels across a page
MARGIN = 6
POINTS = 180 / 25.4 * 72 / (PAGE + 2 * MARGIN)  # in a pixel: a page is 180 mm wide, and its text is 7 pt
DPI = 600
MOST_PIXELS = 20_000  # along one side of a PNG

# A file names its maker with a checksum of itself, which tells an earlier output from an edited one.
BLANK = "0" * 64
STAMP = re.compile(rb"(?<=taxbench )[0-9a-f]{64}")
METADATA: dict[str, dict] = {
    ".pdf": {"Creator": f"taxbench {BLANK}", "CreationDate": None},
    ".png": {"Software": f"taxbench {BLANK}"},
    ".svg": {"Creator": f"taxbench {BLANK}", "Date": None},
}


def file_format(file: PathLike) -> str:
    if (suffix := Path(file).suffix.lower()) not in METADATA:
        raise TaxbenchError(f"A figure cannot be saved as {file}.\nEnd its name in .svg, .png or .pdf.")
    return suffix


def panel(title: str, chart: Chart) -> Drawing:
    return stacked([paragraph(title, chart.width - 12, bold=True), Plot(chart).drawing()])


def legend(entries: Iterable[tuple[Mark | str, str]], width: float, lines: bool = False) -> Drawing:
    """Each entry is a mark or a bar's colour, and its meaning. With `lines`, marks are shown as lines."""

    def entry(look: Mark | str, text: str) -> Drawing:
        symbol: Element
        if isinstance(look, str):
            symbol = box(1, 4, 12, 12, look, BAR_ALPHA)
        else:
            symbol = line([(0, 10), (14, 10)], look.colour, 2) if lines else markers([(7, 10)], look, 5.5)
        return Drawing(19 + text_width(text), 20, [symbol, Label(19, 6, text, "left")])

    return flowed([entry(*each) for each in entries], width, gap=16)


def save(parts: Sequence[Drawing], file: PathLike, *, overwrite: bool = False, inputs: Inputs = ()) -> None:
    """Write drawings one under the other, in the format that the file's name ends in."""
    suffix = file_format(file)
    with writing_file(file, ours=_is_unedited, overwrite=overwrite, inputs=inputs) as draft:
        content = _rendered(stacked([each for each in parts if each.height], gap=10), suffix)
        draft.write_bytes(_stamped(content, hashlib.sha256(content).hexdigest()))


class Painting(Artist):
    def __init__(self, drawing: Drawing, canvas: Figure) -> None:
        super().__init__()
        self.drawing, self.canvas = drawing, canvas

    def draw(self, renderer: RendererBase) -> None:
        transform = Affine2D().translate(MARGIN, MARGIN).scale(POINTS * self.canvas.dpi / 72)
        for element in self.drawing.elements:
            paint(element, renderer, self.canvas, transform, POINTS)


def _rendered(drawing: Drawing, suffix: str) -> bytes:
    width, height = ((side + 2 * MARGIN) * POINTS / 72 for side in (drawing.width, drawing.height))
    with matplotlib.style.context(["default", SETTINGS]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        figure = Figure((width, height))
        figure.add_artist(Painting(drawing, figure))
        dpi = min(DPI, MOST_PIXELS // max(width, height))
        figure.savefig(content := BytesIO(), format=suffix[1:], dpi=dpi, metadata=METADATA[suffix])
    return content.getvalue()


def _stamped(content: bytes, checksum: str) -> bytes:
    if not (found := STAMP.search(content)):
        return content
    start, end = found.span()
    head, rest = content[:start] + checksum.encode(), content[end:]
    if content.startswith(b"\x89PNG"):  # Its chunk of text ends in a checksum too.
        rest = zlib.crc32(head[head.rfind(b"tEXt") :]).to_bytes(4) + rest[4:]
    return head + rest


def _is_unedited(file: Path) -> bool:
    found = STAMP.search(content := file.read_bytes())
    return found is not None and found[0].decode() == hashlib.sha256(_stamped(content, BLANK)).hexdigest()
