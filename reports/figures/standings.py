"""The figure beside a leaderboard."""

from taxbench.reports.figures.chart import Chart, Series, share_axis
from taxbench.reports.figures.panels import Figure, Panel, extremes
from taxbench.reports.site.contents import SiteReadSet

KNOWN, NOVEL = (
    ("observed_accuracy", "Accuracy on known queries"),
    ("novel_accuracy", "Accuracy on novel queries"),
)
ACCURACY, COVERAGE = ("accuracy", "Accuracy"), ("coverage", "Coverage: queries with a call")


def figure(read_set: SiteReadSet, rank: str, setting: str) -> Figure:
    rows = read_set.standings(rank, setting)
    both = any(row.observed_accuracy is not None and row.novel_accuracy is not None for row in rows)
    if both and setting != "MP":
        title, (x, x_label), (y, y_label) = "Known against novel", KNOWN, NOVEL
        text = "A classifier near the top right does well whether or not the reference has the query's taxon."
    else:
        title, (x, x_label), (y, y_label) = "Accuracy against coverage", COVERAGE, ACCURACY
        text = "A classifier near the top right answers most queries, and answers them correctly."
    points = {row.classifier: (getattr(row, x), getattr(row, y)) for row in rows}
    points = {
        name: (round(a, 4), round(b, 4)) for name, (a, b) in points.items() if a is not None and b is not None
    }
    chart = Chart(
        share_axis(x_label, (a for a, _ in points.values()), least=4),
        share_axis(y_label, (b for _, b in points.values()), least=4),
        [
            Series(read_set.site.classifiers[name].mark, [at], line=False, label=name)
            for name, at in points.items()
        ],
        width=460,
        height=380,
    )
    alt = (
        f"{title}, at {rank}. {x_label}: {extremes({name: a for name, (a, _) in points.items()})}. "
        f"{y_label}: {extremes({name: b for name, (_, b) in points.items()})}."
    )
    return Figure(title, text, {"": [Panel("", chart, alt)]})
