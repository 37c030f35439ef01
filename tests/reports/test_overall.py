"""The overall standing, on simulated benchmarks whose scores are worked by hand."""

import json
import random
import re
import shutil

import duckdb
import pytest
from support.lineage_files import add, write_lineages

import taxbench
from taxbench.reports.overall import overall

GENERA = 40


def truth(name, novel=True):
    """A known and a novel query in each of 40 genera and families."""
    kinds = ["alba", "nova"][: 1 + novel]
    return {f"{kind}{i}": f"F{name}{i};G{name}{i};G{name}{i} {kind}" for kind in kinds for i in range(GENERA)}


def calls(name, style, wrong=()):
    """`perfect` scores 1 at each rank, `top hit` 1/2 at species, and `silent` names no species."""
    found = {}
    for id, lineage in truth(name).items():
        named = style == "top hit" or (style == "perfect" and id.startswith("alba"))
        found[id] = lineage.replace("nova", "alba") if named else lineage.rsplit(";", 1)[0]
    return found | {id: f"F{name}{(int(id[4:]) + 1) % GENERA}" for id in wrong}


def add_benchmark(folder, db, name, library=None, **options):
    library = library or name
    add(folder, list(truth(library, novel=False).values()), truth(library), name=name, db=db, **options)


def submit(folder, db, benchmark, classifier, lineages, costs=(), **keys):
    write_lineages(folder / "calls.tsv", lineages)
    run = {"benchmark": benchmark, "classifier": classifier, "file": "calls.tsv"} | keys
    lines = ["[[run]]", *(f"{key} = {json.dumps(value)}" for key, value in run.items())]
    for stage, seconds, cores in costs:
        lines += ["[[run.trace]]", f'stage = "{stage}"\nwall_seconds = {seconds}.0\ncores = {cores}']
        lines += [f'hardware = "X"\npeak_rss_bytes = {seconds * 10**6}']
    (folder / "run.toml").write_text("\n".join(lines))
    taxbench.import_study(folder / "run.toml", db=db)


def change(db, assignment, *names):
    with duckdb.connect(db) as connection:
        connection.execute(f"UPDATE store.benchmarks SET {assignment} WHERE list_contains(?, name)", [names])


def make_worked(folder):
    db = folder / "taxbench.duckdb"
    for name in "abc":
        add_benchmark(folder, db, name, citation=f"Paper {name}")
        submit(folder, db, name, "hit-top", calls(name, "top hit"), [("classify", 2, 1), ("train", 5, 1)])
        submit(folder, db, name, "silent", calls(name, "silent"), [("classify", 1, 8 if name == "a" else 1)])
    for name in "ab":
        submit(folder, db, name, "partial", calls(name, "perfect"), [("classify", 1, 1)])


@pytest.fixture
def worked(made_once, db):
    return shutil.copy(made_once("worked-overall", make_worked) / "taxbench.duckdb", db)


def scores(**options):
    return overall(**options).set_index("classifier")["score"].to_dict()


def in_suite(db, *names, **facts):
    change(db, f"parameters = '{json.dumps({'suite': {'version': 1, 'licence': 'CC0'} | facts})}'", *names)


def test_a_missing_run_or_rank_counts_as_the_worst(worked):
    assert scores() == pytest.approx({"hit-top": 5 / 6, "silent": 2 / 3, "partial": 2 / 3})
    cells = taxbench.sql("FROM overall_cells WHERE benchmark = 'c'").set_index("classifier")
    assert cells["result"].to_dict() == {"hit-top": "scored", "silent": "scored", "partial": "not run"}
    assert list(cells.loc["silent", "silent_ranks"]) == ["species"]


def test_a_failed_or_withdrawn_run_never_helps(worked, tmp_path):
    failed = '[[run]]\nbenchmark = "c"\nclassifier = "partial"\nstatus = "failed"\n'
    (tmp_path / "failed.toml").write_text(failed)
    taxbench.import_study(tmp_path / "failed.toml")
    for name in ("hit-top", "silent"):
        taxbench.withdraw(benchmark="c", classifier=name)
    assert scores() == pytest.approx({"hit-top": 5 / 9, "silent": 4 / 9, "partial": 2 / 3})
    assert set(taxbench.sql("FROM overall_cells WHERE benchmark = 'c'")["result"]) == {"failed", "not run"}


def test_costs_need_every_benchmark_and_one_allocation(worked):
    found = overall().set_index("classifier")
    costs = ["classify_seconds", "train_seconds", "classify_peak_bytes", "costs_compare"]
    assert found.loc["hit-top", costs].tolist() == [6, 15, 2 * 10**6, True]
    assert found.loc["partial", costs[:3]].isna().all() and not found.loc["partial", "costs_compare"]
    assert found.loc["silent", "classify_seconds"] == 3 and not found.loc["silent", "costs_compare"]


def test_benchmarks_of_one_library_share_its_weight(worked, tmp_path):
    add_benchmark(tmp_path, worked, "a2", library="a")
    submit(tmp_path, worked, "a2", "partial", calls("a", "perfect"))
    assert scores() == pytest.approx({"hit-top": 25 / 36, "silent": 5 / 9, "partial": 2 / 3})
    change(worked, "series = 's'", "b", "c")
    assert taxbench.sql("FROM overall_benchmarks")["weight"].tolist() == [0.25] * 4


@pytest.mark.parametrize(
    ("assignment", "reason"),
    [
        ("design = 'leaked'", "leaked"),
        ("design = 'mock'", "mock community"),
        ("simulated = true", "simulated"),
    ],
)
def test_what_says_nothing_of_real_accuracy_does_not_count(worked, assignment, reason):
    change(worked, assignment, "c")
    assert scores()["partial"] == 1
    assert taxbench.sql("FROM overall_benchmarks WHERE weight = 0")["not_counted"].tolist() == [reason]


def test_the_suite_counts_alone_and_whole(worked, tmp_path):
    add_benchmark(tmp_path, worked, "unrun")
    assert scores()["hit-top"] == pytest.approx(5 / 6)
    in_suite(worked, "a", "unrun")
    assert scores() == pytest.approx({"hit-top": 5 / 12, "silent": 1 / 3, "partial": 1 / 2})


def test_ranks_without_names_are_passed_over_and_silence_can_be_right(db, tmp_path):
    reference = list(truth("a", novel=False).values())
    add(tmp_path, reference, {id: each for id, each in truth("a").items() if "nova" in id}, name="all novel")
    add(tmp_path, [*reference, "F;G;G x"], calls("a", "silent"), name="to genus")
    novel = {id: each for id, each in calls("a", "silent").items() if "nova" in id}
    submit(tmp_path, db, "all novel", "c", novel)
    submit(tmp_path, db, "to genus", "c", calls("a", "silent"))
    found = taxbench.sql("FROM overall_cells JOIN overall_benchmarks USING (benchmark) ORDER BY benchmark")
    assert found["score"].tolist() == [1, 1] and found["unbalanced"].all()
    assert list(map(len, found["ranks"])) == [3, 2]


def test_tuning_is_marked_and_can_be_left_out(worked, tmp_path, cli):
    in_suite(worked, "a", "b")
    in_suite(worked, "c", tuned=["hit", "sil"])
    assert overall().set_index("classifier")["benchmarks_tuned"].to_dict() == {
        "hit-top": 1,
        "partial": 0,
        "silent": 0,
    }
    assert scores(untuned=True) == pytest.approx({"hit-top": 5 / 6, "silent": 2 / 3, "partial": 1})
    assert "without c" in cli("leaderboard", "--overall", "--untuned").err

    # An author who declares the rest leaves the reader the standing without c.
    submit(tmp_path, worked, "c", "mine", calls("c", "perfect"), details='{"tuned_on": ["a", "b"]}')
    left_out = taxbench.sql("SELECT DISTINCT left_out::VARCHAR AS names FROM overall_untuned")
    assert set(left_out["names"]) == {"[c]", "[a, b]"}
    assert "none is left" in cli("leaderboard", "--overall", "--untuned").err


def test_small_gaps_are_ties_and_the_score_is_the_leaderboards_mean(db, tmp_path):
    chance = random.Random(1)
    for name in "ab":
        add_benchmark(tmp_path, db, name)
        for classifier, errors in {"good": 8, "as good": 9, "poor": 45}.items():
            wrong = chance.sample(sorted(truth(name)), errors)
            submit(tmp_path, db, name, classifier, calls(name, "perfect", wrong))
    found = overall()
    assert found[["classifier", "place", "worst_place"]].to_numpy().tolist() == [
        ["good", 1, 2],
        ["as good", 1, 2],
        ["poor", 3, 3],
    ]
    means = (
        "SELECT avg(balanced_accuracy) FROM leaderboard WHERE setting = 'AR' GROUP BY classifier ORDER BY 1"
    )
    assert found["score"][::-1].tolist() == pytest.approx(taxbench.sql(means).iloc[:, 0].tolist())
    # Each error is wrong at all three ranks, so the score is a binomial share of 160 queries.
    assert found["high"][0] - found["score"][0] == pytest.approx(2 * (0.9 * 0.1 / 160) ** 0.5, rel=0.25)


def test_the_command_takes_a_benchmark_or_all(worked, cli):
    assert re.search(r"partial +0.6667 .* 2 of 3\n", cli("leaderboard", "--overall").out)
    for wrong in ([], ["--overall", "--rank", "genus"], ["--untuned", "--benchmark", "a"]):
        assert cli("leaderboard", *wrong).status == 2


def test_the_page_has_every_cell_with_private_ones_and_its_sources(worked, tmp_path):
    in_suite(worked, "a", "b")
    in_suite(worked, "c", tuned=["hit"])
    change(worked, "private_truth = true", "b")
    home = taxbench.build_site(tmp_path / "site")
    page = home.with_name("overall.html").read_text()
    assert page.count("<b>83.3%</b>") == 2 and page.count(">not run<") == 1 and page.count(">tuned<") == 1
    assert "Paper c" in page and "CC0" in page and "Without any tuned" in page
    assert ">tuned<" in (home.parent / "benchmarks/c/full-nt/species-ar.html").read_text()
    assert "On the other 2, " in home.read_text()
    assert home.read_text().count('href="overall.html"') >= 2
    published = overall(db=home.parent / "downloads" / "summary.duckdb")
    assert published.equals(overall()) and published["low"].equals(published["low"].round(3))
