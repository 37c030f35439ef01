"""Room for names beside the points of a scatter plot. Everything is in pixels."""

from collections.abc import Iterator, Sequence

Box = tuple[float, float, float, float]  # left, bottom, right, top
LETTER_WIDTH, LINE_HEIGHT, GAP = 6.1, 12, 8


def place_labels(
    points: Sequence[tuple[float, float, str]], frame: Box
) -> Iterator[tuple[float, float, str]]:
    """The centre of each label that fits. One that would cover a point or another label is left out."""
    taken = [(x - 5, y - 5, x + 5, y + 5) for x, y, _ in points]
    for x, y, text in points:
        across, up = len(text) * LETTER_WIDTH / 2, LINE_HEIGHT / 2
        side, above = across + GAP, up + GAP - 1
        corner = across + GAP / 2
        places = [(side, 0), (-side, 0), (0, above), (0, -above)]
        places += [(dx, dy) for dx in (corner, -corner) for dy in (above - 2, 2 - above)]
        for dx, dy in places if text else []:
            box = (x + dx - across, y + dy - up, x + dx + across, y + dy + up)
            if _inside(box, frame) and not any(_overlap(box, other) for other in taken):
                taken.append(box)
                yield x + dx, y + dy, text
                break


def _inside(box: Box, frame: Box) -> bool:
    return frame[0] <= box[0] and frame[1] <= box[1] and box[2] <= frame[2] and box[3] <= frame[3]


def _overlap(a: Box, b: Box) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]
