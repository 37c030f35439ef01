"""Other files, other formats, and a registry's own consistency."""

import json
import lzma
import shutil
import sqlite3
import subprocess
import sys

import duckdb
import pytest
from support.pin import FORMATS, PINS, present_pins
from support.simulated_study import views, write_benchmark, write_calls

import taxbench
from taxbench.registry import migration
from taxbench.registry.versions import FORMAT_VERSION

COUNTS = (
    "SELECT (SELECT count(*) FROM store.runs), (SELECT count(*) FROM store.calls), version FROM store.format"
)
COMPARED = ["metrics", "leaderboard", "run_history", "resources", "coverage_curve"]
MAKE_OLDER = {
    "scoring": "UPDATE store.format SET scoring = 1; DELETE FROM store.tallies;"
    "UPDATE store.taxa SET key = 'x'",
    "views": "UPDATE store.format SET views = 'old'; CREATE OR REPLACE VIEW metrics AS SELECT 1",
}


def change(db, statement):
    with duckdb.connect(db) as connection:
        return connection.execute(statement).fetchall()


def files(folder):
    return {each.name: each.read_bytes() for each in folder.iterdir() if each.is_file()}


def unpack(version, db):
    db.write_bytes(lzma.decompress((FORMATS / f"{version}.duckdb.xz").read_bytes()))
    return db


def test_the_tables_and_the_scoring_change_only_with_their_versions():
    pinned = json.loads(PINS.read_text())
    assert {name: pinned.get(name) for name in present_pins()} == present_pins(), (
        "Raise the version in registry/versions.py (a format needs a step in registry/migrations), "
        "and run: python tests/support/pin.py"
    )
    assert {int(step.stem) for step in migration.STEPS.iterdir()} == set(range(1, FORMAT_VERSION))


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_stored_registry_of_each_format_opens_whole(version, db):
    [(runs, calls, stored)] = change(unpack(version, db), COUNTS)
    result = taxbench.check()
    assert (stored, result.problems) == (version, [])
    assert change(db, COUNTS) == [(runs, calls, FORMAT_VERSION)]


def test_format_1_keeps_a_backup_its_figures_and_the_user_s_own_tables(db, cli, rich_db):
    figures = [
        "(SELECT benchmark, reads, classifier, setting, rank, partition, metric, value FROM metrics"
        " WHERE metric IN ('accuracy', 'coverage', 'precision'))",
        "(SELECT benchmark, classifier, status, version, log, submitted_at FROM run_history)",
        "resources",
    ]
    before = views(unpack(1, db), figures)
    change(
        db,
        "CREATE VIEW mine AS SELECT count(*) FROM runs; CREATE VIEW store.also AS SELECT 2;"
        "CREATE TABLE benchmark_notes AS SELECT 3; CREATE INDEX by_name ON store.runs (classifier)",
    )
    old = db.read_bytes()
    done = cli("sql", "FROM mine, store.also, benchmark_notes_1", "--output", "csv")
    assert done.out.splitlines()[1] == "8,2,3"
    [backup] = db.parent.glob("*.backup")
    assert backup.name in done.err and "yours is now benchmark_notes_1" in done.err
    assert backup.read_bytes() == old
    assert views(db, figures) == before
    assert taxbench.migrate() is None
    new = [
        "(SELECT classifier, status, tool, version, description, parents, cleared FROM run_history)",
        "(SELECT classifier, arrival FROM classifiers)",
        "(SELECT table_name, constraint_text FROM duckdb_constraints())",
    ]
    assert views(db, new) == views(rich_db, new)
    taxbench.withdraw(benchmark="folds", classifier="second")
    assert change(db, "SELECT status FROM run_history WHERE parents = ['first', 'second']") == [
        ("withdrawn",)
    ]


@pytest.mark.parametrize("older", MAKE_OLDER)
def test_older_scoring_or_views_are_made_anew_with_no_backup(older, rich_db, db):
    change(shutil.copy(rich_db, db), MAKE_OLDER[older])
    assert taxbench.migrate() is None
    compared = [*COMPARED, "store.taxa"]
    assert views(db, compared) == views(rich_db, compared)
    assert [each.name for each in db.parent.iterdir()] == [db.name]


def test_older_views_cost_no_scoring(rich_db, db):
    change(shutil.copy(rich_db, db), MAKE_OLDER["views"] + "; DELETE FROM store.tallies")
    assert taxbench.sql("SELECT count(*) FROM store.tallies").iat[0, 0] == 0


@pytest.mark.parametrize("older", ["format", *MAKE_OLDER])
def test_an_older_registry_is_read_in_a_read_only_folder(older, rich_db, tmp_path):
    (folder := tmp_path / "archive").mkdir()
    db = folder / "old.duckdb"
    unpack(1, db) if older == "format" else shutil.copy(rich_db, db)
    expected = change(db, query := "SELECT sum(numerator), sum(denominator) FROM metrics")
    if older != "format":
        change(db, MAKE_OLDER[older])
    before = files(folder)
    folder.chmod(0o555)
    assert list(taxbench.sql(query, db=db).itertuples(index=False)) == expected
    with pytest.raises(taxbench.TaxbenchError, match="read-only"):
        taxbench.withdraw(benchmark="folds", classifier="first", db=db)
    assert files(folder) == before
    folder.chmod(0o755)


def test_a_failed_migration_changes_nothing(db, tmp_path, monkeypatch):
    before = views(unpack(1, db), ["metrics"]), change(db, COUNTS)
    (tmp_path / "1.sql").write_text("DELETE FROM store.calls; SELECT error('half done')")
    monkeypatch.setattr(migration, "STEPS", tmp_path)
    with pytest.raises(taxbench.TaxbenchError, match="half done"):
        taxbench.withdraw(benchmark="folds", classifier="first")
    assert (views(db, ["metrics"]), change(db, COUNTS)) == before


@pytest.mark.parametrize(
    "name", ["store.duckdb", "Store", "main.db", "it's [a] ü?x=1#*.csv", ":memory:", ".b"]
)
def test_any_name_works_as_a_registry_and_a_new_one_is_announced(name, study, tmp_path, cli, monkeypatch):
    monkeypatch.chdir(tmp_path)
    calls = write_calls(tmp_path / "calls.tsv", write_benchmark(study), 1)
    assert f"Made a new registry: {name}" in cli("import", study, "--db", name).err
    done = cli("submit", calls, "--benchmark", "b", "--classifier", "c", "--db", name)
    assert done.status == 0 and "new registry" not in done.err
    assert taxbench.check(name).runs == 1
    assert "--allow-files" in cli("sql", "FROM 'calls.tsv'", "--db", name).err
    assert {each.name for each in tmp_path.iterdir()} == {name, "study", "calls.tsv"}


@pytest.mark.parametrize(
    ("name", "cause"),
    [("no/such.duckdb", "no folder"), ("why?/a", "cannot write"), ("a\\b.duckdb", "backslash")],
)
def test_a_place_that_cannot_hold_a_registry_is_refused(name, cause, study, tmp_path, cli):
    write_benchmark(study)
    done = cli("import", study, "--db", tmp_path / name)
    assert (done.status, cause in done.err) == (1, True)
    assert list(tmp_path.iterdir()) == [study]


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
