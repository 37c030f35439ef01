"""What pages are made from: the registry's benchmarks, read sets and classifiers, and its views as rows."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from io import StringIO
from itertools import starmap
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from duckdb import DuckDBPyConnection

from taxbench.common.slugs import slugs
from taxbench.common.tables import write_table
from taxbench.registry import lookup
from taxbench.registry.quoting import literal
from taxbench.reports import wording
from taxbench.reports.figures.chart import Chart
from taxbench.reports.figures.marks import Mark, assign_marks
from taxbench.reports.leaderboard import store_mixes
from taxbench.reports.site.privacy import withhold_private_truth
from taxbench.reports.site.records import (
    ActiveRun,
    BenchmarkRow,
    ClassifierRow,
    CommunityRow,
    FailedRun,
    IntervalRow,
    LeaderboardRow,
    MetricRow,
    MixRow,
    NoteRow,
    ReadSetRow,
    RunRow,
    ViewRow,
)

R = TypeVar("R", bound=ViewRow)
OfRun = TypeVar("OfRun", bound=RunRow)
BATCH = 25
FIRST_TABS = ("Leaderboard", "Choose", "My taxon")

# By arrival, so that a new classifier changes no other's marker.
CLASSIFIERS = """
    FROM classifiers
    WHERE classifier IN (
        SELECT classifier FROM run_history WHERE status = 'active' OR status = 'failed' AND NOT cleared
        UNION SELECT classifier FROM resources
    )
    ORDER BY arrival
"""


class SiteClassifier(NamedTuple):
    name: str
    about: ClassifierRow
    mark: Mark
    page: str


class Site:
    def __init__(
        self, connection: DuckDBPyConnection, title: str, publish_truth: bool, sql_engine: Path | None = None
    ) -> None:
        self.connection, self.title, self.publish_truth = connection, title, publish_truth
        self.sql_engine = sql_engine
        self.files: dict[str, bytes | str] = {}
        self.charts: dict[str, Chart] = {}
        self._sources: dict[tuple, list] = {}
        self._indexes: dict[tuple, dict[object, list]] = {}

        store_mixes(connection)
        withhold_private_truth(connection)
        rows = self.select(ClassifierRow, CLASSIFIERS)
        marks, names = assign_marks([row.category for row in rows]), slugs(row.classifier for row in rows)
        self.classifiers = {
            row.classifier: SiteClassifier(row.classifier, row, mark, f"classifiers/{names[row.classifier]}")
            for row, mark in zip(rows, marks, strict=True)
        }
        found = sorted(
            self.find(BenchmarkRow), key=lambda row: (row.marker, row.simulated, row.design == "leaked")
        )
        names = slugs(row.benchmark for row in found)
        self.benchmarks = [SiteBenchmark(self, row, names[row.benchmark]) for row in found]

    @property
    def scored_read_sets(self) -> list["SiteReadSet"]:
        return [read_set for benchmark in self.benchmarks for read_set in benchmark.scored_read_sets]

    def select(self, kind: type[R], sql: str, order: str = "") -> list[R]:
        """A query's rows as records."""
        columns = ", ".join(f'"{each.name}"' for each in fields(kind))
        return list(
            starmap(kind, self.connection.execute(f"SELECT {columns} FROM ({sql}) {order}").fetchall())
        )

    def find(self, kind: type[R], source: str = "", /, **where: object) -> list[R]:
        """The records that have these values, from their own source or another. Each is read only once."""
        key = (kind, source)
        if key not in self._sources:
            source = source or kind.source
            sql = f"FROM {source}" if source.isidentifier() else source
            self._sources[key] = self.select(kind, sql, "ORDER BY ALL")
        if not where:
            return self._sources[key]
        if (key, *where) not in self._indexes:
            index, values_of = self._indexes.setdefault((key, *where), defaultdict(list)), attrgetter(*where)
            for row in self._sources[key]:
                index[values_of(row)].append(row)
        values = tuple(where.values())
        return self._indexes[key, *where].get(values if len(values) > 1 else values[0], [])

    def keep(self, view: str) -> None:
        """Work a costly view out once, for the pages and the downloads that read it."""
        self.connection.execute(
            f"CREATE TEMP TABLE kept AS FROM {view}; DROP VIEW IF EXISTS temp.main.{view};"
            f"ALTER TABLE temp.kept RENAME TO {view}"
        )

    def add(self, page: "Page") -> "Page":
        """List a page under its benchmark's tab, where later pages find it."""
        if page.benchmark and page.tab:
            tabs = page.benchmark.tabs
            tabs.setdefault(page.tab, {}).setdefault(page.read_set, page.path)
            page.benchmark.tabs = {tab: tabs[tab] for tab in FIRST_TABS if tab in tabs} | tabs
        return page

    def figure(self, chart: Chart) -> str:
        """Where a chart will be drawn. The path follows from its content, so equal charts share a file."""
        path = f"figures/{chart.digest()}.svg"
        self.charts[path] = chart
        return path

    def data(self, path: str, value: object) -> str:
        """Store a value as JSON, and return the path that a page's script gives to `taxbench.load`."""
        text = json.dumps(value, separators=(",", ":"), allow_nan=False)
        self.files[f"{path}.js"] = f"document.currentScript.value={text};\n"
        return f"{path}.js"

    def csv(self, path: str, columns: list[str], rows: Iterable[Sequence]) -> str:
        text = StringIO()
        write_table(columns, list(rows), "csv", text)
        self.files[path] = text.getvalue()
        return path


class SiteBenchmark:
    def __init__(self, site: Site, about: BenchmarkRow, slug: str) -> None:
        self.site, self.about, self.slug, self.folder = site, about, slug, f"benchmarks/{slug}"
        self.name: str = about.benchmark
        self.ranks: list[str] = about.ranks
        self.rank_slugs = slugs(self.ranks)
        self.leaked = about.design == "leaked"
        self.mock = about.design == lookup.MOCK
        self.tabs: dict[str, dict[SiteReadSet | None, str]] = {}  # each tab's page, by read set
        rows = sorted(
            self.find(ReadSetRow), key=lambda row: (row.alphabet != "nt", row.reads != "full", row.reads)
        )
        names = slugs({row.reads for row in rows})
        self.read_sets = [
            SiteReadSet(self, row, f"{self.folder}/{names[row.reads]}-{row.alphabet}") for row in rows
        ]
        self.with_runs = [read_set for read_set in self.read_sets if read_set.runs]
        # A mock's reads have no truth, so its runs are kept from every page of accuracy.
        self.scored_read_sets = [] if self.mock else self.with_runs
        self.mock_read_sets = self.with_runs if self.mock else []

    @cached_property
    def siblings(self) -> list["SiteBenchmark"]:
        """The other benchmarks of its series that have runs."""
        others = (each for each in self.site.benchmarks if each is not self and each.scored_read_sets)
        return [each for each in others if self.about.series and each.about.series == self.about.series]

    @property
    def page(self) -> str:
        return self.with_runs[0].leaderboard() if self.with_runs else f"{self.folder}/index"

    def find(self, kind: type[R], source: str = "", /, **where: object) -> list[R]:
        return self.site.find(kind, source, benchmark=self.name, **where)


class SiteReadSet:
    """One read set of a benchmark, with its runs."""

    def __init__(self, benchmark: SiteBenchmark, about: ReadSetRow, folder: str) -> None:
        self.site, self.benchmark, self.about, self.folder = benchmark.site, benchmark, about, folder
        self.reads: str = about.reads
        self.alphabet: str = about.alphabet
        self.label = wording.read_set(self.reads, self.alphabet)
        self.view = {"reads": self.reads, "alphabet": self.alphabet}
        self._each: dict[tuple, dict] = {}
        self.runs = {run.classifier: run for run in self.find(ActiveRun)}
        failed = sorted(self.find(FailedRun), key=attrgetter("submitted_at"))
        self.failures = list(
            {run.classifier: run for run in failed if run.classifier not in self.runs}.values()
        )

    def find(self, kind: type[R], source: str = "", /, **where: object) -> list[R]:
        """Its records. A costly query with `{read_set}` as a condition is run for it alone."""
        sql = source or kind.source
        if "{read_set}" not in sql:
            return self.benchmark.find(kind, source, reads=self.reads, alphabet=self.alphabet, **where)
        queries = (sql.replace("{read_set}", batch, 1) for batch in self.batches)
        return [row for query in queries for row in self.site.find(kind, query, **where)]

    @cached_property
    def batches(self) -> list[str]:
        """Conditions that pick its runs, a few at a time: views of single calls take memory for each run."""
        names = list(map(literal, self.runs))
        batches = (", ".join(names[start : start + BATCH]) for start in range(0, len(names), BATCH))
        return [f"{self.lookup.where} AND classifier IN ({batch})" for batch in batches]

    def each(self, kind: type[OfRun], source: str = "", /, **where: object) -> dict[str, OfRun]:
        """The one such record of each classifier."""
        if (key := (kind, source, *where.items())) not in self._each:
            self._each[key] = {row.classifier: row for row in self.find(kind, source, **where)}
        return self._each[key]

    def metric(self, metric: str, setting: str, partition: str, rank: str) -> dict[str, MetricRow]:
        return self.each(MetricRow, metric=metric, setting=setting, partition=partition, rank=rank)

    def intervals(self, metric: str, setting: str, partition: str, rank: str) -> dict[str, IntervalRow]:
        return self.each(IntervalRow, metric=metric, setting=setting, partition=partition, rank=rank)

    def standings(self, rank: str, setting: str = "AR") -> list[LeaderboardRow]:
        return sorted(self.find(LeaderboardRow, rank=rank, setting=setting), key=attrgetter("position"))

    def mix(self, rank: str, setting: str, share: float | None) -> list[MixRow]:
        """The standings at a share of novel queries. None is the benchmark's own."""
        rows = self.find(MixRow, rank=rank, setting=setting, asked_share=share)
        return sorted(rows, key=attrgetter("position"))

    def notes(self, classifier: str | None = None) -> list[str]:
        """Where it departs from the benchmark's paper, or why this classifier has no run on it."""
        rows = self.benchmark.find(NoteRow, classifier=classifier)
        return [
            row.note
            for row in rows
            if row.reads in (None, self.reads) and row.alphabet in (None, self.alphabet)
        ]

    def leaderboard(self, rank: str | None = None, setting: str = "AR") -> str:
        """The path of a leaderboard page."""
        return f"{self.folder}/{self.benchmark.rank_slugs[rank or self.ranks[-1]]}-{setting.lower()}"

    @cached_property
    def ranks(self) -> list[str]:
        """The benchmark's ranks, less any at the bottom where no query has a name."""
        ranks = self.benchmark.ranks
        if self.benchmark.mock:
            return [rank for rank in ranks if self.find(CommunityRow, rank=rank)] or ranks
        return [
            rank for rank in ranks if any(row.accuracy is not None for row in self.standings(rank))
        ] or ranks

    @cached_property
    def lookup(self) -> lookup.ReadSetKey:
        return lookup.find_read_set(self.site.connection, self.benchmark.name, self.reads, self.alphabet)


@dataclass
class Page:
    """A page of the site. Its path has no suffix. With a summary, it can be found by search."""

    path: str
    title: str
    template: str
    context: dict[str, Any] = field(default_factory=dict)
    benchmark: SiteBenchmark | None = None  # whose tabs it is under
    read_set: SiteReadSet | None = None
    tab: str = ""
    shows: list[SiteBenchmark] = field(default_factory=list)  # whose results it holds besides, to be labelled
    summary: str = ""
    prose: bool = False  # all of its text is searched
    scripts: tuple[str, ...] = ()  # files in site/assets
    styles: tuple[str, ...] = ()
    choices: dict[str, str] = field(default_factory=dict)  # what its path fixes besides the read set

    @property
    def view(self) -> dict[str, str]:
        """What it shows, in the keys of the address."""
        return (self.read_set.view if self.read_set else {}) | self.choices
