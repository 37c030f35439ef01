"""The three kinds of error, and the precision and recall that follow from them."""

from collections.abc import Iterator

from taxbench.reports.figures.chart import WIDTH, share_bars
from taxbench.reports.figures.marks import RIGHT, RIGHTLY_UNNAMED, UNNAMED, WRONG
from taxbench.reports.figures.panels import Data, Figure, Panel, across_ranks, by_rank, drawn
from taxbench.reports.site.contents import SiteReadSet
from taxbench.reports.wording import ANSWERS, TAXA, percent

# Each error's partition, and what it is a share of.
ERRORS = {
    "misclassification": ("observed_taxa", "Known, given a wrong name"),
    "overclassification": ("novel_taxa", "Novel, yet given a name"),
    "underclassification": ("observed_taxa", "Known, given no name"),
}
NAMES = {
    "precision": ("Precision", "Names that are right"),
    "recall": ("Recall", "Queries named rightly"),
    "f_measure": ("F-measure", "Harmonic mean of the two"),
}
ANSWER_COLOURS = (RIGHT, RIGHTLY_UNNAMED, UNNAMED, WRONG)


def figures(read_set: SiteReadSet) -> Iterator[Figure]:
    yield by_rank(
        read_set,
        "What becomes of the queries",
        "All queries, with each classifier used as recommended (AR), in the leaderboard's order. A query is"
        " rightly unnamed when it is novel and the classifier stops exactly where the reference does.",
        lambda rank: [panel for panel in [_shares(read_set, rank)] if panel.data.rows],
    )._replace(key=list(zip(ANSWER_COLOURS, ANSWERS.values(), strict=True)))
    errors = (
        across_ranks(read_set, metric.capitalize(), label, metric, "MP", partition)
        for metric, (partition, label) in ERRORS.items()
    )
    yield Figure(
        "Three ways to be wrong",
        "Lower is better. A classifier can give a known taxon the wrong name, give a novel taxon a name"
        " when none fits, or hold back a name that the reference has. Caution trades the second for the"
        " third. Here “known” means that the reference has the taxon at that rank, and “novel” that this"
        " is the first rank at which it does not. Recommended thresholds are applied (MP).",
        {"": drawn(errors)},
    )
    yield Figure(
        "How far the names can be trusted",
        "Higher is better. Only names count here, so a correct “novel” earns nothing. Recommended"
        " thresholds are applied (MP).",
        {"": drawn(across_ranks(read_set, *words, metric, "MP", "all") for metric, words in NAMES.items())},
    )
    steps = (
        across_ranks(read_set, title, "Conditional recall", "conditional_recall", "FP", partition)
        for partition, title in TAXA.items()
    )
    yield Figure(
        "Conditional recall",
        "Of the queries that a classifier got right at the rank above, the share that it gets right here,"
        " with predictions forced (FP). It shows at which step a classifier goes wrong.",
        {"": drawn(steps)},
        forced=True,
    )


def _shares(read_set: SiteReadSet, rank: str) -> Panel:
    rows = [row for row in read_set.standings(rank) if row.right_names is not None]
    shares = {row.classifier: [getattr(row, each) for each in ANSWERS] for row in rows}
    layers = {colour: [each[at] for each in shares.values()] for at, colour in enumerate(ANSWER_COLOURS)}
    return Panel(
        "",
        share_bars(f"Queries, at {rank}", list(shares), layers, WIDTH),
        f"Right, wrong and missing names at {rank}, as a bar for each classifier.",
        Data(
            ["Classifier", *ANSWERS.values()], [[name, *map(percent, each)] for name, each in shares.items()]
        ),
        Data(
            ["classifier", "queries", *ANSWERS],
            [(row.classifier, row.queries, *shares[row.classifier]) for row in rows],
        ),
    )
