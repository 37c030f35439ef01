"""What every reference reader gives: labelled records, with or without sequences."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from taxbench.common.errors import InputError
from taxbench.common.paths import PathLike
from taxbench.ingest.formats import Format
from taxbench.ingest.references.rank_files import RankFile
from taxbench.ingest.text.source import Source
from taxbench.taxonomy.names import Spellings

LISTED = 25


@dataclass(frozen=True)
class Request:
    """How to read one library. Readers add to `notes` what they decided or left out."""

    ranks: Sequence[str] = ()
    keep_gaps: bool = False
    taxdump: PathLike | None = None
    marker: str | None = None
    bold_marker: str | None = None
    rank_file: RankFile | None = None
    notes: list[str] = field(default_factory=list)
    spellings: Spellings = field(default_factory=dict)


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
    spellings: Spellings = field(default_factory=dict)  # of each name, those in another case

    def __len__(self) -> int:
        return len(self.records)

    @property
    def ranks(self) -> list[str]:
        return list(self.names.columns)

    def take(self, rows: np.ndarray) -> "Library":
        """Some of the records, by position or by mask."""
        index = pd.RangeIndex(len(self.records.index[rows]))
        # Column by column, since a table's own `take` first joins Arrow's chunks in another copy.
        records, names, metadata = (
            pd.DataFrame({key: cells.array[rows] for key, cells in table.items()}, index=index, copy=False)
            for table in (self.records, self.names, self.metadata)
        )
        return replace(self, records=records, names=names, metadata=metadata)


LibraryFormat = Format[Callable[[Source, Request], Library]]


def without_repeats(library: Library) -> Library:
    """Drop exact repeats, refuse an ID with two lineages, and number the further sequences of one ID."""
    repeated = library.records["id"].duplicated(keep=False).to_numpy()
    if not repeated.any():
        return library
    suspects = library.take(repeated)
    records = suspects.records
    relabelled = records[~pd.concat([records["id"], suspects.names], axis=1).duplicated()]
    if (again := relabelled["id"].duplicated()).any():
        cause = f"{_conflicts(relabelled, 'lineage')}."
        raise InputError(
            library.file, relabelled["line"][again].iloc[0], cause, "Give each record its own ID."
        )
    copies = records.duplicated(["id", "sequence"]).to_numpy()
    notes = list(library.notes)
    if copies.any():
        notes.append(f"{library.file}: dropped {copies.sum():,} exact repeats.")
        library = library.take(~np.isin(np.arange(len(library)), np.flatnonzero(repeated)[copies]))
    if records["id"][~copies].duplicated().any():
        listed = _conflicts(records[~copies], "sequence")
        notes.append(
            f"{library.file}: {listed}. Their lineages agree, so all are kept, as ID, ID_2 and so on."
        )
        library = replace(library, records=library.records.assign(id=_numbered(library.records["id"])))
    return replace(library, notes=notes)


def _conflicts(records: pd.DataFrame, what: str) -> str:
    shared = records[records["id"].duplicated(keep=False)]
    ids = shared["id"].unique()
    lines = shared[shared["id"].isin(ids[:LISTED])].groupby("id", sort=False)["line"]
    listed = "; ".join(f'"{id}" (lines {", ".join(map(str, each.head(5)))})' for id, each in lines)
    count = "an ID has" if len(ids) == 1 else f"{len(ids):,} IDs have"
    return f"{count} more than one {what}: {listed}{'; and more' if len(ids) > LISTED else ''}"


def _numbered(ids: pd.Series) -> pd.Series:
    again = ids.duplicated()
    numbered = ids[again] + "_" + (ids[again].groupby(ids[again]).cumcount() + 2).astype("str")
    while (taken := numbered.isin(ids) | numbered.duplicated()).any():
        numbered[taken] += "_2"
    return ids.mask(again, numbered)


def checksum(*tables: pd.DataFrame) -> str:
    """A SHA-256 of the cells, in order, which does not depend on how their file was saved."""
    digest = hashlib.sha256()
    for table in tables:
        for _, column in table.items():
            for start in range(0, len(column), 1 << 16):
                cells = column.iloc[start : start + (1 << 16)].astype("str").fillna("")
                digest.update(("\n".join(cells.tolist()) + "\n").encode())
    return digest.hexdigest()
