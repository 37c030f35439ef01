"""Each sequence's nearest references by percent identity: shortlisted by k-mers, and then aligned."""

import os
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from taxbench.sequences.alphabets import LETTERS
from taxbench.sequences.batches import in_batches
from taxbench.sequences.identity import best_identities
from taxbench.sequences.index import build_index
from taxbench.sequences.kmers import Packed, count_kmers
from taxbench.sequences.search import Search
from taxbench.sequences.strands import pack_queries, pack_references

K = {"nt": 10, "aa": 4}
HOPELESS = 0.3  # a reference with less than this of the best one's k-mers is not aligned
BATCH, MAX_THREADS = 1_024, 8


class Effort(NamedTuple):
    """A round of the search, for the queries whose best identity so far is `below` this."""

    below: float
    votes: int  # that the query's rarest k-mers cast for their holders
    spare: int  # how many more references are aligned than are wanted


FOR_SEVERAL = [Effort(101, 3_000, 5), Effort(93, 60_000, 16)]
FOR_THE_NEAREST = [Effort(101, 3_000, 2), Effort(99.5, 1_000_000, 40)]


class Nearest(NamedTuple):
    """Queries x places, best first. `rows` is -1 where there is no hit, and `identity` is then 0."""

    rows: np.ndarray
    identity: np.ndarray


class Neighbours:
    """An index of references, on either strand."""

    def __init__(self, sequences: pd.Series, alphabet: str) -> None:
        self.alphabet, self.k, self.base = alphabet, K[alphabet], len(LETTERS[alphabet])
        self.threads = min(os.cpu_count() or 1, MAX_THREADS)
        self.codes, self.distinct = pd.factorize(sequences)
        self.packed, self.strand = pack_references(sequences.fillna(""), alphabet)
        self.by_kmers = Search(build_index(self.packed, self.k, self.base, self.threads), len(sequences))

    def search(
        self,
        sequences: Sequence[str],
        *,
        hidden: np.ndarray | None = None,
        itself: np.ndarray | None = None,
        places: int = 3,
    ) -> Nearest:
        """The nearest references of each sequence, but not the `hidden` ones or the row that is `itself`."""
        lengths = self.packed.lengths().astype(np.float32)
        if hidden is not None:
            lengths[hidden] = 0
        skipped = np.zeros((len(sequences), 2), np.int32)
        if itself is not None:
            skipped[:] = itself[:, None] + [0, 1]

        def work(batch: slice) -> Nearest:
            queries = pack_queries(sequences[batch], self.alphabet, self.strand)
            shape = batch.stop - batch.start, places
            found = Nearest(np.full(shape, -1, np.int32), np.zeros(shape))
            for effort in FOR_THE_NEAREST if places == 1 else FOR_SEVERAL:
                far = np.flatnonzero(found.identity[:, 0] < effort.below)
                rows, identity = self._round(queries.take(far), skipped[batch][far], lengths, places, effort)
                better = identity[:, 0] >= found.identity[far, 0]
                found.rows[far[better]], found.identity[far[better]] = rows[better], identity[better]
            return found

        parts = in_batches(work, len(sequences), BATCH, self.threads, "Nearest references")
        return Nearest(*map(np.concatenate, zip(*parts, strict=True)))

    def nearest(self, sequences: pd.Series, hidden: np.ndarray) -> np.ndarray:
        """Each sequence's identity to the nearest reference that is not hidden."""
        codes, distinct = pd.factorize(sequences)
        identity = np.full(len(distinct), 100.0)
        same = self.distinct.get_indexer(distinct)
        sought = (same < 0) | ~np.isin(same, self.codes[~hidden])
        identity[sought] = self.search(distinct[sought].tolist(), hidden=hidden, places=1).identity[:, 0]
        return np.append(identity, np.nan)[codes]

    def nearest_by_fold(self, sequences: pd.Series, fold: np.ndarray, hidden: np.ndarray) -> pd.Series:
        """The same for queries in folds from 1, where `hidden` has a row for each. Fold 0 is not searched."""
        identity = np.full(len(sequences), np.nan)
        for number in np.unique(fold[fold > 0]):
            identity[fold == number] = self.nearest(sequences[fold == number], hidden[number - 1])
        return pd.Series(identity, sequences.index)

    def _round(
        self, queries: Packed, skipped: np.ndarray, lengths: np.ndarray, places: int, effort: Effort
    ) -> Nearest:
        votes = effort.votes * len(lengths) // max(int((lengths > 0).sum()), 1)  # the hidden waste theirs
        kmers = self.by_kmers.rarest(count_kmers(queries, self.k, self.alphabet), votes)
        both = queries.lengths().astype(np.float32), lengths
        rows, shared = self.by_kmers.shortlist(kmers, places + effort.spare, hidden=skipped, lengths=both)
        rows[shared < HOPELESS * shared[:, [places - 1]]] = -1
        place = np.full(self.base**self.k + 1, -1, np.int32)
        identity = best_identities(queries, self.packed, rows, self.k, self.base, places, place).round(2)
        order = np.argsort(-identity, axis=1, kind="stable")[:, :places]
        return Nearest(np.take_along_axis(rows, order, 1), np.take_along_axis(identity, order, 1))
