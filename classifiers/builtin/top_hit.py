"""The nearest reference by shared k-mers."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np

from taxbench.classifiers.builtin.model import NO_CALL, Baseline, Guess
from taxbench.sequences.alphabets import LETTERS
from taxbench.sequences.index import PIECE, KmerIndex, build_index, count_distinct, empty_index
from taxbench.sequences.kmers import Packed, choose_k, count_kmers
from taxbench.sequences.search import Search
from taxbench.sequences.strands import orient, pack_queries


class TopHit(Baseline):
    """The reference that shares most distinct k-mers; of equals, the one with fewest others."""

    def fit(self, packed: Packed, lineages: np.ndarray, *, k: int | None = None) -> None:
        k, base = choose_k(k, self.alphabet), len(LETTERS[self.alphabet])
        strand = orient(packed, self.alphabet)
        order = np.argsort(count_distinct(packed, k, base), kind="stable")  # the search prefers earlier rows
        packed = packed.keep(order)
        index = build_index(packed, k, base, self.threads)
        self.arrays = index._asdict() | {"lineages": lineages[order], "strand": strand}
        self.details = {"k": k}

    def classify_batch(self, sequences: Sequence[str]) -> Guess:
        packed = pack_queries(sequences, self.alphabet, self.arrays["strand"])
        lineages = self.arrays["lineages"]
        search = Search(KmerIndex(*(self.arrays[name] for name in KmerIndex._fields)), len(lineages))
        rows = search.shortlist(count_kmers(packed, self.details["k"], self.alphabet), places=1).rows
        taxa = np.where(rows < 0, NO_CALL, lineages[rows[:, 0]])
        return Guess(taxa, np.full(taxa.shape, np.nan))

    @classmethod
    def load(cls, folder: Path, threads: int) -> Self:
        model = super().load(folder, threads)
        if "sizes" in model.arrays:
            model.arrays = _from_format_1(model.arrays)
        return model


def _from_format_1(arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """It had a sparse table of references x k-mers, column by column."""
    from scipy.sparse import csc_array

    order = np.argsort(arrays["sizes"], kind="stable")
    shape = len(order), len(arrays["starts"]) - 1
    table = csc_array((arrays["values"], arrays["columns"], arrays["starts"]), shape)
    pieces = [table[order[first : first + PIECE]] for first in range(0, len(order), PIECE)]
    index = empty_index(np.array([np.diff(piece.indptr) for piece in pieces]), len(order), common_share=1)
    index.holders[:] = np.concatenate([piece.indices for piece in pieces])
    return index._asdict() | {"lineages": arrays["lineages"][order], "strand": arrays["strand"]}
