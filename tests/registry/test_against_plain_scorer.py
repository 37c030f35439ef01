"""The SQL, against a slow scorer that follows the written rules query by query, on seeded random runs."""

import random
from collections import Counter

import pytest
from support.lineage_files import add, submit_long

import taxbench

RANKS = ["order", "family", "genus", "species"]
NOVEL = "novel"


def random_lineage(rng):
    path = "".join(rng.choices("abc", k=rng.choice([2, 3, 4, 4, 4, 4])))
    return [f"T {path[: depth + 1]}" for depth in range(len(path))]


def random_calls(rng, truth):
    """A name or NOVEL with a confidence, for the first few ranks."""
    names = [
        rng.choice([name, name, name, name[:-1] + rng.choice("abc")]) for name in truth + [truth[-1] + "a"]
    ]
    calls = [(name, rng.randrange(101) / 100) for name in names[: rng.randrange(len(RANKS) + 1)]]
    if rng.random() < 0.4:
        calls += [(NOVEL, rng.randrange(101) / 100)] * (len(RANKS) - len(calls))
    return calls


def under(setting, calls, threshold):
    kept = [name if setting == "FP" or confidence >= threshold else None for name, confidence in calls]
    kept += [None] * (len(RANKS) - len(kept))
    if setting != "MP" and None in kept:
        kept[kept.index(None) :] = [NOVEL] * (len(RANKS) - kept.index(None))
    return kept


def terms(setting, truth, calls, known):
    """Each (rank, partition, metric) that the query counts in, with its numerator and denominator."""
    first = next((depth for depth, name in enumerate(truth) if name not in known), None)
    found_novel = (
        first is not None
        and NOVEL in calls
        and calls.index(NOVEL) == first
        and calls[:first] == truth[:first]
    )
    above = True
    for depth, name in enumerate(truth):
        observed, made, named = name in known, calls[depth] is not None, calls[depth] not in (None, NOVEL)
        correct = calls[depth] == name if observed else found_novel
        whole = ["all", "observed_everywhere" if first is None else "novel_anywhere"]
        taxa = ["observed_taxa"] if observed else ["novel_taxa"] if depth == first else []
        rows = [(whole, "accuracy", correct, made), (taxa, "marginal_recall", correct, made)]
        if setting == "FP":
            rows.append((taxa, "conditional_recall", correct and above, above))
        if setting == "MP":
            hit = named and correct
            rows += [
                (whole + taxa, "coverage", made, 1),
                (taxa * (not observed), "overclassification", named, 1),
                (taxa * observed, "underclassification", not named, 1),
                (taxa * observed, "misclassification", named and not correct, 1),
                (["all"], "precision", hit, named),
                (["all"], "recall", hit, 1),
                (["all"], "f_measure", 2 * hit, named + 1),
                (["all"], "taxxi_sensitivity", hit, observed),
                (["all"], "taxxi_overclassification", named and not observed, not observed),
                (["all"], "taxxi_accuracy", hit, observed or named),
            ]
        for partitions, metric, numerator, denominator in rows:
            yield from (((RANKS[depth], each, metric), numerator, denominator) for each in partitions)
        above = correct


def score(setting, queries, calls, known, threshold):
    numerators, denominators = Counter(), Counter()
    for query, truth in queries.items():
        for key, numerator, denominator in terms(
            setting, truth, under(setting, calls[query], threshold), known
        ):
            numerators[key] += numerator
            denominators[key] += denominator
    return {key: (numerators[key], denominators[key]) for key in denominators if denominators[key]}


@pytest.mark.parametrize("seed", range(4))
def test_metrics_and_curves_match(tmp_path, seed):
    rng = random.Random(seed)
    reference = [random_lineage(rng) for _ in range(3 + 12 * seed)]
    known = {name for lineage in reference for name in lineage}
    queries = {f"q{i}": random_lineage(rng) for i in range(400)}
    calls = {query: random_calls(rng, truth) for query, truth in queries.items()}
    add(
        tmp_path,
        map(";".join, reference),
        {query: ";".join(truth) for query, truth in queries.items()},
        RANKS,
    )
    rows = [
        (query, rank, None if name == NOVEL else name, confidence)
        for query in queries
        for rank, (name, confidence) in zip(RANKS, calls[query], strict=False)
    ]
    rng.shuffle(rows)
    submit_long(tmp_path, rows, threshold=0.29)

    for setting in ("FP", "MP", "AR"):
        found = taxbench.sql("FROM metrics WHERE setting = ? AND denominator > 0", [setting]).itertuples()
        found = {(row.rank, row.partition, row.metric): (row.numerator, row.denominator) for row in found}
        assert found == score(setting, queries, calls, known, 0.29)
    for threshold in (0, 0.07, 0.57, 0.58, 1):
        expected = score("MP", queries, calls, known, threshold)
        found = taxbench.sql(
            "FROM coverage_curve WHERE threshold = ? AND calls > 0", [threshold]
        ).itertuples()
        assert {(row.rank, row.partition): (row.correct, row.calls) for row in found} == {
            (rank, partition): counts
            for (rank, partition, metric), counts in expected.items()
            if metric in ("accuracy", "marginal_recall")
        }
    assert taxbench.sql(
        "SELECT benchmark, setting, rank, partition, metric, numerator, denominator FROM intervals EXCEPT"
        " SELECT benchmark, setting, rank, partition, metric, numerator, denominator FROM metrics"
    ).empty
