"""One view of a figure laid out for a paper: its panels, its legend and its caption."""

from collections.abc import Sequence
from itertools import accumulate

from taxbench.reports.figures import paper
from taxbench.reports.figures.drawing import Drawing, Element, Label, box, flowed, line, paragraph, text_width
from taxbench.reports.figures.marks import BAR_ALPHA, GRID, INK, RIGHT, Mark
from taxbench.reports.figures.panels import Figure, Panel, View, marks_in, panels_in
from taxbench.reports.site import caveats
from taxbench.reports.site.contents import SiteReadSet
from taxbench.reports.site.table import Cell, HtmlTable

SMALL = 11  # the size of a caption's and a table's text
ROW, PADDING = 20, 8


def sheet(figure: Figure, label: str, read_set: SiteReadSet, caption: bool) -> list[Drawing]:
    """Its parts from the top down. Warnings stay even without the caption."""
    view = figure.views[label]
    read_sets = figure.read_sets or [read_set]
    panels = panels_in(view)
    tables = [each for each in view if isinstance(each, HtmlTable) and not panels]
    body = [_panels(panels), *map(_table, tables)]
    width = max(paper.PAGE // 2, *(each.width for each in body))

    noted = caveats.across(read_sets, figure.forced)
    keys = marks_in(view)
    entries: list[tuple[Mark | str, str]] = [*figure.key]
    for name, each in read_set.site.classifiers.items():
        if each.mark.key in keys:
            notes = ", ".join(caveat.label for caveat in noted.get(name, []))
            entries.append((each.mark, f"{name} ({notes})" if notes else name))
    parts = [*body, paper.legend(entries, width)]

    if caption:
        shown = [read_set.benchmark.name, *([] if figure.read_sets else [read_set.label]), label]
        notes = " ".join(f"{_letter(at, view)}{each.note}" for at, each in enumerate(view) if each.note)
        parts.insert(0, paragraph(f"{figure.title}: {', '.join(filter(None, shown))}", width, 14, bold=True))
        parts.append(paragraph(f"{figure.text} {notes}", width, SMALL))
    return [*parts, paragraph(_warnings(read_sets), width, SMALL, bold=True)]


def _warnings(read_sets: Sequence[SiteReadSet]) -> str:
    found = []
    if any(each.benchmark.about.simulated for each in read_sets):
        found.append("Simulated data.")
    if any(each.benchmark.leaked for each in read_sets):
        found.append("Leaked cross-validation: the queries were left in the reference.")
    return " ".join(found)


def _letter(number: int, panels: View) -> str:
    return f"({chr(ord('a') + number)}) " if len(panels) > 1 else ""


def _panels(panels: Sequence[Panel]) -> Drawing:
    """Three to a row where they fill it, and else two. A single panel is a column wide."""
    width = paper.PAGE // (3 if len(panels) % 3 == 0 else 2)
    drawings = []
    for number, panel in enumerate(panels):
        chart = panel.chart._replace(width=width)
        if not chart.horizontal:
            chart = chart._replace(height=min(width, 340))
        drawings.append(paper.panel(_letter(number, panels) + panel.title, chart))
    return flowed(drawings, paper.PAGE)


def _table(table: HtmlTable) -> Drawing:
    headings, *rows = [
        [Cell(each) if isinstance(each, str) else each for each in row]
        for row in (table.columns, *table.rows)
    ]
    lines = [headings, [Cell(cell.below) for cell in headings], *rows]
    texts = [[cell.classifier or cell.text for cell in row] for row in lines]
    widths = [
        max(text_width(text, SMALL, bold=True) for text in column) + 2 * PADDING
        for column in zip(*texts, strict=True)
    ]
    rights, height = list(accumulate(widths)), ROW * len(lines)
    elements: list[Element] = []
    for number, (cells, words) in enumerate(zip(lines, texts, strict=True)):
        bottom = height - ROW * (number + 1)
        elements.append(Label(PADDING, bottom + 6, words[0], "left", SMALL, bold=not number))
        for cell, text, right, width in list(zip(cells, words, rights, widths, strict=True))[1:]:
            if cell.shade:
                elements.append(box(right - width, bottom, width, ROW, RIGHT, cell.shade * BAR_ALPHA))
            elements.append(Label(right - PADDING, bottom + 6, text, "right", SMALL, bold=not number))
        if number:
            elements.append(line([(0, bottom), (rights[-1], bottom)], INK if number == 1 else GRID))
    return Drawing(rights[-1], height, elements)
