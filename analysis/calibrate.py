"""Turning a run's scores into the probability that a name is right."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from taxbench.analysis.conditions import Condition
from taxbench.analysis.glm import Glm, fit_glm
from taxbench.analysis.recommend import check_share
from taxbench.analysis.rule_set import RuleSet, SavesRules, predict
from taxbench.analysis.sample import Part, listed, load_sample
from taxbench.common.paths import PathLike


@dataclass
class Calibration(SavesRules):
    """`coefficients` has a row per rank, query group and term. `outcomes` is of the held-out genera."""

    tables = ("coefficients", "outcomes")

    title: str
    models: list[tuple[Part, Glm]]
    coefficients: pd.DataFrame
    outcomes: pd.DataFrame
    held_out_queries: list[str]
    rule_set: RuleSet
    notes: list[str]

    def __str__(self) -> str:
        return "\n".join([self.title, *(_describe(*model) for model in self.models), *self.notes])


def calibrate(
    *,
    benchmark: str,
    classifier: str,
    ranks: str | Sequence[str] = (),
    scores: str | Sequence[str] = (),
    min_probability: float = 0.5,
    group: str | None = None,
    reads: str | None = None,
    alphabet: str | None = None,
    seed: int = 0,
    db: PathLike | None = None,
) -> Calibration:
    """Fit a binomial GLM of being right, for each rank and query group, on two thirds of the genera.

    `scores` default to the run's confidence, or else its identity and consensus. Names under
    `min_probability` are discarded. What is saved is the model of all queries, or that of `group`.
    """
    check_share(min_probability, "least probability", ends=True)
    sample = load_sample(benchmark, classifier, ranks, group, reads, alphabet, seed, db)
    models = [(part, fit_glm(part.fitted)) for part in sample.parts(listed(scores))]
    rules: dict[str, RuleSet] = {}
    for part, model in models:
        rule_set = rules.setdefault(part.group, RuleSet({}))
        rule_set.keep[part.rank] = Condition.at_least("probability", min_probability)
        rule_set.calibration[part.rank] = {
            term: float(f"{each:.10g}") for term, each in model.coefficients.items()
        }
    coefficients = pd.DataFrame(
        [
            (part.rank, part.group, term, estimate, model.standard_errors[term], model.penalised)
            for part, model in models
            for term, estimate in model.coefficients.items()
        ],
        columns=["rank", "query_group", "term", "estimate", "standard_error", "penalised"],
    )
    return Calibration(
        f"{classifier} on {sample.queries.read_set}",
        models,
        coefficients,
        sample.before_and_after(rules, sample.held_out),
        sample.queries.id[sample.held_out].tolist(),
        sample.describe(rules),
        [*sample.notes, sample.split_note()],
    )


def _describe(part: Part, model: Glm) -> str:
    (_, intercept), *slopes = model.coefficients.items()
    formula = " ".join(
        [f"{intercept:.4g}", *(f"{'+-'[each < 0]} {abs(each):.4g} × {term}" for term, each in slopes)]
    )
    text = f"{part.rank}, {part.group}: log odds = {formula}"
    if model.penalised:
        text += " (Firth's fit)"
    scores, right, _ = part.held_out
    if len(right):
        text += f"; held-out Brier score {((predict(model.coefficients, scores) - right) ** 2).mean():.4f}"
        if "confidence" in scores:
            text += f", against {((scores['confidence'] - right) ** 2).mean():.4f} for the confidence itself"
    return text
