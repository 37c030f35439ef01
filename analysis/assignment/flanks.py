"""Trimming the reads' flanks where the library has none, as for ITS2 reads with 5.8S against bare ITS2.

Left on, conserved flanks draw reads to the few references that have them, and make known taxa look new.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np
from Bio.Seq import reverse_complement

from taxbench.benchmarks.prepare.region import Found, find_region
from taxbench.benchmarks.splits.siblings import ReferencePool
from taxbench.sequences.neighbours import Nearest

CLOSE = 95  # percent identity, for a reference to show where its read's region lies
FEWEST_GUIDES, MOST_GUIDES = 10, 200
SHORTEST, LONGEST = 18, 60  # letters of a flank, next to the region
SLACK, AGREEING = 6, 0.75  # A flank must end within so many letters of the region, in this share of guides.
LEAST_LEFT = 30


class Placed(NamedTuple):
    """The distinct reads as they are classified. `trimming` is a sentence, if any was trimmed."""

    reads: list[str]
    nearest: Nearest
    trimming: str = ""


def trim_flanks(reads: list[str], nearest: Nearest, source: ReferencePool) -> Placed:
    """Trim at each end where nearly all references stop, at one conserved site inside the reads."""
    overhangs = _overhangs(reads, nearest, source) if source.library.alphabet == "nt" else []
    trimmed = reads
    for flank in filter(None, map(_flank, zip(*overhangs, strict=True))):
        trimmed = [_after(flank, read) for read in trimmed]
    lost = [len(read) - len(left) for read, left in zip(reads, trimmed, strict=True) if left != read]
    if not lost:
        return Placed(reads, nearest)
    sentence = (
        f"Flanks that the references lack, of about {np.median(lost):.0f} letters in all, were ignored in "
        f"{len(lost):,} of {len(reads):,} distinct sequences."
    )
    return Placed(trimmed, source.neighbours.search(trimmed, places=1), sentence)


class Overhang(NamedTuple):
    """A read, turned so that it starts with the `length` letters that its reference lacks."""

    read: str
    length: int


def _overhangs(reads: list[str], nearest: Nearest, source: ReferencePool) -> list[tuple[Overhang, Overhang]]:
    """Before and after each reference that has a close read."""
    close = np.flatnonzero(nearest.identity[:, 0] >= CLOSE)
    guides = list(dict(zip(nearest.rows[close, 0].tolist(), close.tolist(), strict=True)).items())
    overhangs = []
    for row, number in guides[:: len(guides) // MOST_GUIDES + 1]:
        read, found = reads[number], find_region(source.sequences.iloc[row], reads[number])
        before, after = 0, 0
        if found:
            read = _on_strand(read, found)
            before, _, after = map(len, read.partition(found.sequence))
        overhangs.append((Overhang(read, before), Overhang(reverse_complement(read), after)))
    return overhangs if len(overhangs) >= FEWEST_GUIDES else []


def _flank(overhangs: tuple[Overhang, ...]) -> str | None:
    """The commonest letters before the region, if they mark its start in most of these reads."""
    flanks = Counter(read[:length][-LONGEST:] for read, length in overhangs if length >= SHORTEST)
    if flanks.total() < AGREEING * len(overhangs):
        return None

    def agreement(flank: str) -> float:
        misses = [len(read) - len(_after(flank, read)) - length for read, length in overhangs]
        return float(np.mean(np.abs(misses) <= SLACK))

    best = max((flank for flank, _ in flanks.most_common(FEWEST_GUIDES)), key=agreement)
    return best if agreement(best) >= AGREEING else None


def _after(flank: str, read: str) -> str:
    """What follows the flank, on its strand, or the whole read if it lacks the flank or little follows."""
    if not (found := find_region(flank, read) if read else None):
        return read
    rest = _on_strand(read, found).partition(found.sequence)[2]
    return rest if len(rest) >= LEAST_LEFT else read


def _on_strand(read: str, found: Found) -> str:
    return read if found.sequence in read else reverse_complement(read)
