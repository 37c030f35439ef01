"""Write the manual's generated pages: `uv run python docs/generate.py`."""

import tempfile
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import click
from formats_page import formats_page

from taxbench.cli.main import cli
from taxbench.registry.transaction import transaction
from taxbench.studies.manifest import json_schema

VIEWS = """# Views

These are the registry's public interface. Any DuckDB client from 1.4 on can read them; the tables in the
schema `store` may change between versions. No view can be stale: the counts behind them are stored in the
same transaction as the calls. [Metrics](metrics.md) defines the terms.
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
    for column, own in groupby(sorted(rows, key=lambda row: row[2]), lambda row: row[2]):
        meanings: dict[str, list[str]] = {}
        for view, _, _, meaning in own:
            meanings.setdefault(meaning, []).append(view)
        usual, *others = sorted(meanings, key=lambda meaning: -len(meanings[meaning]))
        notes = "".join(f" In `{'`, `'.join(meanings[other])}`: {other}" for other in others)
        lines.append(f"| `{column}` | {usual}{notes} |")
    return "\n".join(lines) + "\n"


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
    "commands.md": commands_page,
    "formats.md": formats_page,
    "manifest.schema.json": json_schema,
}

if __name__ == "__main__":
    for name, page in PAGES.items():
        Path(__file__).with_name(name).write_text(page(), "utf-8")
