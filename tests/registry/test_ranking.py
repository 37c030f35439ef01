"""Intervals and places, on simulated runs whose errors cluster by genus."""

import numpy as np
import pytest
from scipy import stats
from support.lineage_files import add, submit, write_lineages

import taxbench
from taxbench.benchmarks.stored import load_target
from taxbench.ingest.predictions import read_predictions
from taxbench.registry.lookup import find_read_set
from taxbench.registry.records import ClassifierFacts, Run
from taxbench.registry.scoring.units import unit_depths
from taxbench.registry.transaction import transaction
from taxbench.runs.calls import resolve_calls
from taxbench.runs.reading import describe_run
from taxbench.runs.storing import store_run

GENERA = 150
TRUE_ACCURACY = 0.7


@pytest.fixture
def genera(tmp_path):
    """Each query's genus. A few genera hold many of the queries, as in real libraries."""
    sizes = np.random.default_rng(1).lognormal(1, 1, GENERA).astype(int) + 1
    of_query = np.repeat(np.arange(GENERA), sizes)
    add(
        tmp_path,
        [f"G{g}" for g in range(GENERA)],
        {f"q{i}": f"G{g}" for i, g in enumerate(of_query)},
        ["genus"],
    )
    return of_query


def calls(genera, right):
    return {
        f"q{i}": f"G{g if ok else (g + 1) % GENERA}"
        for i, (g, ok) in enumerate(zip(genera, right, strict=True))
    }


def store_runs(folder, runs, ranks):
    """Store many runs in one transaction, which is quicker than submitting each."""
    with transaction() as tx:
        target = load_target(tx.sql, find_read_set(tx.sql, "b"))
        for name, lineages in runs.items():
            predictions = read_predictions(
                write_lineages(folder / "calls.tsv", lineages, ranks), target.taxonomy
            )
            resolved = resolve_calls(predictions, target)
            run = describe_run(Run(classifier=name), predictions, resolved, target)
            store_run(tx, run, resolved, ClassifierFacts())


def clustered(random, genera, accuracy):
    """Whether each query is right, for a classifier that is good at some genera and bad at others."""
    return random.random(len(genera)) < random.beta(accuracy, 1 - accuracy, GENERA)[genera]


@pytest.mark.long
def test_balanced_intervals_cover_the_truth_and_equal_classifiers_tie(tmp_path):
    random, ranks = np.random.default_rng(3), ["genus", "species"]
    genera = np.repeat(np.arange(GENERA), random.lognormal(1.5, 1, GENERA).astype(int) + 1)
    novel = random.random(len(genera)) < 0.8
    truth = {f"q{i}": f"G{g};G{g} {'nova' if novel[i] else 'alba'}" for i, g in enumerate(genera)}
    add(tmp_path, [f"G{g};G{g} alba" for g in range(GENERA)], truth, ranks)

    def simulated():
        # Right on 70% of known and 35% of novel species. A genus that is hard is so for both.
        right = clustered(random, genera, 0.7) & (~novel | (random.random(len(genera)) < 0.5))
        return {f"q{i}": f"G{g};G{g} alba" if right[i] != novel[i] else f"G{g}" for i, g in enumerate(genera)}

    store_runs(tmp_path, {f"c{i}": simulated() for i in range(300)}, ranks)
    for share in (0.5, 0.1, 1):
        found, true = taxbench.leaderboard(benchmark="b", novel_share=share), 0.7 - 0.35 * share
        assert 0.92 <= ((found["balanced_low"] <= true) & (true <= found["balanced_high"])).mean() <= 0.98
        assert (found["place"] == 1).all() and (found["worst_place"] == 300).all()


@pytest.mark.long
def test_intervals_cover_the_truth_and_equal_classifiers_tie(tmp_path, genera):
    rights = (clustered(np.random.default_rng(seed), genera, TRUE_ACCURACY) for seed in range(300))
    store_runs(tmp_path, {f"c{i}": calls(genera, right) for i, right in enumerate(rights)}, ["genus"])
    board = taxbench.leaderboard(benchmark="b")
    assert 0.92 <= ((board["low"] <= TRUE_ACCURACY) & (board["high"] >= TRUE_ACCURACY)).mean() <= 0.98
    # Taking the queries as independent would cover far less often, so the clustering is real.
    naive = 1.96 * np.sqrt(TRUE_ACCURACY * (1 - TRUE_ACCURACY) / len(genera))
    assert ((board["accuracy"] - TRUE_ACCURACY).abs() <= naive).mean() < 0.7
    assert (board["place"] == 1).all()
    covered = taxbench.sql(
        "SELECT avg((low <= 0 AND 0 <= high)::INTEGER) FROM differences WHERE setting = 'AR'"
    )
    assert 0.92 <= covered.iat[0, 0] <= 0.98


def test_pairing_finds_a_small_steady_gain_and_places_follow_the_board(tmp_path, genera):
    random = np.random.default_rng(2)
    right = (random.random(GENERA) < 0.6)[genera]
    submit(tmp_path, calls(genera, right), "better", ["genus"])
    submit(tmp_path, calls(genera, right & (random.random(len(genera)) > 0.08)), "worse", ["genus"])
    board = taxbench.leaderboard(benchmark="b")
    assert board["low"][0] < board["accuracy"][1]
    assert board["place"].tolist() == [1, 2]

    compared = taxbench.compare("better", "worse", benchmark="b")
    stored = taxbench.sql("FROM differences WHERE classifier = 'better' AND setting = 'AR'").iloc[0]
    columns = ["difference", "low", "high"]
    assert compared.differences.iloc[0][columns].tolist() == pytest.approx(stored[columns].tolist(), abs=1e-6)
    assert compared.taxa["difference"].is_monotonic_decreasing

    taxbench.withdraw(benchmark="b", classifier="better")
    assert taxbench.leaderboard(benchmark="b")["place"].tolist() == [1]


@pytest.mark.parametrize("tail", [0.025, 1e-3, 1e-6])
@pytest.mark.parametrize("taxa", [10, 40, 3000])
def test_the_margin_follows_students_t(genera, tail, taxa):
    expected = stats.t.isf(tail, taxa - 1) * np.sqrt(taxa / (taxa - 1))
    assert taxbench.sql("SELECT store.margin(?, ?)", [tail, taxa]).iat[0, 0] == pytest.approx(
        expected, rel=0.02
    )


def test_genera_are_resampled_from_the_genus_down_and_families_above():
    assert unit_depths(["order", "family", "tribe", "genus", "species"]) == [1, 1, 1, 3, 3]
    assert unit_depths(["phylum"]) == [0]
    assert unit_depths(["phylum", "class", "order", "family"]) == [3, 3, 3, 3]
