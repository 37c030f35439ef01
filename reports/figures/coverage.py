"""What a higher threshold gains in accuracy and loses in answers."""

from collections.abc import Iterator

from taxbench.reports.figures.chart import Chart, Series, share_axis
from taxbench.reports.figures.panels import Figure, Panel, by_rank, drawn, few
from taxbench.reports.site.contents import SiteReadSet
from taxbench.reports.wording import FEW_QUERIES, QUERIES, percent

CURVES = f"""
    SELECT rank, partition, classifier,
        list((round(coverage, 3), round(accuracy, 3)) ORDER BY threshold) AS points
    FROM coverage_curve
    WHERE {{read_set}} AND partition IN {tuple(QUERIES)}
        AND calls >= least({FEW_QUERIES}, queries / 10) AND calls > 0
    GROUP BY ALL
"""


def figures(read_set: SiteReadSet) -> Iterator[Figure]:
    yield by_rank(
        read_set,
        "Accuracy against coverage",
        "Raising the threshold moves a classifier left along its line: fewer answers, and usually better"
        " ones. Its marker is where it stands as recommended, with its threshold beside it if it has one. A"
        " classifier without scores is a single point. Lines stop where very few calls remain.",
        lambda rank: drawn(_panel(read_set, rank, partition) for partition in QUERIES),
    )


def _panel(read_set: SiteReadSet, rank: str, partition: str) -> Panel:
    curves = read_set.each(CURVES, rank=rank, partition=partition)
    accuracy, coverage = (
        read_set.metric(metric, "MP", partition, rank) for metric in ("accuracy", "coverage")
    )
    series, told = [], []
    for name, run in read_set.runs.items():
        points = list(dict.fromkeys(curves[name].points)) if name in curves else []
        used = []
        if name in accuracy and accuracy[name].value is not None:
            used = [(round(coverage[name].value, 3), round(accuracy[name].value, 3))]
            told.append(f"{name} {percent(accuracy[name].value)} on {percent(coverage[name].value, 0)}")
        if points or used:
            label = f"{run.threshold:g}" if run.threshold and used else ""
            series.append(Series(read_set.site.classifiers[name].mark, points, marked=used, label=label))
    values = (y for each in series for _, y in [*each.points, *each.markers])
    chart = Chart(share_axis("Coverage: queries with a call"), share_axis("Accuracy", values), series)
    alt = (
        f"Accuracy against coverage at {rank}, {QUERIES[partition].lower()}. As recommended:"
        f" {', '.join(told)}."
    )
    return Panel(QUERIES[partition], chart, alt, few({rank: [row.denominator for row in coverage.values()]}))
