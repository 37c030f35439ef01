"""The overall standing, in the terminal."""

import sys
from typing import Any

from taxbench.cli.printing import say
from taxbench.common.tables import write_table

HEADINGS = [
    "#",
    "place",
    "classifier",
    "score",
    "low",
    "high",
    "scored",
    "tuned",
    "train",
    "classify",
    "memory",
]


def print_overall(*, untuned: bool = False, output: str = "table", db: str | None = None) -> None:
    from taxbench.reports.overall import overall_standings

    found = overall_standings(untuned=untuned, db=db)
    say("\n".join([found.title, *found.notes]))
    if output != "table":
        write_table(found.columns, found.cells, output, sys.stdout)
        return
    if any(row["classify_seconds"] is not None and not row["costs_compare"] for row in found.rows):
        say("†: measured on another machine, or with other cores, than the rest.")
    write_table(HEADINGS, list(map(_line, found.rows)), output, sys.stdout)


def _line(row: dict[str, Any]) -> list[Any]:
    from taxbench.reports.leaderboard import places
    from taxbench.reports.wording import duration, size

    costs = {"train_seconds": duration, "classify_seconds": duration, "classify_peak_bytes": size}
    mark = "" if row["costs_compare"] else " †"
    return [
        row["position"],
        places(row["place"], row["worst_place"]),
        row["classifier"] + (" (outside data)" if row["outside_data"] else ""),
        *(row[column] for column in ("score", "low", "high")),
        f"{row['benchmarks_scored']} of {row['benchmarks']}",
        row["benchmarks_tuned"] or None,
        *(
            None if row[key] is None else text(row[key]).replace("\xa0", " ") + mark
            for key, text in costs.items()
        ),
    ]
