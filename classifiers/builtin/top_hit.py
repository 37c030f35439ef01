"""The nearest reference by shared k-mers."""

from collections.abc import Sequence

import numpy as np

from taxbench.classifiers.builtin.model import NO_CALL, Guess, Model
from taxbench.sequences.kmers import Counts, choose_k, count_kmers, kmer_space
from taxbench.sequences.sparse import multiply, transpose
from taxbench.sequences.strands import pack_queries, pack_references


class TopHit(Model):
    """The reference that shares most distinct k-mers; of equals, the one with fewest others."""

    batch_size = 64

    def fit(self, sequences: Sequence[str], lineages: np.ndarray, *, k: int | None = None) -> None:
        k = choose_k(k, self.alphabet)
        packed, strand = pack_references(sequences, self.alphabet)
        counts = count_kmers(packed, k, self.alphabet)
        counts.values[:] = 1
        index = transpose(counts, kmer_space(k, self.alphabet))
        sizes = np.diff(counts.starts)
        self.arrays = index._asdict() | {"lineages": lineages, "sizes": sizes, "strand": strand}
        self.details = {"k": k}

    def classify_batch(self, sequences: Sequence[str]) -> Guess:
        packed = pack_queries(sequences, self.alphabet, self.arrays["strand"])
        counts = count_kmers(packed, self.details["k"], self.alphabet)
        counts.values[:] = 1
        sizes = self.arrays["sizes"]
        shared = multiply(counts, Counts(*(self.arrays[name] for name in Counts._fields)), len(sizes))
        taxa = self.arrays["lineages"][(shared + 1 / (sizes + 2)).argmax(axis=1)]
        taxa[~shared.any(axis=1)] = NO_CALL
        return Guess(taxa, np.full(taxa.shape, np.nan))
