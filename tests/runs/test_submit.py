import json

import pytest
from support.lineage_files import add, outcomes, submit, write_lineages, write_table

import taxbench

ALBA, FICUS = "F1;Morus;Morus alba", "F1;Ficus;Ficus carica"


@pytest.fixture(autouse=True)
def benchmark(tmp_path, separate_registry):
    add(tmp_path, [ALBA, FICUS], {"q": ALBA, "007": FICUS, "NA": FICUS})


def history():
    return taxbench.sql("SELECT status FROM run_history ORDER BY status")["status"].tolist()


def test_a_submit_says_what_was_read_and_where_the_run_stands(tmp_path, cli):
    file = write_lineages(tmp_path / "calls.tsv", {"q": ALBA, "007": "F1;Ficus;Ficus elastica"})
    done = cli("submit", file, "--benchmark", "b", "--classifier", "c", "--output", "json")
    assert "2 queries matched, 1 left out" in done.err
    assert "Ficus elastica" in done.err
    assert [(row["rank"], row["position"], row["accuracy"]) for row in json.loads(done.out)] == [
        ("family", 1, 2 / 3),
        ("genus", 1, 2 / 3),
        ("species", 1, 1 / 3),
    ]


def test_the_same_file_changes_nothing_and_another_needs_replace(tmp_path):
    assert submit(tmp_path, {"q": ALBA}).changed
    assert not submit(tmp_path, {"q": ALBA}).changed
    for calls, options in [({"q": FICUS}, {}), ({"q": ALBA}, {"threshold": 0.5})]:
        with pytest.raises(taxbench.TaxbenchError, match="--replace"):
            submit(tmp_path, calls, **options)
    assert history() == ["active"]
    submit(tmp_path, {"q": FICUS}, replace=True)
    assert history() == ["active", "replaced"]
    assert outcomes("correct") == [True, False, False]


def test_a_dry_run_scores_and_stores_nothing(tmp_path):
    assert submit(tmp_path, {"q": ALBA}, dry_run=True).standing["accuracy"].tolist() == [1 / 3] * 3
    assert history() == []
    assert taxbench.sql("FROM classifiers").empty


def test_a_withdrawn_run_leaves_every_view_of_results_and_stays_on_record(tmp_path):
    submit(tmp_path, {"q": ALBA})
    assert taxbench.withdraw(benchmark="b", classifier="c") == 1
    for view in ("metrics", "leaderboard", "outcomes", "runs", "calibration", "intervals", "taxon_metrics"):
        assert taxbench.sql(f"FROM {view}").empty
    submit(tmp_path, {"q": FICUS})
    assert history() == ["active", "withdrawn"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([["q", "F1", 1], ["7", "F1", 1]], 'line 3: "7" is not a query'),
        ([["q", "F1", 1], ["NA", "F1", 1], ["q", "F1", 1]], 'line 4: query "q" also appears on line 2'),
        ([["q", "F1", 1], ["q;size=2", "F1", 1]], "line 3: query .* also appears on line 2"),
        ([["q", "F1", 80]], "line 2: the confidence 80"),
        ([["q", "F1", "high"]], 'line 2: the confidence "high"'),
        ([["q", "Morus", 1], ["007", "Ficus", 1]], 'line 2: the rank "family" holds names .* "genus"'),
        ([], "no rows"),
    ],
)
def test_bad_input_names_file_line_and_cause_and_stores_nothing(tmp_path, cli, db, rows, message):
    file = write_table(tmp_path / "bad.tsv", ["id", "family", "Prob_family"], rows)
    with pytest.raises(taxbench.InputError, match=message):
        taxbench.submit(file, benchmark="b", classifier="c")
    done = cli("submit", file, "--benchmark", "b", "--classifier", "c")
    assert (done.status, done.out) == (1, "")
    assert done.err.startswith(f"error: {file}")
    assert history() == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"reads": "short"}, r"It has: full \(nt\)"),
        ({"threshold": 80}, "from 0 to 1"),
        ({"threshold": float("nan")}, "from 0 to 1"),
        ({"classifier": " "}, "cannot name a classifier"),
    ],
)
def test_bad_choices_are_explained(tmp_path, options, message):
    with pytest.raises(taxbench.TaxbenchError, match=message):
        submit(tmp_path, {"q": ALBA}, **options)


def test_a_benchmark_with_runs_is_frozen(tmp_path):
    add(tmp_path, [ALBA], {"q": ALBA}, replace=True)
    submit(tmp_path, {"q": ALBA})
    assert add(tmp_path, [ALBA], {"q": ALBA}).queries == 1
    with pytest.raises(taxbench.TaxbenchError, match="has runs"):
        add(tmp_path, [ALBA], {"q": FICUS}, replace=True)
    assert outcomes("true_taxon") == ALBA.split(";")


def test_costs_add_up_over_commands(tmp_path):
    def trace(cores, *commands):
        blocks = (
            f'\tCommand being timed: "{command}"\n\tPercent of CPU this job got: {cpu}%\n'
            f"\tElapsed (wall clock) time (h:mm:ss or m:ss): {clock}\n"
            f"\tMaximum resident set size (kbytes): {memory}\n\tExit status: 0\n"
            for command, cpu, clock, memory in commands
        )
        (path := tmp_path / f"{cores}.log").write_text("".join(blocks))
        submit(tmp_path, {"q": ALBA}, traces=path, cores=cores)

    trace(1, ("search", 100, "1:30.00", 10), ("assign", 20, "0:30.00", 30))
    trace(4, ("search", 400, "0:40.00", 50))
    found = taxbench.sql(
        "SELECT wall_seconds, cpu_percent, peak_rss_bytes, speedup FROM resources ORDER BY cores"
    )
    assert found.to_numpy().tolist() == [[120, 80, 30 * 1024, 1], [40, 400, 50 * 1024, 3]]
