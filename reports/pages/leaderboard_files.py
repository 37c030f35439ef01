"""A leaderboard to take away: all that its page shows, as CSV and as the SQL that gives the same rows."""

from collections.abc import Sequence
from io import StringIO
from operator import attrgetter

from taxbench.common.tables import write_table
from taxbench.registry.quoting import literal
from taxbench.reports.leaderboard import BALANCED
from taxbench.reports.site import costs
from taxbench.reports.site.contents import SiteReadSet
from taxbench.reports.site.records import LeaderboardRow, PlacedRow

# The columns that change with the share of novel queries come first.
MIXED = (
    *("position", "place", "worst_place", "classifier"),
    *("balanced_accuracy", "balanced_low", "balanced_high", "novel_share"),
)
FIXED = (
    *("right_names", "wrong_names", "rightly_unnamed", "wrongly_unnamed"),
    *("accuracy", "low", "high", "coverage", "queries", "observed_accuracy", "novel_accuracy", "derived"),
)
GROUPS = {"observed": "observed_everywhere", "novel": "novel_anywhere"}
OF_A_GROUP = {"low": "low", "high": "high", "denominator": "calls"}
OF_A_RUN = ("category", "outside_information", "queries_left_out", "arrived_cut")
OF_A_COST = ("wall_seconds", "peak_rss_bytes", "estimated")
COLUMNS = (
    *MIXED,
    *FIXED,
    *(f"{group}_{name}" for group in GROUPS for name in OF_A_GROUP.values()),
    *OF_A_RUN,
    *OF_A_COST,
)


def file_name(read_set: SiteReadSet, rank: str, setting: str) -> str:
    """A name that still tells the leaderboard once the file has left its folder. It has no suffix."""
    return read_set.leaderboard(rank, setting).removeprefix("benchmarks/").replace("/", "_")


def mixed_cells(row: PlacedRow) -> list:
    return list(attrgetter(*MIXED)(row))


def fixed_cells(read_set: SiteReadSet, row: LeaderboardRow, cost: object) -> list:
    """The rest of a row. `cost` is its run's, or None."""
    cells = list(attrgetter(*FIXED)(row))
    for partition in GROUPS.values():
        interval = read_set.intervals("accuracy", row.setting, partition, row.rank).get(row.classifier)
        cells += _cells(interval, list(OF_A_GROUP))
    return [*cells, *_cells(read_set.runs[row.classifier], OF_A_RUN), *_cells(cost, OF_A_COST)]


def csv_lines(rows: Sequence[Sequence]) -> list[str]:
    """Each row as a line of CSV, for a page to join."""
    lines = []
    for row in rows:
        write_table([], [row], "csv", text := StringIO())
        lines.append(text.getvalue()[1:-1])
    return lines


def source(share: float | None) -> str:
    if share == BALANCED:
        return "leaderboard"
    return f"leaderboard_at({'NULL' if share is None else share})"


def sql_around_source(read_set: SiteReadSet, rank: str, setting: str) -> tuple[str, str]:
    """The query before and after its `source`."""
    where = read_set.lookup.where
    here = f"{where}\n      AND rank = {literal(rank)} AND setting = {literal(setting)}"
    joined = {"standings": f"  WHERE {here}"}
    for group, partition in GROUPS.items():
        columns = ", ".join(f"{column} AS {group}_{name}" for column, name in OF_A_GROUP.items())
        joined[group] = (
            f"  SELECT classifier, {columns}\n  FROM intervals SEMI JOIN standings\n"
            "    USING (benchmark, reads, alphabet, classifier, rank, setting)\n"
            f"  WHERE metric = 'accuracy' AND partition = '{partition}'"
        )
    joined["run"] = f"  SELECT classifier, {', '.join(OF_A_RUN)}\n  FROM runs WHERE {where}"
    machine, _ = costs.usual(read_set)
    joined["cost"] = (
        f"  SELECT classifier, {', '.join(OF_A_COST)}\n  FROM resources WHERE {where}\n"
        f"    AND stage = 'classify'{f' AND {machine.where}' if machine else ''}"
    )
    first, *others = joined
    tables = "".join(f"\n), {name} AS (\n{joined[name]}" for name in others)
    joins = "".join(f"\nLEFT JOIN {name} USING (classifier)" for name in others)
    rest = (
        f"\n{joined[first]}{tables}\n)\nSELECT {', '.join(COLUMNS)}\nFROM {first}{joins}\nORDER BY position"
    )
    return f"WITH {first} AS (\n  FROM ", rest


def _cells(record: object, names: Sequence[str]) -> list:
    return [None if record is None else getattr(record, name) for name in names]
