import pytest

import taxbench

HEAD = "id|family|genus|species"
CALLS = "query_id|rank|call|taxon|identity"


def test_a_derived_run_takes_each_query_from_one_step(sim):
    found = taxbench.two_step("fast", "slow", benchmark="sim")
    query = "FROM outcomes WHERE setting = 'AR' AND rank = 'species'"
    calls = taxbench.sql(query).pivot(
        index="query_id", columns="classifier", values=["called_taxon", "confidence"]
    )
    sure, names = calls["confidence", "fast"] >= 0.8, calls["called_taxon"]
    assert names["fast then slow"].equals(names["fast"].where(sure, names["slow"]))
    assert found.passed_on == pytest.approx(1 - sure.mean())

    [cost] = taxbench.sql("FROM resources WHERE classifier = 'fast then slow'").itertuples()
    assert cost.estimated
    assert (cost.wall_seconds, cost.peak_rss_bytes) == (
        pytest.approx(10 + 100 * (1 - sure.mean()), abs=1e-3),
        100 * 2**20,
    )
    assert taxbench.sql("SELECT DISTINCT classifier FROM leaderboard WHERE derived").to_numpy().tolist() == [
        ["fast then slow"]
    ]
    assert not taxbench.two_step("fast", "slow", benchmark="sim").changed


@pytest.mark.parametrize(("steps", "threshold"), [(("fast", "slow"), 0.6), (("hits", "fast"), 0.95)])
def test_the_curve_is_what_the_board_would_score(sim, steps, threshold):
    point = taxbench.two_step_curve(*steps, benchmark="sim").set_index("threshold").loc[threshold]
    found = taxbench.two_step(*steps, benchmark="sim", threshold=threshold, dry_run=True)
    assert point[["family", "genus", "species"]].tolist() == pytest.approx(
        found.standing["accuracy"].tolist()
    )
    assert point["passed_on"] == pytest.approx(found.passed_on)
    assert len(taxbench.sql("FROM runs")) == 4


def test_a_local_reference_first_and_then_the_world(write):
    local, exotic = "r1|Rosaceae|Rosa|Rosa canina", "r2|Rosaceae|Rosa|Rosa rugosa"
    queries = write(
        "q.tsv",
        HEAD,
        "a|Rosaceae|Rosa|Rosa canina",
        "b|Rosaceae|Rosa|Rosa rugosa",
        "c|Rosaceae|Rosa|Rosa nova",
    )
    answers = {
        "local": ([local], "canina", [99, 98.9, 90]),
        "world": ([exotic, local], "rugosa", [100, 100, 95]),
    }
    for name, (references, epithet, identities) in answers.items():
        taxbench.add_benchmark(
            name, marker="ITS2", reference=write("r.tsv", HEAD, *references), queries=queries
        )
        rows = [
            f"{id}|species|named|Rosa {epithet}|{each}" for id, each in zip("abc", identities, strict=True)
        ]
        taxbench.submit(write("calls.tsv", CALLS, *rows), benchmark=name, classifier="BLAST")
    rules = {"when": "identity >= 99", "second_when": "identity >= 99.9"}
    found = taxbench.two_step("BLAST", "BLAST", benchmark="world", first_benchmark="local", **rules)
    species = found.standing.iloc[-1]
    assert (species["accuracy"], species["second_accuracy"]) == (1, pytest.approx(1 / 3))


@pytest.mark.parametrize("change", ["withdraw", "replace"])
def test_it_leaves_the_board_with_a_parent(sim, change):
    taxbench.two_step("fast", "slow", benchmark="sim")
    if change == "withdraw":
        taxbench.withdraw(benchmark="sim", classifier="fast")
    else:
        taxbench.submit(sim.files["plain"], benchmark="sim", classifier="slow", replace=True)
    assert taxbench.sql("FROM leaderboard WHERE derived").empty
    assert taxbench.sql("FROM resources WHERE estimated").empty


def test_apply_repeats_both_steps_on_unlabelled_output(sim, tmp_path):
    name = taxbench.two_step("hits", "fast", benchmark="sim", threshold=0.96).classifier
    taxbench.rules(benchmark="sim", classifier=name, keep={"genus": "always"}).save(
        rules := tmp_path / "r.toml"
    )
    query = "FROM outcomes WHERE classifier = ? AND setting = 'MP' AND rank = 'genus'"
    stored = taxbench.sql(query, [name]).set_index("query_id")
    kept = taxbench.apply(rules, sim.files["hits"], second=sim.files["fast"], layout="phyloseq")
    assert (
        kept.set_index("Feature ID")["Genus"].dropna().to_dict() == stored["called_taxon"].dropna().to_dict()
    )
    passed_on = taxbench.apply(rules, sim.files["hits"], layout="passed-on")
    assert set(passed_on["query_id"]) == set(stored.index[stored["identity"].isna()])
    with pytest.raises(taxbench.InputError, match="two steps"):
        taxbench.apply(rules, sim.files["hits"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["slow", "fast"], "no threshold of its own"),
        (["plain", "slow", "--threshold", 0.8], "has no scores"),
        (["fast", "slow", "--threshold", 80], "from 0 to 1"),
        (["fast", "slow", "--when", "identity > 99"], "has no identity"),
        (["fast", "fast"], "two different runs"),
        (["fast", "slow", "--classifier", "hits", "--replace"], "runs of its own"),
    ],
)
def test_bad_strategies_store_nothing(sim, cli, arguments, message):
    result = cli("two-step", *arguments, "--benchmark", "sim")
    assert result.status == 1
    assert message in result.err
    assert len(taxbench.sql("FROM run_history")) == 4
