"""Writing the tables, the figures and the report of an assignment."""

from pathlib import Path

import pandas as pd
from scipy.sparse import csr_array

from taxbench.analysis.assignment.result import Assignment
from taxbench.analysis.samples import DENSE_CELLS, taxa_by_samples
from taxbench.common.frames import write_tsv
from taxbench.ingest.counts import SampleCounts
from taxbench.ingest.references.checklist import Checklist
from taxbench.reports.assignment.figures import report_figures
from taxbench.reports.assignment.page import report_page
from taxbench.reports.assignment.tables import AssignmentTables
from taxbench.reports.figures import paper

DECIMALS = 6


def write_outputs(
    assignment: Assignment,
    folder: Path,
    *,
    counts: SampleCounts | None = None,
    checklist: Checklist | None = None,
    reads_name: str,
) -> None:
    """Fill `folder`, which is a draft. The report calls the reads' file `reads_name`."""
    tables = AssignmentTables(assignment, counts, checklist)
    for name, table in tables.files.items():
        with (folder / name).open("wb") as stream:
            write_tsv(table.round(DECIMALS), stream)
    if counts:
        ids = pd.DataFrame({"Feature ID": assignment.ids})
        _write_by_sample(folder / "counts.tsv", ids, csr_array(counts.values.T), counts.samples)
        _write_by_sample(folder / "taxa_by_samples.tsv", *taxa_by_samples(assignment, counts), counts.samples)
    figures = report_figures(tables)
    (folder / "figures").mkdir()
    for name, figure in figures.items():
        parts = figure.on_paper()
        for suffix in ("pdf", "png"):
            paper.save(parts, folder / "figures" / f"{name}.{suffix}")
    (folder / "report.html").write_text(report_page(tables, figures, reads_name), "utf-8")


def _write_by_sample(file: Path, labels: pd.DataFrame, values: csr_array, samples: list[str]) -> None:
    """The header is written as a row, since a sample's name may need quotes, or be that of a rank."""
    step = max(1, DENSE_CELLS // len(samples))
    with file.open("wb") as stream:
        write_tsv(pd.DataFrame([[*labels.columns, *samples]]).rename(columns=str), stream, header=False)
        for start in range(0, len(labels), step):
            side = labels.iloc[start : start + step]
            block = pd.DataFrame(values[start : start + step].toarray(), side.index).rename(columns=str)
            write_tsv(pd.concat([side, block], axis=1), stream, header=False)
