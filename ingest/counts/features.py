"""A feature table as its file has it, and how its labels are found among the reads."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from taxbench.ingest.text.ids import find_ids


class FeatureTable(NamedTuple):
    """`values` has a row for each of its `features`."""

    features: pd.Index
    samples: pd.Index
    values: csr_array


class ReadFinder:
    """Finds reads by their ID, with or without a size or a description, or else by their sequence."""

    def __init__(self, ids: pd.Index, sequences: Sequence[str] | None) -> None:
        self.ids = ids.astype("str")
        written = pd.Series(pd.array([] if sequences is None else sequences, dtype="str")).str.upper()
        self.sequences = written.drop_duplicates()

    def __call__(self, labels: pd.Index) -> np.ndarray:
        """The position of each label among the reads, or -1."""
        found = find_ids(labels, self.ids)
        by_sequence = pd.Index(self.sequences).get_indexer(labels[found < 0].str.upper())
        found[found < 0] = np.append(self.sequences.index, -1)[by_sequence]
        return found

    def matches(self, labels: pd.Index) -> int:
        return int((self(labels.unique()) >= 0).sum())
