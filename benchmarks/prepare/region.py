"""Finding the reads' region in every reference.

Some references show it by their primer sites, or by a read that aligns to them. Each of these then guides
the search in its relatives, and those in theirs.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import edlib
import numpy as np
from Bio.Seq import reverse_complement

ROUNDS = 3  # The ends drift a little with each, so they are few.
LEAST_COVER = 0.8
WHOLE = 0.95


class Found(NamedTuple):
    """A stretch of a reference, on the strand of the guide that it matches."""

    sequence: str
    identity: float
    whole: bool  # the reference did not end inside the region, so this can guide others


def find_region(guide: str, reference: str) -> Found | None:
    """The part of `reference` that is like `guide`, on either strand, if it is more so than by chance."""
    # Unrelated sequences match at about 55%, and short ones at more.
    allowed = int(len(guide) * (0.38 - 1.2 / math.sqrt(len(guide))))
    if allowed < 0:
        return None
    found = edlib.align(guide, reference, "HW", "locations", allowed)
    if found["editDistance"] < 0:
        found = edlib.align(guide, reference := reverse_complement(reference), "HW", "locations", allowed)
    if found["editDistance"] < 0:
        return None
    start, last = min(found["locations"], key=lambda ends: abs(ends[1] + 1 - ends[0] - len(guide)))
    cover = (last + 1 - start) / len(guide)
    inside = start > 0 and last + 1 < len(reference)
    if cover < LEAST_COVER and not inside:
        return None
    return Found(
        reference[start : last + 1], 1 - found["editDistance"] / len(guide), inside or cover >= WHOLE
    )


def spread(regions: dict[int, str], sequences: Sequence[str], order: np.ndarray) -> dict[int, str]:
    """The `regions` of some rows, and of all that they lead to. `order` puts relatives side by side."""
    regions, guides = dict(regions), set(regions)
    place = np.argsort(order)
    tried: set[tuple[int, int]] = set()
    for _ in range(ROUNDS):
        places = np.sort(place[list(guides)])
        waiting = np.setdiff1d(order, list(regions))
        after = np.searchsorted(places, place[waiting])
        beside = order[places[np.column_stack([after - 1, after]).clip(0, len(places) - 1)]]
        for row, relatives in zip(waiting.tolist(), beside.tolist(), strict=True):
            new = [each for each in dict.fromkeys(relatives) if (row, each) not in tried]
            tried.update((row, each) for each in new)
            found = filter(None, (find_region(regions[each], sequences[row]) for each in new))
            if best := max(found, key=lambda each: each.identity, default=None):
                regions[row] = best.sequence
                if best.whole:
                    guides.add(row)
    return regions
