"""The three kinds of error, and the precision and recall that follow from them."""

from collections.abc import Iterator

from taxbench.reports.figures.panels import Figure, across_ranks, drawn
from taxbench.reports.site.contents import SiteReadSet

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


def figures(read_set: SiteReadSet) -> Iterator[Figure]:
    errors = (
        across_ranks(read_set, metric.capitalize(), label, metric, "MP", partition)
        for metric, (partition, label) in ERRORS.items()
    )
    yield Figure(
        "Three ways to be wrong",
        "Lower is better. A classifier can give a known taxon the wrong name, give a novel taxon a name"
        " when none fits, or hold back a name that the reference has. Caution trades the second for the"
        " third. Recommended thresholds are applied (MP).",
        {"": drawn(errors)},
    )
    yield Figure(
        "How far the names can be trusted",
        "Higher is better. Only names count here, so a correct “novel” earns nothing. Recommended"
        " thresholds are applied (MP).",
        {"": drawn(across_ranks(read_set, *words, metric, "MP", "all") for metric, words in NAMES.items())},
    )
