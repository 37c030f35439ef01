"""A leaderboard for every read set, rank and setting."""

from collections.abc import Iterator
from itertools import product

from taxbench.registry.lookup import SETTINGS
from taxbench.reports.figures import standings
from taxbench.reports.leaderboard import COLUMNS, leaderboard_sql
from taxbench.reports.site import costs
from taxbench.reports.site.caveats import caveats
from taxbench.reports.site.contents import Page, Site, SiteReadSet
from taxbench.reports.wording import QUERIES


def pages(site: Site) -> Iterator[Page]:
    for read_set in site.scored_read_sets:
        for rank, setting in product(reversed(read_set.ranks), SETTINGS):
            yield _page(read_set, rank, setting)


def _page(read_set: SiteReadSet, rank: str, setting: str) -> Page:
    path, rows = read_set.leaderboard(rank, setting), read_set.standings(rank, setting)
    columns = COLUMNS.split(", ")
    allocation, measured = costs.usual(read_set)
    context = {
        "rank": rank,
        "setting": setting,
        "rows": rows,
        "accuracy": {each: read_set.intervals("accuracy", setting, each, rank) for each in QUERIES},
        "coverage": {each: read_set.metric("coverage", "MP", each, rank) for each in QUERIES},
        "covered": read_set.intervals("coverage", "MP", "all", rank),
        "caveats": {name: caveats(read_set, name, forced=setting == "FP") for name in read_set.runs},
        "allocation": allocation,
        "costs": measured,
        "elsewhere": {name for rows in costs.allocations(read_set).values() for name in rows}
        - measured.keys(),
        "unscored": read_set.each("resources", stage="classify").keys() - read_set.runs.keys(),
        "figure": standings.figure(read_set, rank, setting),
        "sql": leaderboard_sql(read_set.lookup, rank, setting),
        "csv": read_set.site.csv(
            f"{path}.csv", columns, [[getattr(row, each) for each in columns] for row in rows]
        ),
    }
    title = f"{read_set.benchmark.name}: {rank} leaderboard, {read_set.label}"
    return Page(
        path,
        title if setting == "AR" else f"{title} ({setting})",
        "leaderboard.html",
        context,
        read_set.benchmark,
        read_set,
        "Leaderboard",
        summary=f"{read_set.benchmark.about.marker} classifiers in order of accuracy."
        if setting == "AR"
        else "",
        choices={"rank": rank, "setting": setting},
    )
