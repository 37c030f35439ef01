"""The health of each benchmark's reference library."""

from collections.abc import Iterator

from taxbench.reports.site.contents import Page, Site, SiteBenchmark
from taxbench.reports.site.table import Cell, HtmlTable, number

SHOWN = 20
EXAMPLES = f"""
    FROM audit_findings
    QUALIFY row_number() OVER (PARTITION BY benchmark, finding ORDER BY taxon, id, detail) <= {SHOWN}
"""


def pages(site: Site) -> Iterator[Page]:
    for benchmark in site.benchmarks:
        context = {
            "ranks": _ranks(benchmark),
            "audit": next(iter(benchmark.find("audits")), None),
            "findings": [
                (row, _examples(benchmark, row.finding, row.flagged))
                for row in benchmark.find("audit_summary")
            ],
        }
        title, summary = (
            f"{benchmark.name}: library",
            "An audit of the reference library: gaps, singletons, conflicts.",
        )
        yield Page(
            f"{benchmark.folder}/library",
            title,
            "library.html",
            context,
            benchmark,
            tab="Library",
            summary=summary,
        )


def _ranks(benchmark: SiteBenchmark) -> HtmlTable:
    columns = {
        "named_references": Cell("References", below="with a name here"),
        "taxa": Cell("Taxa"),
        "singletons": Cell("Singletons", below="taxa with one reference"),
        "median_per_taxon": Cell("References per taxon", below="median"),
        "placeholders": Cell("Placeholders", below="for gaps in lineages"),
    }
    found = sorted(benchmark.find("audit_ranks"), key=lambda row: row.depth)
    rows = [[row.rank, *(number(getattr(row, field)) for field in columns)] for row in found]
    return HtmlTable(["Rank", *columns.values()], rows, sortable=False)


def _examples(benchmark: SiteBenchmark, finding: str, flagged: int | None) -> HtmlTable | None:
    """In a split library the references are also the queries, so a record with its name gives truth away."""
    found = benchmark.find(EXAMPLES, finding=finding)
    note = f"The first {SHOWN}. The view audit_findings has them all." * ((flagged or 0) > SHOWN)
    if not found or benchmark.about.private_truth:
        return None
    if benchmark.about.design == "given" or benchmark.site.publish_truth:
        return HtmlTable(
            ["Taxon", "Record", "Detail"],
            [[row.taxon or "", row.id or "", row.detail or ""] for row in found],
            note=note,
        )
    return HtmlTable(
        ["Taxon"], [[taxon] for taxon in sorted({row.taxon for row in found if row.taxon})], note=note
    )
