"""A registry's own consistency: its rows refer to each other, and its counts follow from its calls."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from uuid import uuid4

import duckdb
from duckdb import DuckDBPyConnection
from tqdm import tqdm

from taxbench.common.paths import PathLike
from taxbench.common.printable import Printable
from taxbench.common.wording import counted
from taxbench.registry.database import reading
from taxbench.registry.definitions import create_derived_tables, create_views, public_views, stored_tables
from taxbench.registry.quoting import identifier
from taxbench.registry.scoring import DERIVED_TABLES, score_runs

SCORED = "status IN ('active', 'withdrawn')"
RUN = "format('{} on {} ({}, {})', classifier, benchmark, reads, alphabet)"
ORPHANS = """
SELECT run_id FROM store.runs
WHERE status = 'active' AND derived_from IS NOT NULL AND run_id NOT IN (
    SELECT run_parents.run_id FROM store.run_parents JOIN store.runs AS parents ON parents.run_id = parent_id
    GROUP BY 1 HAVING bool_and(parents.status = 'active')
)
"""
# The large tables have no keys, so each rule is a query for the rows that break it.
RULES = {
    "runs have no read set or classifier": """
        FROM store.runs WHERE run_id NOT IN (SELECT run_id FROM store.run_names)
            OR classifier NOT IN (SELECT name FROM store.classifiers)""",
    "runs have an unknown status": f"""
        FROM store.runs WHERE NOT {SCORED} AND status NOT IN ('replaced', 'failed')""",
    "classifiers have more than one run on a read set": """
        SELECT 1 FROM store.runs WHERE status = 'active'
        GROUP BY read_set_id, classifier HAVING count(*) > 1""",
    "derived runs have lost a parent": ORPHANS,
    "reads are of no query": """
        FROM store.reads LEFT JOIN store.read_sets USING (read_set_id)
        ANTI JOIN store.queries USING (benchmark_id, query_set, query_no)""",
    "reads are stored twice": "SELECT 1 FROM store.reads GROUP BY read_set_id, query_no HAVING count(*) > 1",
    "queries have a lineage that does not fit their record": """
        FROM store.queries LEFT JOIN store.taxa USING (benchmark_id, taxon_id)
        WHERE named_ranks <> coalesce(len(lineage), 0) OR observed_ranks > named_ranks""",
    "references are of an unknown taxon": """
        FROM store.refs ANTI JOIN store.taxa USING (benchmark_id, taxon_id) WHERE taxon_id IS NOT NULL""",
    "counts are of no sample or query": """
        FROM store.sample_counts
        WHERE (benchmark_id, sample_no) NOT IN (SELECT (benchmark_id, sample_no) FROM store.samples)
            OR (benchmark_id, query_no) NOT IN (SELECT (benchmark_id, query_no) FROM store.queries)""",
    "expected taxa are unknown": """
        FROM store.expected_taxa ANTI JOIN store.taxa USING (benchmark_id, taxon_id)""",
    "traces are of no benchmark": "FROM store.traces ANTI JOIN store.benchmarks USING (benchmark_id)",
    **{
        f"rows of store.{table} are of no scored run": f"""
            FROM store.{table} ANTI JOIN (FROM store.runs WHERE {SCORED}) USING (run_id)"""
        for table in ("calls", *DERIVED_TABLES)
    },
}
RUN_RULES = {
    "calls are stored twice": """
        SELECT 1 FROM store.calls WHERE run_id = {run} GROUP BY query_no, depth HAVING count(*) > 1""",
    "calls are of no query, rank or taxon of its read set": """
        FROM store.calls JOIN store.run_names USING (run_id)
        LEFT JOIN store.reads AS members USING (read_set_id, query_no)
        LEFT JOIN store.taxa USING (benchmark_id, taxon_id, depth)
        WHERE calls.run_id = {run} AND (
            members.query_no IS NULL OR calls.depth NOT BETWEEN 0 AND rank_count - 1
            OR calls.taxon_id IS NOT NULL AND taxa.key IS NULL
        )""",
}


@dataclass
class Check(Printable):
    """True if the registry is consistent."""

    runs: int
    calls: int
    problems: list[str]

    def __bool__(self) -> bool:
        return not self.problems

    def __str__(self) -> str:
        if self:
            return (
                f"Consistent: the counts agree with the {self.calls:,} calls of {counted(self.runs, 'run')}."
            )
        advice = "To score all runs afresh, `taxbench export` the registry and import that into a new one."
        return "\n".join(
            ["the registry is not consistent:", *(f"  {each}" for each in self.problems), advice]
        )


def check(db: PathLike | None = None) -> Check:
    """Score every run again from its calls, and compare with the stored counts. Nothing is written."""
    result = Check(0, 0, [])
    with reading(db) as connection:
        try:
            _check(connection, result)
        except duckdb.InterruptException:
            raise
        except duckdb.Error as error:
            result.problems.append(f"it is damaged: {error}")
    return result


def _check(connection: DuckDBPyConnection, result: Check) -> None:
    views = {name for (name,) in connection.execute("SELECT view_name FROM duckdb_views()").fetchall()}
    result.problems += [f"the view {name} is missing" for name in public_views() if name not in views]
    result.problems += _broken(connection, RULES)
    runs = connection.execute(
        f"SELECT run_id, {RUN} FROM store.run_names WHERE {SCORED} ORDER BY 1"
    ).fetchall()
    result.runs, result.calls = len(runs), _count(connection, "FROM store.calls")
    with _scratch_counts(connection) as registry:
        for run_id, name in tqdm(runs, "Checking", unit="run", disable=None):
            rules = {what: query.format(run=run_id) for what, query in RUN_RULES.items()}
            if not (faults := _broken(connection, rules)) and (
                tables := _stale(connection, registry, run_id)
            ):
                faults.append(f"its counts do not agree with its calls ({', '.join(tables)})")
            result.problems += [f"{name}: {fault}" for fault in faults]


def _broken(connection: DuckDBPyConnection, rules: dict[str, str]) -> list[str]:
    return [f"{rows:,} {what}" for what, query in rules.items() if (rows := _count(connection, query))]


def _count(connection: DuckDBPyConnection, query: str) -> int:
    return connection.execute(f"SELECT count(*) FROM ({query})").fetchall()[0][0]


@contextmanager
def _scratch_counts(connection: DuckDBPyConnection) -> Iterator[str]:
    """Switch to a database in memory with the registry's data and no counts. Gives the registry's name."""
    [(name,)] = connection.execute("SELECT current_database()").fetchall()
    registry, scratch = identifier(name), f"scratch_{uuid4().hex}"
    connection.execute(f"ATTACH ':memory:' AS {scratch} (READ_WRITE); USE {scratch}; CREATE SCHEMA store")
    for table in stored_tables():
        connection.execute(f"CREATE VIEW store.{table} AS FROM {registry}.store.{table}")
    create_derived_tables(connection)
    create_views(connection)
    yield registry
    connection.execute(f"USE {registry}; DETACH {scratch}")


def _stale(connection: DuckDBPyConnection, registry: str, run_id: int) -> list[str]:
    """The derived tables whose rows for this run are not those that its calls give."""
    connection.begin()
    score_runs(connection, run_id, run_id)
    stale = [
        table
        for table in DERIVED_TABLES
        if _digest(connection, f"store.{table}", run_id)
        != _digest(connection, f"{registry}.store.{table}", run_id)
    ]
    connection.rollback()
    return stale


def _digest(connection: DuckDBPyConnection, table: str, run_id: int) -> list:
    rows = connection.sql(f"FROM {table} WHERE run_id = {run_id}")
    # The last digits of a sum depend on its order, and those of the bootstrap on the machine.
    columns = [
        f'"{name}"::FLOAT' if kind == "DOUBLE" else f'"{name}"'
        for name, kind in zip(rows.columns, map(str, rows.types), strict=True)
        if not (table.endswith(".spreads") and kind.startswith(("DOUBLE", "FLOAT")))
    ]
    return rows.aggregate(f"count(*), sum(hash({', '.join(columns)}))").fetchall()
