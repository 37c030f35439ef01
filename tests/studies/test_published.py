"""Published and independently computed figures."""

import shutil
import tarfile

import pandas as pd
import pytest

import taxbench

TAXXI = {
    "TPR": "taxxi_sensitivity",
    "OCR": "taxxi_overclassification",
    "Acc": "taxxi_accuracy",
    "UCR": "underclassification",
    "MCR": "misclassification",
}


def test_every_expected_metric_of_the_novel_taxa_study(shared, taxclass_db):
    expected = pd.read_csv(shared / "data" / "taxclass-expected.tsv", sep="\t")
    assert len(expected.merge(taxbench.sql("FROM metrics", db=taxclass_db))) == len(expected) == 9450


def test_its_costs(taxclass_db):
    sintax = taxbench.sql(
        "FROM resources WHERE benchmark = 'taxclass-coi' AND classifier = 'SINTAX' AND cores = 1",
        db=taxclass_db,
    ).set_index("reads")
    assert sintax.loc[sintax["stage"] == "train", "wall_seconds"].tolist() == [8.81]
    assert sintax.loc["full", ["wall_seconds", "peak_rss_bytes", "model_bytes"]].tolist() == [
        430.57,
        123_248 * 1024,
        112_360 * 1024,
    ]
    counts = "count(DISTINCT classifier), list(DISTINCT cores ORDER BY cores), count(*) - count(model_bytes)"
    classifiers, cores, unsized = taxbench.sql(f"SELECT {counts} FROM resources", db=taxclass_db).iloc[0]
    assert (classifiers, list(cores), unsized) == (15, [1, 4, 16, 40], 0)


def test_its_errors_cluster_by_genus(taxclass_db):
    error = taxbench.sql(
        "SELECT standard_error FROM intervals WHERE benchmark = 'taxclass-its' AND reads = 'full'"
        " AND rank = 'genus' AND classifier = 'SINTAX' AND setting = 'FP' AND partition = 'all'",
        db=taxclass_db,
    )
    assert error.iat[0, 0] == pytest.approx(0.029, abs=0.002)


def test_a_fuller_checkout_adds_to_the_same_registry(taxclass_folder, taxclass_copy, tmp_path):
    its = shutil.copytree(taxclass_folder / "its", tmp_path / "checkout" / "its")
    shutil.copy(its / "data" / "testshort_nt.fasta", its / "data" / "test_nt.fasta")
    # BayesANT's own layout: quoted, split by blanks, with no heading over the IDs.
    heading = [f"Level{i}" for i in range(1, 8)]
    names = ["Fungi", "Basidiomycota", "Agaricomycetes", "Agaricales", "Hygrophoraceae"]
    names += ["Hygrophoraceae_Level6_new"] * 2
    (its / "results" / "bayesant" / "bayesant_test_nt_16.tsv").write_text(
        " ".join(f'"{name}"' for name in heading + [f"Prob_{name}" for name in heading])
        + "\n"
        + " ".join([*(f'"{name}"' for name in ["KJ720198", *names]), "1 1 1 1 0.9 0.5 0.5\n"])
    )
    report = taxbench.import_taxclass(tmp_path / "checkout")
    assert (report.stored, report.unchanged, report.absent) == (
        1,
        22,
        ["BayesANT on taxclass-its (short, nt)"],
    )
    calls = taxbench.sql(
        "FROM outcomes WHERE classifier = 'BayesANT' AND query_id = 'KJ720198' AND setting = 'MP'"
    )
    assert calls.set_index("rank").loc[["family", "genus"], "call"].tolist() == ["named", "novel"]
    assert taxbench.sql("FROM read_sets WHERE benchmark = 'taxclass-its'")["median_length"].notna().all()


def test_every_published_taxxi_figure(shared, tmp_path):
    with tarfile.open(shared / "data" / "taxxi-its97.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    data = tmp_path / "taxxi-its97"
    taxbench.add_benchmark(
        "its97", marker="ITS", reference=data / "reference.tsv", queries=data / "queries.tsv"
    )
    for file in (data / "predictions").iterdir():
        taxbench.submit(file, benchmark="its97", classifier=file.stem)
    published = pd.read_csv(data / "published.tsv", sep="\t").replace({"metric": TAXXI})
    found = published.merge(taxbench.sql("FROM metrics"))
    assert len(found) == len(published) == 294
    assert ((100 * found["value"] - found["percent"]).abs() <= 0.05 + 1e-9).all()
