"""One classifier on one benchmark: its results, its weak spots, its costs and where its runs came from."""

from typing import NamedTuple

from taxbench.common.wording import counted
from taxbench.reports import taxa, wording
from taxbench.reports.figures.scaling import STAGES
from taxbench.reports.leaderboard import places
from taxbench.reports.pages import communities
from taxbench.reports.site.absences import absence
from taxbench.reports.site.caveats import Caveat, caveats
from taxbench.reports.site.contents import SiteBenchmark, SiteReadSet
from taxbench.reports.site.records import ActiveRun, FailedRun, FlagRow, LeaderboardRow, ResourceRow
from taxbench.reports.site.table import Cell, HtmlTable, Line, number, share
from taxbench.reports.wording import ANSWERS, QUERIES, count, percent


class ReadSetResults(NamedTuple):
    read_set: SiteReadSet
    by_rank: HtmlTable
    losses: HtmlTable | None  # None where true taxa are private, or it has no rival
    confusions: HtmlTable
    provenance: dict[str, str]
    caveats: list[Caveat]


class Section(NamedTuple):
    benchmark: SiteBenchmark
    overview: HtmlTable | None
    results: list[ReadSetResults]
    resources: HtmlTable
    flags: list[FlagRow]
    failures: list[FailedRun]
    absences: dict[str, list[str]]  # the read sets that it has no result on, by the reason


def section(benchmark: SiteBenchmark, name: str) -> Section | None:
    read_sets = [read_set for read_set in benchmark.scored_read_sets if name in read_set.runs]
    failures = [
        row for read_set in benchmark.read_sets for row in read_set.failures if row.classifier == name
    ]
    resources = _resources(benchmark, name)
    overview = _overview(read_sets, name) if read_sets else None
    overview = communities.overview(benchmark, name) if benchmark.mock else overview
    if not (overview or failures or resources.rows or any(each.notes(name) for each in benchmark.read_sets)):
        return None
    absences: dict[str, list[str]] = {}
    for read_set in benchmark.scored_read_sets or benchmark.read_sets:
        if name not in read_set.runs:
            absences.setdefault(absence(read_set, name), []).append(read_set.label)
    return Section(
        benchmark,
        overview,
        [_results(read_set, name) for read_set in read_sets],
        resources,
        benchmark.find(FlagRow, classifier=name),
        failures,
        absences,
    )


def _results(read_set: SiteReadSet, name: str) -> ReadSetResults:
    comparable = len(read_set.runs) > 1 and not read_set.benchmark.about.private_truth
    return ReadSetResults(
        read_set,
        _by_rank(read_set, name),
        _losses(read_set, name) if comparable else None,
        _confusions(read_set, name),
        _provenance(read_set.runs[name]),
        caveats(read_set, name, forced=True),
    )


def _overview(read_sets: list[SiteReadSet], name: str) -> HtmlTable:
    def cell(read_set: SiteReadSet, rank: str) -> Cell:
        row = read_set.each(LeaderboardRow, rank=rank, setting="AR").get(name)
        if row is None or row.balanced_accuracy is None:
            return number(None)
        place = f"place {places(row.place, row.worst_place)}" if row.place else row.no_place or ""
        link = read_set.leaderboard(rank)
        return number(row.balanced_accuracy, percent, below=place, link=link, denominator=row.queries)

    ranks = [rank for rank in read_sets[0].benchmark.ranks if any(rank in each.ranks for each in read_sets)]
    rows: list[Line] = [
        [
            Cell(each.label, below=counted(len(each.runs), "classifier"), badges=caveats(each, name)),
            *(cell(each, rank) for rank in ranks),
        ]
        for each in read_sets
    ]
    small = any(row.small_group for each in read_sets for row in each.find(LeaderboardRow, classifier=name))
    note = "Where there are too few known or novel queries to weigh apart, all count alike." if small else ""
    return HtmlTable(["Read set", *ranks], rows, "Balanced accuracy, as recommended", note, sortable=False)


def _by_rank(read_set: SiteReadSet, name: str) -> HtmlTable:
    groups = ("observed_everywhere", "novel_anywhere")

    def line(rank: str) -> Line:
        row = read_set.each(LeaderboardRow, rank=rank, setting="AR")[name]
        accuracies = (share(read_set.metric("accuracy", "AR", each, rank).get(name)) for each in groups)
        return [rank, *accuracies, *(number(getattr(row, column), percent) for column in ANSWERS)]

    columns: Line = [
        "Rank",
        *(Cell(QUERIES[each], below="accuracy") for each in groups),
        *(Cell(label.capitalize(), below="of all queries") for label in ANSWERS.values()),
    ]
    title = f"Right and wrong on {read_set.label}"
    return HtmlTable(columns, list(map(line, read_set.ranks)), title, sortable=False)


def _losses(read_set: SiteReadSet, name: str) -> HtmlTable:
    rows: list[Line] = [
        [
            Cell(
                loss.taxon,
                below=f"{loss.rank}, {counted(loss.queries, 'query', 'queries')}",
                address=loss.address,
            ),
            number(loss.accuracy, percent),
            number(loss.best_accuracy, percent, below=loss.best),
        ]
        for loss in taxa.losses(read_set, name)
    ]
    title = f"On {read_set.label}, at {read_set.ranks[-1]}"
    return HtmlTable(["Clade", "Its accuracy", "Best other"], rows, title, sortable=False)


def _confusions(read_set: SiteReadSet, name: str) -> HtmlTable:
    rows: list[Line] = [
        [
            Cell(row.true_taxon, below="" if row.in_reference else "not in the reference"),
            row.called_taxon or "",
            number(row.queries),
        ]
        for row in taxa.confusions(read_set, name)
    ]
    columns = [f"True {read_set.ranks[-1]}", "Called", "Queries"]
    return HtmlTable(columns, rows, f"Commonest confusions on {read_set.label}", sortable=False)


def _resources(benchmark: SiteBenchmark, name: str) -> HtmlTable:
    def order(row: ResourceRow) -> tuple:
        return (
            row.alphabet != "nt",
            row.reads is not None,
            row.reads or "",
            row.hardware or "",
            row.gpu,
            row.cores or 0,
        )

    found = sorted(benchmark.find(ResourceRow, classifier=name), key=order)
    machines = list(dict.fromkeys(row.hardware or "an unrecorded machine" for row in found))
    rows: list[Line] = [
        [
            f"{STAGES[row.stage]} "
            + (
                wording.read_set(row.reads, row.alphabet)
                if row.reads
                else f"on {wording.ALPHABETS[row.alphabet]}"
            ),
            Cell(
                wording.allocation(row.cores, row.gpu),
                below=(row.hardware or "an unrecorded machine") if len(machines) > 1 else "",
            ),
            number(row.wall_seconds, wording.duration, below="estimated" if row.estimated else ""),
            number(row.speedup, lambda times: f"{times:.1f}×" if times else wording.NONE),
            number(row.cpu_percent, lambda use: f"{use:,.0f}%" if use else wording.NONE),
            number(row.peak_rss_bytes, wording.size),
            number(row.model_bytes, wording.size),
        ]
        for row in found
    ]
    columns = ["Job", "On", "Time", "Speed-up", "CPU use", "Peak memory", "Model size"]
    return HtmlTable(
        columns, rows, note=f"Measured on {wording.listed(machines)}. CPU use of 100% is one busy core."
    )


def _provenance(run: ActiveRun) -> dict[str, str]:
    facts = {
        "Stored": f"{run.submitted_at:%Y-%m-%d}",
        "Tool": " ".join(filter(None, [run.tool, run.version])),
        "File": run.file and f"{run.file}, read as {run.format}",
        "Queries in the file": count(run.queries_matched),
        "Names that the reference lacks": run.names_not_in_reference
        and f"{count(run.names_not_in_reference)}, in {counted(run.calls_not_in_reference, 'call')}",
        "Threshold": run.threshold and f"{run.threshold:g}",
        "Parameters": wording.settings(run.parameters),
        "Derived from": wording.settings(run.derived_from),
        "Model": wording.settings(run.details),
        "File's SHA-256": run.file_checksum,
        "Benchmark's SHA-256": run.benchmark_checksum,
    }
    return {label: str(fact) for label, fact in facts.items() if fact}
