"""Practice queries with known answers, made by hiding parts of the reference from its own sequences."""

from typing import NamedTuple

import numpy as np

from taxbench.classifiers.builtin.novelty.references import Matches, References
from taxbench.sequences.alphabets import LETTERS
from taxbench.sequences.batches import in_batches
from taxbench.sequences.clades import Clades
from taxbench.sequences.kmers import Packed

OFF_TARGET, REREAD, LEFT_OUT = 0, 1, 2
# The prior: off-target DNA; a reference read again with errors; then a reference with its record left out,
# its species hidden, the taxon above that, and so on. The last share serves all higher ranks.
SHARES = np.array([0.025, 0.22, 0.36, 0.28, 0.20, 0.10, 0.04, 0.02, 0.015])
LEAST_COVERAGE = 0.35  # A library that was thinned to a record per species says nothing of its coverage.
ERROR_RATE = 0.004  # the mean, in a reference that is read again
FRAGMENTS, SHORTEST = 0.4, 50
AS_GIVEN, LENGTH_SPREAD = 0.8, 0.15  # the share of reads that are about as long as the user says
LONGEST = 3_000  # of a practice read; a longer reference gives a piece


class Practice(NamedTuple):
    matches: Matches
    source: np.ndarray  # the reference that each query was made from
    known: np.ndarray  # how many of its ranks were left in the reference

    def mix(self, clades: Clades) -> np.ndarray:
        """The share of queries with each number of known ranks, among those named down to the last."""
        counts = 1 + np.bincount(
            self.known[clades.named[self.source, -2]], minlength=clades.named.shape[1] - 1
        )
        return counts / counts.sum()


def practise(
    references: References, to_species: bool, read_length: int | None, count: int, seed: int, threads: int
) -> Practice:
    random, clades = np.random.default_rng(seed), references.clades
    shares = _shares(references, to_species)
    kinds = random.choice(len(shares), count, p=shares / shares.sum())
    source, hidden = np.zeros(count, int), np.zeros((count, 2), np.int32)
    for kind in range(len(shares)):
        chosen = kinds == kind
        depth = clades.first.shape[1] - 1 - max(kind - LEFT_OUT, 0)
        chances = _chances(references, depth, to_species)
        source[chosen] = rows = random.choice(len(chances), chosen.sum(), p=chances / chances.sum())
        if kind >= LEFT_OUT:
            hidden[chosen] = np.column_stack([clades.first[rows, depth], clades.last[rows, depth]])
    # A record's copies stay, so exact matches are as common in practice as in the library.
    has_copy = (kinds == LEFT_OUT) & (references.copies[source] > 1)
    hidden[has_copy] = 0

    def search(rows: slice) -> Matches:
        reads = _reads(
            references, source[rows], kinds[rows], read_length, np.random.default_rng([seed, rows.start])
        )
        return references.search(reads, hidden[rows])

    parts = in_batches(search, count, 512, threads, "Practising")
    matches = Matches(*map(np.concatenate, zip(*parts, strict=True)))
    matches.copies[has_copy[:, None] & (matches.reference == source[:, None])] -= 1
    left = (clades.first[source] < hidden[:, :1]) | (clades.last[source] > hidden[:, 1:])
    known = (left & clades.named[source])[:, 1:-1].sum(axis=1)
    return Practice(matches, source, np.where(kinds == OFF_TARGET, 0, known))


def _shares(references: References, to_species: bool) -> np.ndarray:
    clades, shares = references.clades, SHARES.copy()
    records = np.bincount(clades.first[:, -2 if to_species else -1], references.copies)
    # Good and Turing's estimate of how often a further record is of a species that the library has.
    shares[REREAD] *= max(1 - (records == 1).sum() / records.sum(), LEAST_COVERAGE)
    if not to_species:  # Each sequence stands for a species.
        shares[LEFT_OUT] += shares[LEFT_OUT + 1]
        shares = np.delete(shares, LEFT_OUT + 1)
    ranks = clades.first.shape[1] - 2
    one_top_taxon = clades.last[0, 1] == len(clades.last)  # Hiding it would leave nothing.
    return shares.take(np.arange(LEFT_OUT + ranks + (0 if one_top_taxon else 1)), mode="clip")


def _chances(references: References, depth: int, to_species: bool) -> np.ndarray:
    """Each reference's relative chance of being drawn when its taxon at this depth is to be hidden.

    Taxa are drawn alike whatever their size, because what a library lacks is like its rare taxa.
    """
    clades, copies = references.clades, references.copies
    species = clades.first[:, -2]
    share = copies / (records := np.bincount(species, copies)[species])
    if depth == clades.first.shape[1] - 1:
        return share * np.sqrt(records) if to_species else copies
    taxon = clades.first[:, depth]
    return np.where(clades.named[:, depth], 1, 1e-9) * share / np.bincount(taxon, share)[taxon]


def _lengths(whole: np.ndarray, read_length: int | None, random: np.random.Generator) -> np.ndarray:
    whole, count = whole.clip(max=LONGEST), len(whole)
    fragment = np.exp(random.uniform(np.log(whole.clip(max=SHORTEST)), np.log(whole)))
    length = np.where(random.random(count) < FRAGMENTS, fragment, whole)
    if read_length:
        given = read_length * np.exp(random.normal(0, LENGTH_SPREAD, count))
        length = np.where(random.random(count) < AS_GIVEN, given.clip(1, whole), length)
    return length.round().astype(int)


def _reads(
    references: References,
    source: np.ndarray,
    kinds: np.ndarray,
    read_length: int | None,
    random: np.random.Generator,
) -> Packed:
    codes, starts = references.sequences
    whole = starts[source + 1] - starts[source]
    length = _lengths(whole, read_length, random)
    first = starts[source] + random.integers(whole - length + 1)
    length *= np.where(kinds == OFF_TARGET, random.integers(1, 5, len(source)), 1)
    reads = references.sequences.pieces(first, (first + length).clip(max=len(codes)))
    for row in np.flatnonzero(kinds <= REREAD):
        read = reads.codes[reads.starts[row] : reads.starts[row + 1]]
        if kinds[row] == OFF_TARGET:
            read[:] = read[::-1]  # backwards, it keeps its composition and repeats but is related to nothing
        else:
            errors = random.random(len(read)) < random.exponential(ERROR_RATE)
            read[errors] = random.integers(len(LETTERS[references.alphabet]), size=errors.sum())
    return reads
