"""A part of a cross-validation does not pass for the whole."""

import shutil

import numpy as np
import pandas as pd
import pytest
from support.simulated_study import lineages, write_calls, write_manifest

import taxbench
from taxbench.registry.records import Trace
from taxbench.runs.folds import refuse_missing_folds, refuse_partial_traces

TIME = '\tCommand being timed: "{}"\n\tElapsed (wall clock) time (h:mm:ss or m:ss): 0:02.00\n'
TIME += "\tPercent of CPU this job got: 99%\n\tMaximum resident set size (kbytes): 2048\n\tExit status: 0\n"


def test_submit_and_import_refuse_one_fold_s_output_or_trace(rich_db, db, study, cli):
    shutil.copy(rich_db, db)
    truth = lineages(48, 1, prefix="r")
    first = taxbench.sql("SELECT id FROM store.queries WHERE benchmark_id = 2 AND fold = 1")["id"]
    write_calls(study / "part.tsv", {id: truth[id] for id in first if id in truth}, 1)
    write_calls(study / "whole.tsv", truth, 1)
    (study / "one.log").write_text(TIME.format("tool queries.fasta"))
    run = {"benchmark": "folds", "classifier": "new"}
    for keys, options, cause in [
        ({"file": "part.tsv"}, [], "only 1 of the 3 folds"),
        (
            {"file": "whole.tsv", "trace": [{"file": "one.log"}]},
            ["--trace", study / "one.log"],
            "1 fold of 3",
        ),
    ]:
        submit = ["submit", study / keys["file"], "--benchmark", "folds", "--classifier", "new", *options]
        for command in (submit, ["import", write_manifest(study / "run.toml", run=[run | keys])]):
            done = cli(*command)
            assert (done.status, cause in done.err) == (1, True), done.err
    assert cli(*submit, "--all-folds").status == 0


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("folds", "size"), [(200, 1), (60, 3), (10, 20), (2, 100)])
def test_queries_left_out_at_random_pass_and_a_single_fold_never_does(folds, size, seed):
    fold = pd.Series(np.repeat(np.arange(folds), size))
    refuse_missing_folds("file", fold, np.random.default_rng(seed).random(len(fold)) < 0.7)
    for kept in {1: [], 3: [fold == 0]}.get(size, [fold == 0, fold > 0]):
        with pytest.raises(taxbench.InputError, match="folds"):
            refuse_missing_folds("file", fold, kept.to_numpy())


@pytest.mark.parametrize(
    ("commands", "whole"),
    [
        (["tool fold-1/q.fa", "tool fold-2/q.fa"], True),
        (["search fold-1/q.fa", "search fold-1/r.fa"], False),
        (["search a.fa", "vote a.tsv"], False),
        (["search a.fa", "vote a.tsv", "search b.fa", "vote b.tsv"], True),
        (["a.log", "b.log"], True),
    ],
)
def test_a_stage_of_two_folds_needs_each(commands, whole):
    traces = [Trace(alphabet="nt", stage="classify", command=each) for each in commands]
    try:
        refuse_partial_traces(traces, 2)
    except taxbench.TaxbenchError:
        assert not whole
    else:
        assert whole
