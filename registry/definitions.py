"""The registry's tables and views, created from their SQL files."""

import re
import tomllib
from graphlib import TopologicalSorter

from duckdb import DuckDBPyConnection

from taxbench.common.paths import PACKAGE
from taxbench.registry.database import FORMAT_VERSION, literal

VIEWS = PACKAGE / "registry" / "views"


def create_schema(connection: DuckDBPyConnection) -> None:
    connection.execute((PACKAGE / "schema.sql").read_text("utf-8"))
    connection.execute("INSERT INTO store.format VALUES (?)", [FORMAT_VERSION])
    create_derived_tables(connection)
    create_views(connection)


def create_derived_tables(connection: DuckDBPyConnection) -> None:
    connection.execute((PACKAGE / "registry" / "scoring" / "tables.sql").read_text("utf-8"))


def public_views() -> list[str]:
    return sorted(path.stem for path in VIEWS.glob("*.sql"))


def create_views(connection: DuckDBPyConnection) -> None:
    """Create each view after those that it reads. A public view is described by its first comment."""
    views = {
        ".".join(path.relative_to(VIEWS).with_suffix("").parts): path.read_text("utf-8")
        for path in sorted(VIEWS.rglob("*.sql"))
    }
    meanings = {
        name: meaning
        for path in sorted(VIEWS.glob("*.toml"))
        for name, meaning in tomllib.loads(path.read_text("utf-8")).items()
    }
    needs = {name: sorted(_mentioned(text) & views.keys() - {name}) for name, text in views.items()}
    for name in TopologicalSorter(needs).static_order():
        connection.execute(views[name])
        if "." not in name:
            _describe(connection, name, views[name].splitlines()[0].removeprefix("-- "), meanings)


def _mentioned(sql: str) -> set[str]:
    return set(re.findall(r"store\.\w+", sql)) | set(re.findall(r"(?:FROM|JOIN) (?:main\.)?(\w+)", sql))


def _describe(connection: DuckDBPyConnection, view: str, grain: str, meanings: dict[str, str]) -> None:
    statements = [f"COMMENT ON VIEW {view} IS {literal(grain)}"]
    for column in connection.view(view).columns:
        meaning = meanings.get(f"{view}.{column}") or meanings[column]
        statements.append(f'COMMENT ON COLUMN {view}."{column}" IS {literal(meaning)}')
    connection.execute(";".join(statements))
