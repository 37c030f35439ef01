"""A library cut to the reads' region, dereplicated and filtered, with what was left out and why."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from taxbench.benchmarks.audit.search import suspects
from taxbench.benchmarks.filters import Filters, Sifting, apply_filters
from taxbench.benchmarks.prepare.cutting import cut_library
from taxbench.common.printable import Printable
from taxbench.common.wording import counted
from taxbench.ingest.references.checklist import Checklist
from taxbench.ingest.references.library import Library
from taxbench.sequences.neighbours import Neighbours
from taxbench.sequences.primers import Primers, parse_primers

log = logging.getLogger("taxbench")


@dataclass
class PreparedLibrary(Printable):
    """`left_out` has the `id` and `reason` of each record lost. `region` says how the rest were cut."""

    library: Library
    left_out: pd.DataFrame
    region: str

    def __str__(self) -> str:
        reasons = self.left_out["reason"].value_counts(sort=False)
        lines = [f"{self.library.file}: {counted(len(self.library), 'reference')} kept.", self.region]
        return "\n".join([*lines, *(f"Left out {count:,}: {reason}." for reason, count in reasons.items())])

    def findings(self, rows: np.ndarray | None = None) -> pd.DataFrame:
        """The `id`, `finding` and `detail` of likely mislabels and off-target records, of `rows` or all."""
        records = self.library.records
        found = suspects(self.library, Neighbours(records["sequence"], self.library.alphabet), rows)
        return found.assign(id=records["id"].array[found["ref_no"].to_numpy()])[["id", "finding", "detail"]]


def prepare_library(
    library: Library,
    *,
    reads: Sequence[str] | None = None,
    primers: str | Primers | None = None,
    checklist: Checklist | None = None,
    dereplicate: bool = True,
    filters: Filters | None = None,
) -> PreparedLibrary:
    """Cut a library to the `primers`, or else to where the `reads` align, and limit it to a `checklist`.

    Lengths and copies are those of the cut sequences. Reads of another marker, or that still have their
    primers, are refused.
    """
    sifting = Sifting(library)
    sifting.remove("no sequence", library.records["sequence"].fillna("") == "")
    pair = parse_primers(primers) if isinstance(primers, str) else primers
    sequences, how = cut_library(sifting.library, pair, reads)
    log.info(how)
    sifting.library = replace(sifting.library, records=sifting.library.records.assign(sequence=sequences))
    sifting.remove("does not cover the region", sequences.isna())
    if checklist:
        sifting.remove("not on the checklist", ~checklist.marks(sifting.library))
    apply_filters(sifting, replace(filters or Filters(), dereplicate=dereplicate))
    return PreparedLibrary(sifting.library, sifting.left_out, how)
