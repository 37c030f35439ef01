"""Nearest identity beside an exhaustive search: `python perf/nearest.py [LIBRARY ...]`.

A third of each library's species are held out, and 500 of their sequences are compared with every
other record, by the same measure of identity. The default libraries are the real ones in ../shared.
"""

import sys
from pathlib import Path

import numpy as np

from taxbench.ingest.references import read_library
from taxbench.sequences.batches import in_batches
from taxbench.sequences.identity import best_identities
from taxbench.sequences.neighbours import Neighbours

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
LIBRARIES = [
    "its-yeasts/yeasts.fasta.gz",
    "coi-finbol-gbol/train.fasta.gz",
    "taxclass-its2-reference.fasta.gz",
    "plant-its2-bavaria/viridiplantae_bavaria_2015.fa.gz",
]
QUERIES = 500


def main(file: Path) -> None:
    library, random = read_library(file), np.random.default_rng(0)
    sequences, species = library.records["sequence"], library.names.iloc[:, -1].cat.codes.to_numpy()
    hidden = (random.random(species.max() + 2) < 1 / 3)[species]
    asked = random.permutation(np.flatnonzero(hidden))[:QUERIES]
    index, others = Neighbours(sequences, library.alphabet), np.flatnonzero(~hidden).astype(np.int32)

    def exhaustive(batch: slice) -> np.ndarray:
        rows, place = np.tile(others, (len(asked[batch]), 1)), np.full(index.base**index.k + 1, -1, np.int32)
        queries = index.packed.take(asked[batch])
        return best_identities(queries, index.packed, rows, index.k, index.base, 1, place).max(axis=1)

    best = np.concatenate(in_batches(exhaustive, len(asked), 50, index.threads))
    gaps = (best - index.nearest(sequences.iloc[asked], hidden))[best >= 90]
    print(f"{file.name}: {(gaps <= 0.5).sum()} of {len(gaps)} queries at 90% or more are within half a point")


if __name__ == "__main__":
    for each in sys.argv[1:] or [DATA / name for name in LIBRARIES]:
        main(Path(each))
