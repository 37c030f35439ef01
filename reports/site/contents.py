"""What pages are made from: the registry's benchmarks, boards and classifiers, and its views as rows."""

from collections import defaultdict, namedtuple
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from io import StringIO
from operator import attrgetter
from typing import Any, NamedTuple

from duckdb import DuckDBPyConnection

from taxbench.common.slugs import slugs
from taxbench.common.tables import write_table
from taxbench.registry import lookup
from taxbench.registry.database import literal
from taxbench.reports import wording
from taxbench.reports.figures.chart import Chart
from taxbench.reports.figures.marks import Mark, assign_marks

Row = Any  # a named tuple with a query's columns
BATCH = 25

# By arrival, so that a new classifier changes no other's marker.
CLASSIFIERS = """
    SELECT classifiers.* FROM classifiers
    JOIN (SELECT name AS classifier, rowid AS arrival FROM store.classifiers) USING (classifier)
    WHERE classifier IN (
        SELECT classifier FROM run_history WHERE status IN ('active', 'failed')
        UNION SELECT classifier FROM resources
    )
    ORDER BY arrival
"""


class SiteClassifier(NamedTuple):
    name: str
    about: Row
    mark: Mark
    page: str


class Site:
    def __init__(self, connection: DuckDBPyConnection, title: str, publish_truth: bool) -> None:
        self.connection, self.title, self.publish_truth = connection, title, publish_truth
        self.files: dict[str, bytes | str] = {}
        self.charts: dict[str, Chart] = {}
        self._sources: dict[str, list[Row]] = {}
        self._indexes: dict[tuple, dict[Any, list[Row]]] = {}

        # Places compare every pair of runs. A table under the view's name has that done only once.
        connection.execute("CREATE TEMP TABLE leaderboard AS FROM leaderboard")
        rows = self.rows(CLASSIFIERS)
        marks, names = assign_marks([row.category for row in rows]), slugs(row.classifier for row in rows)
        self.classifiers = {
            row.classifier: SiteClassifier(row.classifier, row, mark, f"classifiers/{names[row.classifier]}")
            for row, mark in zip(rows, marks, strict=True)
        }
        rows = self.rows("FROM benchmarks ORDER BY marker, simulated, design = 'leaked', benchmark")
        names = slugs(row.benchmark for row in rows)
        self.benchmarks = [SiteBenchmark(self, row, names[row.benchmark]) for row in rows]

    @property
    def scored_read_sets(self) -> list["SiteReadSet"]:
        return [read_set for benchmark in self.benchmarks for read_set in benchmark.scored_read_sets]

    def only(self, benchmarks: list["SiteBenchmark"]) -> "Site":
        """The same site, listing only these."""
        part = copy(self)
        part.benchmarks = benchmarks
        return part

    def rows(self, sql: str) -> list[Row]:
        result = self.connection.execute(sql)
        row = namedtuple("row", [column[0] for column in result.description])  # type: ignore[misc]
        return list(map(row._make, result.fetchall()))

    def find(self, source: str, **where: Any) -> list[Row]:
        """The rows of a view or a query that have these values. Each source is read only once."""
        if source not in self._sources:
            table = source if source.isidentifier() else f"({source})"
            self._sources[source] = self.rows(f"FROM {table} ORDER BY ALL")
        if not where:
            return self._sources[source]
        if (source, *where) not in self._indexes:
            index, key = self._indexes.setdefault((source, *where), defaultdict(list)), attrgetter(*where)
            for row in self._sources[source]:
                index[key(row)].append(row)
        values = tuple(where.values())
        return self._indexes[source, *where].get(values if len(values) > 1 else values[0], [])

    def figure(self, chart: Chart) -> str:
        """Where a chart will be drawn. The path follows from its content, so a rebuild can keep the file."""
        path = f"figures/{chart.digest()}.svg"
        self.charts[path] = chart
        return path

    def csv(self, path: str, columns: list[str], rows: list[Row]) -> str:
        text = StringIO()
        write_table(columns, rows, "csv", text)
        self.files[path] = text.getvalue()
        return path


class SiteBenchmark:
    def __init__(self, site: Site, about: Row, slug: str) -> None:
        self.site, self.about, self.slug, self.folder = site, about, slug, f"benchmarks/{slug}"
        self.name: str = about.benchmark
        self.ranks: list[str] = about.ranks
        self.rank_slugs = slugs(self.ranks)
        self.leaked = about.design == "leaked"
        self.tabs: dict[str, dict[SiteReadSet | None, str]] = {}  # each tab's page, by board
        rows = sorted(
            self.find("read_sets"), key=lambda row: (row.alphabet != "nt", row.reads != "full", row.reads)
        )
        names = slugs({row.reads for row in rows})
        self.read_sets = [
            SiteReadSet(self, row, f"{self.folder}/{names[row.reads]}-{row.alphabet}") for row in rows
        ]
        self.scored_read_sets = [read_set for read_set in self.read_sets if read_set.runs]

    @cached_property
    def siblings(self) -> list["SiteBenchmark"]:
        """The other benchmarks of its series that have runs."""
        others = (each for each in self.site.benchmarks if each is not self and each.scored_read_sets)
        return [each for each in others if self.about.series and each.about.series == self.about.series]

    @property
    def page(self) -> str:
        return self.scored_read_sets[0].leaderboard() if self.scored_read_sets else f"{self.folder}/index"

    def find(self, source: str, **where: Any) -> list[Row]:
        return self.site.find(source, benchmark=self.name, **where)


class SiteReadSet:
    """One read set of a benchmark, with its runs."""

    def __init__(self, benchmark: SiteBenchmark, about: Row, folder: str) -> None:
        self.site, self.benchmark, self.about, self.folder = benchmark.site, benchmark, about, folder
        self.reads: str = about.reads
        self.alphabet: str = about.alphabet
        self.label = wording.read_set(self.reads, self.alphabet)
        self._each: dict[tuple, dict[str, Row]] = {}
        self.runs = {run.classifier: run for run in self.find("runs")}
        failed = sorted(self.find("run_history", status="failed"), key=attrgetter("submitted_at"))
        self.failures = list(
            {run.classifier: run for run in failed if run.classifier not in self.runs}.values()
        )

    def find(self, source: str, **where: Any) -> list[Row]:
        """A query with `{read_set}` as a condition is run for this one alone, which suits costly views."""
        if "{read_set}" not in source:
            return self.benchmark.find(source, reads=self.reads, alphabet=self.alphabet, **where)
        queries = (source.replace("{read_set}", batch, 1) for batch in self._batches)
        return [row for query in queries for row in self.site.find(query, **where)]

    @cached_property
    def _batches(self) -> list[str]:
        """Conditions that pick its runs, a few at a time: views of single calls take memory for each run."""
        names = list(map(literal, self.runs))
        batches = (", ".join(names[start : start + BATCH]) for start in range(0, len(names), BATCH))
        return [f"{self.lookup.where} AND classifier IN ({batch})" for batch in batches]

    def each(self, source: str, **where: Any) -> dict[str, Row]:
        """The one such row of each classifier."""
        if (key := (source, *where.items())) not in self._each:
            self._each[key] = {row.classifier: row for row in self.find(source, **where)}
        return self._each[key]

    def metric(self, metric: str, setting: str, partition: str, rank: str) -> dict[str, Row]:
        return self.each("metrics", metric=metric, setting=setting, partition=partition, rank=rank)

    def intervals(self, metric: str, setting: str, partition: str, rank: str) -> dict[str, Row]:
        return self.each("intervals", metric=metric, setting=setting, partition=partition, rank=rank)

    def standings(self, rank: str, setting: str = "AR") -> list[Row]:
        rows = self.find("leaderboard", rank=rank, setting=setting)
        return sorted(rows, key=lambda row: (row.accuracy is None, -(row.accuracy or 0), row.classifier))

    def leaderboard(self, rank: str | None = None, setting: str = "AR") -> str:
        """The path of a leaderboard page."""
        return f"{self.folder}/{self.benchmark.rank_slugs[rank or self.ranks[-1]]}-{setting.lower()}"

    @cached_property
    def ranks(self) -> list[str]:
        """The benchmark's ranks, less any at the bottom where no query has a name."""
        ranks = self.benchmark.ranks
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
    template: str  # none for a page that is kept from the earlier site
    context: dict[str, Any] = field(default_factory=dict)
    benchmark: SiteBenchmark | None = None  # whose tabs it is under
    read_set: SiteReadSet | None = None
    tab: str = ""
    shows: list[SiteBenchmark] = field(default_factory=list)  # whose results it holds besides, to be labelled
    summary: str = ""
    prose: bool = False  # all of its text is searched
    scripts: tuple[str, ...] = ()
    styles: tuple[str, ...] = ()
