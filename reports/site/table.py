"""A table as plain values, which one macro turns into HTML."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from taxbench.reports import wording
from taxbench.reports.site.caveats import Caveat
from taxbench.reports.site.records import MetricRow


class Cell(NamedTuple):
    text: str = ""
    value: float | None = None  # what it sorts by, if it is a number
    number: bool = False
    below: str = ""  # in small type
    shade: float | None = None  # from 0 to 1
    link: str = ""  # a page's path
    address: str = ""  # in place of `link`: from the site's root, with its suffix and any choices
    classifier: str = ""  # shown with its marker, in place of the text
    denominator: int | None = None  # marked if it is small
    badges: Sequence[Caveat] = ()


Line = list[Cell | str]


class HtmlTable(NamedTuple):
    """A row's first cell is its heading. A string is a cell of text."""

    columns: Sequence[Cell | str]
    rows: Sequence[Sequence[Cell | str]]
    title: str = ""
    note: str = ""
    grid: bool = False  # many narrow columns, headed on their side
    sortable: bool = True


def number(value: float | None, text: Callable[[Any], str] = wording.count, **rest: Any) -> Cell:
    return Cell(text(value), value, number=True, **rest)


def share(row: MetricRow | None, **rest: Any) -> Cell:
    """A row of a metrics view, with its counts."""
    if row is None or row.value is None:
        return number(None)
    counts = f"{wording.count(row.numerator)} of {wording.count(row.denominator)}"
    return number(row.value, wording.percent, **{"below": counts, "denominator": row.denominator} | rest)
