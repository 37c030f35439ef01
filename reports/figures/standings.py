"""The figure beside a leaderboard."""

from taxbench.reports.figures.chart import Chart, Series, share_axis
from taxbench.reports.figures.panels import Data, Figure, Panel, extremes
from taxbench.reports.site.contents import SiteReadSet
from taxbench.reports.wording import SETTINGS, percent

KNOWN_AND_NOVEL = {
    "observed_accuracy": "Accuracy on known queries",
    "novel_accuracy": "Accuracy on novel queries",
}
WRONG_AND_RIGHT = {"wrong_names": "Queries given a wrong name", "right_names": "Queries given the right name"}


def figure(read_set: SiteReadSet, rank: str, setting: str) -> Figure:
    rows = read_set.standings(rank, setting)
    if setting == "MP" or any(row.small_group for row in rows):
        title, measures = "Right against wrong names", WRONG_AND_RIGHT
        text = "A classifier near the top left names many queries rightly, and few wrongly."
    else:
        title, measures = "Known against novel", KNOWN_AND_NOVEL
        text = "A classifier near the top right does well whether or not the reference has the query's taxon."
    (x, x_label), (y, y_label) = measures.items()
    points = {row.classifier: (getattr(row, x), getattr(row, y)) for row in rows}
    points = {name: point for name, point in points.items() if None not in point}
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
    values = Data(
        ["Classifier", x_label, y_label], [[name, *map(percent, at)] for name, at in points.items()]
    )
    data = Data(["classifier", *measures], [(name, *at) for name, at in points.items()])
    text = f"At {rank}. {SETTINGS[setting]}. {text}"
    return Figure(title, text, {"": [Panel("", chart, alt, values, data)]}, forced=setting == "FP")
