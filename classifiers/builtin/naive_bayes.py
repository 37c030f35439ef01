"""Multinomial naive Bayes on k-mer counts."""

from collections.abc import Sequence

import numpy as np

from taxbench.classifiers.builtin.model import NO_CALL, Baseline, Guess
from taxbench.sequences.compiling import compiled
from taxbench.sequences.kmers import Counts, Packed, choose_k, count_kmers, kmer_space
from taxbench.sequences.strands import orient, pack_queries


class NaiveBayes(Baseline):
    """scikit-learn's MultinomialNB with a class per lineage, kept sparse.

    Its dense table would take 6 GB for 11,000 species. Here a k-mer that a class lacks costs that class
    a constant, and only the k-mers that it has are stored.
    """

    batch_size = 64

    def fit(self, packed: Packed, lineages: np.ndarray, *, k: int | None = None, alpha: float = 0.1) -> None:
        from scipy.sparse import csr_array

        k = choose_k(k, self.alphabet)
        space = kmer_space(k, self.alphabet)
        strand = orient(packed, self.alphabet)
        counts = csr_array(count_kmers(packed, k, self.alphabet), shape=(len(lineages), space))
        classes, labels, sizes = np.unique(lineages, axis=0, return_inverse=True, return_counts=True)
        members = csr_array((np.ones(len(labels), np.float32), (labels, np.arange(len(labels)))))
        totals = (members @ counts).tocsc()
        self.arrays = {
            "values": np.log1p(totals.data / alpha),
            "columns": totals.indices.astype(np.int32),
            "starts": totals.indptr.astype(np.int64),
            "unseen": np.log(alpha / (totals.sum(axis=1, dtype=np.float64) + alpha * space)),
            "prior": np.log(sizes / sizes.sum()),
            "classes": classes,
            "strand": strand,
        }
        self.details = {"k": k, "alpha": alpha}

    def classify_batch(self, sequences: Sequence[str]) -> Guess:
        packed = pack_queries(sequences, self.alphabet, self.arrays["strand"])
        counts = count_kmers(packed, self.details["k"], self.alphabet)
        classes = self.arrays["classes"]
        lengths = np.bincount(counts.rows(), counts.values, len(sequences))
        score = np.zeros((len(sequences), len(classes)))
        _add_product(counts, Counts(*(self.arrays[name] for name in Counts._fields)), score)
        score += np.outer(lengths, self.arrays["unseen"]) + self.arrays["prior"]
        posterior = np.exp(score - score.max(axis=1, keepdims=True))
        posterior /= posterior.sum(axis=1, keepdims=True)
        taxa = classes[score.argmax(axis=1)]
        taxa[lengths == 0] = NO_CALL
        inside = [
            (posterior * (column == called[:, None])).sum(axis=1)
            for column, called in zip(classes.T, taxa.T, strict=True)
        ]
        return Guess(taxa, np.where(taxa == NO_CALL, np.nan, np.column_stack(inside).clip(max=1)))


@compiled
def _add_product(left: Counts, right: Counts, product: np.ndarray) -> None:
    """Multiply two sparse tables into a dense one. scipy's product is sparse, and takes twice as long."""
    for row in range(len(product)):
        sums = product[row]
        for entry in range(left.starts[row], left.starts[row + 1]):
            first, last = right.starts[left.columns[entry]], right.starts[left.columns[entry] + 1]
            factor, targets, terms = left.values[entry], right.columns[first:last], right.values[first:last]
            for i in range(len(targets)):
                sums[np.uint32(targets[i])] += factor * terms[i]
