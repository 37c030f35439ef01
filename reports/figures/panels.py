"""Charts with the words that go around them on a page."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from taxbench.reports.figures.chart import Chart, Series, named_axis, share_axis
from taxbench.reports.site.contents import Board, Row, Site
from taxbench.reports.wording import FEW_QUERIES, percent, plural


class Panel(NamedTuple):
    title: str
    chart: Chart
    alt: str
    note: str = ""


class Figure(NamedTuple):
    """Panels side by side. Where there are several views, such as one per rank, the reader picks one."""

    title: str
    text: str
    views: Mapping[str, Sequence[Panel]]
    choice: str = ""  # what the views differ in
    first: str = ""  # the view shown at first, if not the first listed
    forced: bool = False  # it shows FP results, which flatter a run that arrived cut
    key: Sequence[tuple[str, str]] = ()  # colours and their meanings, where these are not classifiers

    @property
    def marks(self) -> set[str]:
        panels = (panel for view in self.views.values() for panel in view)
        return {series.mark.key for panel in panels for series in panel.chart.series}


def extremes(values: Mapping[str, float | None]) -> str:
    """The highest and lowest of some shares, for alt text."""
    known = sorted((value, name) for name, value in values.items() if value is not None)
    ends = [f"{name} {percent(value)}" for value, name in known]
    return f"from {ends[0]} to {ends[-1]}" if len(ends) > 1 else "".join(ends) or "no values"


def across(
    site: Site,
    title: str,
    label: str,
    steps: Mapping[str, Mapping[str, Row]],
    *,
    x_label: str = "",
    sizes: bool = True,
) -> Panel:
    """A line per classifier through some steps, each of which has its rows of a metrics view by classifier."""
    series = [
        Series(each.mark, [(at, _value(rows.get(name))) for at, rows in enumerate(steps.values())])
        for name, each in site.classifiers.items()
        if any(_value(rows.get(name)) is not None for rows in steps.values())
    ]
    values = [y for each in series for _, y in each.points]
    chart = Chart(named_axis(x_label, list(steps)), share_axis(label, values), series)
    ranges = (
        f"{step}: {extremes({name: row.value for name, row in rows.items()})}" for step, rows in steps.items()
    )
    return Panel(
        title,
        chart,
        f"{title}. {label} of each classifier. {'; '.join(ranges)}.",
        _few(steps) if sizes else "",
    )


def across_ranks(board: Board, title: str, label: str, metric: str, setting: str, partition: str) -> Panel:
    steps = {rank: board.metric(metric, setting, partition, rank) for rank in board.ranks}
    return across(board.site, title, label, steps)


def drawn(panels: Iterable[Panel]) -> list[Panel]:
    """Those that have anything to show."""
    return [panel for panel in panels if panel.chart.series]


def _value(row: Row | None) -> float | None:
    return None if row is None or row.value is None else round(row.value, 4)


def _few(steps: Mapping[str, Mapping[str, Row]]) -> str:
    """A warning of the steps where some classifier's share rests on few queries."""
    fewest = {
        step: min((row.denominator for row in rows.values() if row.denominator), default=FEW_QUERIES)
        for step, rows in steps.items()
    }
    few = [
        f"{plural(size, 'query', 'queries')} at {step}" for step, size in fewest.items() if size < FEW_QUERIES
    ]
    return f"Small counts: as few as {', '.join(few)}." if few else ""
