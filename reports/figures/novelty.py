"""Called against true novelty."""

from collections.abc import Iterator

from taxbench.reports.figures.chart import Chart, Series, count_axis, named_axis
from taxbench.reports.figures.panels import Figure, Panel
from taxbench.reports.site.contents import Board
from taxbench.reports.site.table import Cell, Line, Table, number
from taxbench.reports.wording import SETTINGS, count

FIRST_RANKS = "FROM novelty_ranks WHERE setting = 'AR'"


def figures(board: Board) -> Iterator[Figure]:
    yield Figure(
        "Called against true novelty",
        "The dashed line counts the queries that really are novel at each rank or above it. A classifier"
        " over it reports more novelty than there is, and one under it reports less.",
        {SETTINGS[setting]: _counts(board, setting) for setting in ("FP", "AR")},
        "Setting",
        forced=True,
    )
    yield Figure(
        "Where the novelty is placed",
        "Queries by the rank at which they first leave the reference (rows) and the rank at which the"
        " classifier, used as recommended, first calls them novel (columns). A perfect classifier fills"
        " only the diagonal. Left of it the classifier stops too early, and right of it too late. Shading"
        " is the share of the row.",
        {name: [_matrix(board, name)] for name in board.runs},
        "Classifier",
        board.standings(board.ranks[-1])[0].classifier,
    )


def _counts(board: Board, setting: str) -> list[Panel]:
    steps = [board.each("novelty_counts", setting=setting, rank=rank) for rank in board.ranks]
    truth = [max((row.truly_novel for row in rows.values()), default=0) for rows in steps]
    called = [row.called_novel for rows in steps for row in rows.values()]
    axes = named_axis("", board.ranks), count_axis("Queries", max(truth + called))
    panels = []
    for title, field in (
        ("Called novel", "called_novel"),
        ("Called novel, and truly novel", "called_and_truly_novel"),
    ):
        values = {name: [getattr(rows.get(name), field, None) for rows in steps] for name in board.runs}
        series = [
            Series(board.site.classifiers[name].mark, list(enumerate(ys))) for name, ys in values.items()
        ]
        alt = f"{title}, by rank. At {board.ranks[-1]}, {count(truth[-1])} queries are novel. " + ", ".join(
            f"{name} {count(ys[-1])}" for name, ys in values.items()
        )
        panels.append(Panel(title, Chart(*axes, series, list(enumerate(truth))), alt))
    return panels


def _matrix(board: Board, classifier: str) -> Table:
    found = board.find(FIRST_RANKS, classifier=classifier)
    counts = {(row.true_novel_rank, row.called_novel_rank): row.queries for row in found}
    ranks = [*board.ranks, None]
    rows: list[Line] = []
    for true in ranks:
        cells = [counts.get((true, called), 0) for called in ranks]
        if total := sum(cells):
            rows.append([true or "not novel", *(number(each, shade=each / total) for each in cells)])
    return Table(
        ["Truly novel from", *(Cell(rank or "not novel", below="called") for rank in ranks)],
        rows,
        sortable=False,
    )
