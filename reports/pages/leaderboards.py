"""A leaderboard for every read set, rank and setting."""

from collections.abc import Iterator
from itertools import product

from taxbench.registry.lookup import SETTINGS
from taxbench.reports.figures import standings
from taxbench.reports.leaderboard import COLUMNS, leaderboard_sql
from taxbench.reports.site import costs
from taxbench.reports.site.caveats import caveats
from taxbench.reports.site.contents import Board, Page, Site
from taxbench.reports.wording import QUERIES


def pages(site: Site) -> Iterator[Page]:
    for board in site.boards:
        for rank, setting in product(reversed(board.ranks), SETTINGS):
            yield _page(board, rank, setting)


def _page(board: Board, rank: str, setting: str) -> Page:
    path, rows = board.leaderboard(rank, setting), board.standings(rank, setting)
    columns = COLUMNS.split(", ")
    allocation, measured = costs.usual(board)
    context = {
        "rank": rank,
        "setting": setting,
        "rows": rows,
        "accuracy": {each: board.intervals("accuracy", setting, each, rank) for each in QUERIES},
        "coverage": {each: board.metric("coverage", "MP", each, rank) for each in QUERIES},
        "covered": board.intervals("coverage", "MP", "all", rank),
        "caveats": {name: caveats(board, name, forced=setting == "FP") for name in board.runs},
        "allocation": allocation,
        "costs": measured,
        "elsewhere": {name for rows in costs.allocations(board).values() for name in rows} - measured.keys(),
        "unscored": board.each("resources", stage="classify").keys() - board.runs.keys(),
        "figure": standings.figure(board, rank, setting),
        "sql": leaderboard_sql(board.lookup, rank, setting),
        "csv": board.site.csv(
            f"{path}.csv", columns, [[getattr(row, each) for each in columns] for row in rows]
        ),
    }
    title = f"{board.benchmark.name}: {rank} leaderboard, {board.label}"
    return Page(
        path,
        title if setting == "AR" else f"{title} ({setting})",
        "leaderboard.html",
        context,
        board.benchmark,
        board,
        "Leaderboard",
        summary=f"{board.benchmark.about.marker} classifiers in order of accuracy."
        if setting == "AR"
        else "",
    )
