"""The registry's tables, views and macros, created from their SQL files."""

import re
import tomllib
from graphlib import TopologicalSorter
from itertools import count
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from taxbench.common.paths import PACKAGE
from taxbench.registry.connection import log
from taxbench.registry.quoting import identifier, literal
from taxbench.registry.versions import VIEWS, present_versions

SCHEMA = PACKAGE / "schema.sql"
IN_THE_WAY = """
SELECT if(table_type = 'VIEW', 'VIEW', 'TABLE'), lower(table_schema || '.' || table_name)
FROM information_schema.tables
WHERE table_catalog = current_database()
"""


class Definition(NamedTuple):
    """A file of registry/views."""

    kind: str  # VIEW, MACRO or MACRO TABLE
    name: str  # with its schema
    sql: str


def create_schema(connection: DuckDBPyConnection) -> None:
    connection.execute(SCHEMA.read_text("utf-8"))
    create_derived_tables(connection)
    create_views(connection)
    record_versions(connection)


def stored_tables() -> dict[str, str]:
    """The statement that creates each table of schema.sql."""
    code = re.sub("--.*", "", SCHEMA.read_text("utf-8"))
    return {table: create for create, table in re.findall(r"(CREATE TABLE store\.(\w+) [^;]*;)", code)}


def create_derived_tables(connection: DuckDBPyConnection) -> None:
    connection.execute((PACKAGE / "registry" / "scoring" / "tables.sql").read_text("utf-8"))


def record_versions(connection: DuckDBPyConnection) -> None:
    """Note what made the registry, and which views are its own and so may be dropped."""
    version, scoring, views = present_versions()
    listed = ", ".join(repr(each[:2]) for each in definitions().values())
    connection.execute(
        f"DELETE FROM store.format; INSERT INTO store.format VALUES ({version}, {scoring}, '{views}');"
        f"DELETE FROM store.definitions; INSERT INTO store.definitions VALUES {listed}"
    )


def definitions() -> dict[str, Definition]:
    found = [_definition(path.read_text("utf-8")) for path in sorted(VIEWS.rglob("*.sql"))]
    return {each.name: each for each in found}


def public_views() -> list[str]:
    views = (each.name for each in definitions().values() if each.kind == "VIEW")
    return sorted(name.removeprefix("main.") for name in views if name.startswith("main."))


def create_views(connection: DuckDBPyConnection) -> None:
    """Create each view and macro after those that it reads. A public view is described by its first line."""
    views = definitions()
    meanings = {
        name: meaning
        for path in sorted(VIEWS.glob("*.toml"))
        for name, meaning in tomllib.loads(path.read_text("utf-8")).items()
    }
    needs = {name: sorted(_mentioned(each.sql) & views.keys() - {name}) for name, each in views.items()}
    for name in TopologicalSorter(needs).static_order():
        kind, _, sql = views[name]
        connection.execute(sql)
        if kind == "VIEW" and name.startswith("main."):
            grain = sql.splitlines()[0].removeprefix("-- ")
            _describe(connection, name.removeprefix("main."), grain, meanings)


def drop_views(connection: DuckDBPyConnection) -> None:
    """Drop the registry's own views and macros. A user's table or view is renamed if ours needs its name."""
    recorded = connection.execute("SELECT kind, name FROM store.definitions").fetchall()
    found = {name: kind for kind, name in connection.execute(IN_THE_WAY).fetchall()}
    for kind, name in recorded:
        if kind != "VIEW" or found.get(name) == "VIEW":
            connection.execute(f"DROP {kind} IF EXISTS {name}")
    taken = {name: kind for kind, name in connection.execute(IN_THE_WAY).fetchall()}
    for name in sorted(taken.keys() & definitions().keys()):
        new = next(each for number in count(1) if (each := f"{name}_{number}") not in taken).split(".")[1]
        connection.execute(f"ALTER {taken[name]} {name} RENAME TO {identifier(new)}")
        log.warning("taxbench now has a view named %s, so yours is now %s.", name.split(".")[1], new)


def _definition(sql: str) -> Definition:
    [(kind, name), *_] = re.findall(r"^CREATE (VIEW|MACRO) ([\w.]+)", sql, re.MULTILINE)
    if kind == "MACRO" and re.search(r"\bAS\s+TABLE\b", sql):
        kind = "MACRO TABLE"
    return Definition(kind, name if "." in name else f"main.{name}", sql)


def _mentioned(sql: str) -> set[str]:
    code = re.sub("--.*", "", sql)
    public = re.findall(r"(?:FROM|JOIN) (?:main\.)?(\w+)", code)
    return {*re.findall(r"store\.\w+", code), *(f"main.{name}" for name in public)}


def _describe(connection: DuckDBPyConnection, view: str, grain: str, meanings: dict[str, str]) -> None:
    statements = [f"COMMENT ON VIEW {view} IS {literal(grain)}"]
    for column in connection.view(view).columns:
        meaning = meanings.get(f"{view}.{column}") or meanings[column]
        statements.append(f'COMMENT ON COLUMN {view}."{column}" IS {literal(meaning)}')
    connection.execute(";".join(statements))
