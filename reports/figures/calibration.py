"""Whether confidences mean what they say."""

from collections.abc import Iterator

from taxbench.reports.figures.chart import Chart, Series, share_axis
from taxbench.reports.figures.panels import Figure, Panel, by_rank, drawn, extremes, few
from taxbench.reports.site.contents import SiteReadSet
from taxbench.reports.site.table import Cell, HtmlTable, number
from taxbench.reports.wording import QUERIES

CURVES = f"""
    SELECT rank, partition, classifier, sum(calls) AS calls,
        list((round(cumulative_confidence, 3), round(cumulative_correct, 3)) ORDER BY confidence_from)
            AS points
    FROM calibration
    WHERE {{read_set}} AND partition IN {tuple(QUERIES)}
    GROUP BY ALL
"""


def figures(read_set: SiteReadSet) -> Iterator[Figure]:
    scored = [name for name, run in read_set.runs.items() if run.score == "confidence"]
    text = (
        "Calls are added up from the least confident to the most, with predictions forced. A line that"
        " follows the dashed diagonal is right as often as it claims; one below it is overconfident. Its"
        " end is at the classifier's accuracy."
    )
    if len(scored) < len(read_set.runs):
        text += " A classifier that gives no confidence is taken to be certain, so its line is straight."

    yield by_rank(
        read_set,
        "Calibration",
        text,
        lambda rank: drawn(_panel(read_set, rank, each) for each in QUERIES),
        forced=True,
    )
    if scored:
        text = (
            "Lower is better. The calibration error is the gap between confidence and accuracy, averaged"
            " over ten bins."
        )
        yield by_rank(read_set, "Calibration in numbers", text, lambda rank: [_table(read_set, rank, scored)])


def _panel(read_set: SiteReadSet, rank: str, partition: str) -> Panel:
    curves = read_set.each(CURVES, rank=rank, partition=partition)
    series = [
        Series(
            read_set.site.classifiers[name].mark, [(0, 0), *dict.fromkeys(row.points)], marked=row.points[-1:]
        )
        for name, row in curves.items()
    ]
    chart = Chart(
        share_axis("Cumulative confidence"), share_axis("Cumulative correct"), series, [(0, 0), (1, 1)]
    )
    errors = read_set.each("calibration_error", rank=rank, partition=partition)
    gaps = extremes({name: row.expected_calibration_error for name, row in errors.items()})
    alt = (
        f"Calibration at {rank}, {QUERIES[partition].lower()}. The gap between confidence and accuracy:"
        f" {gaps}."
    )
    return Panel(QUERIES[partition], chart, alt, few({rank: [row.calls for row in curves.values()]}))


def _table(read_set: SiteReadSet, rank: str, scored: list[str]) -> HtmlTable:
    errors = {
        partition: read_set.each("calibration_error", rank=rank, partition=partition) for partition in QUERIES
    }
    columns = [
        (Cell(title, below=label), errors[partition], field)
        for partition, title in QUERIES.items()
        for label, field in (
            ("calibration error", "expected_calibration_error"),
            ("Brier score", "brier_score"),
        )
    ]
    rows = [
        [
            Cell(classifier=name),
            *(number(getattr(rows.get(name), field, None), _score) for _, rows, field in columns),
        ]
        for name in scored
    ]
    return HtmlTable(["Classifier", *(heading for heading, _, _ in columns)], rows)


def _score(value: float | None) -> str:
    return "–" if value is None else f"{value:.3f}"
