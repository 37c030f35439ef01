"""Charts with their words, their values as a table, and their data."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from taxbench.common.slugs import slugs
from taxbench.reports.figures.chart import Chart, Series, named_axis, share_axis
from taxbench.reports.site.contents import Page, Site, SiteReadSet
from taxbench.reports.site.records import MetricRow
from taxbench.reports.site.table import HtmlTable
from taxbench.reports.wording import FEW_QUERIES, SETTINGS, percent


class Data(NamedTuple):
    columns: Sequence[str]
    rows: Sequence[Sequence]


class Panel(NamedTuple):
    title: str
    chart: Chart
    alt: str
    values: Data  # as text, for a reader
    data: Data  # unrounded, for a program; the panels of a figure have the same columns
    note: str = ""


View = Sequence[Panel | HtmlTable]


class Figure(NamedTuple):
    """Panels side by side. Where there are several views, such as one per rank, the reader picks one."""

    title: str
    text: str
    views: Mapping[str, View]
    choice: str = ""  # what the views differ in
    first: str = ""  # the view shown at first, if not the first listed
    forced: bool = False  # it shows FP results, which flatter a run that arrived cut
    key: Sequence[tuple[str, str]] = ()  # colours and their meanings, where these are not classifiers
    table_data: Data | None = None  # of a figure that has tables
    read_sets: Sequence[SiteReadSet] = ()  # whose runs it shows, if it compares several
    addresses: Sequence[Mapping[str, str]] = ()  # what picks each view, if not its label

    @property
    def name(self) -> str:
        return slugs([self.title])[self.title]

    @property
    def usual_view(self) -> str:
        return self.first if self.first in self.views else next(iter(self.views))

    @property
    def marks(self) -> set[str]:
        return {key for view in self.views.values() for key in marks_in(view)}

    def data(self) -> Data:
        """The rows behind all of its views."""
        if self.table_data:
            return self.table_data
        found = [(label, each) for label, view in self.views.items() for each in panels_in(view)]
        chosen = [self.choice.lower()] if self.choice else []
        rows: list[Sequence] = []
        for label, panel in found:
            start = (label, panel.title) if self.choice else (panel.title,)
            rows += [(*start, *row) for row in panel.data.rows]
        return Data([*chosen, "panel", *(found[0][1].data.columns if found else ())], rows)

    def csv(self, site: Site, page: Page) -> str:
        """Add its data to the site, in a file that is named for what the page shows, and give the path."""
        folder = page.path.rpartition("/")[0]
        shown = (page.path if page.choices else folder).removeprefix("benchmarks/").replace("/", "-")
        columns, rows = self.data()
        return site.csv(f"{folder}/{shown}-{self.name}.csv", list(columns), rows)


def panels_in(view: View) -> list[Panel]:
    return [each for each in view if isinstance(each, Panel)]


def marks_in(view: View) -> set[str]:
    return {series.mark.key for panel in panels_in(view) for series in panel.chart.series}


def by_rank(read_set: SiteReadSet, title: str, text: str, view: Callable[[str], View]) -> Figure:
    return Figure(title, text, {rank: view(rank) for rank in read_set.ranks}, "Rank", read_set.ranks[-1])


def by_setting(title: str, text: str, settings: Sequence[str], view: Callable[[str], View]) -> Figure:
    views = {SETTINGS[each]: view(each) for each in settings}
    addresses = [{"setting": each} for each in settings]
    return Figure(title, text, views, "Setting", forced="FP" in settings, addresses=addresses)


def across(
    site: Site,
    title: str,
    label: str,
    step_name: str,
    steps: Mapping[str, Mapping[str, MetricRow]],
    x_label: str = "",
) -> Panel:
    """A line per classifier through some steps. Each step has rows of a metrics view, by classifier."""
    values = {step: {name: row.value for name, row in rows.items()} for step, rows in steps.items()}
    data = Data(
        ["classifier", step_name, "metric", "numerator", "denominator", "value"],
        [
            (name, step, row.metric, row.numerator, row.denominator, row.value)
            for step, rows in steps.items()
            for name, row in rows.items()
        ],
    )
    note = few({step: [row.denominator for row in rows.values()] for step, rows in steps.items()})
    return lines(site, title, label, values, data, x_label)._replace(note=note)


def lines(
    site: Site,
    title: str,
    label: str,
    steps: Mapping[str, Mapping[str, float | None]],
    data: Data,
    x_label: str = "",
) -> Panel:
    """A line per classifier through its share at each step."""
    shares = {name: [found.get(name) for found in steps.values()] for name in site.classifiers}
    shares = {name: each for name, each in shares.items() if any(share is not None for share in each)}
    series = [
        Series(
            site.classifiers[name].mark, [(at, share and round(share, 4)) for at, share in enumerate(each)]
        )
        for name, each in shares.items()
    ]
    y = share_axis(label, (share for each in shares.values() for share in each))
    ranges = "; ".join(f"{step}: {extremes(found)}" for step, found in steps.items())
    values = Data(["Classifier", *steps], [[name, *map(percent, each)] for name, each in shares.items()])
    chart = Chart(named_axis(x_label, list(steps)), y, series)
    return Panel(title, chart, f"{title}. {label}. {ranges}.".removeprefix(". "), values, data)


def across_ranks(
    read_set: SiteReadSet, title: str, label: str, metric: str, setting: str, partition: str
) -> Panel:
    steps = {rank: read_set.metric(metric, setting, partition, rank) for rank in read_set.ranks}
    return across(read_set.site, title, label, "rank", steps)


def drawn(panels: Iterable[Panel]) -> list[Panel]:
    """Those that have anything to show."""
    return [panel for panel in panels if panel.chart.series]


def extremes(values: Mapping[str, float | None]) -> str:
    """The lowest and highest of some shares, for alt text."""
    known = sorted((value, name) for name, value in values.items() if value is not None)
    ends = [f"{name} {percent(value)}" for value, name in known[:1] + known[1:][-1:]]
    return f"from {ends[0]} to {ends[1]}" if ends[1:] else "".join(ends) or "no values"


def few(denominators: Mapping[str, Iterable[float]]) -> str:
    """A warning of the steps where some classifier's share rests on few queries."""
    fewest = {step: min(filter(None, sizes), default=FEW_QUERIES) for step, sizes in denominators.items()}
    small = [f"{size:g} at {step}" for step, size in fewest.items() if size < FEW_QUERIES]
    return f"Some points rest on few queries: {', '.join(small)}." if small else ""
