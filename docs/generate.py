"""Write the manual's generated pages: `uv run python docs/generate.py`."""

import re
import tempfile
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import click
from formats_page import formats_page

from taxbench.cli.main import cli
from taxbench.registry.transaction import transaction
from taxbench.reports.glossary import terms, worked_queries
from taxbench.studies.manifest import json_schema

VIEWS = """# Views

These are the registry's public interface. Any DuckDB client from 1.4 on can read them; the tables in the
schema `store` may change between versions. No view can be stale: the counts behind them are stored in the
same transaction as the calls. [Metrics](metrics.md) defines the terms.

## Joining views

Join on the names that two views share. A join that leaves out `reads` or `alphabet` mixes read sets.

| To match | Join on |
|---|---|
| A benchmark | `benchmark` |
| A read set | `benchmark`, `reads`, `alphabet` |
| A run | those of its read set, and `classifier` |
| A run's row on a leaderboard | those of the run, `setting` and `rank` |
| A metric | those of the row, `partition` and `metric` |
| A query | those of its read set, and `outcomes.query_id = sequences.id` with `role = 'query'` |
| The cost of training | `benchmark`, `alphabet`, `classifier`: in `resources`, training has no `reads` |

`leaderboard_at(share)` has the columns of `leaderboard`, at any share of novel species from 0 to 1.
NULL is the benchmark's own share.

## The views
"""
COMMANDS = """# Commands

The registry is one DuckDB file: `--db FILE`, else `$TAXBENCH_DB`, else `./taxbench.duckdb`. Results go to
standard output and messages to standard error. The exit status is 0, 1 for bad data, or 2 for bad usage;
set `TAXBENCH_TRACEBACK=1` to see where an error arose.

Each command calls a [Python function](guides/sql.md#the-python-api) that takes the same options as keywords.
"""
COLUMNS = """
SELECT view_name, views.comment, column_name, columns.comment
FROM duckdb_views() AS views JOIN duckdb_columns() AS columns ON table_oid = view_oid
WHERE views.schema_name = 'main' AND NOT views.internal
ORDER BY view_name, column_index
"""


def views_page() -> str:
    with tempfile.TemporaryDirectory() as folder, transaction(Path(folder) / "empty", create=True) as tx:
        rows = tx.sql.execute(COLUMNS).fetchall()
    lines = [VIEWS, "| View | Rows | Columns |", "|---|---|---|"]
    for (view, grain), columns in groupby(rows, lambda row: row[:2]):
        lines.append(f"| `{view}` | {grain} | {', '.join(row[2] for row in columns)} |")
    lines += ["", "## Columns", "", "| Column | Meaning |", "|---|---|"]
    for column, uses in groupby(sorted(rows, key=lambda row: row[2]), lambda row: row[2]):
        meanings: dict[str, list[str]] = {}
        for view, _, _, meaning in uses:
            meanings.setdefault(meaning, []).append(view)
        usual, *others = sorted(meanings, key=lambda meaning: -len(meanings[meaning]))
        notes = "".join(f" In `{'`, `'.join(meanings[other])}`: {other}" for other in others)
        lines.append(f"| `{column}` | {usual}{notes} |")
    lines += ["", "## Worked queries"]
    for each in worked_queries():
        needs = "" if each.on_summary else " This needs the registry: a site's summary has no single calls."
        lines += ["", f"**{each.question}**{needs}", "", "```sql", each.sql, "```"]
    return "\n".join(lines) + "\n"


def metrics_page() -> str:
    """The page as it is, with the table after each `<!-- terms: TOPIC -->` written anew."""
    page = Path(__file__).with_name("metrics.md").read_text("utf-8")
    return re.sub(r"(<!-- terms: (\w+) -->\n\n)(?:\|.*\n)*", lambda found: found[1] + _terms(found[2]), page)


def _terms(topic: str) -> str:
    rows = (f"| {term.name} | `{term.code}` | {term.meaning} |\n" for term in terms()[topic])
    return "".join(["| Term | In the views | Meaning |\n|---|---|---|\n", *rows])


def _helps(command: click.Command, context: click.Context) -> Iterator[str]:
    if isinstance(command, click.Group):
        for name, inner in sorted(command.commands.items()):
            yield from _helps(inner, click.Context(inner, context, name))
    else:
        name = context.command_path.removeprefix("taxbench ")
        yield f"## {name}\n\n```text\n{command.get_help(context)}\n```\n"


def commands_page() -> str:
    context = click.Context(cli, info_name="taxbench", terminal_width=100, **cli.context_settings)
    return "\n".join([COMMANDS, *_helps(cli, context)])


PAGES = {
    "views.md": views_page,
    "metrics.md": metrics_page,
    "commands.md": commands_page,
    "formats.md": formats_page,
    "manifest.schema.json": json_schema,
}

if __name__ == "__main__":
    for name, page in PAGES.items():
        Path(__file__).with_name(name).write_text(page(), "utf-8")
