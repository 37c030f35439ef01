"""Other files, other formats, and a registry's own consistency."""

import lzma
import shutil
import sqlite3
import subprocess
import sys

import duckdb
import pytest
from support.pin import FORMATS, definitions_checksum
from support.simulated_study import views, write_benchmark

import taxbench
from taxbench.registry import database, migration

VERSIONS = range(1, database.FORMAT_VERSION + 1)
COUNTS = (
    "SELECT (SELECT count(*) FROM store.runs), (SELECT count(*) FROM store.calls), version FROM store.format"
)


def change(db, statement):
    with duckdb.connect(db) as connection:
        return connection.execute(statement).fetchall()


def files(folder):
    return {each.name: each.read_bytes() for each in folder.iterdir() if each.is_file()}


def test_the_definitions_change_only_with_the_format():
    assert (FORMATS / f"{database.FORMAT_VERSION}.sha256").read_text().strip() == definitions_checksum(), (
        "Raise FORMAT_VERSION, add a step to registry/migration.py, and run: python tests/support/pin.py"
    )
    assert set(migration.STEPS) == set(VERSIONS[:-1])


@pytest.mark.parametrize("version", VERSIONS)
def test_a_stored_registry_of_each_format_opens_whole(version, db):
    db.write_bytes(lzma.decompress((FORMATS / f"{version}.duckdb.xz").read_bytes()))
    [(runs, calls, stored)] = change(db, COUNTS)
    result = taxbench.check()
    assert (stored, result.problems) == (version, [])
    assert change(db, COUNTS) == [(runs, calls, database.FORMAT_VERSION)]


@pytest.fixture
def next_format(rich_db, db, monkeypatch):
    """Make the registry one format old, with a step of the test's own."""
    shutil.copy(rich_db, db)
    present = database.FORMAT_VERSION
    monkeypatch.setattr(database, "FORMAT_VERSION", present + 1)
    return lambda step: monkeypatch.setitem(migration.STEPS, present, step)


def test_a_migration_keeps_a_backup_and_makes_views_and_counts_anew(next_format, rich_db, db, cli):
    change(
        db,
        "DELETE FROM store.tallies; CREATE OR REPLACE VIEW metrics AS SELECT 1; CREATE VIEW mine AS SELECT 2",
    )
    before = db.read_bytes()
    next_format("ALTER TABLE store.runs ADD COLUMN added INTEGER DEFAULT 7")
    done = cli("sql", "SELECT max(added), max(mine) FROM store.runs, mine AS own (mine)", "--output", "csv")
    assert done.out.splitlines()[1] == "7,2"
    [backup] = db.parent.glob("*.backup")
    assert backup.name in done.err
    assert backup.read_bytes() == before
    compared = ["metrics", "leaderboard", "run_history", "resources", "coverage_curve"]
    assert views(db, compared) == views(rich_db, compared)
    assert taxbench.migrate() is None


def test_a_failed_migration_changes_nothing(next_format, rich_db, db):
    next_format("DELETE FROM store.calls; SELECT error('half done')")
    with pytest.raises(taxbench.TaxbenchError, match="half done"):
        taxbench.withdraw(benchmark="folds", classifier="first")
    assert change(db, COUNTS) == change(shutil.copy(rich_db, db.with_name("before")), COUNTS)
    assert views(db, ["metrics"]) == views(rich_db, ["metrics"])


def newer_with_a_journal(db, bare_db):
    shutil.copy(bare_db, db)
    code = "import duckdb, os, sys; c = duckdb.connect(sys.argv[1]);"
    code += "c.sql('UPDATE store.format SET version = 99'); os._exit(0)"
    subprocess.run([sys.executable, "-c", code, db], check=True)
    assert db.with_suffix(".duckdb.wal").exists()


OTHER_FILES = {
    "empty": lambda db, _: db.touch(),
    "text": lambda db, _: db.write_text("id,genus\n" * 2000),
    "parquet": lambda db, _: duckdb.sql("SELECT 1").write_parquet(str(db)),
    "sqlite": lambda db, _: sqlite3.connect(db).execute("CREATE TABLE t (a)").connection.close(),
    "duckdb": lambda db, _: change(db, "CREATE TABLE t (a INTEGER)"),
    "lookalike": lambda db, _: change(db, "CREATE SCHEMA store; CREATE TABLE store.format (name VARCHAR)"),
    "cut short": lambda db, bare_db: db.write_bytes(bare_db.read_bytes()[:20_000]),
    "newer": newer_with_a_journal,
}


@pytest.mark.parametrize("kind", OTHER_FILES)
def test_another_file_is_refused_and_left_as_it_was(kind, db, bare_db, study, cli):
    write_benchmark(study)
    OTHER_FILES[kind](db, bare_db)
    before = files(db.parent)
    expected = {"newer": "newer format 99", "cut short": "cannot be opened"}.get(
        kind, "not a taxbench registry"
    )
    for command in (["import", study], ["sql", "SELECT 1"], ["check"], ["export", "--out", study / "out"]):
        done = cli(*command)
        assert (done.status, expected in done.err) == (1, True), done.err
    assert files(db.parent) == before


def test_a_table_named_as_the_registry_is_refused(tmp_path, study, cli):
    write_benchmark(study)
    (table := tmp_path / "calls.csv").write_text("id,genus\nq,Morus\n")
    assert "not a taxbench registry" in cli("import", study, "--db", table).err


def test_check_finds_counts_and_calls_that_disagree(rich_db, db, cli):
    shutil.copy(rich_db, db)
    run = "run_id = (SELECT min(run_id) FROM store.runs WHERE classifier = '{}')".format
    change(
        db,
        f"""UPDATE store.tallies SET queries = queries + 1 WHERE {run("first")} AND depth = 0;
        DELETE FROM store.calls WHERE {run("second")} AND query_no = 3;
        INSERT INTO store.calls FROM store.calls WHERE {run("gone")} LIMIT 1;
        UPDATE store.calls SET query_no = 999 WHERE {run("../x")} AND query_no = 0;
        INSERT INTO store.calls (run_id, depth, query_no, novel) VALUES (999, 0, 0, true);
        DROP VIEW reliability""",
    )
    done = cli("check")
    assert done.status == 1
    assert len(done.err.splitlines()) == 6 + 2
    for fault in [
        "first on folds (full, nt): its counts do not agree with its calls (tallies)",
        "second on folds (full, nt): its counts do not agree",
        "gone on folds (short, nt): 1 calls are stored twice",
        "calls are of no query",
        "1 rows of store.calls are of no scored run",
        "the view reliability is missing",
    ]:
        assert fault in done.err
