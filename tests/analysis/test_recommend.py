import json
import tomllib

import numpy as np
import pandas as pd
import pytest

import taxbench

ASK = {"benchmark": "sim", "rank": "genus", "max_error": 0.1}


def held_out_outcomes(found, classifier):
    query = "FROM outcomes WHERE classifier = ? AND setting = 'MP' AND rank = 'genus'"
    return taxbench.sql(query, [classifier]).set_index("query_id").loc[found.held_out_queries]


@pytest.mark.parametrize("name", ["fast", "hits"])
def test_a_threshold_means_the_same_to_recommend_submit_and_apply(sim, tmp_path, name):
    found = taxbench.recommend(**ASK, classifiers=name)
    taxbench.submit(sim.files[name], benchmark="sim", classifier="again", threshold=found.threshold)
    outcomes = held_out_outcomes(found, "again")
    named = outcomes[outcomes["call"] == "named"]
    assert 0 < len(named) < len(outcomes)
    assert found.table.at[0, "named"] == pytest.approx(len(named) / len(outcomes))
    assert found.table.at[0, "held_out_error"] == pytest.approx(1 - named["correct"].mean())

    found.save(tmp_path / "rules.toml")
    kept = taxbench.apply(tmp_path / "rules.toml", sim.files[name], layout="phyloseq").set_index("Feature ID")
    assert kept["Genus"][outcomes.index].dropna().to_dict() == named["called_taxon"].to_dict()


def test_held_out_genera_are_whole_and_have_no_say(sim, tmp_path):
    before = taxbench.recommend(**ASK)
    held_out = sim.truth.index.isin(before.held_out_queries)
    assert set(sim.truth["genus"][held_out]).isdisjoint(sim.truth["genus"][~held_out])
    assert sum(before.genera) == 450 and 120 < before.genera[1] < 180

    calls = pd.read_csv(sim.files["slow"], sep="\t")
    calls.loc[calls["query_id"].isin(before.held_out_queries), "taxon"] = "Nonsense"
    calls.to_csv(tmp_path / "spoiled.tsv", sep="\t", index=False)
    taxbench.submit(tmp_path / "spoiled.tsv", benchmark="sim", classifier="slow", replace=True)
    after = taxbench.recommend(**ASK)
    chosen = ["classifier", "best", "threshold", "least_error"]
    assert after.table[chosen].equals(before.table[chosen])
    assert (after.classifier, after.choice.held_out.error) == ("slow", 1)
    assert "over the target" in str(after)


def test_a_novel_share_reweights_the_figures_and_the_threshold(sim):
    few, many = (taxbench.recommend(**ASK, classifiers="slow", novel_share=share) for share in (0.05, 0.5))
    assert few.threshold < many.threshold
    outcomes = held_out_outcomes(many, "slow").join(sim.truth["novel"])
    named = outcomes["confidence"] >= many.threshold
    shares = (
        pd.DataFrame({"named": named, "wrong": named & ~outcomes["correct"]})
        .groupby(outcomes["novel"])
        .mean()
        .mean()
    )
    assert many.choice.held_out == pytest.approx((shares["wrong"] / shares["named"], shares["named"]))


def test_an_error_that_no_rule_keeps_saves_nothing(sim, cli, tmp_path):
    found = taxbench.recommend(**ASK | {"max_error": 0.001})
    assert not found.table["best"].any()
    assert "No classifier reaches this" in str(found)
    assert "too few taxa" in str(found) and "promised" not in str(found)
    assert found.shown["threshold"].isna().all()
    again = taxbench.recommend(**ASK | {"max_error": found.choice.least_error})
    assert (again.reaches, again.classifier, again.threshold) == (True, found.classifier, found.threshold)

    ask = ["recommend", "--benchmark", "sim", "--max-error", "0.1%"]
    assert cli(*ask).status == 0
    assert cli(*ask, "--save", tmp_path / "rules.toml").status == 1
    assert not (tmp_path / "rules.toml").exists()


def test_limits_and_clades_narrow_the_question(sim, cli):
    ask = ["recommend", "--benchmark", "sim", "--rank", "genus", "--max-error", "20%", "--output", "json"]
    assert json.loads(cli(*ask).out)[0]["classifier"] == "slow"
    for limit in (["--max-seconds", 50], ["--max-memory", "50M"]):
        result = cli(*ask, *limit)
        assert [(row["classifier"], row["wall_seconds"]) for row in json.loads(result.out)] == [("fast", 10)]
        assert "hits, plain, slow" in result.err
    assert sum(taxbench.recommend(**ASK, clade="fam1IDAE").genera) == 150


def test_a_genus_is_held_out_whatever_is_asked(sim, tmp_path):
    ask = ASK | {"max_error": 0.3, "classifiers": "slow", "seed": 3}
    whole, clade = taxbench.recommend(**ask), taxbench.recommend(**ask, clade="Fam1idae")
    family = sim.truth["family"][whole.held_out_queries]
    assert clade.held_out_queries == family.index[family == "Fam1idae"].tolist()
    clade.save(rules := tmp_path / "rules.toml")
    judged = taxbench.rules(benchmark="sim", classifier="slow", file=rules)
    assert set(judged.outcomes["queries"]) == {len(whole.held_out_queries)}


@pytest.mark.parametrize(("clade", "queries"), [("", 1200), ('clade = "Fam1idae"', 400)])
def test_rules_of_0_2_0_are_judged_on_the_third_that_it_held_out(sim, write, clade, queries):
    about = ["[about]", 'benchmark = "sim"', 'classifier = "slow"', "seed = 0", clade]
    rules = write("old.toml", *about, "[keep]", 'genus = "confidence >= 0.5"')
    assert set(taxbench.rules(benchmark="sim", classifier="slow", file=rules).outcomes["queries"]) == {
        queries
    }


def test_any_classifiers_rule_can_be_picked_from_the_comparison(sim):
    table = taxbench.recommend(**ASK).table.set_index("classifier")
    picked = taxbench.recommend(**ASK, pick="hits")
    assert (picked.classifier, picked.threshold) == ("hits", table.at["hits", "threshold"])


def test_with_no_rule_it_names_the_lowest_rank_that_has_one(sim, cli):
    result = cli(
        "recommend", "--benchmark", "sim", "--max-error", "10%", "--novel-share", 0, "--pick", "plain"
    )
    assert "No rule for plain reaches this" in result.out and "choice:" not in result.out
    assert "The lowest rank at which a rule does is family." in result.out


def test_a_repeated_rank_is_not_dropped(sim, cli):
    result = cli("recommend", "--benchmark", "sim", "--max-error", 0.1, "--rank", "genus", "--rank", "family")
    assert (result.status, result.out) == (2, "") and "--rank is given 2 times" in result.err


def test_saving_replaces_saved_rules_until_they_are_edited(sim, tmp_path):
    found = taxbench.recommend(**ASK)
    found.save(rules := tmp_path / "rules.toml")
    found.save(rules)
    rules.write_text(edited := rules.read_text().replace(">=", ">"))
    with pytest.raises(taxbench.TaxbenchError, match="--overwrite"):
        found.save(rules)
    assert rules.read_text() == edited


def test_a_run_that_arrived_cut_gets_no_threshold_under_its_cut(sim, tmp_path):
    calls = pd.read_csv(sim.files["slow"], sep="\t").query("confidence >= 0.8")
    calls.to_csv(tmp_path / "cut.tsv", sep="\t", index=False)
    taxbench.submit(tmp_path / "cut.tsv", benchmark="sim", classifier="cut")
    found = taxbench.recommend(**ASK, classifiers="cut")
    found.save(tmp_path / "rules.toml")
    assert tomllib.loads((tmp_path / "rules.toml").read_text())["keep"] == {"genus": "confidence >= 0.8"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--max-error", 5], "error rate must be between 0 and 1"),
        (["--max-error", 0], "error rate must be between 0 and 1"),
        (["--max-error", "nan"], "error rate must be between 0 and 1"),
        (["--novel-share", 2], "novel share must be from 0 to 1"),
        (["--classifier", "plain"], '"plain" has no scores'),
        (["--clade", "Gen1us"], "Too few taxa"),
        (["--clade", "'; --"], "no taxon named"),
        (["--rank", "family", "--novel-share", 0.3], "Too few taxa are novel"),
        (["--max-seconds", 1], "The fastest is fast, at 10 s"),
    ],
)
def test_bad_questions_get_their_cause(sim, cli, options, message):
    result = cli("recommend", "--benchmark", "sim", "--max-error", 0.1, *options)
    assert (result.status, result.out) == (1, "")
    assert message in result.err


def test_on_the_study_it_keeps_the_target_and_is_not_timid(taxclass_db):
    ask = {"benchmark": "taxclass-coi", "rank": "family", "max_error": 0.1, "db": taxclass_db}
    tables = pd.concat(taxbench.recommend(**ask, seed=seed).table for seed in range(3))
    assert (tables[tables["reaches"]].groupby("classifier")["held_out_error"].mean() <= 0.1).all()
    # EPA-ng tax, with no threshold, names 25,553 of the 26,901 families, and 3% of them wrongly.
    assert np.mean(tables.loc[tables["best"], "named"]) > 0.8 * 25_553 / 26_901
