"""The scoring rules, on cases worked by hand."""

import pytest
from support.lineage_files import add, outcomes, submit, submit_long, write_table

import taxbench

REFERENCE = ["F1;Morus;Morus alba", "F2;Morus;Morus bassanus", "F1;Ficus"]


@pytest.mark.parametrize(
    ("query", "call", "correct"),
    [
        ("F2;Morus;Morus bassanus", "F1;Morus;Morus alba", [False, False, False]),
        ("F1;Ficus;Ficus carica", "F1;Ficus", [True, True, True]),
        ("F1;Ficus", "F1;Morus;Morus alba", [True, False]),
        ("F1;Urtica;Urtica dioica", "F1;Ficus;novel", [True, False, False]),
        ("F1;Urtica;Urtica dioica", "F2;novel", [False, False, False]),
        ("F1;Urtica;Urtica dioica", "F1;novel", [True, True, True]),
        ("F1;Urtica;Urtica dioica", "F1;Urtica;Urtica dioica", [True, False, False]),
        ("F1;Morus;Morus alba", "f__f1; g:MORUS ;s__Morus_alba", [True, True, True]),
        ("F1;Morus;alba", "F1;Morus;Morus\u00a0alba", [True, True, True]),
        ("F1;Morus;Morus alba", "F2;Ficus;Morus alba", [False, False, True]),
        ("F2;Morus;Morus bassanus", ";;Morus bassanus", [True, True, True]),
        ("F2;Morus;Morus bassanus", ";Morus;Morus bassanus", [True, True, True]),
        ("F2;Morus;Morus bassanus", ";Morus", [False, False, False]),
        ("F3;Rosa;Rosa canina", ";;Rubus idaeus", [False, False, False]),
        ("F3;Rosa;Rosa canina", "NA;NA;NA", [True, True, True]),
    ],
)
def test_worked_cases(tmp_path, query, call, correct):
    add(tmp_path, REFERENCE, {"q": query, "other": "F1;Ficus"})
    submit(tmp_path, {"q": call, "other": "F1;Ficus"})
    assert outcomes("correct") == correct


def test_a_lineage_that_ends_early_is_observed_everywhere_and_in_no_denominator_below(tmp_path):
    assert add(tmp_path, REFERENCE, {"q": "F1;Ficus"}).observed_everywhere == 1
    submit(tmp_path, {"q": "F1;Morus;Morus alba"})
    species = taxbench.sql("FROM metrics WHERE rank = 'species'")
    assert len(species) == 31
    assert (species["denominator"] == 0).all()
    assert taxbench.sql("SELECT count(value) FROM metrics WHERE rank = 'species'").iat[0, 0] == 0


def test_the_three_settings(tmp_path):
    add(tmp_path, REFERENCE, {"q": "F1;Morus;Morus alba"})
    calls = [("q", "family", "F1", 0.8), ("q", "genus", "Morus", 0.79), ("q", "species", "Morus alba", 0.9)]
    submit_long(tmp_path, calls, threshold=0.8)
    assert outcomes("call", setting="FP") == ["named", "named", "named"]
    assert outcomes("call", setting="MP") == ["named", "none", "named"]
    assert outcomes("call", setting="AR") == ["named", "novel", "novel"]


def test_a_percent_confidence_equal_to_the_threshold_passes(tmp_path):
    add(tmp_path, REFERENCE, {"q": "F1;Ficus"})
    submit_long(
        tmp_path,
        [("q", "family", "F1", 57.3), ("q", "genus", "Ficus", 57.2)],
        threshold=0.573,
        scale="percent",
    )
    assert outcomes("call", setting="MP") == ["named", "none"]


def test_a_novel_call_holds_below_with_its_confidence(tmp_path):
    add(tmp_path, REFERENCE, {"q": "F1;Urtica;Urtica dioica"})
    submit_long(tmp_path, [("q", "family", "F1", 1), ("q", "genus", None, 0.4)], threshold=0.5)
    assert outcomes("confidence") == [1, 0.4, 0.4]
    assert outcomes("call", setting="MP") == ["named", "none", "none"]


def test_a_gap_in_a_call_takes_the_confidence_of_the_name_below(tmp_path):
    add(tmp_path, REFERENCE, {"q": "F1;Ficus"})
    submit_long(tmp_path, [("q", "genus", "Ficus", 0.6)])
    assert outcomes("called_taxon") == ["F1", "Ficus"]
    assert outcomes("confidence") == [0.6, 0.6]


def test_names_that_the_reference_lacks_are_novel_only_with_an_outside_taxonomy(tmp_path):
    add(tmp_path, REFERENCE, {"q": "F1;Urtica;Urtica dioica"})
    plain = submit(tmp_path, {"q": "F1;Humulus;Humulus lupulus"})
    submit(tmp_path, {"q": "F1;Humulus;Humulus lupulus"}, "outside", outside_taxonomy=True)
    assert sorted(plain.unknown_names) == ["Humulus", "Humulus lupulus"]
    assert outcomes("called_taxon") == ["F1", "Humulus", "Humulus lupulus"]
    assert outcomes("correct") == [True, False, False]
    assert outcomes("correct", classifier="outside") == [True, True, True]


def test_gaps_are_one_taxon_at_a_secondary_rank_and_several_at_a_primary_one(tmp_path):
    ranks = ["order", "family", "tribe", "genus"]
    add(tmp_path, ["O;F;;Aa", "O;;;Bb"], {"tribe": "O;F;;Cc", "family": "O;;;Dd"}, ranks)
    novel = taxbench.sql("SELECT id, first_novel_rank FROM sequences WHERE role = 'query'")
    assert dict(novel.to_numpy()) == {"tribe": "genus", "family": "family"}


def test_a_name_under_another_parent_stops_the_benchmark_and_offers_both_readings(tmp_path, db):
    query = {"q": "F9;Ficus;Ficus carica"}
    with pytest.raises(taxbench.InputError, match=r"(?s)line 2.*Ficus.*F9.*F1.*homonym.*same"):
        add(tmp_path, REFERENCE, query)
    assert not db.exists()
    add(tmp_path, REFERENCE, query, name="homonym", ambiguous="homonym")
    add(tmp_path, REFERENCE, query, name="same", ambiguous="same")
    found = taxbench.sql(
        "SELECT lineage, first_novel_rank FROM sequences WHERE role = 'query' ORDER BY benchmark"
    )
    assert found.to_numpy().tolist() == [
        ["F9;Ficus;Ficus carica", "family"],
        ["F1;Ficus;Ficus carica", "species"],
    ]


def test_calibration_worked_by_hand(tmp_path):
    add(tmp_path, ["A", "B"], {"q1": "A", "q2": "A", "q3": "B", "q4": "C"}, ["family"])
    submit_long(
        tmp_path, [("q1", "family", "A", 0.9), ("q2", "family", "B", 0.2), ("q3", "family", "B", 0.28)]
    )
    # q4 has no call, so FP calls it novel, rightly, with a confidence of 1.
    errors = taxbench.sql("FROM calibration_error WHERE partition = 'all'").iloc[0]
    assert errors["brier_score"] == pytest.approx((0.1**2 + 0.2**2 + 0.72**2 + 0) / 4)
    assert errors["expected_calibration_error"] == pytest.approx((2 * (0.5 - 0.24) + 2 * (1 - 0.95)) / 4)
    curve = taxbench.sql("FROM calibration WHERE partition = 'all' ORDER BY confidence_from")
    assert curve["cumulative_confidence"].tolist() == pytest.approx([0.05, 0.12, 0.345, 0.595])
    assert curve["cumulative_correct"].tolist() == [0, 0.25, 0.5, 0.75]


def test_identity_drives_the_curve_but_not_calibration(tmp_path):
    add(tmp_path, ["A", "B"], {"q1": "A", "q2": "A"}, ["family"])
    rows = [["q1", "family", "named", "A", "", 97], ["q2", "family", "named", "B", "", 96.9]]
    file = write_table(
        tmp_path / "hits.tsv", ["query_id", "rank", "call", "taxon", "confidence", "identity"], rows
    )
    taxbench.submit(file, benchmark="b", classifier="c", threshold=0.97)
    point = taxbench.sql("FROM coverage_curve WHERE partition = 'all' AND threshold = 0.97").iloc[0]
    assert (point["coverage"], point["accuracy"]) == (0.5, 1)
    assert outcomes("call", "q2", "MP") == ["none"]
    assert taxbench.sql("FROM reliability WHERE partition = 'all'")["mean_confidence"].tolist() == [1]


def test_a_run_without_scores_is_one_point(tmp_path):
    add(tmp_path, ["A"], {"q1": "A", "q2": "A"}, ["family"])
    submit(tmp_path, {"q1": "A"}, ranks=["family"])
    assert taxbench.sql("FROM coverage_curve WHERE partition = 'all'")["coverage"].tolist() == [0.5]


def test_counts_by_taxon_and_by_novelty(tmp_path):
    alba = "F1;Morus;Morus alba"
    add(tmp_path, REFERENCE, {"a": alba, "b": alba, "c": alba, "d": "F1;Urtica;Urtica dioica"})
    submit(tmp_path, {"a": alba, "b": "F1;Ficus", "c": "F1;Ficus", "d": "F1"})
    genus = "WHERE setting = 'FP' AND rank = 'genus'"
    taxa = taxbench.sql(
        f"SELECT taxon, queries, correct, misclassified FROM taxon_metrics {genus} ORDER BY 1"
    )
    assert taxa.to_numpy().tolist() == [["F1", 4, 2, 2], ["Morus", 3, 1, 2], ["Urtica", 1, 1, 0]]
    mean = taxbench.sql(f"SELECT mean_accuracy FROM taxon_means {genus} AND taxon_rank = 'genus'")
    assert mean.iat[0, 0] == pytest.approx((1 / 3 + 1) / 2)
    confused = taxbench.sql(f"SELECT true_taxon, called_taxon, queries FROM confusions {genus}")
    assert confused.to_numpy().tolist() == [["Morus", "Ficus", 2]]
    novel = taxbench.sql(
        "SELECT truly_novel, called_novel FROM novelty_counts WHERE setting = 'FP' AND rank = 'species'"
    )
    assert novel.to_numpy().tolist() == [[1, 3]]
    ranks = taxbench.sql(
        "SELECT true_novel_rank, called_novel_rank, queries FROM novelty_ranks WHERE setting = 'FP'"
    )
    assert sorted(ranks.fillna("").to_numpy().tolist()) == [
        ["", "", 1],
        ["", "species", 2],
        ["genus", "genus", 1],
    ]


def test_abundance_weights(tmp_path):
    add(tmp_path, ["A", "B"], {"q1;size=9": "A", "q2": "A"}, ["family"])
    submit(tmp_path, {"q1": "A", "q2;size=1": "B"}, ranks=["family"])
    where = "WHERE setting = 'FP' AND partition = 'all'"
    assert [
        taxbench.sql(f"SELECT value FROM {view} {where}").iat[0, 0]
        for view in ("metrics", "weighted_metrics")
    ] == [0.5, 0.9]


def test_as_many_ranks_as_the_limit_allows(tmp_path):
    ranks = [f"level{i}" for i in range(30)]
    lineage = [f"Taxon {i}" for i in range(30)]
    add(tmp_path, [";".join(lineage[:29])], {"q": ";".join(lineage), "other": lineage[0]}, ranks)
    submit(tmp_path, {"q": ";".join(lineage[:29]), "other": ";".join(lineage)}, ranks=ranks)
    assert outcomes("correct") == [True] * 30
    assert outcomes("call")[-2:] == ["named", "novel"]


@pytest.mark.parametrize(
    ("species", "call"),
    [("uncultured", "none"), ("uncultured_bacterium", "none"), ("uncultured_Protoventuria", "named")],
)
def test_uncultured_is_part_of_a_name_only_before_a_taxon(tmp_path, species, call):
    add(tmp_path, REFERENCE, {"q": "F1;Morus;Morus alba"})
    submit(tmp_path, {"q": f"F1;Morus;{species}"})
    assert outcomes("call", setting="MP")[-1] == call
