"""One classifier on one benchmark: its results, its weak spots, its costs and where its runs came from."""

from typing import NamedTuple

from taxbench.common.wording import counted
from taxbench.registry.database import literal
from taxbench.reports import wording
from taxbench.reports.figures.clades import clade_rank, clades
from taxbench.reports.figures.errors import ERRORS
from taxbench.reports.figures.scaling import STAGES
from taxbench.reports.site.caveats import caveats
from taxbench.reports.site.contents import Row, SiteBenchmark, SiteReadSet
from taxbench.reports.site.table import Cell, HtmlTable, Line, number, share
from taxbench.reports.wording import FEW_QUERIES, QUERIES, count, percent

SHOWN = 8
CONFUSIONS = f"""
    SELECT classifier, true_taxon, called_taxon, in_reference, queries FROM confusions
    WHERE {{read_set}} AND setting = 'AR' AND rank = {{rank}}
    QUALIFY row_number() OVER (
        PARTITION BY classifier ORDER BY queries DESC, true_taxon, called_taxon, in_reference
    ) <= {SHOWN}
"""


class Section(NamedTuple):
    benchmark: SiteBenchmark
    read_sets: list[SiteReadSet]
    results: list[HtmlTable]
    weak_spots: list[HtmlTable]
    resources: HtmlTable
    failures: list[Row]
    provenance: list[tuple[SiteReadSet, dict[str, str], list]]


def section(benchmark: SiteBenchmark, name: str) -> Section | None:
    read_sets = [read_set for read_set in benchmark.scored_read_sets if name in read_set.runs]
    failures = [
        row for read_set in benchmark.read_sets for row in read_set.failures if row.classifier == name
    ]
    resources = _resources(benchmark, name)
    if not (read_sets or failures or resources.rows):
        return None
    results = [_everywhere(read_sets, name), _by_rank(read_sets[0], name)] if read_sets else []
    named = read_sets and not benchmark.about.private_truth
    weak_spots = [_worst_clades(read_sets[0], name), _confusions(read_sets[0], name)] if named else []
    provenance = [
        (read_set, _provenance(read_set.runs[name]), caveats(read_set, name, forced=True))
        for read_set in read_sets
    ]
    return Section(
        benchmark,
        read_sets,
        results,
        [each for each in weak_spots if each.rows],
        resources,
        failures,
        provenance,
    )


def _everywhere(read_sets: list[SiteReadSet], name: str) -> HtmlTable:
    def cell(read_set: SiteReadSet, rank: str) -> Cell:
        row = read_set.each("leaderboard", rank=rank, setting="AR").get(name)
        if row is None or row.accuracy is None:
            return number(None)
        place = f"place {row.place} of {len(read_set.runs)}"
        return number(
            row.accuracy, percent, below=place, link=read_set.leaderboard(rank), denominator=row.queries
        )

    ranks = read_sets[0].ranks
    rows: list[Line] = [
        [Cell(read_set.label, badges=caveats(read_set, name)), *(cell(read_set, rank) for rank in ranks)]
        for read_set in read_sets
    ]
    return HtmlTable(["Read set", *ranks], rows, "Accuracy on all queries, as recommended", sortable=False)


def _by_rank(read_set: SiteReadSet, name: str) -> HtmlTable:
    columns = [(Cell(QUERIES[each], below="accuracy"), "accuracy", "AR", each) for each in list(QUERIES)[1:]]
    columns += [(Cell(label, below=metric), metric, "MP", each) for metric, (each, label) in ERRORS.items()]
    rows: list[Line] = [
        [
            rank,
            *(
                share(read_set.metric(metric, setting, each, rank).get(name))
                for _, metric, setting, each in columns
            ),
        ]
        for rank in read_set.ranks
    ]
    return HtmlTable(
        ["Rank", *(column[0] for column in columns)],
        rows,
        f"Right and wrong on {read_set.label}",
        sortable=False,
    )


def _worst_clades(read_set: SiteReadSet, name: str) -> HtmlTable:
    rank = read_set.ranks[-1]
    found = [row for row in clades(read_set, rank=rank, classifier=name) if row.correct < row.queries]
    found = [row for row in found if row.queries >= FEW_QUERIES] or found
    rows: list[Line] = [
        [
            Cell(row.taxon, below=row.parent or ""),
            number(
                row.accuracy,
                percent,
                below=f"{count(row.correct)} of {count(row.queries)}",
                denominator=row.queries,
            ),
            number(row.observed / row.queries, percent),
        ]
        for row in sorted(found, key=lambda row: (row.accuracy, -row.queries))[:SHOWN]
    ]
    columns = [clade_rank(read_set.benchmark).capitalize(), "Accuracy", f"Known at {rank}"]
    return HtmlTable(columns, rows, f"Worst clades, at {rank}")


def _confusions(read_set: SiteReadSet, name: str) -> HtmlTable:
    rank = read_set.ranks[-1]
    found = read_set.find(CONFUSIONS.replace("{rank}", literal(rank)), classifier=name)
    rows: list[Line] = [
        [
            Cell(row.true_taxon, below="known" if row.in_reference else "novel"),
            row.called_taxon or "",
            number(row.queries),
        ]
        for row in sorted(found, key=lambda row: -row.queries)
    ]
    return HtmlTable([f"True {rank}", "Called", "Queries"], rows, "Commonest confusions")


def _resources(benchmark: SiteBenchmark, name: str) -> HtmlTable:
    def order(row: Row) -> tuple:
        return (
            row.alphabet != "nt",
            row.reads is not None,
            row.reads or "",
            row.hardware or "",
            row.gpu,
            row.cores or 0,
        )

    found = sorted(benchmark.find("resources", classifier=name), key=order)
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
                below=(row.hardware or "an unrecorded machine") * (len(machines) > 1),
            ),
            number(row.wall_seconds, wording.duration, below="estimated" * row.estimated),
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


def _provenance(run: Row) -> dict[str, str]:
    facts = {
        "Stored": f"{run.submitted_at:%Y-%m-%d}",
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
    return {label: fact for label, fact in facts.items() if fact}
