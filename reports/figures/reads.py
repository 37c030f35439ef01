"""One read set against another: shorter reads, and amino acids."""

from collections.abc import Iterator, Mapping

from taxbench.reports.figures.panels import Figure, Panel, across, by_rank, drawn
from taxbench.reports.site.contents import SiteBenchmark, SiteReadSet
from taxbench.reports.wording import ALPHABETS, QUERIES


def figures(benchmark: SiteBenchmark) -> Iterator[Figure]:
    read_sets = {(read_set.reads, read_set.alphabet): read_set for read_set in benchmark.scored_read_sets}
    for alphabet, letters in ALPHABETS.items():
        lengths = {reads: read_set for (reads, each), read_set in read_sets.items() if each == alphabet}
        if len(lengths) > 1:
            title = (
                "Full against short reads"
                if lengths.keys() == {"full", "short"}
                else "Read sets side by side"
            )
            text = (
                "Accuracy with predictions forced. The steeper a line, the more that classifier depends on"
                " the cut."
            )
            if len({read_set.about.queries for read_set in lengths.values()}) > 1:
                text += " These read sets do not all hold the same queries."
            yield _compared(title if alphabet == "nt" else f"{title}, as {letters}", text, lengths)
    for reads in dict.fromkeys(reads for reads, _ in read_sets):
        if all((reads, alphabet) in read_sets for alphabet in ALPHABETS):
            yield _compared(
                f"Nucleotides against amino acids, {reads} reads",
                "The same reads, translated, with predictions forced. Only classifiers that ran on both are"
                " shown.",
                {letters: read_sets[reads, alphabet] for alphabet, letters in ALPHABETS.items()},
            )


def _compared(title: str, text: str, read_sets: Mapping[str, SiteReadSet]) -> Figure:
    first = next(iter(read_sets.values()))
    runs = [name for read_set in read_sets.values() for name in read_set.runs]

    def panel(rank: str, partition: str) -> Panel:
        found = {
            label: read_set.metric("accuracy", "FP", partition, rank) for label, read_set in read_sets.items()
        }
        steps = {
            label: {name: rows[name] for name in rows if runs.count(name) > 1}
            for label, rows in found.items()
        }
        return across(first.site, QUERIES[partition], f"Accuracy at {rank}", steps)

    return by_rank(first, title, text, lambda rank: drawn(panel(rank, each) for each in QUERIES), forced=True)
