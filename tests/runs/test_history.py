"""What was declared with a run stays with that run, and leaves with it."""

import io

import pandas as pd
import pytest
from support.lineage_files import add, submit, write_lineages, write_table
from support.simulated_study import write_manifest

import taxbench

ALBA, FICUS = "F1;Morus;Morus alba", "F1;Ficus;Ficus carica"
TRUTH = {"q": ALBA, "r": FICUS}


@pytest.fixture(autouse=True)
def benchmark(tmp_path, separate_registry):
    add(tmp_path, [ALBA, FICUS], TRUTH)


def rows(query):
    frame = taxbench.sql(query)
    return [tuple(row) for row in frame.astype(object).where(frame.notna(), None).to_numpy()]


def import_tables(tmp_path, replace=False, **tables):
    write_lineages(tmp_path / "all.tsv", TRUTH)
    owner = {"benchmark": "b", "classifier": "c"}
    tables = {
        kind: [each if kind == "classifier" else owner | each for each in tables[kind]] for kind in tables
    }
    return taxbench.import_study(write_manifest(tmp_path / "study.toml", **tables), replace=replace)


def add_short_reads(tmp_path):
    (fasta := tmp_path / "short.fasta").write_text(">q\nACGTACGT\n>r\nACGTTTGA\n")
    taxbench.add_reads("b", reads="short", fasta=fasta)


def traced_run(reads, seconds):
    train = {"stage": "train", "wall_seconds": 5.0, "model_bytes": 7}
    return {
        "file": "all.tsv",
        "reads": reads,
        "trace": [train, {"stage": "classify", "wall_seconds": seconds}],
    }


def test_a_later_submit_rewrites_no_earlier_run(tmp_path):
    add_short_reads(tmp_path)
    submit(tmp_path, TRUTH, tool="t", outside_information="GenBank", description="first")
    submit(tmp_path, TRUTH, reads="short", version="2", description="second")
    assert rows("SELECT tool, version, outside_information, description FROM runs ORDER BY reads") == [
        ("t", None, "GenBank", "first"),
        ("t", "2", None, "second"),
    ]
    with pytest.raises(taxbench.TaxbenchError, match="--replace"):
        submit(tmp_path, TRUTH, outside_information="nothing")
    taxbench.withdraw(benchmark="b", classifier="c", reads="full")
    assert rows("SELECT outside_information FROM classifiers") == [(None,)]


@pytest.mark.parametrize("withdrawn", [False, True], ids=["replaced", "name used again"])
def test_a_new_run_inherits_nothing_from_the_one_that_left(withdrawn, tmp_path):
    about = {"name": "c", "version": "1", "outside_information": "GenBank"}
    import_tables(tmp_path, classifier=[about], run=[traced_run("full", 1.0)])
    if withdrawn:
        taxbench.withdraw(benchmark="b", classifier="c")
    submit(tmp_path, {"q": ALBA}, replace=True)
    assert rows("SELECT version, outside_information FROM run_history ORDER BY status") == [
        (None, None),
        ("1", "GenBank"),
    ]
    assert rows("SELECT version, outside_information FROM classifiers") == [(None, None)]
    assert rows("FROM resources") == []
    import_tables(tmp_path, trace=[{"stage": "train", "wall_seconds": 2.0}])
    assert rows("SELECT wall_seconds, model_bytes FROM resources") == [(2, None)]


def test_shared_training_stays_while_a_run_uses_it(tmp_path):
    add_short_reads(tmp_path)
    import_tables(tmp_path, run=[traced_run("full", 1.0), traced_run("short", 2.0)])
    costs = "SELECT wall_seconds, model_bytes FROM resources ORDER BY 1"
    taxbench.submit(tmp_path / "all.tsv", benchmark="b", classifier="c", threshold=0.5, replace=True)
    assert rows(costs) == [(1, 7), (2, 7), (5, 7)]
    submit(tmp_path, {"q": ALBA}, replace=True)
    assert rows(costs) == [(2, 7), (5, 7)]


def test_withdrawing_brings_back_no_failure_and_removes_any_classifier(tmp_path):
    failed = {"status": "failed", "log": "Killed"}
    only_traced = {"classifier": "traced", "stage": "train", "wall_seconds": 1.0}
    import_tables(tmp_path, run=[failed, failed | {"classifier": "broken"}], trace=[only_traced])
    submit(tmp_path, TRUTH)
    assert [taxbench.withdraw(benchmark="b", classifier=name) for name in ("c", "broken", "traced")] == [
        1,
        1,
        0,
    ]
    assert rows("SELECT cleared FROM run_history WHERE status = 'failed'") == [(True,), (True,)]
    assert rows("FROM resources") == []
    with pytest.raises(taxbench.TaxbenchError, match="none yet"):
        taxbench.withdraw(benchmark="b", classifier="broken")


def test_runs_that_differ_only_in_unknown_names_are_no_copies(tmp_path):
    for classifier, name in [("one", "Morus nigra"), ("two", "Morus rubra"), ("three", "MORUS_rubra")]:
        submit(tmp_path, {"q": f"F1;Morus;{name}"}, classifier=classifier)
    assert rows("SELECT classifier FROM run_flags WHERE flag = 'copy' ORDER BY 1") == [("three",), ("two",)]


def test_a_threshold_applies_to_consensus_and_says_so(tmp_path):
    cells = [["q", "f__F1; g__Morus; s__Morus alba", 0.8], ["r", "f__F1; g__Ficus; s__Ficus carica", 0.51]]
    file = write_table(tmp_path / "taxonomy.tsv", ["Feature ID", "Taxon", "Consensus"], cells)
    assert "80% consensus" in str(taxbench.submit(file, benchmark="b", classifier="c", threshold=0.8))
    assert rows("SELECT DISTINCT coverage FROM leaderboard WHERE setting = 'MP'") == [(0.5,)]


def test_a_frame_and_an_open_file_are_submitted_and_the_result_prints(tmp_path):
    frame = pd.DataFrame({"id": ["q", "r"], "family": "F1", "genus": "Morus", "species": "Ficus carica"})
    for name, table in {"frame": frame, "stream": io.StringIO(frame.to_csv(index=False))}.items():
        done = taxbench.submit(table, benchmark="b", classifier=name)
        assert done.standing["accuracy"].tolist() == [1, 0.5, 0.5]
    assert "such as Ficus carica under Morus" in repr(done)
    assert "<table" in done._repr_html_()
