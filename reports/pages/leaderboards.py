"""A leaderboard for every read set, rank and setting."""

from collections.abc import Iterator
from itertools import product
from typing import Any

from taxbench.registry.lookup import SETTINGS
from taxbench.reports import wording
from taxbench.reports.figures import standings
from taxbench.reports.leaderboard import BALANCED, NOVEL_SHARES, places
from taxbench.reports.pages import leaderboard_files as files
from taxbench.reports.site import costs, verdicts
from taxbench.reports.site.absences import absences
from taxbench.reports.site.caveats import caveats
from taxbench.reports.site.contents import Page, Site, SiteReadSet


def pages(site: Site) -> Iterator[Page]:
    for read_set in site.scored_read_sets:
        machine, measured = costs.usual(read_set)
        timed = {name for rows in costs.allocations(read_set).values() for name in rows}
        shared = {
            "machine": machine,
            "costs": measured,
            "elsewhere": timed - measured.keys(),
            "absences": absences(read_set),
            "departures": read_set.notes(),
        }
        for rank, setting in product(reversed(read_set.ranks), SETTINGS):
            yield _page(read_set, rank, setting, shared)


def _page(read_set: SiteReadSet, rank: str, setting: str, shared: dict[str, Any]) -> Page:
    site, benchmark = read_set.site, read_set.benchmark
    path, rows = read_set.leaderboard(rank, setting), read_set.standings(rank, setting)
    name = files.file_name(read_set, rank, setting)
    fixed = {
        row.classifier: files.fixed_cells(read_set, row, shared["costs"].get(row.classifier)) for row in rows
    }
    table = [files.mixed_cells(row) + fixed[row.classifier] for row in rows]
    can_mix = setting != "MP" and not rows[0].small_group
    context = shared | {
        "rank": rank,
        "setting": setting,
        "rows": rows,
        "distrust": verdicts.distrust(read_set, rank, setting),
        "measure": verdicts.measure(rows[0]),
        "order_note": "" if setting == "MP" else verdicts.order_note(rows),
        "places": places,
        "accuracy": {each: read_set.intervals("accuracy", setting, each, rank) for each in wording.QUERIES},
        "caveats": {name: caveats(read_set, name, forced=setting == "FP") for name in read_set.runs},
        "figure": standings.figure(read_set, rank, setting),
        "sql": files.sql_around_source(read_set, rank, setting),
        "csv": site.csv(f"{read_set.folder}/{name}.csv", list(files.COLUMNS), table),
        "shares": _shares(read_set, rank, setting) if can_mix else {},
        "mixes": site.data(f"{path}-mixes", _mixes(read_set, rank, setting, fixed)) if can_mix else "",
    }
    title = f"{benchmark.name}: {rank} leaderboard, {read_set.label}"
    return Page(
        path,
        title if setting == "AR" else f"{title} ({setting})",
        "leaderboard.html",
        context,
        benchmark,
        read_set,
        "Leaderboard",
        summary=f"{benchmark.about.marker} classifiers in order of accuracy." if setting == "AR" else "",
        scripts=("leaderboard.js",) if can_mix else (),
        choices={"rank": rank, "setting": setting},
    )


def _key(share: float | None) -> str:
    """A share of novel queries, as the address has it."""
    return "here" if share is None else f"{share:g}"


def _shares(read_set: SiteReadSet, rank: str, setting: str) -> dict[str, str]:
    here = wording.percent(read_set.mix(rank, setting, None)[0].novel_share, 0)
    return {_key(share): f"as here, {here}" if share is None else f"{share:.0%}" for share in NOVEL_SHARES}


def _mixes(read_set: SiteReadSet, rank: str, setting: str, fixed: dict[str, list]) -> dict[str, Any]:
    """What `leaderboard.js` changes for each novel share. A run is its number in the page's order."""
    numbers = {name: number for number, name in enumerate(fixed)}

    def mix(share: float | None) -> dict[str, Any]:
        rows = read_set.mix(rank, setting, share)
        distrust = verdicts.distrust(read_set, rank, setting, share)
        return {
            "measure": verdicts.measure(rows[0], share),
            "distrust": distrust.reason if distrust else "",
            "note": verdicts.order_note(rows),
            "source": files.source(share),
            "suffix": "" if share == BALANCED else f"_novel-{_key(share)}",
            "csv": files.csv_lines([files.mixed_cells(row) for row in rows]),
            "rows": [
                {
                    "run": numbers[row.classifier],
                    "place": row.place,
                    "places": places(row.place, row.worst_place),
                    "values": [row.balanced_accuracy, row.balanced_low, row.balanced_high],
                    "texts": [
                        wording.percent(row.balanced_accuracy),
                        wording.interval(row.balanced_low, row.balanced_high),
                    ],
                }
                for row in rows
            ],
        }

    header, *rests = files.csv_lines([files.COLUMNS, *fixed.values()])
    return {"header": header, "rests": rests, "mixes": {_key(share): mix(share) for share in NOVEL_SHARES}}
