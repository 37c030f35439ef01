"""The figures' files: kept from the earlier site where they are unchanged, and otherwise drawn."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from taxbench.reports.figures.chart import Chart
from taxbench.reports.site.output import Output


@contextmanager
def drawing(charts: dict[str, Chart], earlier: Output) -> Iterator[Callable[[], dict[str, bytes]]]:
    """Start drawing, and give the function that waits for every figure."""
    from taxbench.reports.figures.svg import draw

    yield lambda: dict(zip(charts, draw(list(charts.values())), strict=True))
