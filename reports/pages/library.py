"""The health of each benchmark's reference library."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from taxbench.registry.quoting import literal
from taxbench.reports.site.contents import Page, Site, SiteBenchmark
from taxbench.reports.site.records import ViewRow
from taxbench.reports.site.table import Cell, HtmlTable, Line, number
from taxbench.reports.wording import count

SHOWN = 100  # of each kind of finding; the CSV has them all

# Records of a split library that no fold's reference has. Such a record with its name is a query's truth.
HELD_OUT = """
    SELECT id FROM store.refs
    JOIN store.held_out USING (benchmark_id, ref_no)
    WHERE benchmark_id = (SELECT benchmark_id FROM store.benchmarks WHERE name = {benchmark})
    GROUP BY ref_no, id
    HAVING count(*) = {folds}
"""


@dataclass(slots=True)
class AuditRank(ViewRow):
    source = "audit_ranks"
    benchmark: str
    depth: int
    rank: str
    named_references: int
    taxa: int
    singletons: int
    median_per_taxon: float | None
    placeholders: int


@dataclass(slots=True)
class ChecklistCover(ViewRow):
    source = "FROM audits WHERE checklist_species > 0"
    benchmark: str
    checklist_species: int
    checklist_covered: int


@dataclass(slots=True)
class FindingCount(ViewRow):
    source = "audit_summary"
    benchmark: str
    finding: str
    flagged: int | None
    meaning: str


@dataclass(slots=True)
class FindingRow(ViewRow):
    finding: str
    taxon: str | None
    id: str | None
    detail: str | None


def pages(site: Site) -> Iterator[Page]:
    for benchmark in site.benchmarks:
        found = _findings(benchmark)
        by_kind = defaultdict(list)
        for row in found:
            by_kind[row.finding].append(row)
        rows = [(row.finding, row.id, row.taxon, row.detail) for row in found]
        file = f"{benchmark.folder}/{benchmark.slug}-library-findings.csv"
        context = {
            "ranks": _ranks(benchmark),
            "cover": next(iter(benchmark.find(ChecklistCover)), None),
            "findings": [
                (kind, _table(kind, by_kind[kind.finding])) for kind in benchmark.find(FindingCount)
            ],
            "csv": site.csv(file, ["finding", "id", "taxon", "detail"], rows) if rows else "",
        }
        yield Page(
            f"{benchmark.folder}/library",
            f"{benchmark.name}: library",
            "library.html",
            context,
            benchmark,
            tab="Library",
            summary="An audit of the reference library: gaps, singletons, conflicts.",
        )


def _ranks(benchmark: SiteBenchmark) -> HtmlTable:
    columns = {
        "named_references": Cell("References", below="with a name here"),
        "taxa": Cell("Taxa"),
        "singletons": Cell("Singletons", below="taxa with one reference"),
        "median_per_taxon": Cell("References per taxon", below="median"),
        "placeholders": Cell("Placeholders", below="for gaps in lineages"),
    }
    rows: list[Line] = [
        [row.rank, *(number(getattr(row, field)) for field in columns)] for row in benchmark.find(AuditRank)
    ]
    return HtmlTable(["Rank", *columns.values()], rows, sortable=False)


def _findings(benchmark: SiteBenchmark) -> list[FindingRow]:
    """The findings that may be published."""
    if benchmark.about.private_truth:
        return []
    name = literal(benchmark.name)
    query = f"FROM audit_findings WHERE benchmark = {name}"
    if not benchmark.site.publish_truth:
        query += (
            f" AND (id IS NULL OR id NOT IN ({HELD_OUT.format(benchmark=name, folds=benchmark.about.folds)}))"
        )
    return benchmark.site.select(FindingRow, query, "ORDER BY ALL")


def _table(kind: FindingCount, found: list[FindingRow]) -> HtmlTable:
    notes = [f"The first {SHOWN} of {count(len(found))}."] if len(found) > SHOWN else []
    if withheld := (kind.flagged or 0) - len(found):
        notes.append(f"Records that no fold has in its reference are not listed: {count(withheld)}.")
    rows = [[row.id or "", row.taxon or "", row.detail or ""] for row in found[:SHOWN]]
    first = 0 if any(row.id for row in found) else 1
    return HtmlTable(
        ["Record", "Taxon", "Reason"][first:], [row[first:] for row in rows], note=" ".join(notes)
    )
