"""Called against true novelty."""

from collections.abc import Iterator

from taxbench.reports.figures.chart import Chart, Series, count_axis, named_axis
from taxbench.reports.figures.panels import Figure, Panel
from taxbench.reports.site.contents import SiteReadSet
from taxbench.reports.site.table import Cell, HtmlTable, Line, number
from taxbench.reports.wording import SETTINGS, count

FIRST_RANKS = "FROM novelty_ranks WHERE setting = 'AR'"


def figures(read_set: SiteReadSet) -> Iterator[Figure]:
    yield Figure(
        "Called against true novelty",
        "The dashed line counts the queries that really are novel at each rank or above it. A classifier"
        " over it reports more novelty than there is, and one under it reports less.",
        {SETTINGS[setting]: _counts(read_set, setting) for setting in ("FP", "AR")},
        "Setting",
        forced=True,
    )
    yield Figure(
        "Where the novelty is placed",
        "Queries by the rank at which they first leave the reference (rows) and the rank at which the"
        " classifier, used as recommended, first calls them novel (columns). A perfect classifier fills"
        " only the diagonal. Left of it the classifier stops too early, and right of it too late. Shading"
        " is the share of the row.",
        {name: [_matrix(read_set, name)] for name in read_set.runs},
        "Classifier",
        read_set.standings(read_set.ranks[-1])[0].classifier,
    )


def _counts(read_set: SiteReadSet, setting: str) -> list[Panel]:
    steps = [read_set.each("novelty_counts", setting=setting, rank=rank) for rank in read_set.ranks]
    truth = [max((row.truly_novel for row in rows.values()), default=0) for rows in steps]
    called = [row.called_novel for rows in steps for row in rows.values()]
    axes = named_axis("", read_set.ranks), count_axis("Queries", max(truth + called))
    panels = []
    for title, field in (
        ("Called novel", "called_novel"),
        ("Called novel, and truly novel", "called_and_truly_novel"),
    ):
        values = {name: [getattr(rows.get(name), field, None) for rows in steps] for name in read_set.runs}
        series = [
            Series(read_set.site.classifiers[name].mark, list(enumerate(ys))) for name, ys in values.items()
        ]
        alt = (
            f"{title}, by rank. At {read_set.ranks[-1]}, {count(truth[-1])} queries are novel. "
            + ", ".join(f"{name} {count(ys[-1])}" for name, ys in values.items())
        )
        panels.append(Panel(title, Chart(*axes, series, list(enumerate(truth))), alt))
    return panels


def _matrix(read_set: SiteReadSet, classifier: str) -> HtmlTable:
    found = read_set.find(FIRST_RANKS, classifier=classifier)
    counts = {(row.true_novel_rank, row.called_novel_rank): row.queries for row in found}
    ranks = [*read_set.ranks, None]
    rows: list[Line] = []
    for true in ranks:
        cells = [counts.get((true, called), 0) for called in ranks]
        if total := sum(cells):
            rows.append([true or "not novel", *(number(each, shade=each / total) for each in cells)])
    return HtmlTable(
        ["Truly novel from", *(Cell(rank or "not novel", below="called") for rank in ranks)],
        rows,
        sortable=False,
    )
