"""One split against several references: world or local, and general or restricted to an amplicon."""

import logging
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from taxbench.benchmarks.filters import has_sequences
from taxbench.benchmarks.splits.designs import Split
from taxbench.common.errors import InputError
from taxbench.ingest.references.checklist import Checklist
from taxbench.ingest.references.library import Library
from taxbench.sequences.neighbours import Neighbours
from taxbench.sequences.primers import Primers

log = logging.getLogger("taxbench")

AMPLICON = "amplicon"


@dataclass
class ReferencePool:
    """The library that references are drawn from."""

    library: Library

    @property
    def sequences(self) -> pd.Series:
        if not has_sequences(self.library):
            raise InputError(self.library.file, None, "it has no sequences.", "Give a FASTA as --library.")
        return self.library.records["sequence"]

    @cached_property
    def neighbours(self) -> Neighbours:
        return Neighbours(self.sequences, self.library.alphabet)


@dataclass
class Sibling:
    """One benchmark of a split. Each of `reads` has a sequence for every record in that read set."""

    source: ReferencePool
    split: Split
    reads: dict[str, pd.Series]
    suffix: str = ""
    parameters: dict[str, Any] = field(default_factory=dict)
    identities: dict[str, pd.Series] = field(default_factory=dict)

    def __post_init__(self) -> None:
        file, split = self.source.library.file, self.split
        what = f"the {self.suffix[1:]} benchmark" if self.suffix else "the split"
        if not split.fold.any():
            raise InputError(
                file, None, f"{what} would have no queries.", "Use a larger library or another design."
            )
        if split.hidden.all(axis=1).any():
            raise InputError(
                file, None, f"{what} would leave a fold no reference.", "Hold out less of the library."
            )

    def measure(self) -> None:
        """Find each read's identity to the nearest reference of its fold."""
        if has_sequences(self.source.library):
            search, split = self.source.neighbours.nearest_by_fold, self.split
            self.identities = {
                name: search(reads, split.fold[reads.index], split.hidden)
                for name, reads in self.reads.items()
            }


def siblings(
    source: ReferencePool, split: Split, checklist: Checklist | None, primers: Primers | None
) -> Iterator[Sibling]:
    """The split's benchmarks. They share folds, so a query's whole sequence is never in its reference."""
    library = source.library
    local = checklist.marks(library) if checklist else None
    if local is not None:
        groups = pd.Series(np.where(local, "local", "foreign"))
        split = replace(split, groups=groups if split.groups is None else groups + ", " + split.groups)
    world = [Sibling(source, split, {"full": library.records["sequence"]})]
    if primers:
        amplicons = primers.cut(source.sequences, library.alphabet)
        log.info(f"The primers cut {len(amplicons):,} of {len(library):,} records.")
        world[0].reads[AMPLICON] = amplicons
        world[0].parameters = asdict(primers)
        uncut = ~library.records.index.isin(amplicons.index)
        restricted = ReferencePool(replace(library, records=library.records.assign(sequence=amplicons)))
        cut = Split(split.fold * ~uncut, split.hidden | uncut, split.groups)
        world.append(Sibling(restricted, cut, {AMPLICON: amplicons}, "-restricted", asdict(primers)))
    for sibling in world:
        yield sibling
        if checklist and local is not None:
            yield replace(
                sibling,
                split=replace(sibling.split, hidden=sibling.split.hidden | ~local),
                suffix=f"{sibling.suffix}-local",
                parameters=sibling.parameters | {"checklist": checklist.name},
            )
