"""Simulated barcodes: sequences that evolve down a random taxonomy, with taxa that the reference lacks."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

BASES = np.array(list("ACGT"))
SYLLABLES = [consonant + vowel for consonant in "bcdlmnprstvz" for vowel in "aeiou"]


@dataclass(frozen=True)
class Level:
    """How the taxa at one rank branch from their parent."""

    letter: str
    ending: str
    children: float  # on average
    divergence: float  # the share of sites that change
    novel: float  # the chance of being left out of the reference


LEVELS = [
    Level("p", "phyta", 2, 0.10, 0),
    Level("c", "opsida", 2, 0.08, 0),
    Level("o", "ales", 3, 0.06, 0.08),
    Level("f", "aceae", 4, 0.05, 0.10),
    Level("g", "", 5, 0.035, 0.15),
    Level("s", "", 2.5, 0.015, 0.25),
]
WITHIN_SPECIES = 0.004


@dataclass(frozen=True)
class SimulatedMarker:
    length: int
    short_length: int
    rate: float
    indels: float  # for each substitution
    seed: int


MARKERS = {"COI": SimulatedMarker(650, 200, 0.8, 0, 1), "ITS": SimulatedMarker(500, 160, 1.3, 0.15, 2)}


class Evolution:
    def __init__(self, marker: SimulatedMarker, seed: int) -> None:
        self.marker = marker
        self.random = np.random.default_rng([seed, marker.seed])
        self.used: set[str] = set()

    def species(self) -> Iterator[tuple[list[str], np.ndarray, bool]]:
        """Each species' lineage and sequence, and whether the reference has it."""
        yield from self._descend([], self.random.integers(4, size=self.marker.length), True)

    def mutate(self, sequence: np.ndarray, divergence: float) -> np.ndarray:
        # Branches differ in length, so no one cut-off tells the ranks apart.
        chance = divergence * self.marker.rate * self.random.gamma(3, 1 / 3)
        changed = self.random.random(len(sequence)) < chance
        sequence = (sequence + changed * self.random.integers(1, 4, len(sequence))) % 4
        indels = self.random.random(len(sequence)) < chance * self.marker.indels
        return np.repeat(sequence, np.where(indels, self.random.choice([0, 2], len(sequence)), 1))

    def _descend(
        self, lineage: list[str], sequence: np.ndarray, known: bool
    ) -> Iterator[tuple[list[str], np.ndarray, bool]]:
        if len(lineage) == len(LEVELS):
            yield lineage, sequence, known
            return
        level = LEVELS[len(lineage)]
        children = 1 + self.random.poisson(level.children - 1) if level.novel else int(level.children)
        for _ in range(children):
            name = (
                f"{lineage[-1]}_{self._word()}"
                if level is LEVELS[-1]
                else self._word().title() + level.ending
            )
            child = self.mutate(sequence, level.divergence)
            yield from self._descend([*lineage, name], child, known and self.random.random() >= level.novel)

    def _word(self) -> str:
        while (word := "".join(self.random.choice(SYLLABLES, 4))) in self.used:
            pass
        self.used.add(word)
        return word


def simulate(name: str, seed: int) -> dict[str, str]:
    """The text of a marker's FASTA files, by name, with lineages in their headers."""
    marker = MARKERS[name]
    evolution = Evolution(marker, seed)
    records: dict[str, list[tuple[str, str]]] = {"reference": [], "queries": []}
    for lineage, sequence, known in evolution.species():
        tax = ",".join(f"{level.letter}:{taxon}" for level, taxon in zip(LEVELS, lineage, strict=True))
        for role, count in {"reference": known * int(evolution.random.integers(1, 4)), "queries": 2}.items():
            records[role] += [
                (tax, "".join(BASES[evolution.mutate(sequence, WITHIN_SPECIES)])) for _ in range(count)
            ]
    # In the tree's order, a query's ID would give its clade away.
    queries = [records["queries"][i] for i in evolution.random.permutation(len(records["queries"]))]
    short = [(tax, read[-marker.short_length :]) for tax, read in queries]
    return {
        "reference.fasta": _fasta("r", records["reference"]),
        "queries.fasta": _fasta("q", queries),
        "queries-short.fasta": _fasta("q", short),
    }


def _fasta(prefix: str, records: list[tuple[str, str]]) -> str:
    return "".join(f">simulated-{prefix}{i};tax={tax}\n{read}\n" for i, (tax, read) in enumerate(records, 1))
