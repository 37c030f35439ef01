"""What orders a leaderboard and who gets a place, on cases worked by hand."""

import random

import pandas as pd
import pytest
from support.lineage_files import add, submit, write_table

import taxbench

SHARES = ["right_names", "wrong_names", "rightly_unnamed", "wrongly_unnamed"]


def species(genus, epithet, families=40):
    return f"F{genus % families};G{genus};G{genus} {epithet}"


def truth_of(known, novel, families=40):
    """Queries of 40 genera in turn. The reference has each genus's species alba, and not nova."""
    return {f"k{i}": species(i % 40, "alba", families) for i in range(known)} | {
        f"n{i}": species(i % 40, "nova", families) for i in range(novel)
    }


def add_truth(folder, truth, families=40, **options):
    add(folder, [species(genus, "alba", families) for genus in range(40)], truth, **options)


def top_hit(truth):
    return {id: lineage.replace("nova", "alba") for id, lineage in truth.items()}


def to_genus(calls, kept=()):
    return {id: lineage if id in kept else lineage.rsplit(";", 1)[0] for id, lineage in calls.items()}


def perfect(truth):
    return to_genus(truth, [id for id in truth if id.startswith("k")])


def standings(**options):
    return taxbench.leaderboard(benchmark="b", **options).set_index("classifier")


@pytest.fixture(scope="module")
def worked_db(made_once):
    """40 known and 160 novel queries."""

    def make(folder):
        truth, db = truth_of(40, 160), folder / "taxbench.duckdb"
        add_truth(folder, truth, db=db)
        calls = top_hit(truth)
        runs = {
            "top hit": calls,
            "silent": to_genus(calls),
            "token": to_genus(calls, ["k0"]),
            "one answer": {"k0": truth["k0"]},
            # It names 36 of the known and 40 of the novel.
            "careful": to_genus(calls, [f"k{i}" for i in range(36)] + [f"n{i}" for i in range(40)]),
            # It names 20 of the known and none of the novel.
            "timid": to_genus(calls, [f"k{i}" for i in range(20)]),
        }
        for name, run in runs.items():
            submit(folder, run, name, db=db)

    return made_once("worked-leaderboard", make) / "taxbench.duckdb"


def test_known_and_novel_species_weigh_the_same(worked_db):
    found = standings(db=worked_db)
    assert list(found.index) == ["careful", "timid", "top hit", "one answer", "token", "silent"]
    assert found["position"].tolist() == [1, 2, 3, 4, 5, 6]
    assert found["balanced_accuracy"].tolist() == pytest.approx([0.825, 0.75, 0.5, 0.0125, 0.5125, 0.5])
    assert found.loc["careful", SHARES].tolist() == pytest.approx([36 / 200, 40 / 200, 120 / 200, 4 / 200])
    assert found[["place", "worst_place"]][:4].to_numpy().tolist() == [[1, 2], [1, 2], [3, 3], [4, 4]]
    assert found["no_place"][4:].tolist() == ["names nothing"] * 2 and found["place"][4:].isna().all()


def test_a_group_that_is_all_right_or_all_wrong_still_has_an_interval(worked_db):
    slack = (1 - 0.025 ** (1 / 40)) / 2
    found = standings(db=worked_db).loc["top hit", ["balanced_low", "balanced_high"]]
    assert found.tolist() == pytest.approx([0.5 - slack, 0.5 + slack])


@pytest.mark.parametrize(
    ("share", "partition", "leader"),
    [(0, "observed_everywhere", "top hit"), (1, "novel_anywhere", "timid"), ("own", "all", "timid")],
)
def test_the_ends_and_the_benchmarks_own_mix_are_plain_accuracies(worked_db, share, partition, leader):
    found = standings(db=worked_db, novel_share=share)
    plain = taxbench.sql(
        "FROM intervals WHERE setting = 'AR' AND rank = 'species' AND partition = ?",
        [partition],
        db=worked_db,
    ).set_index("classifier")
    assert found.index[0] == leader
    assert found[["balanced_accuracy", "balanced_low", "balanced_high"]].to_numpy() == pytest.approx(
        plain.loc[found.index, ["value", "low", "high"]].to_numpy()
    )


def test_the_macro_and_the_command_take_any_share_and_refuse_others(worked_db, cli):
    query = "FROM leaderboard_at({}) WHERE setting = 'AR' AND rank = 'species' AND classifier = 'careful'"
    assert taxbench.sql(query.format(0.2), db=worked_db)["balanced_accuracy"][0] == pytest.approx(0.87)
    shown = cli("leaderboard", "--benchmark", "b", "--novel-share", 0.2, "--db", worked_db)
    assert "0.8700" in shown.out and "80% known and 20% novel" in shown.err
    with pytest.raises(taxbench.TaxbenchError, match="from 0 to 1"):
        taxbench.sql(query.format(20), db=worked_db)
    for share in ("20", "-0.1", "nan", "half"):
        assert cli("leaderboard", "--benchmark", "b", "--novel-share", share, "--db", worked_db).status in (
            1,
            2,
        )


def test_mp_has_no_places_and_is_ordered_by_right_names(worked_db):
    found = standings(db=worked_db, setting="MP")
    assert found["place"].isna().all() and found.loc["one answer", "accuracy"] == 1
    assert list(found.index[:3]) == ["top hit", "careful", "timid"]
    assert found.loc["careful", SHARES].tolist() == pytest.approx([36 / 200, 40 / 200, 120 / 200, 4 / 200])


def test_compare_has_the_leaderboards_measure_and_stays_in_range(worked_db):
    compared = taxbench.compare("top hit", "careful", benchmark="b", novel_share=0, db=worked_db)
    found = compared.differences.set_index(["rank", "partition"]).loc[
        "species", ["difference", "low", "high"]
    ]
    assert found.loc["mixed"].tolist() == pytest.approx(found.loc["observed_everywhere"].tolist(), abs=1e-6)
    assert "a = top hit" in repr(compared) and "<table" in compared._repr_html_()

    found = taxbench.compare("one answer", "top hit", benchmark="b", db=worked_db).differences
    assert (found["low"].min(), found["difference"].iloc[-1]) == (-1, pytest.approx(0.0125 - 0.5))
    assert taxbench.sql("SELECT min(low), max(high) FROM differences", db=worked_db).iloc[0].tolist() == [
        -1,
        1,
    ]


def test_outcomes_have_the_rank_at_which_a_call_turns_novel(worked_db):
    query = """SELECT classifier, query_id, called_novel_rank, true_novel_rank FROM outcomes
        WHERE setting = 'AR' AND rank = 'genus' AND query_id IN ('k0', 'n0')
            AND classifier IN ('silent', 'one answer')
        ORDER BY ALL"""
    assert taxbench.sql(query, db=worked_db).fillna("").to_numpy().tolist() == [
        ["one answer", "k0", "", ""],
        ["one answer", "n0", "family", "species"],
        ["silent", "k0", "species", ""],
        ["silent", "n0", "species", "species"],
    ]


def test_a_rank_is_not_trusted_when_even_the_leader_is_mostly_wrong(tmp_path, cli):
    add_truth(tmp_path, truth := truth_of(40, 160))
    submit(tmp_path, top_hit(truth), "top hit")
    said = cli("leaderboard", "--benchmark", "b").err
    assert "cannot be trusted" in said and "can be trusted is genus" in said
    submit(tmp_path, perfect(truth), "perfect")
    assert standings()["trusted"].all()


def test_all_queries_stand_in_for_a_group_that_is_too_small(tmp_path, cli):
    add_truth(tmp_path, truth := truth_of(97, 3))
    submit(tmp_path, top_hit(truth))
    found = standings().iloc[0]
    assert (found["small_group"], found["balanced_accuracy"], found["place"]) == ("novel", 0.97, 1)
    assert (found["novel_share"], found["balanced_low"]) == pytest.approx((0.03, found["low"]))
    assert "too few novel species" in cli("leaderboard", "--benchmark", "b").err
    assert standings(novel_share=0)["balanced_accuracy"].tolist() == [1]


def test_with_few_families_the_genera_are_resampled(tmp_path):
    add_truth(tmp_path, truth := truth_of(40, 40, families=2), families=2)
    submit(tmp_path, perfect(truth), "perfect")
    submit(
        tmp_path, {id: "F1" if lineage.startswith("F0") else "F0" for id, lineage in truth.items()}, "wrong"
    )
    found = taxbench.sql("FROM leaderboard WHERE setting = 'AR' AND rank = 'family' ORDER BY position")
    assert (found["place"].tolist(), set(found["resampled_rank"])) == ([1, 2], {"genus"})


def test_there_are_no_places_when_one_species_has_most_queries(tmp_path):
    add_truth(tmp_path, truth := truth_of(40, 40) | {f"k{i}": species(0, "alba") for i in range(40, 240)})
    submit(tmp_path, perfect(truth), "perfect")
    submit(tmp_path, {"k0": species(1, "alba")}, "wrong")
    found = standings()
    assert list(found.index) == ["perfect", "wrong"] and found["place"].isna().all()
    assert set(found["no_place"]) == {"too few taxa"}


@pytest.mark.parametrize("seed", range(2))
def test_saying_less_never_passes_a_run_that_names_known_species_well(tmp_path, seed):
    chance = random.Random(seed)
    add_truth(tmp_path, truth := truth_of(chance.randint(60, 100), chance.randint(20, 900)))
    best, few = perfect(truth), chance.sample(sorted(truth), 5)
    good = {id: lineage for id, lineage in top_hit(truth).items() if chance.random() < 0.9}
    runs = {
        "good": good,
        "no species": to_genus(truth),
        "few species": to_genus(top_hit(truth), few),
        "few queries": {id: best[id] for id in few},
    }
    for name, calls in runs.items():
        submit(tmp_path, calls, name)
    for setting in ("AR", "FP", "MP"):
        assert standings(setting=setting).index[0] == "good"
    found = taxbench.sql("FROM leaderboard UNION ALL FROM leaderboard_at(?)", [chance.random()])
    assert found[SHARES].sum(axis=1).tolist() == pytest.approx([1] * len(found))
    placed = found[found["place"].notna()]
    assert (placed["place"] <= placed["position"]).all() and (
        placed["position"] <= placed["worst_place"]
    ).all()
    assert (placed["right_names"] + placed["rightly_unnamed"]).tolist() == pytest.approx(
        placed["accuracy"].tolist()
    )


def test_a_threshold_applies_to_consensus(tmp_path):
    add_truth(tmp_path, truth := truth_of(3, 0))
    rows = [[id, lineage, share] for (id, lineage), share in zip(truth.items(), (0.6, 0.8, 1), strict=True)]
    file = write_table(tmp_path / "taxonomy.tsv", ["Feature ID", "Taxon", "Consensus"], rows)
    taxbench.submit(file, benchmark="b", classifier="c", threshold=0.8)
    assert standings()["accuracy"].tolist() == pytest.approx([2 / 3])


def test_read_sets_are_compared_on_the_same_queries(tmp_path, write):
    forward, reverse, middle = (
        "GGTCAACAAATCATAAAGATATTGG",
        "TAAACTTCAGGGTGACCAAAAAATCA",
        "ACGTTGCAAGCTTGGATCC" * 2,
    )
    amplicon = f"{forward}{middle}TGATTTTTTGGTCACCCTGAAGTTTA"
    truth = truth_of(4, 2)

    def fasta(name, ids):
        header = ">{};tax=f:{},g:{},s:{};\n{}\n".format
        records = (header(id, *truth[id].split(";"), amplicon if "k" in id else middle * 2) for id in ids)
        return write("".join(records), name)

    known = [id for id in truth if "k" in id]
    taxbench.add_benchmark("b", marker="COI", reference=fasta("r.fa", known), queries=fasta("q.fa", truth))
    taxbench.add_reads("b", reads="cut", primers=f"{forward},{reverse}")
    calls = top_hit(truth) | {"k0": species(1, "alba")}
    submit(tmp_path, calls, reads="full")
    submit(tmp_path, {id: calls[id] for id in known}, reads="cut")
    found = taxbench.sql("FROM length_metrics ORDER BY reads, setting, rank, partition, metric")
    cut, full = (rows.reset_index() for _, rows in found.groupby("reads"))
    pd.testing.assert_frame_equal(cut[["numerator", "denominator"]], full[["numerator", "denominator"]])
    row = cut.query("setting == 'AR' and rank == 'species' and partition == 'all'").iloc[0]
    assert (row["numerator"], row["denominator"], row["queries_lost"], full["queries_lost"][0]) == (
        3,
        4,
        2,
        0,
    )
