"""The results as files."""

from collections.abc import Iterator
from io import BytesIO

import pyarrow.parquet as parquet

from taxbench.reports.glossary import worked_queries
from taxbench.reports.site import summary
from taxbench.reports.site.contents import Page, Site

VIEWS = {
    "metrics": "Every metric of every run, with its numerator and denominator",
    "leaderboard": "Every leaderboard, with places and intervals",
    "overall": "Each classifier's mean score and cost over the benchmarks",
    "overall_cells": "The same for each benchmark",
    "intervals": "Accuracy and coverage with 95% intervals",
    "richness": "Taxa named against taxa truly there",
    "community_metrics": "Taxon accuracy, detection and Bray-Curtis in each sample of a mock community",
    "resources": "Time, memory and model size",
    "benchmarks": "What each benchmark is, and whether it is simulated or leaked",
}
TRUTH = """
    SELECT DISTINCT benchmark, id, lineage, first_novel_rank, fold, query_group, weight FROM sequences
    WHERE role = 'query'
        AND benchmark IN (SELECT benchmark FROM benchmarks WHERE NOT private_truth AND design <> 'mock')
"""


def pages(site: Site) -> Iterator[Page]:
    tables = [(text, _files(site, view, f"FROM {view}")) for view, text in VIEWS.items()]
    if published := site.publish_truth and not all(each.about.private_truth for each in site.benchmarks):
        tables.append(("The true lineage of every query", _files(site, "truth", TRUTH)))
    site.files["downloads/summary.duckdb"] = summary.summary_file(site)
    context = {
        "tables": tables,
        "published": published,
        "views": summary.summary_views(site),
        "example": worked_queries()[0],
    }
    text = "Metrics as CSV and Parquet, and a DuckDB file for SQL."
    yield Page("downloads", "Downloads", "downloads.html", context, shows=site.benchmarks, summary=text)


def _files(site: Site, name: str, query: str) -> dict[str, str]:
    table = site.connection.sql(f"FROM ({query}) ORDER BY ALL").to_arrow_table()
    parquet.write_table(table, file := BytesIO(), compression="zstd")
    site.files[f"downloads/{name}.parquet"] = file.getvalue()
    rows = list(zip(*table.to_pydict().values(), strict=True))
    return {
        "CSV": site.csv(f"downloads/{name}.csv", table.column_names, rows),
        "Parquet": f"downloads/{name}.parquet",
    }
