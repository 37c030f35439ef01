"""Cutting a region out of sequences, by its positions in an alignment."""

import re

import edlib
import numpy as np
import pandas as pd
from Bio.Seq import reverse_complement

from taxbench.common.errors import TaxbenchError

MOST_EDITS = 0.4  # of the aligned letters; unrelated sequences differ in about half
LEAST_COVERED = 0.5  # of the region
LONGEST_ANCHOR = 50_000  # Aligning takes the product of the two lengths.


def parse_positions(text: str) -> slice:
    """Read FIRST-LAST, from 1 and with both ends."""
    match = re.fullmatch(r"\s*([0-9]{1,9})\s*[-:,]\s*([0-9]{1,9})\s*", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise TaxbenchError(
            f'"{text}" is not a range of positions.\nGive FIRST-LAST from 1, such as 241-658.'
        )
    return slice(int(match[1]) - 1, int(match[2]))


def cut_columns(aligned: pd.Series, region: slice) -> pd.Series:
    """Cut columns from sequences that are aligned already, with `-` for gaps."""
    widths = aligned.str.len()
    if widths.nunique() > 1 or widths.iloc[0] < region.stop:
        raise TaxbenchError(
            f"The sequences have {widths.min():,} to {widths.max():,} columns, so they are no alignment that "
            f"reaches {region.stop:,}.\nAlign them, or name a reference to count along with --anchor."
        )
    return aligned.str[region].str.replace("-", "")


def cut_along(sequences: pd.Series, anchor: str, region: slice, alphabet: str) -> pd.Series:
    """Cut what aligns with a region of the anchor. A sequence with less than half of it is left out."""
    if len(anchor) < region.stop:
        raise TaxbenchError(f"The anchor has only {len(anchor):,} letters.\nName a longer one with --anchor.")
    if len(anchor) > LONGEST_ANCHOR:
        raise TaxbenchError(
            f"The anchor has {len(anchor):,} letters, and the limit is {LONGEST_ANCHOR:,}.\n"
            "Name a shorter one with --anchor, or cut by --primers."
        )
    cuts = {each: _cut(each, anchor, region, alphabet) for each in sequences.unique().tolist()}
    return sequences.map(cuts).astype("str").dropna()


def _cut(sequence: str, anchor: str, region: slice, alphabet: str) -> str | None:
    strands = [sequence, reverse_complement(sequence)] if alphabet == "nt" else [sequence]
    (edits, places), strand = min(
        ((_places(each, anchor), each) for each in strands), key=lambda fit: fit[0][0]
    )
    inside = np.flatnonzero((places >= region.start) & (places < region.stop))
    if edits > MOST_EDITS or len(inside) < LEAST_COVERED * (region.stop - region.start):
        return None
    return strand[inside[0] : inside[-1] + 1]


def _places(sequence: str, anchor: str) -> tuple[float, np.ndarray]:
    """The share of edits, and each letter's position in the anchor, or -1. The shorter lies in the longer."""
    turned = len(sequence) > len(anchor)
    inner, outer = (anchor, sequence) if turned else (sequence, anchor)
    found = edlib.align(inner, outer, "HW", "path")
    counts, kinds = zip(*re.findall(r"([0-9]+)(.)", found["cigar"]), strict=True)
    steps = np.repeat(kinds, np.array(counts, int))
    along = np.cumsum(steps != "D") - 1, np.cumsum(steps != "I") - 1 + found["locations"][0][0]
    in_sequence, in_anchor = along[::-1] if turned else along
    paired = (steps != "I") & (steps != "D")
    places = np.full(len(sequence), -1)
    places[in_sequence[paired]] = in_anchor[paired]
    return found["editDistance"] / len(inner), places
