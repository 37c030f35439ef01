"""A Python function as a classifier."""

from functools import partial

import pytest

import taxbench
from taxbench.classifiers.function import function_recipe

NEAREST = """
def nearest(references, sequence):
    return min(references.to_dict("records"), key=lambda row: sum(map(str.__ne__, row["sequence"], sequence)))
"""
METHOD = """
from beside import nearest

def classify(references, queries, confidence=0.9, label="a b", model="kept", threads=None):
    assert (label, model, threads) == ("a b", "kept", 1) and list(queries) == ["id", "sequence"]
    print("not a call")
    return [
        nearest(references, row.sequence) | {"id": row.id, "species_confidence": confidence}
        for row in queries.itertuples()
    ]

classify.recipe = {"version": "1.0 beta", "threshold": 0.5, "tuned_on": ["given"]}
"""
SPECIES = "SELECT classifier, accuracy FROM leaderboard WHERE setting = 'AR' AND rank = 'species' ORDER BY 1"


@pytest.fixture
def method(write):
    write(NEAREST, "beside.py")
    return write(METHOD, "my method.py")


def test_a_function_in_a_file_is_run_measured_and_known_by_its_code(rows, method, cli):
    run = ["run", f"{method}:classify", "--benchmark", "given", "--reads", "full"]
    assert cli(*run).status == cli(*run, "--option", "confidence=0.25").status == 0
    assert rows(SPECIES) == [("my method", 1), ("my method (confidence=0.25)", 0)]
    assert rows("SELECT DISTINCT version, language FROM classifiers") == [("1.0 beta", "Python")]
    assert rows("SELECT DISTINCT stage, peak_rss_bytes > 1e7 FROM resources") == [("classify", True)]
    assert rows("SELECT DISTINCT tuned FROM overall_cells") == [(True,)]
    assert str(method.parent) not in rows("SELECT parameters FROM runs")[0][0]
    assert "has been run already" in cli(*run).err
    method.with_name("beside.py").write_text(NEAREST.replace("min(", "max("))
    assert "with other settings" in cli(*run).err


def test_a_closure_may_train_apart(rows):
    level = "species"

    def lookup(references, ranks):
        assert ranks[-1] == level
        names = references.set_index(references["sequence"].str[:150])[ranks]

        def classify(queries):
            best = [
                min(names.index, key=lambda each: sum(map(str.__ne__, each, s))) for s in queries.sequence
            ]
            return names[~names.index.duplicated()].loc[best].set_axis(queries["id"])

        return classify

    taxbench.run(lookup, benchmark="given", reads="full")
    assert rows(SPECIES) == [("lookup", 1)]
    assert rows("SELECT stage, model_bytes > 0 FROM resources ORDER BY 1") == [
        ("classify", True),
        ("train", True),
    ]


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("def other(a, b): ...", 'no function "classify"'),
        ("import absent", "No module named 'absent'"),
        ("def classify(:", "line 1"),
        ("def classify(a, b, c): ...", "Give any other parameter a default"),
        ("def classify(a, b): ...\nclassify.recipe = {'treshold': 1}", 'Is it "threshold"'),
        ("def classify(a, b): ...\nclassify.recipe = {'alphabets': ['dna']}", "alphabets"),
    ],
)
def test_a_function_that_cannot_run_is_refused_at_once(write, code, said):
    with pytest.raises(taxbench.TaxbenchError, match=said):
        function_recipe(write(code, "mine.py"))


def test_a_function_that_gives_no_calls_fails_its_run(rows, write, cli):
    done = cli("run", write("def classify(references, queries): ...", "mine.py"), "--benchmark", "given")
    assert done.status == 1 and "It returned NoneType" in done.err and "Traceback" not in done.err
    assert not rows("FROM runs")


def test_a_partial_keeps_its_functions_name_and_facts():
    def mine(references, queries, k=8): ...

    mine.recipe = {"threshold": 0.5}
    recipe = function_recipe(partial(mine, k=6))
    assert (recipe.name, recipe.threshold, recipe.options) == ("mine", 0.5, {"k": 6})
