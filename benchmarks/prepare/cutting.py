"""Cutting a library to an amplicon, by its primers or by where the reads align."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from Bio.Seq import reverse_complement

from taxbench.benchmarks.prepare.region import find_region, spread
from taxbench.common.errors import InputError, TaxbenchError
from taxbench.ingest.references.library import Library
from taxbench.sequences.neighbours import Neighbours
from taxbench.sequences.primers import Primers

SAMPLE = 600  # of the reads
RELATED = 75  # percent identity; reads of another marker reach about 60, and short ones a little more
LEAST_RELATED = 0.02  # Real samples can be mostly off-target.
WITH_PRIMERS = 0.2
LONGER = 1.15
MOST_LOST = 0.05


class Cut(NamedTuple):
    """A sequence for each record, missing where it lacks the region, and a sentence on how it was cut."""

    sequences: pd.Series
    how: str


def cut_library(library: Library, primers: Primers | None, reads: Sequence[str] | None) -> Cut:
    """Cut between the primers if the library has their sites, and else to the reads' region."""
    sequences = library.records["sequence"]
    if reads is None:
        return _by_primers(library, primers) if primers else Cut(sequences, "The references were not cut.")
    sample = _sample(reads)
    if primers:
        refuse_primers_on(sample, primers, library.alphabet)
    pairs = _nearest(library, sample)
    if primers and len(primers.amplicons(sequences[[row for _, row in pairs]], library.alphabet)):
        return _by_primers(library, primers)
    return _by_reads(library, pairs)


def _by_primers(library: Library, primers: Primers) -> Cut:
    amplicons = primers.cut(library.records["sequence"], library.alphabet)
    regions = _spread(library, amplicons.to_dict())
    how = (
        f"{len(amplicons):,} references were cut between the primers {primers.forward} and "
        f"{primers.reverse}, and {len(regions) - len(amplicons):,} that lack a primer site by aligning "
        "them with their relatives."
    )
    return Cut(regions.reindex(library.records.index), how)


def _by_reads(library: Library, pairs: list[tuple[str, int]]) -> Cut:
    """References in which the region is not found stay whole: they may only be far from these reads."""
    sequences = library.records["sequence"]
    uncut = Cut(sequences, "The references were not cut, as few are longer than the reads.")
    typical = np.median([len(read) for read, _ in pairs])
    if library.alphabet != "nt" or sequences.str.len().quantile(0.75) <= LONGER * typical:
        return uncut
    # Half of the reads find the region, and the others test it.
    seeds = {}
    for read, row in sorted(pairs[::2], key=lambda pair: len(pair[0])):
        found = find_region(read, sequences[row]) or find_region(reverse_complement(read), sequences[row])
        if found and found.whole:
            on_strand = found.sequence in sequences[row]
            seeds[row] = found.sequence if on_strand else reverse_complement(found.sequence)
    regions = _spread(library, seeds) if seeds else pd.Series(dtype="str")
    cut = regions.reindex(sequences.index).fillna(sequences)
    lost = [_identity(read, cut[row]) < _identity(read, sequences[row]) - 0.05 for read, row in pairs[1::2]]
    if regions.empty or sum(lost) > MOST_LOST * len(lost):
        return uncut._replace(how="The references were not cut, as the reads share no one region of them.")
    return Cut(
        cut, f"{len(regions):,} of {len(cut):,} references were cut to the region where the reads align."
    )


def _identity(read: str, reference: str) -> float:
    return found.identity if (found := find_region(read, reference)) else 0


def _spread(library: Library, regions: dict[int, str]) -> pd.Series:
    by_lineage = np.lexsort([library.names[rank].cat.codes for rank in reversed(library.ranks)])
    return pd.Series(spread(regions, library.records["sequence"].tolist(), by_lineage), dtype="str")


def _sample(reads: Sequence[str]) -> list[str]:
    distinct = [read for read in dict.fromkeys(reads) if read]
    return distinct[:: max(1, len(distinct) // SAMPLE)]


def _nearest(library: Library, reads: list[str]) -> list[tuple[str, int]]:
    """The reads that have a relative in the library, each with its row."""
    found = Neighbours(library.records["sequence"], library.alphabet).search(reads, places=2)
    refuse_other_marker(library.file, found.identity[:, 0])
    return [
        (reads[each], int(found.rows[each, 0])) for each in np.flatnonzero(found.identity[:, 0] >= RELATED)
    ]


def refuse_other_marker(file: str, identity: np.ndarray) -> None:
    """Refuse reads of which hardly any has a relative, going by their identity to their nearest reference."""
    if (related := int((identity >= RELATED).sum())) <= LEAST_RELATED * len(identity):
        cause = (
            f"only {related:,} of {len(identity):,} reads tried are within {RELATED}% identity of any "
            "of its references, so the reads are of another marker or region."
        )
        raise InputError(file, None, cause, "Give a library of the marker that was sequenced.")


def refuse_primers_on(reads: Sequence[str], primers: Primers, alphabet: str) -> None:
    reads = _sample(reads)
    with_primer = len(replace(primers, open_ends=True).amplicons(pd.Series(reads, dtype="str"), alphabet))
    if with_primer > WITH_PRIMERS * len(reads):
        raise TaxbenchError(
            f"{with_primer / len(reads):.0%} of the reads still have a primer on, whose bases are not the "
            "organism's.\nTrim the primers first, for instance with cutadapt."
        )
