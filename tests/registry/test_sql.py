import json
import os
import subprocess
import sys

import duckdb
import pytest
from sqlmodel import SQLModel
from support.lineage_files import add, submit

import taxbench
from taxbench.registry import records

AWKWARD = ["<script>", "a|b", "=1+1", "../x", "{{ x }}", "'; --", "?", "$a"]


@pytest.fixture(autouse=True)
def registry(tmp_path, separate_registry):
    add(tmp_path, ["F1;Morus;Morus alba"], {"q": "F1;Morus;Morus alba"})
    submit(tmp_path, {"q": "F1;Morus"})


def test_a_query_changes_nothing_and_touches_no_file(tmp_path, cli):
    out = tmp_path / "out.csv"
    for query in [
        "DELETE FROM store.calls",
        f"COPY metrics TO '{out}'",
        f"FROM read_csv('{tmp_path / 'calls.tsv'}')",
        f"ATTACH '{tmp_path / 'other.duckdb'}'",
        "SET enable_external_access = true",
        "SELEC 1",
        "",
    ]:
        done = cli("sql", query)
        assert (done.status, done.err[:6]) == (1, "error:"), query
    assert not out.exists()
    assert cli("sql", f"COPY metrics TO '{out}'", "--allow-files").status == 0
    assert out.exists()


def test_output_formats(cli):
    query = "SELECT '=1+1' AS name, NULL AS nothing, -0.5::DOUBLE AS number"
    assert cli("sql", query, "--output", "tsv").out == "name\tnothing\tnumber\n=1+1\t\t-0.5\n"
    assert cli("sql", query, "--output", "csv").out == "name,nothing,number\n'=1+1,,-0.5\n"
    assert json.loads(cli("sql", query, "--output", "json").out) == [
        {"name": "=1+1", "nothing": None, "number": -0.5}
    ]
    assert cli("sql", query).out.split()[-2:] == ["=1+1", "-0.5000"]
    assert cli("sql", query + " WHERE false").out.split()[:3] == ["name", "nothing", "number"]
    assert (
        "2020-01-01"
        in cli("sql", "SELECT TIMESTAMPTZ '2020-01-01 12:00:00', 1.5, [1]", "--output", "json").out
    )


def test_reading_creates_no_registry(tmp_path, cli):
    assert cli("sql", "SELECT 1", "--db", tmp_path / "typo.duckdb").status == 1
    assert not (tmp_path / "typo.duckdb").exists()


def test_bad_usage_exits_with_2(cli):
    assert cli("leaderboard").status == 2


def test_awkward_names_stay_text(tmp_path):
    for name in AWKWARD:
        add(tmp_path, ["F1"], {"q": "F1"}, name=name, reads=name)
        for classifier in (name, "other"):
            taxbench.submit(tmp_path / "calls.tsv", benchmark=name, classifier=classifier)
        assert set(taxbench.leaderboard(benchmark=name, rank="family")["classifier"]) == {name, "other"}
        assert taxbench.compare(name, "other", benchmark=name).differences["difference"][0] == 0


def test_every_view_works_in_a_plain_client_and_is_described(db):
    with duckdb.connect(db, read_only=True) as connection:
        for (view,) in connection.execute("SHOW TABLES").fetchall():
            connection.execute(f"FROM {view}").fetchall()
        bare = (
            "SELECT table_name, column_name FROM duckdb_columns() WHERE schema_name = 'main' AND NOT internal"
        )
        assert connection.execute(bare).fetchall()
        assert not connection.execute(f"{bare} AND comment IS NULL").fetchall()
        [(tags,)] = connection.execute("SELECT tags FROM duckdb_databases() WHERE NOT internal").fetchall()
    assert tags["storage_version"].startswith("v1.4")


@pytest.mark.skipif("OLD_DUCKDB" not in os.environ, reason="needs a folder that holds duckdb 1.4")
def test_every_view_works_in_the_oldest_client(db):
    code = (
        "import duckdb, sys; client = duckdb.connect(sys.argv[1], read_only=True)\n"
        "for (view,) in client.execute('SHOW TABLES').fetchall(): client.execute(f'FROM {view}').fetchall()\n"
        "print(duckdb.__version__)"
    )
    env = os.environ | {"PYTHONPATH": os.environ["OLD_DUCKDB"]}
    done = subprocess.run([sys.executable, "-c", code, db], env=env, capture_output=True, text=True)
    assert done.stdout.startswith("1.4."), done.stderr


def test_the_records_match_the_schema():
    assert records.Run.__table__ in SQLModel.metadata.tables.values()
    for table in SQLModel.metadata.tables.values():
        columns = taxbench.sql(f"DESCRIBE store.{table.name}")
        assert dict(zip(columns["column_name"], columns["null"] == "YES", strict=True)) == {
            column.name: column.nullable for column in table.columns
        }


@pytest.mark.parametrize(
    "command", [["sql", "FROM metrics"], ["leaderboard", "--benchmark", "b"], ["--help"]]
)
def test_reading_commands_load_no_heavy_library(command):
    code = "import sys; from taxbench.cli.main import main; main(sys.argv[1:])"
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-c", code, *command], capture_output=True, text=True
    )
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0
    assert "click" in loaded
    assert not loaded & {"pandas", "sqlmodel", "matplotlib", "numba"}
