"""The report's figures: what was named, how near the library comes, and names against error."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from taxbench.analysis.assignment.result import Stop
from taxbench.reports.assignment.tables import AssignmentTables
from taxbench.reports.figures import paper
from taxbench.reports.figures.chart import WIDTH, Chart, Series, share_axis, share_bars
from taxbench.reports.figures.drawing import Drawing, flowed
from taxbench.reports.figures.marks import COLOURS, RIGHT, Mark
from taxbench.reports.wording import percent

BLUE, ORANGE, GREEN, PINK, RED, SKY, GREY = COLOURS
STOP_COLOURS = {Stop.SEVERAL: SKY, Stop.UNCERTAIN: ORANGE, Stop.NOVEL: PINK, Stop.OFF_TARGET: GREY}
BANDS = {"100%": 100, "99 to 100%": 99, "97 to 99%": 97, "95 to 97%": 95, "90 to 95%": 90, "under 90%": 0}
MOST_ERROR = 0.3  # where a curve ends
CURVES = 3  # the lowest ranks


class ReportPanel(NamedTuple):
    title: str
    chart: Chart
    alt: str


class ReportFigure(NamedTuple):
    panels: Sequence[ReportPanel]
    key: Sequence[tuple[str, str]] = ()  # colours and their meanings

    def on_paper(self) -> list[Drawing]:
        panels = flowed([paper.panel(each.title, each.chart) for each in self.panels], paper.PAGE, gap=20)
        return [panels, paper.legend(self.key, panels.width)]


def report_figures(tables: AssignmentTables) -> dict[str, ReportFigure]:
    """By the name of their files."""
    return {"named": _named(tables), "coverage": _coverage(tables), "names_against_error": _trade(tables)}


def _named(tables: AssignmentTables) -> ReportFigure:
    kept, ranks = tables.assignment.kept.to_numpy(), tables.assignment.ranks
    stopped = {stop: (tables.reads["stop"] == stop).to_numpy(bool, na_value=False) for stop in STOP_COLOURS}
    fates = {RIGHT: kept} | {STOP_COLOURS[stop]: ~kept & rows[:, None] for stop, rows in stopped.items()}
    panels = []
    for unit, weights in tables.weights.items():
        shares = {colour: (weights @ cells / weights.sum()).tolist() for colour, cells in fates.items()}
        chart = share_bars(f"Share of {unit}", ranks, shares, WIDTH)
        alt = f"Share of {unit} named. {_in_words(dict(zip(ranks, shares[RIGHT], strict=True)))}"
        panels.append(ReportPanel(f"What was named, by {unit}", chart, alt))
    key = [(STOP_COLOURS[stop], str(stop)) for stop, rows in stopped.items() if rows.any()]
    return ReportFigure(panels, [(RIGHT, "named"), *key])


def _coverage(tables: AssignmentTables) -> ReportFigure:
    identity = tables.reads["identity"].to_numpy(float, na_value=np.nan)
    band = (~(identity[:, None] >= list(BANDS.values()))).sum(axis=1)
    names, panels = [*BANDS, str(Stop.OFF_TARGET)], []
    for unit, weights in tables.weights.items():
        shares = (np.bincount(band, weights, len(names)) / weights.sum()).tolist()
        labels = [f"{name} ({percent(share, 0)})" for name, share in zip(names, shares, strict=True)]
        chart = share_bars(f"Share of {unit}", names, {BLUE: shares}, WIDTH)
        panels.append(ReportPanel(f"Identity to the nearest reference, by {unit}", chart, "; ".join(labels)))
    return ReportFigure(panels)


def _trade(tables: AssignmentTables) -> ReportFigure:
    assignment, series = tables.assignment, []
    summary, total = tables.files["summary.tsv"].set_index("rank"), len(assignment.ids)
    for number, rank in enumerate(reversed(assignment.ranks[-CURVES:])):
        curve = assignment.curve(rank)
        curve = curve[curve["expected_error"] <= max(MOST_ERROR, 2 * assignment.max_error)]
        points = list(zip(curve["named"] / total, curve["expected_error"], strict=True))
        named, error = summary.loc[rank, ["named", "expected_error"]]
        mark = Mark(f"c{number}", (RED, BLUE, GREEN)[number], number, hollow=False)
        series.append(Series(mark, points, marked=[(named / total, error)] if named else [], label=rank))
    errors = [0, assignment.max_error, *(error for each in series for _, error in each.points)]
    chart = Chart(
        share_axis("Share of sequences named"),
        share_axis("Expected share of wrong names", errors, least=10),
        series,
        guide=[(0, assignment.max_error), (1, assignment.max_error)],
    )
    alt = "Expected error against the share of sequences named, by rank. The table gives some of its values."
    key = [(each.mark.colour, each.label) for each in series]
    return ReportFigure([ReportPanel("Names against error", chart, alt)], key)


def _in_words(shares: Mapping[str, float]) -> str:
    return "; ".join(f"{name}: {percent(share, 0)}" for name, share in shares.items())
