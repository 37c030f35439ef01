"""A mock community's leaderboard at each rank, with every run's false and missed taxa."""

from collections.abc import Callable, Iterator
from dataclasses import astuple, dataclass, fields
from typing import Any, NamedTuple

from taxbench.common.wording import counted
from taxbench.reports import wording
from taxbench.reports.site.absences import absences
from taxbench.reports.site.caveats import Caveat, caveats
from taxbench.reports.site.contents import Page, Site, SiteBenchmark, SiteReadSet
from taxbench.reports.site.records import CommunityRow, RunRow, ViewRow
from taxbench.reports.site.table import Cell, HtmlTable, Line, number
from taxbench.reports.wording import percent, ratio

SHOWN = 100  # of each list; the CSV has them all
LACKING = Caveat(
    "not in the reference", "The reference lacks this taxon, so no classifier can find it.", True
)
OUTSIDE = Caveat("not in the reference", "The classifier gave a name that the reference does not have.")
TITLES = {
    "false": "False: named, but not expected",
    "missed": "Missed: expected, but not found",
    "unclear": "Unclear: neither expected nor plainly false",
}
COLUMNS: dict[str, tuple[Cell, Callable[[Any], str]]] = {
    "taxon_accuracy": (Cell("Accuracy", below="of taxa, TAR"), percent),
    "taxon_detection": (Cell("Detection", below="of taxa, TDR"), percent),
    "bray_curtis": (Cell("Bray-Curtis", below="0 is best, 1 worst"), wording.decimals),
    "richness_ratio": (Cell("Richness", below="found over expected"), ratio),
    "name_accuracy": (Cell("Right names", below="of the taxa named"), percent),
    "unnamed_share": (Cell("Unnamed", below="share of reads"), percent),
}


@dataclass(slots=True)
class Mismatch(RunRow):
    """A taxon that was missed, or found though not expected. `share` is of the samples in which it was."""

    source = """
        SELECT benchmark, alphabet, reads, classifier, rank, status, taxon, named_to, in_reference,
            count(*) AS samples, round(favg(if(status = 'missed', expected_share, found_share)), 9) AS share
        FROM community_taxa
        WHERE status <> 'found'
        GROUP BY benchmark, alphabet, reads, classifier, rank, status, taxon, named_to, in_reference, taxon_id
    """
    rank: str
    status: str
    taxon: str | None
    named_to: str | None
    in_reference: bool | None
    samples: int
    share: float | None


@dataclass(slots=True)
class MockTaxon(ViewRow):
    source = "mock_taxa"
    benchmark: str
    lineage: str
    sample: str
    taxon: str
    named_to: str
    in_reference: bool
    expected_share: float | None


class RunLists(NamedTuple):
    classifier: str
    counts: str
    tables: list[HtmlTable]


def pages(site: Site) -> Iterator[Page]:
    for benchmark in site.benchmarks:
        for read_set in benchmark.mock_read_sets:
            for rank in reversed(read_set.ranks):
                yield _page(read_set, rank)


def overview(benchmark: SiteBenchmark, name: str) -> HtmlTable | None:
    """One classifier's results on a mock, for its own page."""
    several = len(benchmark.mock_read_sets) > 1
    rows: list[Line] = [
        [Cell(rank, below=each.label if several else "", link=each.leaderboard(rank)), *_cells(row)]
        for each in benchmark.mock_read_sets
        for rank in each.ranks
        for row in each.find(CommunityRow, rank=rank, classifier=name)
    ]
    title = "On this mock community, as recommended"
    return HtmlTable(["Rank", *_headings()], rows, title, sortable=False) if rows else None


def expected_taxa(benchmark: SiteBenchmark) -> HtmlTable:
    """What a mock was made of."""
    by_lineage: dict[str, list[MockTaxon]] = {}
    for row in benchmark.find(MockTaxon):
        by_lineage.setdefault(row.lineage, []).append(row)

    def line(rows: list[MockTaxon]) -> Line:
        first = rows[0]
        shares = sorted(row.expected_share for row in rows if row.expected_share is not None)
        span = " to ".join(dict.fromkeys(map(percent, shares[:1] + shares[-1:]))) or wording.NONE
        above = " › ".join(first.lineage.split(";")[-4:-1])
        return [
            Cell(first.taxon, below=above, badges=[] if first.in_reference else [LACKING]),
            first.named_to,
            number(len(rows)),
            Cell(span, shares[-1] if shares else None, number=True),
        ]

    columns = ["Taxon", "Named to", "Samples", "Share of a sample"]
    return HtmlTable(columns, list(map(line, by_lineage.values())))


def _page(read_set: SiteReadSet, rank: str) -> Page:
    benchmark = read_set.benchmark
    rows = sorted(
        read_set.find(CommunityRow, rank=rank),
        key=lambda row: (-row.taxon_f, row.bray_curtis or 0, row.classifier),
    )
    mismatches = read_set.find(Mismatch, rank=rank)
    path = read_set.leaderboard(rank)
    expected = {row.lineage: row for row in benchmark.find(MockTaxon)}.values()
    context = {
        "rank": rank,
        "samples": rows[0].samples if rows else 0,
        "table": _standings(read_set, rows),
        "lacking": sorted({str(row.taxon) for row in mismatches if _is_lacking(row)}),
        "stopping": sum(row.named_to in benchmark.ranks[: benchmark.ranks.index(rank)] for row in expected),
        "lists": [_lists(read_set, row) for row in rows],
        "absences": absences(read_set),
        "csv": read_set.site.csv(
            f"{path}-taxa.csv", [each.name for each in fields(Mismatch)], map(astuple, mismatches)
        ),
    }
    return Page(
        path,
        f"{benchmark.name}: {rank} in the mock community, {read_set.label}",
        "community.html",
        context,
        benchmark,
        read_set,
        "Leaderboard",
        summary=f"{benchmark.about.marker} classifiers on a mock community. False and missed taxa.",
        choices={"rank": rank},
    )


def _headings() -> list[Cell]:
    return [heading for heading, _ in COLUMNS.values()]


def _cells(row: CommunityRow) -> list[Cell]:
    return [number(getattr(row, column), text) for column, (_, text) in COLUMNS.items()]


def _standings(read_set: SiteReadSet, rows: list[CommunityRow]) -> HtmlTable:
    lines: list[Line] = [
        [Cell(classifier=row.classifier, badges=caveats(read_set, row.classifier)), *_cells(row)]
        for row in rows
    ]
    return HtmlTable(["Classifier", *_headings()], lines)


def _is_lacking(row: Mismatch) -> bool:
    return row.status == "missed" and row.in_reference is False


def _lists(read_set: SiteReadSet, run: CommunityRow) -> RunLists:
    def having(*statuses: str) -> list[Mismatch]:
        rows = read_set.find(Mismatch, rank=run.rank, classifier=run.classifier)
        chosen = (row for row in rows if row.status in statuses)
        return sorted(chosen, key=lambda row: (-row.samples * (row.share or 0), -row.samples))

    lists = {
        "false": having("false"),
        "missed": having("missed"),
        "unclear": having("unresolved", "unconfirmed"),
    }
    counts = ", ".join(f"{len(rows):,} {kind}" for kind, rows in lists.items() if rows or kind != "unclear")
    mixed_in = {name for row in read_set.benchmark.find(MockTaxon) for name in row.lineage.split(";")}
    tables = [_table(kind, rows, run.samples, mixed_in) for kind, rows in lists.items() if rows]
    return RunLists(run.classifier, counts, tables)


def _table(kind: str, rows: list[Mismatch], samples: int, mixed_in: set[str]) -> HtmlTable:
    several = samples > 1
    columns: Line = [
        "Taxon",
        *([Cell("Samples", below=f"of {samples:,}")] if several else []),
        Cell(
            "Of the mixture" if kind == "missed" else "Of the reads",
            below="mean, in those" if several else "",
        ),
    ]
    lines: list[Line] = [
        [
            _taxon(row, several and row.taxon in mixed_in),
            *([number(row.samples)] if several else []),
            number(row.share, percent),
        ]
        for row in rows[:SHOWN]
    ]
    note = f"The {SHOWN} largest of {counted(len(rows), 'taxon', 'taxa')}." if rows[SHOWN:] else ""
    return HtmlTable(columns, lines, TITLES[kind], note, sortable=False)


def _taxon(row: Mismatch, mixed_in: bool) -> Cell:
    if row.taxon is None:
        return Cell("No name at any rank")
    remarks = {
        f"no {row.rank} named": row.named_to != row.rank,
        f"the expected lineage names no {row.rank}": row.status == "unconfirmed",
        "expected in other samples: perhaps carried over": row.status == "false" and mixed_in,
    }
    badges = [LACKING] if _is_lacking(row) else [OUTSIDE] if row.in_reference is False else []
    return Cell(row.taxon, below=next((text for text, holds in remarks.items() if holds), ""), badges=badges)
