"""A simulated library: 2 orders, 4 families in each, 4 genera in each, 4 species in each, read 3 times."""

from types import SimpleNamespace

import numpy as np
import pytest

import taxbench
from taxbench.classifiers import builtin

RANKS = ["order", "family", "genus", "species"]
BRANCHES = [(2, 0.16), (4, 0.10), (4, 0.06), (4, 0.03), (3, 0.002)]


def simulate(letters="ACGT", length=300):
    random = np.random.default_rng(1)
    codes = random.integers(len(letters), size=(1, length))
    for children, rate in BRANCHES:
        codes = np.repeat(codes, children, axis=0)
        codes = np.where(
            random.random(codes.shape) < rate, random.integers(len(letters), size=codes.shape), codes
        )
    rows = np.arange(len(codes))
    lineages = np.column_stack([1000 * rank + rows // size for rank, size in enumerate([192, 48, 12, 3])])
    return np.array(["".join(row) for row in np.array(list(letters))[codes]]), lineages


def hold_out(sequences, lineages):
    """A family, three genera, some species and some single sequences become queries."""
    rows = np.arange(len(sequences))
    held = (rows < 48) | (rows // 12 % 10 == 9) | (rows // 3 % 9 == 0) | (rows % 12 == 4)
    truth = np.where(np.isin(lineages[held], lineages[~held]), lineages[held], builtin.NOVEL)
    return SimpleNamespace(
        references=sequences[~held].tolist(),
        lineages=lineages[~held],
        queries=sequences[held].tolist(),
        truth=truth,
    )


@pytest.fixture(scope="session")
def library():
    return hold_out(*simulate())


@pytest.fixture(scope="session")
def proteins():
    return hold_out(*simulate("ACDEFGHIKLMNPQRSTVWY", 200))


@pytest.fixture(scope="session")
def novelty(library):
    return builtin.train("novelty", library.references, library.lineages)


@pytest.fixture(scope="session")
def files(library, tmp_path_factory):
    folder = tmp_path_factory.mktemp("classify")
    names = [
        ",".join(f"{rank[0]}:Taxon{id}" for rank, id in zip(RANKS, row, strict=True))
        for row in library.lineages
    ]
    records = zip(names, library.references, strict=True)
    (folder / "reference.fasta").write_text(
        "".join(f">r{i};tax={n}\n{s}\n" for i, (n, s) in enumerate(records))
    )
    (folder / "reads.fasta").write_text("".join(f">q{i}\n{s}\n" for i, s in enumerate(library.queries)))
    return SimpleNamespace(reference=folder / "reference.fasta", reads=folder / "reads.fasta")


@pytest.fixture(scope="session")
def saved(files, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    return folder, taxbench.classify(files.reads, files.reference, save_model=folder)
