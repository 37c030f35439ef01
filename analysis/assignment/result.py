"""What `assign` found: each read's names, how likely they are to be right, and why they stop."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from taxbench.analysis.assignment.expected import ExpectedError, expected_error
from taxbench.analysis.assignment.keeping import keep
from taxbench.common.printable import Printable

if TYPE_CHECKING:
    from taxbench.benchmarks.prepare.library import PreparedLibrary

CURVE_POINTS = 200
OTHER_TARGETS = (0.02, 0.05, 0.1, 0.2)
WORTH_TELLING = 0.05  # the further share of sequences that a looser target must name


class Stop(StrEnum):
    """Why a read has no name at the next rank. A read that is named at every rank has none of these."""

    NOVEL = "novel"  # the library probably lacks its taxon
    SEVERAL = "several species"  # the marker cannot tell them apart
    UNCERTAIN = "too uncertain"
    OFF_TARGET = "off-target"  # it aligns no better than unrelated DNA


class Software(NamedTuple):
    name: str
    version: str
    citation: str  # empty if there is none


@dataclass
class Assignment(Printable):
    """The tables with a row per read are indexed by its ID, in the order of the file.

    `candidates` has the likeliest name at each rank, kept or not, and `probability` the chance that it is
    right, which never rises down a lineage. `kept` marks the names that are given.

    `reads` has `sequence`; `stop`, a `Stop` as text, and `stop_rank`, the first rank without a name (both
    missing if all are named); `novel_probability`, that the library lacks its taxon at `stop_rank`;
    `alternatives`, a tuple of all the taxa of the last rank that fit equally well, if there are several;
    and, unless it is off-target, `nearest` (an ID in the library), `nearest_name` and percent `identity`.

    `by_classifier` has each classifier's own likeliest names, and is empty if there is only one.
    """

    tables = ("summary",)

    max_error: float
    reads: pd.DataFrame
    candidates: pd.DataFrame
    probability: pd.DataFrame
    kept: pd.DataFrame
    prepared: "PreparedLibrary"
    classifiers: list[str]
    by_classifier: dict[str, pd.DataFrame] = field(default_factory=dict)
    known_share: dict[str, float] = field(default_factory=dict)  # by rank: on-target reads of known taxa
    practice_reads: int = 0
    software: list[Software] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    abundance: np.ndarray | None = None  # each sequence's count, if the target also holds by reads
    trimming: str = ""  # a sentence, if the reads' flanks were ignored

    @property
    def ids(self) -> pd.Index:
        return self.reads.index

    @property
    def ranks(self) -> list[str]:
        return list(self.candidates.columns)

    @property
    def names(self) -> pd.DataFrame:
        """The kept names: a row per read and a column per rank."""
        return self.candidates.where(self.kept)

    @property
    def summary(self) -> pd.DataFrame:
        """A row per rank, in which each sequence counts once. The errors are missing if none is named."""
        rows = [(rank, len(self.ids), self.kept[rank].sum(), *self.error(rank)) for rank in self.ranks]
        return pd.DataFrame(rows, columns=["rank", "sequences", "named", *ExpectedError._fields])

    def error(self, rank: str, weights: np.ndarray | None = None) -> ExpectedError:
        """The expected share of wrong names among those kept at a rank, with its 90% interval.

        `weights` has a number for each read, such as its count. A dense array of samples x reads gives
        arrays with a value for each sample.
        """
        kept = self.kept[rank].to_numpy()
        weights = np.ones(len(kept)) if weights is None else np.asarray(weights)
        alike = self.reads["nearest_name"] if rank in self.ranks[-2:] else self.candidates.iloc[:, -2]
        groups = pd.factorize(alike[kept], use_na_sentinel=False)[0]
        right = self.probability[rank].to_numpy()[kept]
        return expected_error(right, groups, weights[..., kept])

    def curve(self, rank: str) -> pd.DataFrame:
        """`named` against `expected_error`, as ever less likely names are kept, down to `probability`."""
        right = np.sort(self.probability[rank].dropna().to_numpy())[::-1]
        named = np.arange(1, len(right) + 1)
        table = pd.DataFrame({"named": named, "expected_error": (1 - right).cumsum() / named})
        rows = np.linspace(0, len(right) - 1, min(len(right), CURVE_POINTS)).round().astype(int)
        return table.assign(probability=right).iloc[rows].reset_index(drop=True)

    def named_within(self) -> dict[float, list[int]]:
        """The number of sequences that each rank would name, at this target and at some usual ones."""
        probability = self.probability.fillna(0).to_numpy()
        targets = sorted({*OTHER_TARGETS, self.max_error})
        return {each: keep(probability, each, self.abundance).sum(axis=0).tolist() for each in targets}

    @property
    def looser_target(self) -> list[str]:
        """A sentence, if a higher target would name many more at the last rank."""
        total, by_target = len(self.ids), self.named_within()
        enough = by_target[self.max_error][-1] + WORTH_TELLING * total
        return [
            f"If you can accept {100 * target:g}% error, {named[-1] / total:.0%} of the sequences can be "
            f"named to {self.ranks[-1]}."
            for target, named in by_target.items()
            if target > self.max_error and named[-1] >= enough
        ][:1]

    @property
    def unnamed_ranks(self) -> list[str]:
        """A sentence for each rank at which no read is named."""
        return [
            f"No sequence can be named to {rank} within {100 * self.max_error:g}% error"
            + (f": even the surest name has a {1 - best:.1%} chance of being wrong." if best >= 0 else ".")
            for rank, best in self.probability.max().items()
            if not self.kept[rank].any()
        ]

    def __str__(self) -> str:
        title = f"{len(self.ids):,} sequences, named within {100 * self.max_error:g}% error at each rank"
        title += "" if self.abundance is None else ", by sequences and by reads"
        return "\n".join([title, *self.unnamed_ranks, *self.looser_target, *self.warnings])
