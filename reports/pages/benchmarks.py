"""The list of benchmarks, and what each one's data is."""

from collections.abc import Iterator

from taxbench.reports import wording
from taxbench.reports.figures import overlap
from taxbench.reports.site.contents import Benchmark, Page, Site
from taxbench.reports.site.table import Cell, Line, Table, number

DESIGNS = {
    "given": "A reference and a separate set of queries",
    "kfold": "Cross-validation: each fold of a library is classified against the rest",
    "holdout": "A random part of a library is classified against the rest",
    "leaked": "Leaked cross-validation: the queries stay in the reference",
    "novel-taxa": "Whole taxa are taken out of a library and classified against the rest",
    "identity": "Queries are held at set identities to their nearest reference",
    "column": "A library is split by one of its own columns",
}


def index(site: Site) -> Iterator[Page]:
    yield Page("benchmarks/index", "Benchmarks", "benchmarks.html", shows=site.benchmarks)


def pages(site: Site) -> Iterator[Page]:
    for benchmark in site.benchmarks:
        about = benchmark.about
        context = {
            "design": DESIGNS.get(about.design, about.design),
            "figures": list(overlap.figures(benchmark)),
            "read_sets": _read_sets(benchmark),
        }
        summary = f"{about.marker}. {about.description or ''} Overlap of reference and queries. Read sets."
        title = f"{benchmark.name}: data"
        yield Page(
            f"{benchmark.folder}/index",
            title,
            "benchmark.html",
            context,
            benchmark,
            tab="Data",
            summary=summary,
        )


def _read_sets(benchmark: Benchmark) -> Table:
    columns: Line = [
        "Read set",
        "Queries",
        "Median length",
        Cell("In the reference", below="the exact sequence"),
        Cell("Identical to a reference", below="where they overlap"),
        "Runs",
    ]
    rows = [
        [
            Cell(board.label, link=board.leaderboard() if board.runs else ""),
            number(board.about.queries),
            number(board.about.median_length),
            number(board.about.share_in_reference, wording.percent),
            number(board.about.share_identical, wording.percent),
            number(len(board.runs)),
        ]
        for board in benchmark.read_sets
    ]
    lacking = any(board.about.share_in_reference is None for board in benchmark.read_sets)
    return Table(
        columns,
        rows,
        note="A dash means that the registry lacks the sequences, or has not compared them." * lacking,
    )
