"""What each classifier does to richness: the taxa that it names, against those that are truly there."""

from collections.abc import Iterator
from dataclasses import dataclass

from taxbench.reports.site.caveats import caveats
from taxbench.reports.site.contents import Page, Site, SiteReadSet
from taxbench.reports.site.records import RunRow
from taxbench.reports.site.table import Cell, HtmlTable, Line, number
from taxbench.reports.wording import ratio


@dataclass(slots=True)
class RichnessRow(RunRow):
    source = "richness"
    rank: str
    true_taxa: int
    known_taxa: int
    named_taxa: int
    found_taxa: int
    false_taxa: int
    missed_known_taxa: int
    richness_ratio: float


def pages(site: Site) -> Iterator[Page]:
    site.keep("richness")
    for read_set in site.scored_read_sets:
        found = {rank: read_set.find(RichnessRow, rank=rank) for rank in read_set.ranks}
        if views := {rank: (rows[0], _table(read_set, rows)) for rank, rows in found.items() if rows}:
            yield Page(
                f"{read_set.folder}/richness",
                f"{read_set.benchmark.name}: richness, {read_set.label}",
                "richness.html",
                {"views": views},
                read_set.benchmark,
                read_set,
                "Richness",
                summary="Taxa named against taxa truly there. False and missed taxa.",
            )


def _table(read_set: SiteReadSet, rows: list[RichnessRow]) -> HtmlTable:
    """Those with the fewest false and missed taxa come first."""
    columns: Line = [
        "Classifier",
        Cell("Named", below="taxa"),
        Cell("Richness", below="named over true"),
        Cell("Truly there", below="of those named"),
        Cell("False", below="named, but not there"),
        Cell("Missed", below="though in the reference"),
    ]
    lines: list[Line] = [
        [
            Cell(classifier=row.classifier, badges=caveats(read_set, row.classifier)),
            number(row.named_taxa),
            number(row.richness_ratio, ratio),
            number(row.found_taxa),
            number(row.false_taxa),
            number(row.missed_known_taxa),
        ]
        for row in sorted(rows, key=lambda row: (row.false_taxa + row.missed_known_taxa, row.classifier))
    ]
    return HtmlTable(columns, lines)
