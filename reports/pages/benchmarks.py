"""The list of benchmarks, and what each one's data is."""

from collections.abc import Iterator

from taxbench.reports import wording
from taxbench.reports.figures import overlap
from taxbench.reports.pages.communities import expected_taxa
from taxbench.reports.site.absences import absences
from taxbench.reports.site.contents import Page, Site, SiteBenchmark
from taxbench.reports.site.records import NoteRow
from taxbench.reports.site.table import Cell, HtmlTable, Line, number

DESIGNS = {
    "given": "A reference and a separate set of queries",
    "kfold": "Cross-validation: each fold of a library is classified against the rest",
    "holdout": "A random part of a library is classified against the rest",
    "leaked": "Leaked cross-validation: the queries stay in the reference",
    "novel-taxa": "Whole taxa are taken out of a library and classified against the rest",
    "identity": "Queries are held at set identities to their nearest reference",
    "column": "A library is split by one of its own columns",
    "mock": "A mock community: real reads, without labels, from samples that were mixed of known taxa",
}


def index(site: Site) -> Iterator[Page]:
    yield Page("benchmarks/index", "Benchmarks", "benchmarks.html", shows=site.benchmarks)


def pages(site: Site) -> Iterator[Page]:
    for benchmark in site.benchmarks:
        about = benchmark.about
        context = {
            "design": DESIGNS.get(about.design, about.design),
            "figures": [] if benchmark.mock else list(overlap.figures(benchmark)),
            "expected": expected_taxa(benchmark) if benchmark.mock else None,
            "departures": benchmark.find(NoteRow, classifier=None),
            "absences": {each.label: found for each in benchmark.with_runs if (found := absences(each))},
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


def _read_sets(benchmark: SiteBenchmark) -> HtmlTable:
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
            Cell(read_set.label, link=read_set.leaderboard() if read_set.runs else ""),
            number(read_set.about.queries),
            number(read_set.about.median_length),
            number(read_set.about.share_in_reference, wording.percent),
            number(read_set.about.share_identical, wording.percent),
            number(len(read_set.runs)),
        ]
        for read_set in benchmark.with_runs
    ]
    lacking = any(read_set.about.share_in_reference is None for read_set in benchmark.with_runs)
    return HtmlTable(
        columns,
        rows,
        note="A dash means that the registry lacks the sequences, or has not compared them."
        if lacking
        else "",
    )
