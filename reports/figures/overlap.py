"""How much of the queries the reference has."""

from collections.abc import Iterator

from taxbench.reports.figures.chart import Bars, Chart, count_axis, named_axis
from taxbench.reports.figures.marks import COLOURS
from taxbench.reports.figures.panels import Figure, Panel
from taxbench.reports.site.contents import Row, SiteBenchmark
from taxbench.reports.site.table import Cell, HtmlTable, Line, number
from taxbench.reports.wording import count, percent

QUERIES_ONLY, REFERENCE_ONLY, SHARED = COLOURS[:3]
KEY = [
    (SHARED, "taxa in both"),
    (QUERIES_ONLY, "only in the queries (novel)"),
    (REFERENCE_ONLY, "only in the reference"),
]


def figures(benchmark: SiteBenchmark) -> Iterator[Figure]:
    rows = sorted(benchmark.find("overlap"), key=lambda row: benchmark.ranks.index(row.rank))
    if not rows:
        return
    queries = [(row.observed, row.queries - row.observed, row.query_only_taxa) for row in rows]
    references = [(row.shared_references, row.unshared_references, row.reference_only_taxa) for row in rows]
    text = (
        "A bar's height counts sequences, and its number counts taxa. The more of the queries are novel,"
        " the more a"
    )
    text += " classifier gains by knowing when to stop."
    if benchmark.about.folds > 1:
        text += " Each query is judged against the reference of its own fold."
    panels = [
        _panel("Queries", QUERIES_ONLY, rows, queries),
        _panel("Reference", REFERENCE_ONLY, rows, references),
    ]
    yield Figure("Overlap of reference and queries", text, {"": [*panels, _table(rows)]}, key=KEY)


def _panel(title: str, colour: str, rows: list[Row], counts: list[tuple[int, int, int]]) -> Panel:
    """`counts` has, by rank: sequences of shared taxa, the other sequences, and the others' taxa."""
    shared, own, own_taxa = zip(*counts, strict=True)
    bars = [
        Bars(SHARED, shared, [count(row.shared_taxa) for row in rows]),
        Bars(colour, own, list(map(count, own_taxa))),
    ]
    x, y = (
        named_axis("", [row.rank for row in rows], 0.5),
        count_axis("Sequences", max(a + b for a, b, _ in counts)),
    )
    told = (f"{row.rank} {count(a)} of {count(a + b)}" for row, (a, b, _) in zip(rows, counts, strict=True))
    return Panel(
        title, Chart(x, y, bars=bars, width=460), f"{title}: sequences of shared taxa. {', '.join(told)}."
    )


def _table(rows: list[Row]) -> HtmlTable:
    columns = [
        *(Cell("Taxa", below=where) for where in ("in both", "only in the queries", "only in the reference")),
        *(Cell("Queries", below=which) for which in ("with a name here", "known here", "first novel here")),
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
