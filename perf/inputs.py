"""Simulated libraries and runs of any size, for the benchmarks."""

from pathlib import Path

import numpy as np
import pandas as pd

RANKS = ["kingdom", "phylum", "class", "order", "family", "genus", "species"]
DIVERGENCE = [0.1, 0.08, 0.06, 0.05, 0.04, 0.03, 0.015]
LENGTH = 400


class Simulation:
    """A taxonomy with one species for every three records, of which the reference has about two thirds."""

    def __init__(self, references: int, queries: int) -> None:
        self.random = random = np.random.default_rng(references)
        sizes = np.geomspace(1, (references + queries) / 3, len(RANKS)).astype(int)
        self.parents = [
            random.integers(above, size=size) for above, size in zip([1, *sizes], sizes, strict=False)
        ]
        self.reference = random.integers(sizes[-1] * 2 // 3, size=references)
        self.queries = random.integers(sizes[-1], size=queries)

    def names(self, species: np.ndarray, prefix: str) -> pd.DataFrame:
        columns, taxa = {}, species
        for rank, parents in zip(RANKS[::-1], self.parents[::-1], strict=True):
            columns[rank] = f"{rank[:3].title()} n" + pd.Series(taxa).astype("str")
            taxa = parents[taxa]
        return pd.DataFrame({"id": prefix + pd.RangeIndex(len(species)).astype("str"), **columns})[
            ["id", *RANKS]
        ]

    def write_tables(self, folder: Path) -> None:
        self.names(self.reference, "r").to_csv(folder / "reference.tsv", sep="\t", index=False)
        self.names(self.queries, "q").to_csv(folder / "queries.tsv", sep="\t", index=False)

    def write_fastas(self, folder: Path) -> None:
        bases = self.random.integers(4, size=(1, LENGTH), dtype=np.uint8)
        for parents, divergence in zip(self.parents, DIVERGENCE, strict=True):
            bases = self._mutate(bases[parents], divergence)
        for name, species in {"reference": self.reference, "queries": self.queries}.items():
            letters = np.frombuffer(b"ACGT", np.uint8)[self._mutate(bases[species], 0.004)].view(f"S{LENGTH}")
            with (folder / f"{name}.fasta").open("w") as file:
                for (id, *taxa), (read,) in zip(
                    self.names(species, name[0]).to_numpy(), letters, strict=True
                ):
                    tax = ",".join(f"{rank[0]}:{taxon}" for rank, taxon in zip(RANKS, taxa, strict=True))
                    file.write(f">{id};tax={tax}\n{read.decode()}\n")

    def write_run(self, path: Path, seed: int) -> None:
        """A wide table with a call at every rank, and lower confidences for the wrong ones."""
        random = np.random.default_rng(seed)
        right = np.isin(self.queries, self.reference) & (
            random.random(len(self.queries)) < random.uniform(0.6, 1)
        )
        calls = self.names(np.where(right, self.queries, random.choice(self.reference, len(right))), "q")
        confidence = np.where(right, random.beta(8, 1, len(right)), random.beta(1, 3, len(right)))
        for depth, rank in enumerate(RANKS, 1):
            calls[f"Prob_{rank}"] = (confidence ** (depth / len(RANKS))).round(2)
        calls.to_csv(path, sep="\t", index=False)

    def _mutate(self, bases: np.ndarray, divergence: float) -> np.ndarray:
        sites = self.random.integers(bases.size, size=int(bases.size * divergence))
        bases.ravel()[sites] = self.random.integers(4, size=len(sites))
        return bases
