"""A classifier's look: its category's colour and a shape of its own, the same in figures and tables."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import cycle
from typing import NamedTuple

# After Okabe and Ito's palette for colour blindness, with the shades that show on both white and dark grey.
COLOURS = ("#1f83c9", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#8c8c8c")
INK, GRID = "#3c4450", "#e2e5ea"
RIGHT, RIGHTLY_UNNAMED, UNNAMED, WRONG = "#0f8a80", "#93d0c9", "#f2c894", "#d9540f"  # as on a leaderboard
BAR_ALPHA = 0.55
USUAL_CATEGORIES = ("similarity", "composition", "probabilistic", "phylogenetic", "neural network")


def _outline(radii: Sequence[float], repeats: int, turn: float = 0) -> list[tuple[float, float]]:
    """A polygon whose corners lie at these distances in turn, evenly around from the top."""
    corners = list(radii) * repeats
    angles = (math.radians(turn + 360 * number / len(corners)) for number in range(len(corners)))
    return [
        (round(r * math.sin(a), 2), round(r * math.cos(a), 2)) for r, a in zip(corners, angles, strict=True)
    ]


SHAPES = [
    _outline([0.85], 16),
    _outline([1.05], 4, 45),
    _outline([1.1], 3),
    _outline([1.1], 4),
    _outline([1.1], 3, 180),
    _outline([1.2, 0.55], 5),
    _outline([1.05, 1.05, 0.42], 4, -15),
    _outline([1.1], 3, 90),
    _outline([1.1, 1.1, 0.42], 4, 30),
    _outline([1.1], 3, 270),
    _outline([1.2, 0.6], 2),
    _outline([0.6, 1.2], 2),
]


class Mark(NamedTuple):
    key: str  # the id of its group in a figure
    colour: str
    shape: int
    hollow: bool


def assign_marks(categories: Sequence[str | None]) -> list[Mark]:
    """A mark for each classifier. Those with no category share out the colours that no category has."""
    named = dict.fromkeys(category for category in categories if category)
    colours = {name: colour for name, colour in zip(USUAL_CATEGORIES, COLOURS, strict=False) if name in named}
    for name in named:
        uses = Counter(colours.values())
        colours.setdefault(name, min(reversed(COLOURS), key=uses.__getitem__))
    spare = cycle([colour for colour in COLOURS if colour not in colours.values()] or COLOURS[-1:])

    looks = [(shape, hollow) for hollow in (False, True) for shape in range(len(SHAPES))]
    used: Counter = Counter()
    marks = []
    for number, category in enumerate(categories):
        colour = colours[category] if category else next(spare)
        look = min(looks, key=lambda look: (used[colour, look], used[look]))
        used.update([look, (colour, look)])
        marks.append(Mark(f"c{number}", colour, *look))
    return marks
