"""Room for names beside the points of a scatter plot. Everything is in pixels."""

from collections.abc import Iterator, Sequence
from typing import Literal

Box = tuple[float, float, float, float]  # left, bottom, right, top
Label = tuple[float, float, str]
Align = Literal["left", "center", "right"]

LETTER_WIDTH, LINE_HEIGHT = 6.4, 11
PLACES: list[tuple[int, int, Align]] = [
    *((8, 0, "left"), (-8, 0, "right"), (0, 12, "center"), (0, -12, "center")),
    *((2, 11, "left"), (-2, 11, "right"), (2, -11, "left"), (-2, -11, "right")),
]


def place_labels(points: Sequence[Label], frame: Box) -> Iterator[tuple[int, Label, Align]]:
    """The number and place of each label that fits. One that would cover a point or a label is left out."""
    taken = [(x - 5, y - 5, x + 5, y + 5) for x, y, _ in points]
    for number, (x, y, text) in enumerate(points):
        width = len(text) * LETTER_WIDTH
        for dx, dy, align in PLACES if text else []:
            left = x + dx - width * {"left": 0, "center": 0.5, "right": 1}[align]
            box = (left, y + dy - LINE_HEIGHT / 2, left + width, y + dy + LINE_HEIGHT / 2)
            if _inside(box, frame) and not any(_overlap(box, other) for other in taken):
                taken.append(box)
                yield number, (x + dx, y + dy, text), align
                break


def _inside(box: Box, frame: Box) -> bool:
    return frame[0] <= box[0] and frame[1] <= box[1] and box[2] <= frame[2] and box[3] <= frame[3]


def _overlap(a: Box, b: Box) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]
