"""Private truth is set only where it can be kept, and is not lost by accident."""

import pytest

import taxbench
from taxbench import TaxbenchError

pytestmark = pytest.mark.usefixtures("empty_registry")


def private():
    return dict(taxbench.sql("SELECT benchmark, private_truth FROM benchmarks").to_numpy())


@pytest.fixture
def split(made):
    library = made.fasta(made.records())
    return lambda **options: taxbench.split_benchmark("b", marker="ITS", library=library, **options)


@pytest.mark.parametrize(
    "options", [{"folds": 2}, {"design": "leaked"}, {"design": "novel-taxa", "folds": 2}]
)
def test_designs_that_tell_their_truth_are_refused(split, options):
    with pytest.raises(TaxbenchError, match="cannot be private"):
        split(private_truth=True, **options)
    split(**options)
    with pytest.raises(TaxbenchError, match="cannot be private"):
        taxbench.set_private_truth("b")
    assert private() == {"b": False}


def test_queries_that_are_references_are_refused(made):
    records = made.records(even=True)
    files = {"reference": made.fasta(records[:20]), "queries": made.fasta(records[:10], "q.fasta")}
    with pytest.raises(TaxbenchError, match="queries are in its reference"):
        taxbench.add_benchmark("b", marker="ITS", private_truth=True, **files)
    # Two files that are both numbered from 1 share IDs, but no records.
    made.fasta([(id, names, letters[5:]) for id, names, letters in records[:10]], "q.fasta")
    taxbench.add_benchmark("b", marker="ITS", private_truth=True, **files)
    assert private() == {"b": True}


def test_a_series_changes_together_and_stays_private(split, made, write, cli, tmp_path):
    options = {
        "design": "holdout",
        "checklist": write("\n".join(each[1][-1] for each in made.records()[:30])),
    }
    split(**options)
    assert cli("benchmark", "private", "b-local").status == 0
    split(**options)
    split(**options, seed=2, replace=True)
    assert private() == {"b": True, "b-local": True}
    assert cli("benchmark", "export", "b", "--out", tmp_path / "out", "--keep-ids").status == 1
    cli("benchmark", "private", "b", "--off")
    assert private() == {"b": False, "b-local": False}


def test_held_out_taxa_are_in_neither_parameters_nor_description(split, made, write):
    genera = write("id\tgenus\n" + "".join(f"{id}\t{names[5]}\n" for id, names, _ in made.records()))
    options = {"design": "column", "column": "genus", "metadata": genera, "hold_out": "Genbaus"}
    with pytest.raises(TaxbenchError, match="names Genbaus"):
        split(**options, private_truth=True, description="Without Genbaus.")
    split(**options, private_truth=True, description="One genus is held out.")
    assert "Genbaus" not in taxbench.sql("FROM benchmarks").to_csv()
