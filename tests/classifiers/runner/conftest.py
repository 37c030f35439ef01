import json
import random
import shutil
import sys
from pathlib import Path

import pytest
import tomli_w

import taxbench

# Two genera share a name, one name is awkward, and the IDs give the species away.
LINEAGES = [
    ("Moraceae", "Morus", "Morus alba"),
    ("Moraceae", "Ficus", "Ficus × carica (Miller, 1768)"),
    ("Sulidae", "Morus", "Morus bassanus"),
    ("Sulidae", "Sula", "Sula sula"),
]


def write_library(file, copies, tag):
    """Simulated: each species has a random sequence, and each copy of it two substitutions."""
    rows, records = ["id\tfamily\tgenus\tspecies"], []
    for number, lineage in enumerate(LINEAGES):
        for copy in range(copies):
            bases, chance = (
                random.Random(number).choices("ACGT", k=240),
                random.Random(f"{tag}{number}{copy}"),
            )
            for place in chance.sample(range(240), 2):
                bases[place] = chance.choice("ACGT")
            name = f"gi|{lineage[1]}{number}{tag}{copy}"
            rows.append("\t".join([name, *lineage]))
            records.append(f">{name}\n{''.join(bases)}\n")
    file.with_suffix(".tsv").write_text("\n".join(rows), "utf-8")
    file.write_text("".join(records))
    return file, file.with_suffix(".tsv")


def make_small_registry(folder):
    """`given` has 8 queries in two read sets, and `folded` 24 in three folds."""
    db = folder / "small.duckdb"
    reference, lineages = write_library(folder / "reference.fasta", 6, "r")
    queries, truth = write_library(folder / "queries.fasta", 2, "q")
    files = {
        "reference": reference,
        "reference_taxonomy": lineages,
        "queries": queries,
        "query_taxonomy": truth,
    }
    taxbench.add_benchmark("given", marker="ITS", **files, db=db)
    taxbench.add_reads("given", reads="short", length=150, db=db)
    taxbench.split_benchmark(
        "folded", marker="ITS", library=reference, taxonomy=lineages, design="kfold", folds=3, db=db
    )


@pytest.fixture(scope="session")
def small_registry(made_once):
    return made_once("runner", make_small_registry) / "small.duckdb"


@pytest.fixture
def rows(small_registry, db):
    """Put the small registry in place, and give a function that queries it."""
    shutil.copy(small_registry, db)
    return lambda query: [tuple(row) for row in taxbench.sql(query).astype(object).itertuples(index=False)]


class Tool:
    """A recipe for nearest.py, which notes what it sees and misbehaves on request."""

    def __init__(self, folder):
        self.folder, self.file = folder, folder / "mine.toml"
        folder.mkdir()
        shutil.copy(Path(__file__).with_name("nearest.py"), folder)
        self.write()

    def write(self, **fields):
        start = [sys.executable, "-S", "{recipe}/nearest.py"]
        recipe = {
            "dialect": "mothur",
            "format": "long",
            "threshold": 0.5,
            "options": {"confidence": 0.9},
            "nt": {
                "train": [[*start, "train", "{reference}", "{taxonomy}", "{model}"]],
                "classify": [
                    [*start, "classify", "{model}", "{queries}", "{output}", "{ranks}", "{confidence}"]
                ],
            },
        }
        self.file.write_text(tomli_w.dumps(recipe | fields))

    def misbehave(self, how, call):
        (self.folder / "fault.json").write_text(json.dumps([how, call]))

    @property
    def seen(self):
        file = self.folder / "seen.jsonl"
        return [json.loads(line) for line in file.read_text().splitlines()] if file.exists() else []

    @property
    def stages(self):
        return [each["stage"] for each in self.seen]


@pytest.fixture
def tool(tmp_path):
    return Tool(tmp_path / "my tools; $(here)")
