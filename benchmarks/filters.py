"""The records that a split or a prepared library leaves out."""

import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace

import numpy as np
import pandas as pd

from taxbench.benchmarks.audit.search import MISLABEL, OFF_TARGET, suspects
from taxbench.common.errors import InputError, TaxbenchError
from taxbench.ingest.references.library import Library
from taxbench.registry.lookup import one_of
from taxbench.sequences.neighbours import Neighbours
from taxbench.taxonomy.ranks import rank_name
from taxbench.taxonomy.taxa import NONE, build_taxonomy

log = logging.getLogger("taxbench")

AMBIGUOUS = {"nt": "[^ACGT]", "aa": "[BJXZ]"}


@dataclass
class Filters:
    """Which records to leave out, in this order.

    `dereplicate` keeps one of each sequence and lineage. `drop` is of `off-target` and `mislabel`, as the
    audit finds them. `min_per_taxon` is a number for the lowest rank, or a rank and a number: `phylum:10`.
    """

    min_length: int | None = None
    max_length: int | None = None
    max_ambiguous: int | None = None
    dereplicate: bool = False
    drop: str | Sequence[str] | None = None
    min_per_taxon: str | int | None = None

    @property
    def given(self) -> dict[str, object]:
        return {key: value for key, value in asdict(self).items() if value is not None and value is not False}

    @property
    def need_sequences(self) -> bool:
        return any([self.min_length, self.max_length, self.max_ambiguous, self.dereplicate, self.drop])


def as_list(values: str | Sequence[object] | None) -> list[str]:
    """A list, or one text with commas."""
    return [str(each).strip() for each in (values.split(",") if isinstance(values, str) else values or [])]


@dataclass
class Sifting:
    """A library that is losing records. `left_out` has the `id` and `reason` of those that it has lost."""

    library: Library
    left_out: pd.DataFrame = field(
        default_factory=lambda: pd.DataFrame(columns=["id", "reason"], dtype="str")
    )

    def remove(self, reason: str, chosen: pd.Series | np.ndarray) -> None:
        if count := int(chosen.sum()):
            log.info(f"Left out {count:,} of {len(self.library):,} records: {reason}.")
            gone = self.library.records.loc[np.asarray(chosen), ["id"]].assign(reason=reason)
            self.left_out = pd.concat([self.left_out, gone], ignore_index=True)
            self.library = self.library.take(~np.asarray(chosen))
        if not len(self.library):
            raise InputError(self.library.file, None, f"no record is left: {reason}.", "Loosen the filters.")


def apply_filters(sifting: Sifting, filters: Filters) -> None:
    """Remove the records that do not pass."""
    drop = [one_of(kind, [OFF_TARGET, MISLABEL], "finding to drop") for kind in as_list(filters.drop)]
    least = _rank_and_count(filters.min_per_taxon, sifting.library.ranks)
    sifting.remove("no name", sifting.library.names.isna().all(axis=1))
    if has_sequences(sifting.library) or filters.need_sequences:
        sifting.remove("no sequence", sifting.library.records["sequence"].fillna("") == "")
    if (limit := filters.min_length) is not None:
        sifting.remove(f"shorter than {limit}", sifting.library.records["sequence"].str.len() < limit)
    if (limit := filters.max_length) is not None:
        sifting.remove(f"longer than {limit}", sifting.library.records["sequence"].str.len() > limit)
    if (limit := filters.max_ambiguous) is not None:
        counts = sifting.library.records["sequence"].str.count(AMBIGUOUS[sifting.library.alphabet])
        sifting.remove(f"more than {limit} ambiguous letters", counts > limit)
    if filters.dereplicate:
        sifting.library, copies = with_copies_marked(sifting.library)
        sifting.remove("same sequence and lineage as another", copies)
    if drop:
        found = suspects(
            sifting.library, Neighbours(sifting.library.records["sequence"], sifting.library.alphabet)
        )
        flagged = {
            kind: sifting.library.records["id"].iloc[found["ref_no"][found["finding"] == kind]]
            for kind in drop
        }
        for kind, ids in flagged.items():
            sifting.remove(f"flagged as {kind}", sifting.library.records["id"].isin(ids))
    if least:
        rank, count = least
        taxa = build_taxonomy(sifting.library.names)[1][:, sifting.library.ranks.index(rank)]
        sifting.remove(
            f"fewer than {count} sequences of the {rank}",
            (taxa == NONE) | (np.bincount(taxa + 1)[taxa + 1] < count),
        )


def has_sequences(library: Library) -> bool:
    return bool((library.records["sequence"].fillna("") != "").any())


def with_copies_marked(library: Library) -> tuple[Library, np.ndarray]:
    """Mark all but the first of each sequence and lineage. The first gets their summed abundance."""
    records = library.records
    keys = [records["sequence"], *(library.names[rank].cat.codes for rank in library.ranks)]
    same = records["weight"].groupby(keys, sort=False)
    weighted = records.assign(weight=same.transform("sum"))
    return replace(library, records=weighted), same.cumcount().to_numpy() > 0


def _rank_and_count(rule: str | int | None, ranks: list[str]) -> tuple[str, int] | None:
    if rule is None:
        return None
    rank, _, count = str(rule).replace("=", ":").rpartition(":")
    if not count.strip().isdecimal():
        raise TaxbenchError(
            f'"{rule}" is no minimum per taxon.\nGive a number, or a rank and one: phylum:10.'
        )
    return one_of(rank_name(rank) or ranks[-1], ranks, "rank"), int(count)
