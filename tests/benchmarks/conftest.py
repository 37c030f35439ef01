import random
import shutil
from types import SimpleNamespace

import pytest

from taxbench.registry.transaction import transaction

RANKS = ["kingdom", "phylum", "class", "order", "family", "genus", "species"]


def mutate(sequence, share, rng):
    letters = list(sequence)
    for place in rng.sample(range(len(letters)), round(share * len(letters))):
        letters[place] = rng.choice("ACGT".replace(letters[place], ""))
    return "".join(letters)


def simulate(seed=0, families=6, even=False):
    """Simulated records, sorted by taxon: (id, names, sequence)."""
    rng = random.Random(seed)
    root, records = "".join(rng.choices("ACGT", k=300)), []

    def some():
        return range(3 if even else rng.randint(1, 4))

    for f in range(families):
        family = mutate(root, 0.1, rng)
        for g in some():
            genus, name = mutate(family, 0.04, rng), f"Gen{'abcdefghijkl'[f]}{'abcd'[g]}us"
            for s in some():
                species = mutate(genus, 0.012, rng)
                names = ["Plantae", "Tracheophyta", "Magnoliopsida", f"Ord{'ab'[f % 2]}ales"]
                names += [f"Fam{'abcdefghijkl'[f]}aceae", name, f"{name} spec{'abcd'[s]}"]
                for _ in some():
                    records.append((f"S{len(records)}", names, mutate(species, 0.004, rng)))
    return records


@pytest.fixture
def empty_registry(made_once, db):
    """Put an empty registry in place. Copying one is far quicker than making its views."""

    def make(folder):
        with transaction(folder / "empty.duckdb", create=True):
            pass

    shutil.copy(made_once("empty-registry", make) / "empty.duckdb", db)


@pytest.fixture
def made(tmp_path):
    """Makers of simulated records and of their files."""

    def fasta(records, name="library.fasta"):
        with (path := tmp_path / name).open("w", encoding="utf-8") as file:
            for id, names, sequence in records:
                lineage = ";".join(f"{rank[0]}__{each}" for rank, each in zip(RANKS, names, strict=False))
                file.write(f">{id} {lineage}".strip() + f"\n{sequence}\n")
        return path

    def table(records, name="library.tsv", ranks=RANKS):
        rows = [["id", *ranks, "sequence"]]
        rows += [[id, *names, *[""] * (len(ranks) - len(names)), letters] for id, names, letters in records]
        (path := tmp_path / name).write_text("".join("\t".join(row) + "\n" for row in rows), "utf-8")
        return path

    return SimpleNamespace(records=simulate, mutate=mutate, fasta=fasta, table=table, ranks=RANKS)
