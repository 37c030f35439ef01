"""Simulated classifiers whose errors cluster by genus, and whose true error is known.

A large population of genera stands for the truth. Each trial is a benchmark of genera drawn from it.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from taxbench.analysis.answers import Answers, Queries, RunFacts
from taxbench.analysis.thresholds import Chooser, GenusSplit
from taxbench.registry.lookup import ReadSetKey

READ_SET = ReadSetKey(1, 1, "simulated", "full", "nt", ["genus"])
POPULATION = 30_000


class Scenario(NamedTuple):
    errors: str
    genera: int
    spread: float  # of the logarithm of a genus's size
    runs: int = 1
    novel_share: float | None = None
    max_error: float = 0.1


SCENARIOS = {
    "errors fall with the score, by genus": Scenario("graded", 600, 1.0),
    "the same, best of 8 runs": Scenario("graded", 900, 1.0, runs=8),
    "the same, reweighted to 50% novel": Scenario("graded", 900, 1.0, novel_share=0.5, max_error=0.3),
    "whole genera are right or wrong, and very uneven": Scenario("whole", 1200, 1.4),
    "a useless score, with an error just over the target": Scenario("flat", 900, 1.0),
    "a useless score, best of 8 runs, no clusters": Scenario("flat", 3000, 0, runs=8),
}


def population(scenario, random):
    """Each genus's size, and for each query whether it is novel, and each run's confidence and rightness."""
    sizes = np.ceil(random.lognormal(bool(scenario.spread), scenario.spread, POPULATION)).astype(int)
    genus = np.repeat(np.arange(POPULATION), sizes)
    shape = (scenario.runs, POPULATION)
    confidence = random.random((scenario.runs, len(genus)))
    novel = np.zeros(len(genus), bool)
    if scenario.errors == "graded":
        novel = (random.random(POPULATION) < 0.1)[genus]
        confidence = np.where(novel, confidence**2 * 0.8, np.sqrt(confidence))
        chance = expit(0.5 - 6 * confidence + random.normal(0, 1.5, shape)[:, genus])
        wrong = novel | (random.random(chance.shape) < chance)
    elif scenario.errors == "whole":
        level = random.random(shape)
        confidence, wrong = level[:, genus], (random.random(shape) < 0.3 * (1 - level))[:, genus]
    else:
        wrong = (random.random(shape) < scenario.max_error + 0.005)[:, genus]
    return sizes, novel, confidence.round(2), ~wrong


def trials(scenario, count, confidence=0.95, seed=0):
    """The share of trials whose best choice breaks its promise, and the share that make a promise."""
    random = np.random.default_rng(seed)
    sizes, novel, scores, right = population(scenario, random)
    share, starts = scenario.novel_share, sizes.cumsum() - sizes
    weights = (
        np.ones(len(novel))
        if share is None
        else np.where(novel, share / novel.mean(), (1 - share) / (~novel).mean())
    )
    broken = promised = 0
    for trial in range(count):
        drawn = random.integers(POPULATION, size=scenario.genera)
        genus = np.repeat(np.arange(len(drawn)), sizes[drawn])
        rows = (starts[drawn] - sizes[drawn].cumsum() + sizes[drawn])[genus] + np.arange(len(genus))
        queries = Queries(
            READ_SET, rows, rows, rows, np.ones_like(rows), (~novel[rows]).astype(int), genus, genus
        )
        split = GenusSplit(queries, 0, queries.held_out(trial))
        chooser = Chooser(split, share, confidence, scenario.runs)
        choices = []
        for run in range(scenario.runs):
            facts = RunFacts(run, str(run), "confidence", None, "", False, {}, {})
            is_right = right[run, rows][None]
            answers = Answers(
                facts, np.ones_like(is_right), is_right, is_right, {"confidence": scores[run, rows][None]}
            )
            choices += chooser.choose(split.curve(answers), [scenario.max_error])
        if (best := min(choices, key=lambda choice: choice.merit)).reaches:
            named = weights * (scores[best.run.run_id] >= best.threshold)
            promised += 1
            broken += named @ ~right[best.run.run_id] > scenario.max_error * named.sum()
    return broken / count, promised / count
