import gzip
import shutil

import duckdb
import pytest
from support.simulated_study import views

import taxbench
from taxbench.registry.scoring import DERIVED_TABLES

NOT_EXPORTED = {
    *DERIVED_TABLES,
    "imports",
    "samples",
    "sample_counts",
    "expected_taxa",
}  # Nothing fills the last three.


@pytest.fixture(scope="module")
def exported(rich_db, tmp_path_factory):
    return taxbench.export_study(tmp_path_factory.mktemp("exported"), db=rich_db).folder


@pytest.fixture(scope="module")
def again(exported, tmp_path_factory):
    taxbench.import_study(exported, db=(db := tmp_path_factory.mktemp("again") / "again.duckdb"))
    return db


def stored_tables(db):
    """Each table's rows, less what only numbers them and the checksum of a replaced run's lost calls."""
    left_out = "('benchmark_id', 'read_set_id', 'trace_id', 'model_id', 'calls_checksum')"
    with duckdb.connect(db, read_only=True) as connection:
        names = {name for (name,) in connection.execute("SELECT table_name FROM duckdb_tables()").fetchall()}
        query = f"SELECT COLUMNS(lambda c: c NOT IN {left_out}) FROM store.{{}} ORDER BY ALL"
        return {name: connection.execute(query.format(name)).fetchall() for name in names - NOT_EXPORTED}


def test_importing_an_export_gives_identical_views(rich_db, again):
    before = views(rich_db)
    assert [name for name, rows in before.items() if not rows] == []
    assert views(again) == before
    statuses = taxbench.sql("SELECT DISTINCT status FROM run_history", db=again)["status"]
    assert set(statuses) == {"active", "withdrawn", "replaced", "failed"}
    assert taxbench.check(again)


def test_every_table_is_exported_or_derived(rich_db, again):
    before = stored_tables(rich_db)
    empty = [name for name, rows in before.items() if not rows]
    assert not empty, "Fill it in simulated.fill_registry and export it, or list it in DERIVED_TABLES."
    assert stored_tables(again) == before


def test_exporting_again_gives_the_same_bytes_and_only_plain_names(exported, again, tmp_path):
    def files(folder):
        return {str(each.relative_to(folder)): each.read_bytes() for each in folder.rglob("*.*")}

    assert files(taxbench.export_study(tmp_path / "out", db=again).folder) == files(exported)
    folders = {each.name for each in (exported / "classifiers").iterdir()}
    assert folders >= {"x", "x-2"} and "con" not in folders


def test_an_export_changes_nothing_in_its_own_registry(rich_db, exported, db):
    report = taxbench.import_study(exported, db=shutil.copy(rich_db, db))
    assert (report.stored, report.changes) == (0, [])


def test_export_keeps_out_of_a_folder_with_other_files(rich_db, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(taxbench.TaxbenchError, match="not an empty folder"):
        taxbench.export_study(tmp_path, db=rich_db)


def test_edited_tables_are_refused(exported, tmp_path):
    def edit(name, change):
        lines = gzip.decompress((copy / name).read_bytes()).decode().splitlines()
        (copy / name).write_text("\n".join(change(lines)) + "\n")

    copy = shutil.copytree(exported, tmp_path / "copy")
    edit(
        "benchmarks/script-alert-1-script/truth-main.tsv.gz",
        lambda rows: [r.replace("carica", "x") for r in rows],
    )
    edit("classifiers/first/folds-full-nt.tsv.gz", lambda rows: [*rows, rows[1]])
    edit(
        "classifiers/second/folds-full-nt.tsv.gz", lambda rows: [rows[0], rows[1].rpartition("\t")[0] + "\t9"]
    )
    edit("classifiers/second/folds-extra-nt.tsv.gz", lambda rows: [rows[0], rows[1].replace("\t0.", "\t7.")])
    edit("classifiers/gone/folds-short-nt.tsv.gz", lambda rows: ["other\tcolumns", "1\t2"])
    with pytest.raises(taxbench.TaxbenchError) as refusal:
        taxbench.import_study(copy)
    for cause in ("checksum", "two calls", "another taxon", "not from 0 to 1", "not an exported table"):
        assert cause in str(refusal.value)
