import gzip
import lzma
import shutil
import tarfile

import duckdb
import pytest
from support.lineage_files import add, submit
from support.pin import FORMATS
from support.simulated_study import views

import taxbench
from taxbench.registry.scoring import DERIVED_TABLES

# These need a mock, which test_mocks.py exports, or a benchmark of the suite.
UNFILLED = {"samples", "sample_counts", "expected_taxa"}
UNFILLED_VIEWS = {"community_means", "community_metrics", "community_taxa", "mock_taxa", "overall_untuned"}
NOT_EXPORTED = {*DERIVED_TABLES, *UNFILLED, "imports"}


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
    assert {name for name, rows in before.items() if not rows} <= UNFILLED_VIEWS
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
    edit("classifiers/second/folds-full-nt.tsv.gz", lambda rows: [rows[0], rows[1] + "999"])
    edit("classifiers/second/folds-extra-nt.tsv.gz", lambda rows: [rows[0], rows[1].replace("\t0.", "\t7.")])
    edit("classifiers/gone/folds-short-nt.tsv.gz", lambda rows: ["other\tcolumns", "1\t2"])
    with pytest.raises(taxbench.TaxbenchError) as refusal:
        taxbench.import_study(copy)
    for cause in ("checksum", "one call at each rank", "taxon_id is not", "not from 0 to 1", "has no column"):
        assert cause in str(refusal.value)


def test_an_export_of_format_1_gives_what_its_registry_does(tmp_path, db):
    """Both files are of one simulated registry, and were made by the release that had format 1."""
    (old := tmp_path / "old.duckdb").write_bytes(lzma.decompress((FORMATS / "1.duckdb.xz").read_bytes()))
    with tarfile.open(FORMATS / "1-export.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    taxbench.import_study(tmp_path / "export")
    report = taxbench.import_study(tmp_path / "export", db=old)
    assert (report.stored, report.changes) == (0, [])
    imported, migrated = views(db), views(old)
    assert [name for name in migrated if imported[name] != migrated[name]] == ["classifiers"]
    in_any_order = ["(SELECT * EXCLUDE (arrival) FROM classifiers)"]
    assert views(db, in_any_order) == views(old, in_any_order)


def test_a_homonym_that_filled_a_gap_comes_back_as_the_same_taxon(tmp_path, db):
    add(tmp_path, ["F1;Morus;Morus alba", "F2;Morus;Morus bassanus"], {"q": "F2;Morus;Morus bassanus"})
    submit(tmp_path, {"q": "F1;;Morus bassanus"})
    taxbench.import_study(
        taxbench.export_study(tmp_path / "out").folder, db=(copy := tmp_path / "copy.duckdb")
    )
    right = "SELECT rank FROM outcomes WHERE setting = 'MP' AND correct ORDER BY 1"
    assert taxbench.sql(right, db=copy)["rank"].tolist() == ["genus", "species"]


def test_an_exported_benchmark_can_be_made_private_unless_it_has_folds(exported, tmp_path):
    def import_as_private(name):
        folder = shutil.copytree(exported / "benchmarks" / name, tmp_path / name)
        text = (folder / "benchmark.toml").read_text("utf-8")
        text = text.replace("[[exported_benchmark]]", "[[exported_benchmark]]\nprivate_truth = true")
        (folder / "benchmark.toml").write_text(text, "utf-8")
        taxbench.import_study(folder)

    with pytest.raises(taxbench.TaxbenchError, match="cannot be private"):
        import_as_private("folds")
    import_as_private("script-alert-1-script")
    taxbench.import_study(exported / "benchmarks" / "script-alert-1-script")
    assert taxbench.sql("SELECT private_truth FROM benchmarks")["private_truth"].tolist() == [True]
