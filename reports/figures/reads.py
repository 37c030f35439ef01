"""One read set against another: shorter reads, and amino acids."""

from collections.abc import Iterator, Mapping

from taxbench.reports.figures.panels import Figure, Panel, across, by_rank, drawn
from taxbench.reports.site.contents import Benchmark, Board
from taxbench.reports.wording import ALPHABETS, QUERIES


def figures(benchmark: Benchmark) -> Iterator[Figure]:
    boards = {(board.reads, board.alphabet): board for board in benchmark.boards}
    for alphabet, letters in ALPHABETS.items():
        lengths = {reads: board for (reads, each), board in boards.items() if each == alphabet}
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
            if len({board.about.queries for board in lengths.values()}) > 1:
                text += " These read sets do not all hold the same queries."
            yield _compared(title if alphabet == "nt" else f"{title}, as {letters}", text, lengths)
    for reads in dict.fromkeys(reads for reads, _ in boards):
        if all((reads, alphabet) in boards for alphabet in ALPHABETS):
            yield _compared(
                f"Nucleotides against amino acids, {reads} reads",
                "The same reads, translated, with predictions forced. Only classifiers that ran on both are"
                " shown.",
                {letters: boards[reads, alphabet] for alphabet, letters in ALPHABETS.items()},
            )


def _compared(title: str, text: str, boards: Mapping[str, Board]) -> Figure:
    first = next(iter(boards.values()))
    runs = [name for board in boards.values() for name in board.runs]

    def panel(rank: str, partition: str) -> Panel:
        found = {label: board.metric("accuracy", "FP", partition, rank) for label, board in boards.items()}
        steps = {
            label: {name: rows[name] for name in rows if runs.count(name) > 1}
            for label, rows in found.items()
        }
        return across(first.site, QUERIES[partition], f"Accuracy at {rank}", steps)

    return by_rank(first, title, text, lambda rank: drawn(panel(rank, each) for each in QUERIES), forced=True)
