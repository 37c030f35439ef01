"""The rows of the views that pages read. A record's fields are the columns that are selected for it."""

from dataclasses import dataclass
from datetime import datetime
from typing import ClassVar


@dataclass(slots=True)
class ViewRow:
    source: ClassVar[str] = ""  # the view or query that has these columns


@dataclass(slots=True)
class RunRow(ViewRow):
    """A row about one classifier on one read set."""

    benchmark: str
    alphabet: str
    reads: str
    classifier: str


@dataclass(slots=True)
class BenchmarkRow(ViewRow):
    source = "benchmarks"
    benchmark: str
    marker: str
    ranks: list[str]
    reference_size: int
    queries: int
    observed_everywhere: int | None  # None for a mock
    folds: int
    design: str
    parameters: str | None
    series: str | None
    simulated: bool
    private_truth: bool
    description: str | None
    citation: str | None
    checksum: str


@dataclass(slots=True)
class ReadSetRow(ViewRow):
    source = "read_sets"
    benchmark: str
    alphabet: str
    reads: str
    query_set: str | None
    queries: int
    median_length: float | None
    share_in_reference: float | None
    share_identical: float | None
    parameters: str | None


@dataclass(slots=True)
class NoteRow(ViewRow):
    """Where a benchmark departs from its paper or, with a classifier, why that has no run."""

    source = "SELECT row_number() OVER () AS number, * FROM benchmark_notes"
    number: int
    benchmark: str
    reads: str | None  # None holds for all
    alphabet: str | None
    classifier: str | None
    note: str


@dataclass(slots=True)
class ClassifierRow(ViewRow):
    source = "classifiers"
    classifier: str
    tool: str | None
    version: str | None
    category: str | None
    description: str | None
    citation: str | None
    url: str | None
    language: str | None
    can_say_novel: bool | None
    outside_information: str | None


@dataclass(slots=True)
class ActiveRun(RunRow):
    source = "runs"
    tool: str | None
    version: str | None
    category: str | None
    threshold: float | None
    score: str | None
    parameters: str | None
    outside_taxonomy: bool
    outside_information: str | None
    arrived_cut: bool
    derived_from: str | None
    queries_matched: int
    queries_left_out: int
    names_not_in_reference: int
    calls_not_in_reference: int
    calls_renamed: int
    file: str | None
    format: str | None
    file_checksum: str | None
    benchmark_checksum: str | None
    details: str | None
    submitted_at: datetime


@dataclass(slots=True)
class FailedRun(RunRow):
    source = "FROM run_history WHERE status = 'failed' AND NOT cleared"
    submitted_at: datetime
    log: str | None


@dataclass(slots=True)
class FlagRow(RunRow):
    source = "run_flags"
    flag: str
    detail: str


@dataclass(slots=True)
class ResourceRow(RunRow):
    """Training belongs to no read set, so its `reads` is None."""

    source = "resources"
    stage: str
    cores: int | None
    gpu: bool
    wall_seconds: float
    cpu_percent: float | None
    peak_rss_bytes: int | None
    model_bytes: int | None
    hardware: str | None
    estimated: bool
    speedup: float | None


@dataclass(slots=True)
class MetricRow(RunRow):
    source = "metrics"
    setting: str
    rank: str
    partition: str
    metric: str
    numerator: int
    denominator: int
    value: float | None


@dataclass(slots=True)
class IntervalRow(MetricRow):
    source = "intervals"
    low: float | None
    high: float | None


@dataclass(slots=True)
class PlacedRow(RunRow):
    """The part of a leaderboard's row that depends on the share of novel queries."""

    setting: str
    rank: str
    position: int
    place: int | None
    worst_place: int | None
    no_place: str | None
    balanced_accuracy: float | None
    balanced_low: float | None
    balanced_high: float | None
    novel_share: float | None
    small_group: str | None
    trusted: bool


@dataclass(slots=True)
class MixRow(PlacedRow):
    source = "mixes"
    asked_share: float | None


@dataclass(slots=True)
class LeaderboardRow(PlacedRow):
    source = "leaderboard"
    accuracy: float | None
    low: float | None
    high: float | None
    observed_accuracy: float | None
    novel_accuracy: float | None
    coverage: float | None
    queries: int
    known_queries: int
    novel_queries: int
    right_names: float | None
    wrong_names: float | None
    rightly_unnamed: float | None
    wrongly_unnamed: float | None
    derived: bool

    @property
    def names_nothing(self) -> bool:
        return self.no_place == "names nothing" or not (self.right_names or self.wrong_names)


@dataclass(slots=True)
class CommunityRow(RunRow):
    source = "community_means"
    rank: str
    samples: int
    taxon_accuracy: float
    taxon_detection: float
    taxon_f: float
    bray_curtis: float | None
    richness_ratio: float
    name_accuracy: float | None
    unnamed_share: float
