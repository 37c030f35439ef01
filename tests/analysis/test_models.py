import numpy as np
import pytest
import statsmodels.api as sm
from sklearn.tree import DecisionTreeClassifier

import taxbench
from taxbench.analysis.conditions import Condition
from taxbench.analysis.glm import fit_glm
from taxbench.analysis.sample import Names
from taxbench.analysis.tree import fit_tree

HITS = {"benchmark": "sim", "classifier": "hits"}


def outcomes(classifier):
    query = "FROM outcomes WHERE classifier = ? AND setting = 'FP' AND rank = 'genus' AND call = 'named'"
    return taxbench.sql(query, [classifier]).set_index("query_id")


@pytest.mark.parametrize(("name", "scores"), [("fast", ["confidence"]), ("hits", ["identity", "consensus"])])
def test_the_glm_agrees_with_statsmodels(sim, name, scores):
    found = taxbench.calibrate(benchmark="sim", classifier=name, ranks="genus")
    rows = outcomes(name).drop(found.held_out_queries)
    model = sm.GLM(rows["correct"].astype(float), sm.add_constant(rows[scores]), sm.families.Binomial())
    genera = {"groups": rows["true_taxon"].factorize()[0], "use_correction": False}
    expected = model.fit(cov_type="cluster", cov_kwds=genera, tol=1e-12)
    assert found.coefficients["estimate"].tolist() == pytest.approx(expected.params.tolist(), rel=1e-7)
    assert found.coefficients["standard_error"].tolist() == pytest.approx(expected.bse.tolist(), rel=1e-6)


def test_a_steep_slope_is_not_taken_for_separation():
    random = np.random.default_rng(2)
    confidence = np.append(1 - random.random(500) * 1e-3, [0.1, 0.4])
    right = random.random(502) < (confidence - 0.999) * 1000
    model = fit_glm(Names({"confidence": confidence}, right, np.arange(502)))
    expected = sm.GLM(right[:500] * 1.0, sm.add_constant(confidence[:500]), sm.families.Binomial()).fit()
    assert not model.penalised
    assert list(model.coefficients.values()) == pytest.approx(expected.params, rel=1e-6)


def test_a_score_that_separates_gets_firths_fit():
    # With one binary score, Firth's fit is the same as adding a half to each cell of the table.
    high = np.arange(30) >= 10
    model = fit_glm(Names({"confidence": high * 1.0, "consensus": np.full(30, 100.0)}, high, np.arange(30)))
    expected = {
        "intercept": np.log(0.5 / 10.5),
        "confidence": np.log(20.5 / 0.5 * 10.5 / 0.5),
        "consensus": 0,
    }
    assert model.penalised
    assert model.coefficients == pytest.approx(expected)


def test_a_saved_calibration_gives_apply_its_probabilities(sim, tmp_path):
    found = taxbench.calibrate(**HITS, ranks="genus", min_probability=0.9)
    found.save(tmp_path / "glm.toml")
    intercept, *slopes = found.coefficients["estimate"]
    expected = 1 / (1 + np.exp(-intercept - outcomes("hits")[["identity", "consensus"]] @ slopes))
    kept = (
        taxbench.apply(tmp_path / "glm.toml", sim.files["hits"])
        .set_index("Feature ID")["Confidence"]
        .dropna()
    )
    assert kept.to_dict() == pytest.approx(expected[expected >= 0.9].to_dict(), abs=1e-6)


def test_the_tree_finds_a_planted_rule():
    random = np.random.default_rng(0)
    identity, consensus = random.integers(950, 1001, 2000) / 10, random.integers(1, 11, 2000) * 10.0
    right = ((identity >= 98.5) & (consensus >= 40)) ^ (random.random(2000) < 0.05)
    names = Names({"identity": identity, "consensus": consensus}, right, np.arange(2000))
    assert str(fit_tree(names, names, 3, 0.5).condition()) == "identity >= 98.5 and consensus >= 40"


def test_the_first_split_is_scikit_learns():
    random = np.random.default_rng(1)
    identity, consensus = random.integers(900, 1001, (2, 800)) / 10
    right = random.random(800) < (identity - 90) / 14 + (consensus - 90) / 40
    names = Names({"identity": identity, "consensus": consensus}, right, np.arange(800))
    expected = DecisionTreeClassifier(max_depth=1).fit(np.column_stack([identity, consensus]), right).tree_
    tree = fit_tree(names, names, 1, 0.5)
    assert tree.score == list(names.scores)[expected.feature[0]]
    assert [branch.names for branch in tree.branches] == expected.n_node_samples[1:].tolist()


def test_a_trees_counts_are_those_of_its_saved_rules_on_the_held_out_genera(sim, tmp_path):
    found = taxbench.rules(**HITS, ranks="genus")
    found.save(tmp_path / "tree.toml")
    rows = outcomes("hits").loc[taxbench.calibrate(**HITS).held_out_queries]
    kept = rows.query(str(found.rule_set.keep["genus"]))["correct"]
    assert found.outcomes[["right", "wrong", "unassigned"]].to_numpy().tolist() == [
        [rows["correct"].sum(), (~rows["correct"]).sum(), 0],
        [kept.sum(), (~kept).sum(), len(rows) - len(kept)],
    ]
    assert taxbench.rules(**HITS, file=tmp_path / "tree.toml").outcomes.equals(found.outcomes)


def test_rules_by_hand_are_judged_on_all_queries(sim, cli):
    rules = ["--discard", "Genus: Consensus < 40% and identity < 98.5", "--discard", "genus: consensus < 20"]
    result = cli("rules", "--benchmark", "sim", "--classifier", "hits", *rules, "--output", "tsv")
    kept = outcomes("hits").query("consensus >= 20 and (consensus >= 40 or identity >= 98.5)")["correct"]
    assert result.out.splitlines()[2].startswith(f"genus\tall\tafter\t3600\t{kept.sum()}\t{(~kept).sum()}\t")


@pytest.mark.parametrize("command", ["rules", "calibrate"])
def test_figures_are_the_same_each_time_and_need_scores(sim, cli, tmp_path, command):
    ask = [command, "--benchmark", "sim", "--rank", "genus", "--classifier"]
    for name in "ab":
        assert cli(*ask, "hits", "--figure", tmp_path / f"{name}.svg").status == 0
    assert (tmp_path / "a.svg").read_bytes() == (tmp_path / "b.svg").read_bytes()
    assert "identity" in (tmp_path / "a.svg").read_text("utf-8")
    assert "has no scores" in cli(*ask, "plain").err


@pytest.mark.parametrize(
    "text", ["", "identity >", "print(1)", "length > 5", "confidence > 80", "identity >= 0.97", "(" * 400]
)
def test_conditions_that_make_no_sense_are_refused(text):
    with pytest.raises(taxbench.TaxbenchError, match="The condition"):
        Condition(text)


@pytest.mark.parametrize("text", ["confidence >= 0.57", "Confidence ≥ 57%", "NOT confidence < .57"])
def test_a_condition_passes_its_limit_and_a_missing_score(text):
    assert Condition(text).holds({"confidence": np.array([0.56, 0.57, np.nan])}).tolist() == [
        False,
        True,
        True,
    ]
