import pytest
from support.lineage_files import write_lineages
from support.simulated_study import reference, write_benchmark, write_calls, write_manifest

import taxbench


@pytest.fixture(scope="module")
def flags(tmp_path_factory):
    folder = tmp_path_factory.mktemp("flags")
    truth = write_benchmark(folder, 3000)
    novel = [id for id, lineage in truth.items() if lineage not in reference().values()]
    for seed, name in enumerate(["honest", "original", "reworded", "rdp"]):
        write_calls(folder / f"{name}.tsv", truth, seed, right=0.95)
    header, *lines = (folder / "original.tsv").read_text().splitlines()
    (folder / "shuffled.tsv").write_text("\n".join([header, *reversed(lines)]) + "\n")
    # The second pair are programs for one method, and so no copies.
    for first, alike in [("reworded", "disguised"), ("rdp", "dada2")]:
        header, *lines = (folder / f"{first}.tsv").read_text().splitlines()
        (folder / f"{alike}.tsv").write_text(
            "".join(each.rpartition("\t")[0] + "\n" for each in [header, *lines[6:]])
        )
    write_lineages(folder / "peeked.tsv", {id: truth[id] for id in novel[:3]})
    write_lineages(folder / "laundered.tsv", truth)
    names = ["honest", "original", "shuffled", "reworded", "disguised", "peeked", "laundered", "rdp", "dada2"]
    runs = [
        {"classifier": name, "file": f"{name}.tsv", "outside_taxonomy": name == "laundered"} for name in names
    ]
    usual = {
        "stage": "classify",
        "cores": 1,
        "wall_seconds": 60.0,
        "cpu_percent": 104.0,
        "peak_rss_bytes": 10**8,
    }
    traces = [
        usual | {"classifier": "honest"},
        usual | {"classifier": "honest", "cores": 4, "wall_seconds": 14.0, "cpu_percent": 398.0},
        usual | {"classifier": "instant", "wall_seconds": 0.0},
        usual | {"classifier": "more cores", "cpu_percent": 1600.0, "stage": "train"},
        usual | {"classifier": "no memory", "peak_rss_bytes": 4096},
        usual | {"classifier": "superlinear"},
        usual | {"classifier": "superlinear", "cores": 2, "wall_seconds": 2.0},
    ]
    tables = {
        key: [each | {"benchmark": "b"} for each in listed]
        for key, listed in [("run", runs), ("trace", traces)]
    }
    write_manifest(folder / "runs.toml", **tables)
    taxbench.import_study(folder, db=folder / "flags.duckdb")
    found = taxbench.sql("SELECT classifier, flag, detail FROM run_flags", db=folder / "flags.duckdb")
    return {(classifier, flag): detail for classifier, flag, detail in found.itertuples(index=False)}


def test_each_doubtful_run_is_flagged_and_the_honest_one_is_not(flags):
    assert flags.keys() == {
        ("peeked", "names_unseen_taxa"),
        ("laundered", "too_accurate"),
        *((name, "copy") for name in ("original", "shuffled", "reworded", "disguised")),
        *((name, "implausible_trace") for name in ("instant", "more cores", "no memory", "superlinear")),
    }


def test_a_flag_says_what_was_seen(flags):
    assert "gives 3 queries" in flags["peeked", "names_unseen_taxa"]
    assert flags["shuffled", "copy"].endswith("exactly those of original.")
    assert "as reworded does" in flags["disguised", "copy"]
    assert flags["more cores", "implausible_trace"] == "Its train trace on 1 core uses 1600% CPU."
    assert "30 times" in flags["superlinear", "implausible_trace"]


def test_no_run_of_the_real_study_is_flagged(taxclass_db):
    assert taxbench.sql("FROM run_flags", db=taxclass_db).empty
