"""report.html: one file, with its styles and figures inside it."""

from base64 import b64encode
from importlib.metadata import version
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from taxbench.analysis.assignment.expected import LEVEL
from taxbench.analysis.assignment.keeping import LEAST_PROBABILITY
from taxbench.reports.assignment.figures import CURVES, ReportFigure
from taxbench.reports.assignment.lists import CHECKED_REFERENCES, NEAR, VARIANT, taxa_found
from taxbench.reports.assignment.reads import SEPARATOR
from taxbench.reports.assignment.tables import AssignmentTables
from taxbench.reports.figures.svg import draw
from taxbench.reports.site.render import BLANK_LINES, templates

SURE = 0.9  # a single name that is less likely than this is marked
CLOSE = 97  # percent identity


def report_page(tables: AssignmentTables, figures: dict[str, ReportFigure], reads_name: str) -> str:
    assignment, reads = tables.assignment, tables.reads
    charts = {name: [panel.chart for panel in figure.panels] for name, figure in figures.items()}
    taxa, identity = taxa_found(reads), reads["identity"].fillna(0).to_numpy()
    template = templates().get_template("report/report.html")
    page = template.render(
        assignment=assignment,
        counts=tables.counts,
        checklist=tables.checklist,
        files=tables.files,
        reads_name=reads_name,
        figures=figures,
        images={name: [b64encode(svg).decode() for svg in draw(each)] for name, each in charts.items()},
        ranks=_ranks(tables),
        stops=_stops(tables),
        taxa=taxa,
        unlisted=taxa[taxa["on_checklist"] == "no"] if tables.checklist else taxa[:0],
        close=_shares(tables, identity >= CLOSE),
        far=_shares(tables, identity < NEAR),
        named_within=assignment.named_within(),
        left_out=assignment.prepared.left_out["reason"].value_counts().to_dict(),
        version=version("taxbench"),
        records=_records,
        file_name=lambda file: PurePath(file).name,
        LEVEL=LEVEL,
        CURVES=CURVES,
        LEAST_PROBABILITY=LEAST_PROBABILITY,
        SURE=SURE,
        VARIANT=VARIANT,
        NEAR=NEAR,
        CLOSE=CLOSE,
        SEPARATOR=SEPARATOR,
        CHECKED_REFERENCES=CHECKED_REFERENCES,
    )
    return BLANK_LINES.sub("\n", page)


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """Rows for the template, with None for what is missing."""
    return table.astype(object).where(table.notna(), None).to_dict("records")


def _ranks(tables: AssignmentTables) -> list[dict[str, Any]]:
    """The summary's rows, each with its number of `taxa`, its `least` probability and any row `by_reads`."""
    assignment = tables.assignment
    summary = tables.files["summary.tsv"].assign(
        taxa=assignment.names.nunique().to_numpy(),
        least=assignment.probability.where(assignment.kept).min().to_numpy(),
        by_reads=_records(tables.files["summary_by_reads.tsv"]) if tables.counts else None,
    )
    return _records(summary)


def _shares(tables: AssignmentTables, chosen: np.ndarray) -> dict[str, float]:
    return {unit: weights @ chosen / weights.sum() for unit, weights in tables.weights.items()}


def _stops(tables: AssignmentTables) -> dict[str, dict[str, float]]:
    """For each reason to stop, the number of sequences and of any reads."""
    weights = pd.DataFrame(tables.weights)
    return weights.groupby(tables.reads["stop"].astype("str").to_numpy()).sum().to_dict("index")
