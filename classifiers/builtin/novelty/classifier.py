"""Learning the odds of each step down the taxonomy, and choosing where to stop."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from taxbench.classifiers.builtin.model import NO_CALL, NOVEL, Guess, Model
from taxbench.classifiers.builtin.novelty.evidence import RIVALS, gather
from taxbench.classifiers.builtin.novelty.network import Network, fit_network
from taxbench.classifiers.builtin.novelty.practice import Practice, practise
from taxbench.classifiers.builtin.novelty.references import Matches, References
from taxbench.sequences.alphabets import LETTERS
from taxbench.sequences.batches import in_batches
from taxbench.sequences.index import KmerIndex, build_index
from taxbench.sequences.kmers import DEFAULT_K, Packed, count_kmers
from taxbench.sequences.strands import pack_queries, pack_references

# The outcomes of a step, after the rivals themselves.
ANOTHER_CHILD, NEW_CHILD = RIVALS, RIVALS + 1
FEWEST_PRACTICE, MOST_PRACTICE = 2_000, 20_000
LONGEST_READ = 20_000  # a longer one holds too many k-mers by chance to be searched, and gets no call
# Where the ranks stop above species, a right name at the last one is worth this many right novel calls.
LAST_NAME_WORTH = 3.0


class Novelty(Model):
    """Names a query as far down as is worth while, and calls it novel from there."""

    batch_size = 1024

    @cached_property
    def library(self) -> References:
        sequences = Packed(self.arrays["codes"], self.arrays["starts"])
        if "holders" not in self.arrays:
            k, base = DEFAULT_K[self.alphabet], len(LETTERS[self.alphabet])
            self.arrays |= build_index(sequences, k, base, self.threads)._asdict()
        index = KmerIndex(*(self.arrays[name] for name in KmerIndex._fields))
        return References(sequences, self.arrays["lineages"], self.alphabet, index, False)

    def fit(self, sequences: Sequence[str], lineages: np.ndarray, *, seed: int = 0) -> None:
        order = _lineage_order(sequences, lineages)
        packed, strand = pack_references([sequences[row] for row in order], self.alphabet)
        self.arrays = packed._asdict() | {"lineages": lineages[order], "strand": strand}
        count = min(max(20 * len(sequences), FEWEST_PRACTICE), MOST_PRACTICE)
        to_species = not self.ranks or "species" in self.ranks
        practice = practise(self.library, to_species, count, seed, self.threads)
        steps = in_batches(lambda rank: self._steps(practice, rank.start), lineages.shape[1], 1, self.threads)
        features, possible, outcomes = map(np.concatenate, zip(*steps, strict=True))
        self.arrays |= fit_network(features, possible, outcomes, seed)._asdict()
        self.details = {"seed": seed, "practice_queries": count, "to_species": to_species}

    def _steps(self, practice: Practice, depth: int) -> tuple[np.ndarray, ...]:
        """The evidence and the right outcome, for the practice queries whose parent at `depth` is known."""
        tree = self.library.tree
        rows = np.flatnonzero((practice.known >= depth) & tree.named[practice.source, depth + 1])
        source = practice.source[rows]
        features, rivals = gather(tree, practice.hits.select(rows), source, depth)
        right = (rivals >= 0) & (tree.first[rivals, depth + 1] == tree.first[source, depth + 1][:, None])
        outcomes = np.where(right.any(axis=1), right.argmax(axis=1), ANOTHER_CHILD)
        return features, _possible(rivals), np.where(practice.known[rows] == depth, NEW_CHILD, outcomes)

    def classify(self, sequences: Sequence[str]) -> Guess:
        _ = self.library  # built once, before the threads start
        return super().classify(sequences)

    def classify_batch(self, sequences: Sequence[str]) -> Guess:
        sequences = [sequence if len(sequence) <= LONGEST_READ else "" for sequence in sequences]
        queries = pack_queries(sequences, self.alphabet, self.arrays["strand"])
        hits = self.library.search(queries)
        last_name_worth = 1 if self.details["to_species"] else LAST_NAME_WORTH
        taxa, confidence = _stop(self._descend(hits), hits.by_chance(), last_name_worth)
        unreadable = np.diff(count_kmers(queries, DEFAULT_K[self.alphabet], self.alphabet).starts) == 0
        taxa[unreadable], confidence[unreadable] = NO_CALL, np.nan
        return Guess(taxa, confidence)

    def _descend(self, hits: Matches) -> tuple[np.ndarray, ...]:
        """The likeliest child at each rank, its probability given its parent, and that of a new child."""
        network = Network(*(self.arrays[name] for name in Network._fields))
        lineages, queries = self.library.lineages, np.arange(len(hits.span))
        parent, steps = np.zeros_like(queries), []
        for depth in range(lineages.shape[1]):
            features, rivals = gather(self.library.tree, hits, parent, depth)
            odds = network.predict(features, _possible(rivals))
            best = queries, odds[:, :RIVALS].argmax(axis=1)
            parent = rivals[best]
            steps.append((lineages[parent, depth], odds[best] * (parent >= 0), odds[:, NEW_CHILD]))
        return tuple(map(np.column_stack, zip(*steps, strict=True)))


def _stop(path: tuple[np.ndarray, ...], off_target: np.ndarray, last_name_worth: float) -> Guess:
    """Stop where most ranks are expected to be right. A lower rank counts for more than a higher one."""
    taxa, child, new = path
    ranks = np.arange(taxa.shape[1])
    worth = ranks + 1.0
    named = np.cumprod(child, axis=1, dtype=float)
    novel = np.pad(named[:, :-1], ((0, 0), (1, 0)), constant_values=1) * new
    expected = np.pad(np.cumsum(named * worth, axis=1), ((0, 0), (1, 0)))
    expected[:, -1] += named[:, -1] * worth[-1] * (last_name_worth - 1)
    expected[:, :-1] += novel * np.cumsum(worth[::-1])[::-1]
    stop = np.where(off_target, 0, expected.argmax(axis=1))[:, None]
    first_novel = np.take_along_axis(novel, stop.clip(max=ranks[-1]), axis=1)
    return Guess(np.where(ranks < stop, taxa, NOVEL), np.where(ranks < stop, named, first_novel))


def _possible(rivals: np.ndarray) -> np.ndarray:
    return np.pad(rivals >= 0, ((0, 0), (0, 2)), constant_values=True)


def _lineage_order(sequences: Sequence[str], lineages: np.ndarray) -> np.ndarray:
    """Sort by lineage, and taxa by their first sequence, so that the numbering of taxa has no effect."""
    alphabetical = np.array(sorted(range(len(sequences)), key=sequences.__getitem__))
    keys = []
    for column in lineages[alphabetical].T:
        _, first, taxon = np.unique(column, return_index=True, return_inverse=True)
        keys.append(first[taxon])
    return alphabetical[np.lexsort(keys[::-1])]
