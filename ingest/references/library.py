"""What every reference reader gives: labelled records, with or without sequences."""

import hashlib
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from taxbench.registry.errors import InputError


@dataclass
class Library:
    """Three tables with the same rows, numbered from 0.

    `records` has `id`, `line`, `weight` (the `;size=`, or 1) and `sequence` (missing if there is none).
    `names` has a column of tidy names per rank, highest first. `metadata` has any other columns, as text.
    """

    file: str
    records: pd.DataFrame
    names: pd.DataFrame
    metadata: pd.DataFrame
    alphabet: str = "nt"
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.records)

    @property
    def ranks(self) -> list[str]:
        return list(self.names.columns)

    def take(self, rows: np.ndarray) -> "Library":
        """Some of the records, by position or by mask."""
        records, names, metadata = (
            table.iloc[rows].reset_index(drop=True) for table in (self.records, self.names, self.metadata)
        )
        return replace(self, records=records, names=names, metadata=metadata)


def without_repeats(library: Library) -> Library:
    """Drop exact repeats of a record, and refuse an ID that stands for different records."""
    records = library.records
    repeated = records["id"].duplicated(keep=False)
    if not repeated.any():
        return library
    whole = pd.concat(
        [records.loc[repeated, ["id", "sequence"]], library.names[repeated]], axis=1, ignore_index=True
    )
    copies = whole.duplicated()
    distinct = records.loc[copies.index[~copies]]
    conflicts = distinct[distinct["id"].duplicated(keep=False)].groupby("id", sort=False)["line"].agg(list)
    if len(conflicts):
        listed = "; ".join(
            f'"{id}" (lines {", ".join(map(str, lines))})' for id, lines in conflicts.head(20).items()
        )
        cause = f"{len(conflicts):,} IDs stand for more than one sequence or lineage: {listed}."
        raise InputError(library.file, conflicts.iloc[0][1], cause, "Give each record its own ID.")
    kept = library.take(~records["id"].duplicated().to_numpy())
    return replace(kept, notes=[*library.notes, f"{library.file}: dropped {copies.sum():,} exact repeats."])


def checksum(*tables: pd.DataFrame) -> str:
    """A SHA-256 of the cells, in order, which does not depend on how their file was saved."""
    digest = hashlib.sha256()
    for table in tables:
        for _, column in table.items():
            for start in range(0, len(column), 1 << 16):
                cells = column.iloc[start : start + (1 << 16)].astype("str").fillna("")
                digest.update(("\n".join(cells.tolist()) + "\n").encode())
    return digest.hexdigest()
