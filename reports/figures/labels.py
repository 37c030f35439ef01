"""Room for names beside the points of a scatter plot. Everything is in pixels."""

from collections.abc import Iterator, Sequence

from taxbench.reports.figures.drawing import Align, Label, text_width

Box = tuple[float, float, float, float]  # left, bottom, right, top

LABEL_SIZE = 11
PLACES: list[tuple[int, int, Align]] = [
    *((8, 0, "left"), (-8, 0, "right"), (0, 12, "center"), (0, -12, "center")),
    *((2, 11, "left"), (-2, 11, "right"), (2, -11, "left"), (-2, -11, "right")),
]


def place_labels(points: Sequence[tuple[float, float, str]], frame: Box) -> Iterator[tuple[int, Label]]:
    """The number and place of each label that fits. One that would cover a point or a label is left out."""
    taken = [(x - 5, y - 5, x + 5, y + 5) for x, y, _ in points]
    for number, (x, y, text) in enumerate(points):
        width = text_width(text, LABEL_SIZE)
        for dx, dy, align in PLACES if text else []:
            left = x + dx - width * {"left": 0, "center": 0.5, "right": 1}[align]
            box = (left, y + dy - LABEL_SIZE / 2, left + width, y + dy + LABEL_SIZE / 2)
            if _inside(box, frame) and not any(_overlap(box, other) for other in taken):
                taken.append(box)
                yield number, Label(x + dx, y + dy - 4, text, align, LABEL_SIZE)
                break


def _inside(box: Box, frame: Box) -> bool:
    return frame[0] <= box[0] and frame[1] <= box[1] and box[2] <= frame[2] and box[3] <= frame[3]


def _overlap(a: Box, b: Box) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]
