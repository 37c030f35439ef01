"""Charts with the words that go around them on a page."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from taxbench.reports.figures.chart import Chart, Series, named_axis, share_axis
from taxbench.reports.site.contents import Row, Site, SiteReadSet
from taxbench.reports.site.table import HtmlTable
from taxbench.reports.wording import FEW_QUERIES, percent


class Panel(NamedTuple):
    title: str
    chart: Chart
    alt: str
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

    @property
    def marks(self) -> set[str]:
        panels = (each for view in self.views.values() for each in view if isinstance(each, Panel))
        return {series.mark.key for panel in panels for series in panel.chart.series}


def by_rank(read_set: SiteReadSet, title: str, text: str, view: Callable[[str], View], **rest: Any) -> Figure:
    return Figure(
        title, text, {rank: view(rank) for rank in read_set.ranks}, "Rank", read_set.ranks[-1], **rest
    )


def across(
    site: Site, title: str, label: str, steps: Mapping[str, Mapping[str, Row]], x_label: str = ""
) -> Panel:
    """A line per classifier through some steps. Each step has rows of a metrics view, by classifier."""
    values = {step: {name: row.value for name, row in rows.items()} for step, rows in steps.items()}
    lines = {name: [_rounded(found.get(name)) for found in values.values()] for name in site.classifiers}
    series = [
        Series(site.classifiers[name].mark, list(enumerate(line)))
        for name, line in lines.items()
        if any(value is not None for value in line)
    ]
    y = share_axis(label, (value for line in lines.values() for value in line))
    ranges = "; ".join(f"{step}: {extremes(found)}" for step, found in values.items())
    note = few({step: [row.denominator for row in rows.values()] for step, rows in steps.items()})
    return Panel(
        title, Chart(named_axis(x_label, list(steps)), y, series), f"{title}. {label}. {ranges}.", note
    )


def across_ranks(
    read_set: SiteReadSet, title: str, label: str, metric: str, setting: str, partition: str
) -> Panel:
    steps = {rank: read_set.metric(metric, setting, partition, rank) for rank in read_set.ranks}
    return across(read_set.site, title, label, steps)


def drawn(panels: Iterable[Panel]) -> list[Panel]:
    """Those that have anything to show."""
    return [panel for panel in panels if panel.chart.series]


def extremes(values: Mapping[str, float | None]) -> str:
    """The lowest and highest of some shares, for alt text."""
    known = sorted((value, name) for name, value in values.items() if value is not None)
    ends = [f"{name} {percent(value)}" for value, name in known[:1] + known[1:][-1:]]
    return "from " * (len(ends) > 1) + " to ".join(ends) or "no values"


def few(denominators: Mapping[str, Iterable[float]]) -> str:
    """A warning of the steps where some classifier's share rests on few queries."""
    fewest = {step: min(filter(None, sizes), default=FEW_QUERIES) for step, sizes in denominators.items()}
    small = [f"{size:g} at {step}" for step, size in fewest.items() if size < FEW_QUERIES]
    return f"Some points rest on few queries: {', '.join(small)}." if small else ""


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(value, 4)
