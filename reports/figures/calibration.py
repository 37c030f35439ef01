"""Whether confidences mean what they say."""

from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter

from taxbench.reports.figures.chart import Chart, Series, share_axis
from taxbench.reports.figures.panels import Data, Figure, Panel, by_rank, drawn, few
from taxbench.reports.site.contents import SiteReadSet
from taxbench.reports.site.records import RunRow
from taxbench.reports.site.table import Cell, HtmlTable, number
from taxbench.reports.wording import NONE, QUERIES, percent

SCORES = {"expected_calibration_error": "calibration error", "brier_score": "Brier score"}


@dataclass(slots=True)
class CalibrationCurve(RunRow):
    source = f"""
        SELECT benchmark, alphabet, reads, classifier, rank, partition, sum(calls) AS calls,
            list_sort(list([confidence_from, round(cumulative_confidence, 5), round(cumulative_correct, 5)]))
                AS points
        FROM calibration
        WHERE {{read_set}} AND partition IN {tuple(QUERIES)}
        GROUP BY ALL
    """
    rank: str
    partition: str
    calls: int
    points: list[list[float]]


@dataclass(slots=True)
class CalibrationScore(RunRow):
    source = f"FROM calibration_error WHERE partition IN {tuple(QUERIES)}"
    rank: str
    partition: str
    calls: int
    expected_calibration_error: float | None
    brier_score: float | None


def figures(read_set: SiteReadSet) -> Iterator[Figure]:
    scored = [name for name, run in read_set.runs.items() if run.score == "confidence"]
    yield _curves(read_set, all_scored=len(scored) == len(read_set.runs))
    if rows := [row for row in read_set.find(CalibrationScore) if row.classifier in scored]:
        text = (
            "Lower is better. The calibration error is the gap between confidence and accuracy, averaged"
            " over ten bins, and the Brier score is the mean squared gap of single calls. Predictions are"
            " forced (FP)."
        )
        columns = ["rank", "partition", "classifier", "calls", *SCORES]
        figure = by_rank(read_set, "Calibration in numbers", text, lambda rank: [_table(rows, rank, scored)])
        yield figure._replace(forced=True, table_data=Data(columns, list(map(attrgetter(*columns), rows))))


def _curves(read_set: SiteReadSet, all_scored: bool) -> Figure:
    text = (
        "Calls are added up from the least confident to the most, with predictions forced (FP). A line that"
        " follows the dashed diagonal is right as often as it claims; one below it is overconfident. Its"
        " end is at the classifier's mean confidence and accuracy."
    )
    if not all_scored:
        text += " A classifier that gives no confidence is taken to be certain, so its line is straight."
    return by_rank(
        read_set, "Calibration", text, lambda rank: drawn(_panel(read_set, rank, each) for each in QUERIES)
    )._replace(forced=True)


def _panel(read_set: SiteReadSet, rank: str, partition: str) -> Panel:
    curves = read_set.each(CalibrationCurve, rank=rank, partition=partition)
    lines = {name: [(0, 0), *((x, y) for _, x, y in row.points)] for name, row in curves.items()}
    series = [
        Series(read_set.site.classifiers[name].mark, line, marked=line[-1:]) for name, line in lines.items()
    ]
    axes = share_axis("Cumulative confidence"), share_axis("Cumulative correct")
    ends = [[name, *map(percent, line[-1])] for name, line in lines.items()]
    return Panel(
        QUERIES[partition],
        Chart(*axes, series, [(0, 0), (1, 1)]),
        f"Calibration at {rank}, {QUERIES[partition].lower()}.",
        Data(["At the line's end", "Mean confidence", "Accuracy"], ends),
        Data(
            ["classifier", "confidence_from", "cumulative_confidence", "cumulative_correct"],
            [(name, *point) for name, row in curves.items() for point in row.points],
        ),
        few({rank: [row.calls for row in curves.values()]}),
    )


def _table(rows: list[CalibrationScore], rank: str, scored: list[str]) -> HtmlTable:
    found = {(row.classifier, row.partition): row for row in rows if row.rank == rank}
    columns = [(partition, field) for partition in QUERIES for field in SCORES]
    lines = [
        [
            Cell(classifier=name),
            *(number(getattr(found.get((name, each)), field, None), _score) for each, field in columns),
        ]
        for name in scored
    ]
    headings = (Cell(QUERIES[partition], below=SCORES[field]) for partition, field in columns)
    return HtmlTable(["Classifier", *headings], lines)


def _score(value: float | None) -> str:
    return NONE if value is None else f"{value:.3f}"
