"""Many lineages as one run of items: their names, end to end."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from taxbench.common.errors import InputError
from taxbench.taxonomy.names import column_keys, tidy_names
from taxbench.taxonomy.signs import Path
from taxbench.taxonomy.spelling import ROOTS, name_key
from taxbench.taxonomy.taxa import Taxonomy

MAX_NAMES = 100  # in one lineage. NCBI's longest have about forty.


@dataclass
class Items:
    """Each item's lineage (`rows`, ascending), line and name as written, and whether it is a novel call.

    The parser adds to `notes` what it decided.
    """

    file: str
    rows: np.ndarray
    lines: np.ndarray
    names: pd.Categorical
    novel: np.ndarray
    notes: list[str] = field(default_factory=list)

    @cached_property
    def keys(self) -> np.ndarray:
        """The key of each distinct text, which is empty for no name."""
        return np.array(list(map(name_key, self.names.categories.tolist())), object)

    @property
    def is_name(self) -> np.ndarray:
        return self.keys != ""

    @cached_property
    def positions(self) -> np.ndarray:
        """Each item's place in its lineage, from 0, with -1 for the root nodes that open it."""
        index = np.arange(len(self.rows), dtype=np.int32)
        # CREST4 opens with `meta`. With a capital, that is a genus of spiders.
        is_root = pd.Index(self.keys, object).isin(ROOTS) | (self.names.categories == "meta")
        inner = ~is_root[self.names.codes]
        first = np.full(self.rows[-1] + 1, len(index), np.int32)
        np.minimum.at(first, self.rows[inner], index[inner])
        positions = (index - first[self.rows]).clip(-1)
        if positions.max() >= MAX_NAMES:
            raise self.error(positions.argmax(), f"the lineage has more than {MAX_NAMES} names.", "Check it.")
        return positions.astype(np.int16)

    @cached_property
    def named(self) -> np.ndarray:
        """Whether each item names a taxon."""
        return self.is_name[self.names.codes] & (self.positions >= 0) & ~self.novel

    def paths(self, chosen: np.ndarray) -> list[Path]:
        """The texts of the chosen items, lineage by lineage."""
        texts = np.array(self.names.categories.tolist(), object)[self.names.codes[chosen]].tolist()
        return grouped(texts, self.rows[chosen])

    def all_paths(self) -> list[Path]:
        """The texts of every lineage, without its root."""
        below = self.positions >= 0
        paths = dict(zip(pd.unique(self.rows[below]).tolist(), self.paths(below), strict=True))
        return [paths.get(row, ()) for row in range(self.rows[-1] + 1)]

    def in_lineages_of(self, marked: np.ndarray) -> np.ndarray:
        """Whether each item is below the root of a lineage that has a marked item."""
        chosen = np.zeros(self.rows[-1] + 1, bool)
        chosen[self.rows[marked]] = True
        return chosen[self.rows] & (self.positions >= 0)

    def rename(self, names: Sequence[str]) -> None:
        """Write each distinct text in another way."""
        codes, distinct = pd.factorize(pd.Index(names, dtype="str"))
        if not distinct.equals(self.names.categories):
            self.names = pd.Categorical.from_codes(codes[self.names.codes], distinct)
            del self.keys

    def error(self, item: int | np.integer, cause: str, advice: str) -> InputError:
        return InputError(self.file, self.lines[item], cause, advice)


def grouped(values: list, rows: np.ndarray) -> list[tuple]:
    """The values of each row in turn."""
    ends = [*(np.flatnonzero(np.diff(rows)) + 1).tolist(), len(rows)] if values else []
    return [tuple(values[start:end]) for start, end in zip([0, *ends], ends, strict=False)]


def known_depths(names: pd.Index, taxonomy: Taxonomy) -> np.ndarray:
    """Whether the taxonomy has each of these written names (a row) at each rank (a column)."""
    tidy = tidy_names(pd.DataFrame({"name": names}))["name"]
    keys = [*column_keys(tidy), ""]
    return np.column_stack([[key in known for key in keys] for known in taxonomy.by_key])[tidy.cat.codes]
