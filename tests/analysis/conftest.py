import shutil
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import taxbench

RANKS = ["family", "genus", "species"]


@pytest.fixture
def write(tmp_path):
    """Save rows, given as lines with | between the cells, as a tab-separated file."""

    def save(name, *lines):
        (path := tmp_path / name).write_text(
            "".join(line.replace("|", "\t") + "\n" for line in lines), "utf-8"
        )
        return path

    return save


@pytest.fixture(scope="session")
def simulated(tmp_path_factory):
    """450 simulated genera of 8 queries, a fifth of them novel, and four simulated classifiers."""
    folder, random = tmp_path_factory.mktemp("simulated"), np.random.default_rng(7)
    genus = np.repeat(np.arange(450), 8)
    novel, db = genus % 5 == 0, folder / "registry.duckdb"

    def lineages(genus):
        names = {"family": [f"Fam{g // 150}idae" for g in genus], "genus": [f"Gen{g}us" for g in genus]}
        return pd.DataFrame(names).assign(species=lambda rows: rows["genus"] + " alba")

    known = np.unique(genus[~novel])
    truth = lineages(genus).set_axis([f"q{i}" for i in range(len(genus))])
    lineages(known).to_csv(folder / "reference.tsv", sep="\t", index_label="id")
    truth.to_csv(folder / "queries.tsv", sep="\t", index_label="id")
    taxbench.add_benchmark(
        "sim",
        marker="COI",
        reference=folder / "reference.tsv",
        queries=folder / "queries.tsv",
        simulated=True,
        db=db,
    )
    files = {}
    for name, skill, seconds in [("fast", 2, 10), ("slow", 4, 100), ("hits", 3, None), ("plain", 1, None)]:
        signal = random.normal(size=450)[genus] + random.normal(size=len(genus))
        right = ~novel & (random.random(len(genus)) < 1 / (1 + np.exp(-signal - skill)))
        score = (1 / (1 + np.exp(-(signal / 2 + np.where(right, 1, -1) * skill / 3)))).round(2)
        calls = lineages(np.where(right, genus, known[(np.searchsorted(known, genus) + 1) % len(known)]))
        calls = calls.assign(query_id=truth.index, confidence=score).melt(
            ["query_id", "confidence"], RANKS, "rank", "taxon"
        )
        calls["call"] = "named"
        if name == "hits":
            calls["identity"] = (80 + 20 * calls.pop("confidence")).round(1)
            calls["consensus"] = np.tile((random.integers(1, 8, len(genus)) + 3 * right) * 10, 3)
        calls.drop(columns=["confidence"] * (name == "plain")).to_csv(
            file := folder / f"{name}.tsv", sep="\t", index=False
        )
        costs = {}
        if seconds:
            trace = folder / f"{name}.trace"
            trace.write_text(f"s\th:m:s\tmax_rss\tmean_load\n{seconds}\t0:00:00\t{seconds}\t100\n")
            costs = {"traces": trace, "cores": 1}
        threshold = 0.8 if name == "fast" else None
        taxbench.submit(file, benchmark="sim", classifier=name, threshold=threshold, db=db, **costs)
        files[name] = file
    return SimpleNamespace(db=db, files=files, truth=truth.assign(novel=novel))


@pytest.fixture
def sim(simulated, db):
    """The same, as the test's own registry."""
    shutil.copy(simulated.db, db)
    return simulated
