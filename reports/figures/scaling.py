"""Time against cores and GPU, and the table of everything that was measured."""

from collections import defaultdict
from collections.abc import Iterator
from operator import attrgetter

from taxbench.reports import wording
from taxbench.reports.figures.chart import Chart, Point, Series, named_axis, time_axis
from taxbench.reports.figures.panels import Data, Figure, Panel, drawn
from taxbench.reports.site.contents import Site, SiteReadSet
from taxbench.reports.site.costs import Machine
from taxbench.reports.site.records import ResourceRow
from taxbench.reports.site.table import Cell, HtmlTable, number

STAGES = {"classify": "Classifying", "train": "Training"}
MEASURED = "classifier stage hardware cores gpu wall_seconds peak_rss_bytes model_bytes estimated".split()


def figures(read_set: SiteReadSet) -> Iterator[Figure]:
    rows = [
        row
        for row in read_set.benchmark.find(ResourceRow, alphabet=read_set.alphabet)
        if row.reads in (None, read_set.reads)
    ]
    machines: dict[str, list[ResourceRow]] = defaultdict(list)
    for row in rows:
        if row.hardware and row.cores and row.wall_seconds and not row.estimated:
            machines[row.hardware].append(row)
    views = {
        machine: drawn(
            _panel(read_set.site, stage, [row for row in timed if row.stage == stage]) for stage in STAGES
        )
        for machine, timed in machines.items()
        if len({Machine.of(row) for row in timed}) > 1
    }
    if views:
        text = (
            "A line that falls makes use of more cores; a flat one does not. Training is done once for a"
            " reference."
        )
        yield Figure("Scaling with cores and GPU", text, views, "Machine")
    measured = sorted(
        {Machine.of(row) for row in rows},
        key=lambda each: (each.hardware or "", each.gpu, each.cores or 0),
    )
    several = len({each.hardware for each in measured}) > 1
    tables = {
        str(each) if several else wording.allocation(each.cores, each.gpu): [_table(each, rows)]
        for each in measured
    }
    if tables:
        text = f"Classifying is of all {wording.count(read_set.about.queries)} queries."
        text += " Compare costs only within one table."
        if estimated := sorted({row.classifier for row in rows if row.estimated}):
            text += f" The costs of {wording.listed(estimated)} are estimates."
        data = Data(MEASURED, list(map(attrgetter(*MEASURED), rows)))
        yield Figure("What was measured", text, tables, "On", table_data=data)


def _panel(site: Site, stage: str, rows: list[ResourceRow]) -> Panel:
    steps = sorted({(row.gpu, row.cores) for row in rows})
    times: dict[tuple[str, bool], list[Point]] = defaultdict(list)  # No line joins CPU to GPU.
    for row in sorted(rows, key=lambda row: (row.classifier, row.cores)):
        times[row.classifier, row.gpu].append((steps.index((row.gpu, row.cores)), row.wall_seconds))
    labels = [f"{cores} + GPU" if gpu else str(cores) for gpu, cores in steps]
    chart = Chart(
        named_axis("Cores", labels),
        time_axis("Time", [row.wall_seconds for row in rows] or [1]),
        [Series(site.classifiers[name].mark, points) for (name, _), points in times.items()],
        width=460,
        height=340,
    )
    gains = sorted((row.speedup, row.classifier) for row in rows if row.speedup)
    best = (
        f" The greatest speed-up over one core is {gains[-1][0]:.1f} times, by {gains[-1][1]}."
        if gains
        else ""
    )
    seconds = {(row.classifier, row.gpu, row.cores): row.wall_seconds for row in rows}
    values = [
        [name, *(wording.duration(seconds.get((name, *step))) for step in steps)]
        for name in sorted({row.classifier for row in rows})
    ]
    columns = ["classifier", "cores", "gpu", "wall_seconds", "speedup"]
    return Panel(
        STAGES[stage],
        chart,
        f"{STAGES[stage]} time of each classifier by cores and GPU.{best}",
        Data(["Cores", *labels], values),
        Data(columns, list(map(attrgetter(*columns), rows))),
    )


def _table(allocation: Machine, rows: list[ResourceRow]) -> HtmlTable:
    found = {(row.classifier, row.stage): row for row in rows if Machine.of(row) == allocation}
    fields = [("time", "wall_seconds", wording.duration), ("peak memory", "peak_rss_bytes", wording.size)]
    columns = [(stage, *field) for stage in STAGES for field in fields]
    lines = []
    for name in dict.fromkeys(name for name, _ in sorted(found)):
        cells = [
            number(getattr(found.get((name, stage)), field, None), text) for stage, _, field, text in columns
        ]
        model = next(found[name, stage].model_bytes for stage in STAGES if (name, stage) in found)
        lines.append([Cell(classifier=name), *cells, number(model, wording.size)])
    headings = [Cell(STAGES[stage], below=label) for stage, label, _, _ in columns]
    return HtmlTable(
        ["Classifier", *headings, Cell("Model", below="size on disk")], lines, note=f"On {allocation}."
    )
