"""One read set against another: shorter reads, and amino acids."""

from collections import Counter
from collections.abc import Iterator, Mapping

from taxbench.reports.figures.length import LengthMetric, shared_queries
from taxbench.reports.figures.panels import Figure, Panel, across, by_rank, drawn
from taxbench.reports.figures.query_sets import same_queries
from taxbench.reports.site.contents import SiteBenchmark, SiteReadSet
from taxbench.reports.site.records import MetricRow
from taxbench.reports.wording import ALPHABETS, QUERIES, count


def figures(benchmark: SiteBenchmark) -> Iterator[Figure]:
    read_sets = {(read_set.reads, read_set.alphabet): read_set for read_set in benchmark.scored_read_sets}
    for alphabet, letters in ALPHABETS.items():
        cuts = {reads: read_set for (reads, each), read_set in read_sets.items() if each == alphabet}
        if len(cuts) > 1:
            title = (
                "Full against short reads" if cuts.keys() == {"full", "short"} else "Read sets side by side"
            )
            text = "The steeper a line, the more that classifier depends on the cut."
            yield _compared(title if alphabet == "nt" else f"{title}, as {letters}", text, cuts)
    for reads in dict.fromkeys(reads for reads, _ in read_sets):
        if all((reads, alphabet) in read_sets for alphabet in ALPHABETS):
            yield _compared(
                f"Nucleotides against amino acids, {reads} reads",
                "The reads are classified as they are, and translated.",
                {letters: read_sets[reads, alphabet] for alphabet, letters in ALPHABETS.items()},
            )


def _compared(title: str, text: str, read_sets: Mapping[str, SiteReadSet]) -> Figure:
    shown = list(read_sets.values())
    runs = Counter(name for read_set in shown for name in read_set.runs)
    same = same_queries(shown)
    shared = [] if same else [each.find(LengthMetric) for each in shown]
    kind = LengthMetric if shared and all(shared) else MetricRow
    if same:
        queries = f"on the same {count(shown[0].about.queries)} queries"
    elif kind is LengthMetric:
        queries = f"on {shared_queries([row for rows in shared for row in rows])}"
    else:
        queries = "on read sets that hold different queries, which can explain a difference"

    def panel(rank: str, partition: str) -> Panel:
        where = {"metric": "accuracy", "setting": "FP", "partition": partition, "rank": rank}
        steps = {
            label: {name: row for name, row in read_set.each(kind, **where).items() if runs[name] > 1}
            for label, read_set in read_sets.items()
        }
        return across(shown[0].site, QUERIES[partition], f"Accuracy at {rank}", "reads", steps)

    text = f"Accuracy with predictions forced (FP), {queries}. {text}"
    if 1 in runs.values():
        text += " Classifiers that ran on only one of them are not shown."
    figure = by_rank(shown[0], title, text, lambda rank: drawn(panel(rank, each) for each in QUERIES))
    return figure._replace(forced=True, read_sets=shown)
