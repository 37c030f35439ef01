"""Placing a lineage name by name, when it skips ranks or has nodes that are at none.

A *step* is a place among the ranks that the file uses.
"""

from functools import cache

import numpy as np

UNPLACED = -1


def place_each(
    step: np.ndarray,
    row: np.ndarray,
    codes: np.ndarray,
    counted: np.ndarray,
    astray: np.ndarray,
    known: np.ndarray,
    offset: int,
) -> int:
    """Correct `step` in the lineages that have a name astray, and return their number."""

    def lineages(marked: np.ndarray) -> tuple[np.ndarray, list[tuple[int, ...]]]:
        index = np.flatnonzero(counted & np.isin(row, row[marked]))
        ends = [*(np.flatnonzero(np.diff(row[index])) + 1).tolist(), len(index)]
        names = codes[index].tolist()
        return index, [tuple(names[start:end]) for start, end in zip([0, *ends], ends, strict=False)]

    @cache
    def steps_of(name: int) -> list[int]:
        return np.flatnonzero(known[name]).tolist()

    @cache
    def aligned(lineage: tuple[int, ...]) -> list[int | None]:
        return _align([steps_of(name) for name in lineage], offset)

    # A name with no room between two known ones is an unranked node, also where a lineage ends in it.
    extra = {
        name
        for lineage in set(lineages(astray)[1])
        for name, found in zip(lineage, aligned(lineage), strict=True)
        if found is None and not steps_of(name) and name != len(known) - 1
    }

    @cache
    def placed(lineage: tuple[int, ...]) -> list[int]:
        steps = iter(aligned(tuple(name for name in lineage if name not in extra)))
        found = (None if name in extra else next(steps) for name in lineage)
        return [UNPLACED if each is None else each for each in found]

    index, chosen = lineages(astray | np.isin(codes, list(extra)))
    step[index] = [each for lineage in chosen for each in placed(lineage)]
    return len(chosen)


def _align(options: list[list[int]], offset: int) -> list[int | None]:
    """A step for each name of a lineage, given the steps at which the taxonomy has it.

    The longest chain of known names in order is kept. The others follow on from it, or fill a gap that they
    fit exactly.
    """

    def merit(chain: list[tuple[int, int]]) -> tuple[int, int]:
        return len(chain), sum(step == index + offset for index, step in chain)

    chains: list[list[tuple[int, int]]] = []
    for index, steps in enumerate(options):
        for step in steps:
            before = [chain for chain in chains if chain[-1][0] < index and chain[-1][1] < step]
            chains.append([*max(before, key=merit, default=[]), (index, step)])
    anchors = max(chains, key=merit, default=[(0, offset)])
    found: list[int | None] = []
    for index in range(len(options)):
        above = next((step + index - at for at, step in reversed(anchors) if at <= index), None)
        below = next((step + index - at for at, step in anchors if at >= index), None)
        found.append(below if above is None else above if below in (None, above) else None)
    return found
