"""How much of the queries the reference has."""

from collections.abc import Iterator
from dataclasses import astuple, dataclass, fields

from taxbench.reports.figures.chart import Bars, Chart, count_axis, named_axis
from taxbench.reports.figures.marks import COLOURS
from taxbench.reports.figures.panels import Data, Figure, Panel, View
from taxbench.reports.site.contents import SiteBenchmark
from taxbench.reports.site.records import ViewRow
from taxbench.reports.site.table import Cell, HtmlTable, Line, number
from taxbench.reports.wording import count, percent

QUERIES_ONLY, REFERENCE_ONLY, SHARED = COLOURS[:3]
KEY = [
    (SHARED, "taxa in both"),
    (QUERIES_ONLY, "only in the queries (novel)"),
    (REFERENCE_ONLY, "only in the reference"),
]


@dataclass(slots=True)
class OverlapRow(ViewRow):
    source = "overlap"
    benchmark: str
    rank: str
    shared_taxa: int
    query_only_taxa: int
    reference_only_taxa: int
    queries: int
    observed: int
    first_novel: int
    shared_references: int
    unshared_references: int


def figures(benchmark: SiteBenchmark) -> Iterator[Figure]:
    rows = sorted(benchmark.find(OverlapRow), key=lambda row: benchmark.ranks.index(row.rank))
    if not rows:
        return
    queries = [(row.observed, row.queries - row.observed, row.query_only_taxa) for row in rows]
    references = [(row.shared_references, row.unshared_references, row.reference_only_taxa) for row in rows]
    text = (
        "A bar's height counts sequences, and its number counts taxa. The more of the queries are novel,"
        " the more a classifier gains by knowing when to stop."
    )
    if benchmark.about.folds > 1:
        text += " Each query is judged against the reference of its own fold."
    panels = [
        _panel("Queries", QUERIES_ONLY, rows, queries),
        _panel("Reference", REFERENCE_ONLY, rows, references),
    ]
    data = Data([each.name for each in fields(OverlapRow)], list(map(astuple, rows)))
    views: dict[str, View] = {"": [*panels, _table(rows)]}
    yield Figure("Overlap of reference and queries", text, views, key=KEY, table_data=data)


def _panel(title: str, colour: str, rows: list[OverlapRow], counts: list[tuple[int, int, int]]) -> Panel:
    """`counts` has, by rank: sequences of shared taxa, the other sequences, and the others' taxa."""
    shared, others, other_taxa = zip(*counts, strict=True)
    bars = [
        Bars(SHARED, shared, [count(row.shared_taxa) for row in rows]),
        Bars(colour, others, list(map(count, other_taxa))),
    ]
    x, y = (
        named_axis("", [row.rank for row in rows], 0.5),
        count_axis("Sequences", max(a + b for a, b, _ in counts)),
    )
    values = Data(
        ["Rank", "Sequences of taxa in both", "Other sequences"],
        [[row.rank, count(a), count(b)] for row, (a, b, _) in zip(rows, counts, strict=True)],
    )
    alt = f"{title}: sequences of shared taxa and of others, by rank."
    return Panel(title, Chart(x, y, bars=bars, width=460), alt, values, Data((), ()))


def _table(rows: list[OverlapRow]) -> HtmlTable:
    columns = [
        *(Cell("Taxa", below=where) for where in ("in both", "only in the queries", "only in the reference")),
        *(
            Cell("Queries", below=which)
            for which in ("with a name here", "taxon in the reference", "first missing here")
        ),
    ]
    lines: list[Line] = [
        [
            row.rank,
            *map(number, (row.shared_taxa, row.query_only_taxa, row.reference_only_taxa, row.queries)),
            *(
                number(n, below=percent(n / row.queries) if row.queries else "")
                for n in (row.observed, row.first_novel)
            ),
        ]
        for row in rows
    ]
    return HtmlTable(["Rank", *columns], lines, sortable=False)
