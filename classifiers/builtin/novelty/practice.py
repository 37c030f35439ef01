"""Practice queries with known answers, made by hiding parts of the reference from its own sequences."""

from typing import NamedTuple

import numpy as np

from taxbench.classifiers.builtin.novelty.references import Matches, References
from taxbench.sequences.alphabets import LETTERS
from taxbench.sequences.batches import in_batches
from taxbench.sequences.clades import Clades
from taxbench.sequences.kmers import Packed

OFF_TARGET, REREAD, OWN_SEQUENCE = 0, 1, 2
# The prior: off-target DNA; a reference read again with errors; then a reference with its own sequence
# hidden, its species, the taxon above that, and so on. The last share serves all higher ranks.
SHARES = np.array([0.03, 0.08, 0.25, 0.30, 0.20, 0.10, 0.05, 0.03, 0.02])
# Where the ranks stop above species, each sequence stands for a species.
SHARES_ABOVE_SPECIES = np.delete(SHARES, 3) + SHARES[3] * (np.arange(len(SHARES) - 1) == OWN_SEQUENCE)
ERROR_RATE = 0.004  # the mean, in a reference that is read again
FRAGMENTS = 0.4
SHORTEST = 50


class Practice(NamedTuple):
    hits: Matches
    source: np.ndarray  # the reference that each query was made from
    known: np.ndarray  # how many of its ranks were left in the reference


def practise(library: References, to_species: bool, count: int, seed: int, threads: int) -> Practice:
    random = np.random.default_rng(seed)
    tree = library.tree
    prior = SHARES if to_species else SHARES_ABOVE_SPECIES
    shares = prior.take(np.arange(library.lineages.shape[1] + OWN_SEQUENCE + 1), mode="clip")
    if tree.last[0, 1] == len(tree.last):
        shares = shares[:-1]  # hiding the only top taxon would leave nothing
    kinds = random.choice(len(shares), count, p=shares / shares.sum())
    source, hidden = np.zeros(count, int), np.zeros((count, 2), np.int32)
    for kind in range(len(shares)):
        chosen = kinds == kind
        depth = tree.first.shape[1] - 1 - max(kind - OWN_SEQUENCE, 0)
        source[chosen] = random.choice(len(tree.first), chosen.sum(), p=_chances(tree, depth, to_species))
        if kind >= OWN_SEQUENCE:
            hidden[chosen] = np.column_stack(
                [tree.first[source[chosen], depth], tree.last[source[chosen], depth]]
            )

    def search(rows: slice) -> Matches:
        reads = _reads(library, source[rows], kinds[rows], np.random.default_rng([seed, rows.start]))
        return library.search(reads, hidden[rows])

    hits = Matches(*map(np.concatenate, zip(*in_batches(search, count, 512, threads), strict=True)))
    left = (tree.first[source] < hidden[:, :1]) | (tree.last[source] > hidden[:, 1:])
    known = (left & tree.named[source])[:, 1:-1].sum(axis=1)
    return Practice(hits, source, np.where(kinds == OFF_TARGET, 0, known))


def _chances(tree: Clades, depth: int, to_species: bool) -> np.ndarray:
    """Each reference's chance of being drawn when its taxon at this depth is to be hidden.

    Taxa are drawn alike whatever their size, because what a library lacks is like its rare taxa.
    """
    size = (tree.last - tree.first)[:, -2]
    if depth == tree.first.shape[1] - 1:
        chances = size ** (-0.5 * to_species)
    else:
        taxon = tree.first[:, depth]
        chances = np.where(tree.named[:, depth], 1, 1e-9) / size / np.bincount(taxon, 1 / size)[taxon]
    return chances / chances.sum()


def _reads(library: References, source: np.ndarray, kinds: np.ndarray, random: np.random.Generator) -> Packed:
    codes, starts = library.sequences
    whole = starts[source + 1] - starts[source]
    fragment = np.exp(random.uniform(np.log(whole.clip(max=SHORTEST)), np.log(whole))).round().astype(int)
    length = np.where(random.random(len(source)) < FRAGMENTS, fragment, whole)
    first = starts[source] + random.integers(whole - length + 1)
    length *= np.where(kinds == OFF_TARGET, random.integers(1, 5, len(source)), 1)
    reads = library.sequences.pieces(first, (first + length).clip(max=len(codes)))
    for row in np.flatnonzero(kinds <= REREAD):
        read = reads.codes[reads.starts[row] : reads.starts[row + 1]]
        if kinds[row] == OFF_TARGET:
            read[:] = read[::-1]  # backwards, it keeps its composition and repeats but is related to nothing
        else:
            errors = random.random(len(read)) < random.exponential(ERROR_RATE)
            read[errors] = random.integers(len(LETTERS[library.alphabet]), size=errors.sum())
    return reads
