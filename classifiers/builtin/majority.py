"""A floor for a leaderboard: the same answer to every query."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from taxbench.classifiers.builtin.model import NO_CALL, Baseline, Guess

if TYPE_CHECKING:
    from taxbench.sequences.kmers import Packed


class Majority(Baseline):
    """The commonest top taxon, its commonest child, and so on. Confidence is the share of the reference."""

    def fit(self, packed: "Packed", lineages: np.ndarray) -> None:
        taxa = np.full(lineages.shape[1], NO_CALL, np.int32)
        shares = np.full(lineages.shape[1], np.nan)
        inside = np.ones(len(lineages), bool)
        for rank, column in enumerate(lineages.T):
            names, sizes = np.unique(column[inside & (column >= 0)], return_counts=True)
            if not len(names):
                break
            taxa[rank], shares[rank] = names[sizes.argmax()], sizes.max() / len(lineages)
            inside = column == taxa[rank]
        self.arrays = {"taxa": taxa, "shares": shares}

    def classify_batch(self, sequences: Sequence[str]) -> Guess:
        return Guess(*(np.tile(self.arrays[name], (len(sequences), 1)) for name in ("taxa", "shares")))
