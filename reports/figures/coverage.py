"""What a higher threshold gains in accuracy and loses in answers."""

from collections.abc import Iterator
from dataclasses import dataclass

from taxbench.reports.figures.chart import Chart, Series, share_axis
from taxbench.reports.figures.panels import Data, Figure, Panel, by_rank, drawn, few
from taxbench.reports.site.contents import SiteReadSet
from taxbench.reports.site.records import RunRow
from taxbench.reports.wording import FEW_QUERIES, NONE, QUERIES, percent


@dataclass(slots=True)
class CoverageCurve(RunRow):
    """Its points, each at the lowest threshold that gives it."""

    source = f"""
        SELECT benchmark, alphabet, reads, classifier, rank, partition,
            list_sort(list([threshold, round(coverage, 5), round(accuracy, 5)])) AS points
        FROM (
            SELECT benchmark, alphabet, reads, classifier, rank, partition, coverage, accuracy,
                min(threshold)::DOUBLE AS threshold
            FROM coverage_curve
            WHERE {{read_set}} AND partition IN {tuple(QUERIES)}
                AND calls >= least({FEW_QUERIES}, queries / 10) AND calls > 0
            GROUP BY ALL
        )
        GROUP BY ALL
    """
    rank: str
    partition: str
    points: list[list[float]]


def figures(read_set: SiteReadSet) -> Iterator[Figure]:
    text = (
        "Each classifier may abstain (MP), so accuracy counts only the queries that it answers, and differs"
        " from the accuracy as recommended (AR). Its marker is at its recommended threshold, if it has one."
    )
    if read_set.find(CoverageCurve):
        text += (
            " Raising the threshold moves it left along its line: fewer answers, and usually better ones."
            " A classifier without scores is a single point. Lines stop where very few calls remain."
        )
    yield by_rank(
        read_set,
        "Accuracy against coverage",
        text,
        lambda rank: drawn(_panel(read_set, rank, partition) for partition in QUERIES),
    )


def _panel(read_set: SiteReadSet, rank: str, partition: str) -> Panel:
    curves = read_set.each(CoverageCurve, rank=rank, partition=partition)
    accuracy = read_set.metric("accuracy", "MP", partition, rank)
    coverage = read_set.metric("coverage", "MP", partition, rank)
    series, values = [], []
    rows: list[tuple] = []
    for name, run in read_set.runs.items():
        points = curves[name].points if name in curves else []
        rows += [(name, "line", *point) for point in points]
        used, label = [], ""
        if (
            name in accuracy
            and (right := accuracy[name].value) is not None
            and (answered := coverage[name].value)
        ):
            used, label = [(answered, right)], f"{run.threshold:g}" if run.threshold else ""
            rows.append((name, "marker", run.threshold, answered, right))
            values.append([name, label or NONE, percent(answered), percent(right)])
        if points or used:
            line = [(x, y) for _, x, y in points]
            series.append(Series(read_set.site.classifiers[name].mark, line, marked=used, label=label))
    shares = (y for each in series for _, y in [*each.points, *each.markers])
    return Panel(
        QUERIES[partition],
        Chart(
            share_axis("Coverage: queries with a call"), share_axis("Accuracy of the calls", shares), series
        ),
        f"Accuracy against coverage at {rank}, {QUERIES[partition].lower()}.",
        Data(["At the marker", "Threshold", "Coverage", "Accuracy"], values),
        Data(["classifier", "shown_as", "threshold", "coverage", "accuracy"], rows),
        few({rank: [row.denominator for row in coverage.values()]}),
    )
