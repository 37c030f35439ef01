"""Random forests on k-mer counts. scikit-learn grows them; they are kept and applied as plain arrays."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from taxbench.classifiers.builtin.model import NO_CALL, Baseline, Guess
from taxbench.common.errors import TaxbenchError
from taxbench.sequences.compiling import compiled
from taxbench.sequences.kmers import Packed, choose_k, count_kmers, kmer_space, spell
from taxbench.sequences.strands import orient, pack_queries

MAX_CLASSES = 100
GRID = {"max_features": ["sqrt", "log2"], "max_depth": [None, 30], "min_samples_leaf": [1, 3]}
NODE = np.dtype([("kmer", "i4"), ("most", "f4"), ("left", "i4"), ("right", "i4"), ("vote", "i4")])


class RandomForest(Baseline):
    """One forest down to the lowest rank with at most 100 taxa, then one inside each of those, and so on.

    A single forest keeps a count per class at every node: gigabytes a tree for 11,000 species.
    """

    def fit(
        self,
        packed: Packed,
        lineages: np.ndarray,
        *,
        k: int | None = None,
        trees: int = 100,
        grid_search: bool = False,
        seed: int = 0,
    ) -> None:
        from scipy.sparse import csr_array

        k = choose_k(k, self.alphabet)
        strand = orient(packed, self.alphabet)
        values, columns, starts = count_kmers(packed, k, self.alphabet)
        shape = (len(lineages), kmer_space(k, self.alphabet))
        counts = csr_array((values, columns, starts.astype(np.int32)), shape=shape)
        self.details = {"k": k, "trees": trees, "seed": seed, "parameters": {}}
        self.arrays = self._grow(counts, lineages, grid_search) | {"strand": strand}

    def _grow(self, counts: Any, lineages: np.ndarray, grid_search: bool) -> dict[str, np.ndarray]:
        """Forests and their classes, each numbered in one list. A class may lead to a further forest."""
        waiting = [np.arange(len(lineages))]
        roots: list[list[int]] = []
        classes: list[np.ndarray] = []
        nodes, onward = [], []
        size = 0
        for rows in waiting:
            names, labels = _classes(lineages[rows])
            kmers = np.union1d(counts[rows].indices, [0])  # those that occur, and never none
            forest = self._fit_forest(counts[rows][:, kmers], labels, not roots, grid_search)
            if not roots:
                self._describe(forest, labels, kmers, int((names >= 0).sum(axis=1).max()))
            roots.append([])
            for tree in forest.estimators_:
                roots[-1].append(size)
                nodes.append(_flatten(tree.tree_, kmers, size, len(classes)))
                size += len(nodes[-1])
            for label, name in enumerate(names):
                members = rows[labels == label]
                settled = (lineages[members] == lineages[members[0]]).all()
                classes.append(lineages[members[0]] if settled else name)
                onward.append(-1 if settled else len(waiting))
                if not settled:
                    waiting.append(members)
        return {
            "nodes": np.concatenate(nodes),
            "roots": np.array(roots),
            "classes": np.array(classes),
            "onward": np.array(onward),
        }

    def _fit_forest(self, counts: Any, labels: np.ndarray, first: bool, grid_search: bool) -> Any:
        from sklearn.ensemble import RandomForestClassifier
        from sklearn.model_selection import GridSearchCV, KFold

        seed = self.details["seed"]
        threads = self.threads if len(labels) > 200 else 1  # a small forest is all overhead
        forest = RandomForestClassifier(self.details["trees"], random_state=seed, n_jobs=threads)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)  # about rare classes, which every library has
            if first and grid_search and len(labels) >= 3:
                search = GridSearchCV(forest, GRID, cv=KFold(3, shuffle=True, random_state=seed), refit=False)
                self.details["parameters"] = search.fit(counts, labels).best_params_
                self.details["grid_search_accuracy"] = float(search.best_score_)
            return forest.set_params(**self.details["parameters"], oob_score=first).fit(counts, labels)

    def _describe(self, forest: Any, labels: np.ndarray, kmers: np.ndarray, depth: int) -> None:
        """Record what the first forest found. It tells lineages apart down to rank number `depth`."""
        votes, importance = forest.oob_decision_function_, forest.feature_importances_
        right = (votes.argmax(axis=1) == labels)[votes.sum(axis=1) > 0]
        self.details |= {
            "first_forest_depth": depth,
            "out_of_bag_error": float(1 - right.mean()) if len(right) else None,
            "informative_kmers": {
                spell(int(kmers[i]), self.details["k"], self.alphabet): float(importance[i])
                for i in np.argsort(-importance, kind="stable")[:20]
            },
        }

    def classify_batch(self, sequences: Sequence[str]) -> Guess:
        packed = pack_queries(sequences, self.alphabet, self.arrays["strand"])
        counts = count_kmers(packed, self.details["k"], self.alphabet)
        shape = (len(sequences), self.arrays["classes"].shape[1])
        guess = Guess(np.full(shape, NO_CALL, np.int32), np.full(shape, np.nan))
        forests = (self.arrays[name] for name in ("nodes", "roots", "classes", "onward"))
        _vote(*counts, kmer_space(self.details["k"], self.alphabet), *forests, *guess)
        return guess


def _classes(lineages: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The lineages cut at the lowest rank that leaves few enough, though more than one; and each row's."""
    chosen = None
    for depth in range(1, lineages.shape[1] + 1):
        cut = np.where(np.arange(lineages.shape[1]) < depth, lineages, NO_CALL)
        names, labels = np.unique(cut, axis=0, return_inverse=True)
        if chosen and len(chosen[0]) > 1 and len(names) > MAX_CLASSES:
            break
        chosen = names, labels
    assert chosen
    if len(chosen[0]) * len(lineages) > 50_000_000:
        raise TaxbenchError(
            f"random-forest cannot tell {len(chosen[0]):,} taxa under one parent apart in reasonable memory. "
            "Give the reference its higher ranks, or choose another classifier."
        )
    return chosen


def _flatten(tree: Any, kmers: np.ndarray, first_node: int, first_class: int) -> np.ndarray:
    nodes = np.zeros(tree.node_count, NODE)
    nodes["kmer"] = np.where(tree.children_left < 0, -1, kmers[tree.feature.clip(0)])
    nodes["most"] = tree.threshold
    nodes["left"] = tree.children_left + first_node
    nodes["right"] = tree.children_right + first_node
    nodes["vote"] = tree.value[:, 0].argmax(axis=1) + first_class
    return nodes


@compiled
def _vote(
    values: np.ndarray,
    columns: np.ndarray,
    starts: np.ndarray,
    space: int,
    nodes: np.ndarray,
    roots: np.ndarray,
    classes: np.ndarray,
    onward: np.ndarray,
    taxa: np.ndarray,
    confidence: np.ndarray,
) -> None:
    """A taxon's confidence is its share of the trees' votes, times that of the forests above."""
    counts = np.zeros(space, np.float32)
    votes = np.zeros(roots.shape[1], np.int64)
    for query in range(len(taxa)):
        entries = slice(starts[query], starts[query + 1])
        counts[columns[entries]] = values[entries]
        forest = 0 if len(columns[entries]) else -1
        above, rank = 1.0, 0
        while forest >= 0:
            for tree in range(len(votes)):
                node = nodes[roots[forest, tree]]
                while node.kmer >= 0:
                    node = nodes[node.left if counts[node.kmer] <= node.most else node.right]
                votes[tree] = node.vote
            winner = votes.min() + np.bincount(votes - votes.min()).argmax()
            while rank < taxa.shape[1] and classes[winner, rank] >= 0:
                taxa[query, rank] = classes[winner, rank]
                confidence[query, rank] = above * (classes[votes, rank] == taxa[query, rank]).mean()
                rank += 1
            above *= (votes == winner).mean()
            forest = onward[winner]
        counts[columns[entries]] = 0
