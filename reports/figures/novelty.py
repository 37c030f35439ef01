"""Called against true novelty."""

from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter

from taxbench.reports.figures.chart import Chart, Series, count_axis, named_axis
from taxbench.reports.figures.panels import Data, Figure, Panel, by_setting
from taxbench.reports.site.contents import SiteReadSet
from taxbench.reports.site.records import RunRow
from taxbench.reports.site.table import Cell, HtmlTable, Line, number
from taxbench.reports.wording import count


@dataclass(slots=True)
class NoveltyCount(RunRow):
    source = "novelty_counts"
    setting: str
    rank: str
    truly_novel: int
    called_novel: int
    called_and_truly_novel: int


@dataclass(slots=True)
class NoveltyRank(RunRow):
    source = "FROM novelty_ranks WHERE setting = 'AR'"
    true_novel_rank: str | None
    called_novel_rank: str | None
    queries: int


def figures(read_set: SiteReadSet) -> Iterator[Figure]:
    text = (
        "The dashed line counts the queries that really are novel at each rank or above it. A classifier"
        " that calls more than that novel reports novelty that is not there."
    )
    counts = {"called_novel": "Called novel"}
    # Its author knows which queries a classifier called novel, and these can be few.
    if public := not read_set.benchmark.about.private_truth:
        text += " Of those that truly are novel, it finds all if it reaches the line."
        counts["called_and_truly_novel"] = "Called novel, and truly novel"
    yield by_setting(
        "Called against true novelty", text, ("AR", "FP"), lambda each: _counts(read_set, each, counts)
    )
    if public:
        columns = ["classifier", "true_novel_rank", "called_novel_rank", "queries"]
        yield Figure(
            "Where the novelty is placed",
            "Queries by the rank at which they first leave the reference (rows) and the rank at which the"
            " classifier, used as recommended (AR), first calls them novel (columns). A perfect classifier"
            " fills only the cells where the two agree. Left of them it stops too early, and right of them"
            " too late. Shading is the share of the row.",
            {name: [_matrix(read_set, name)] for name in read_set.runs},
            "Classifier",
            read_set.standings(read_set.ranks[-1])[0].classifier,
            table_data=Data(columns, list(map(attrgetter(*columns), read_set.find(NoveltyRank)))),
        )


def _counts(read_set: SiteReadSet, setting: str, titles: dict[str, str]) -> list[Panel]:
    ranks = read_set.ranks
    steps = [read_set.each(NoveltyCount, setting=setting, rank=rank) for rank in ranks]
    truth = [max((row.truly_novel for row in rows.values()), default=0) for rows in steps]
    called = [row.called_novel for rows in steps for row in rows.values()]
    axes = named_axis("", ranks), count_axis("Queries", max(truth + called))
    panels = []
    for field, title in titles.items():
        lines = {name: [getattr(rows.get(name), field, None) for rows in steps] for name in read_set.runs}
        series = [
            Series(read_set.site.classifiers[name].mark, list(enumerate(ys))) for name, ys in lines.items()
        ]
        values = [[name, *map(count, ys)] for name, ys in lines.items()]
        data = [(name, *step) for name, ys in lines.items() for step in zip(ranks, ys, truth, strict=True)]
        panels.append(
            Panel(
                title,
                Chart(*axes, series, list(enumerate(truth))),
                f"{title}, by rank. At {ranks[-1]}, {count(truth[-1])} queries are novel.",
                Data(["Classifier", *ranks], [["Truly novel (dashed)", *map(count, truth)], *values]),
                Data(["classifier", "rank", "queries", "truly_novel"], data),
            )
        )
    return panels


def _matrix(read_set: SiteReadSet, classifier: str) -> HtmlTable:
    found = read_set.find(NoveltyRank, classifier=classifier)
    counts = {(row.true_novel_rank, row.called_novel_rank): row.queries for row in found}
    ranks = [*read_set.ranks, None]
    rows: list[Line] = []
    for true in ranks:
        cells = [counts.get((true, called), 0) for called in ranks]
        if total := sum(cells):
            rows.append([true or "not novel", *(number(each, shade=each / total) for each in cells)])
    headings = (Cell(rank or "not novel", below="called") for rank in ranks)
    return HtmlTable(["Truly novel from", *headings], rows, sortable=False)
