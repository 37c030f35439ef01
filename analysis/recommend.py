"""Which classifier and which threshold, for a rank and a tolerated error."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from taxbench.analysis.answers import load_answers, load_queries, load_runs
from taxbench.analysis.conditions import Condition
from taxbench.analysis.costs import Cost, Limits, load_costs
from taxbench.analysis.rule_set import RuleSet
from taxbench.analysis.thresholds import Choice, Chooser, Curve, Split
from taxbench.common.errors import TaxbenchError
from taxbench.common.paths import PathLike
from taxbench.registry.database import reading
from taxbench.registry.lookup import ReadSetKey, find_read_set

CONFIDENCE = 0.95


@dataclass
class Recommendation:
    """`table` has a row per run, best first. Its errors and shares named are those of the held-out genera.

    `choice` is the best run, or the nearest if none `reaches` the tolerated error.
    """

    read_set: ReadSetKey
    rank: str
    max_error: float
    confidence: float
    novel_share: float | None
    clade: str | None
    seed: int
    genera: tuple[int, int]  # fitted on, and held out
    held_out_queries: list[str]
    choice: Choice
    table: pd.DataFrame
    notes: list[str]

    @property
    def reaches(self) -> bool:
        return self.choice.reaches

    @property
    def classifier(self) -> str:
        return self.choice.run.classifier

    @property
    def threshold(self) -> float | None:
        return self.choice.threshold

    @property
    def condition(self) -> Condition:
        return Condition.at_least(self.choice.run.score, self.threshold)

    def __str__(self) -> str:
        error, named = self.choice.held_out
        within = f", within {self.clade}" if self.clade else ""
        novel = (
            "" if self.novel_share is None else f", if {percent(self.novel_share)} of the queries are novel"
        )
        what = f"{self.classifier} " + (
            f"with {self.condition}" if self.threshold is not None else "as it is"
        )
        if self.reaches:
            answer = f"Best choice: {what}."
        elif self.choice.least_error < 1:
            least = percent(self.choice.least_error)
            answer = f"No classifier reaches this. The nearest is {what}, for which {least} can be promised."
        else:
            answer = "No classifier reaches this, or gives any right name here."
        wrong = "" if error is None else f", and {error:.1%} of those names are wrong"
        lines = [
            f"{self.read_set}{within}: at most {percent(self.max_error)} of {self.rank} names wrong, "
            f"with {percent(self.confidence)} confidence{novel}.",
            answer,
            f"Chosen on {self.genera[0]:,} genera. On the other {self.genera[1]:,}, "
            f"{self.classifier} names {named:.1%} of the queries{wrong}.",
        ]
        return "\n".join(lines + self.notes)

    def rule_set(self) -> RuleSet:
        if not self.reaches:
            raise TaxbenchError(
                "Nothing was saved, because no classifier reaches this error.\n"
                "To save the nearest, ask again with the error that can be promised for it."
            )
        error, named = self.choice.held_out
        asked = ("max_error", "confidence", "novel_share", "clade", "seed")
        return RuleSet({self.rank: self.condition}).made_for(
            self.read_set,
            self.choice.run,
            **{name: getattr(self, name) for name in asked},
            held_out_error=error and round(error, 4),
            held_out_named=round(named, 4),
        )

    def save(self, file: PathLike) -> None:
        """Write the best choice as a file for `apply`."""
        self.rule_set().save(file)


def recommend(
    *,
    benchmark: str,
    rank: str | None = None,
    max_error: float,
    confidence: float = CONFIDENCE,
    novel_share: float | None = None,
    clade: str | None = None,
    classifiers: str | Sequence[str] = (),
    reads: str | None = None,
    alphabet: str | None = None,
    max_seconds: float | None = None,
    max_memory: int | None = None,
    max_cores: int | None = None,
    seed: int = 0,
    db: PathLike | None = None,
) -> Recommendation:
    """For each run, the threshold that names the most queries with at most `max_error` of the names wrong.

    The promise holds with `confidence` for all runs together, and so for the best. `novel_share` is the share
    of queries whose taxon at `rank` the reference lacks. The limits are for classifying the whole read set,
    with `max_memory` in bytes. `seed` picks the genera that are held out.
    """
    check_share(max_error, "error rate")
    check_share(confidence, "confidence")
    if novel_share is not None:
        check_share(novel_share, "novel share", ends=True)
    names = [classifiers] if isinstance(classifiers, str) else classifiers
    with reading(db) as connection:
        read_set = find_read_set(connection, benchmark, reads, alphabet)
        queries = load_queries(connection, read_set, clade)
        split = Split(queries, read_set.ranks.index(read_set.rank(rank)), queries.held_out(seed)).check()
        runs, measured = load_runs(connection, read_set, names), load_costs(connection, read_set)
        if not runs:
            raise TaxbenchError(
                f"{read_set} has no runs.\nAdd some with `taxbench submit` or `taxbench run`."
            )
        if len(names) == 1:
            runs[0].scored()
        limits = Limits(max_seconds, max_memory, max_cores)
        costs = {run.classifier: limits.smallest(measured[run.classifier]) for run in runs}
        allowed = [run for run in runs if costs[run.classifier] or limits == Limits()]
        if not allowed:
            raise TaxbenchError(_none_allowed({run.classifier: measured[run.classifier] for run in runs}))
        chooser = Chooser(split, novel_share, confidence, len(allowed))
        curves = {
            each.run.classifier: split.curve(each) for each in load_answers(connection, queries, allowed)
        }
    choices = sorted(
        (chooser.choose(curve, [max_error])[0] for curve in curves.values()), key=lambda each: each.merit
    )
    rows = [_row(each, curves[name := each.run.classifier], chooser, costs[name]) for each in choices]
    table = pd.DataFrame(rows).astype({"cores": "Int64", "peak_rss_bytes": "Int64"})
    table.insert(1, "best", table["reaches"] & (table.index == 0))
    notes = _notes(choices, chooser, max_error, [name for name in costs if name not in curves])
    return Recommendation(
        read_set, split.rank, max_error, confidence, novel_share, clade, seed, split.genera,
        queries.id[split.held_out].tolist(), choices[0], table, notes,
    )  # fmt: skip


def check_share(value: float, what: str, *, ends: bool = False) -> None:
    if not (0 <= value <= 1 if ends else 0 < value < 1):
        between = "from 0 to 1" if ends else "between 0 and 1"
        raise TaxbenchError(f"The {what} must be {between}, and {value:g} is not.\nGive 10% as 0.1.")


def percent(share: float) -> str:
    return f"{share * 100:.6g}%"


def _row(choice: Choice, curve: Curve, chooser: Chooser, cost: Cost | None) -> dict[str, object]:
    run, customary = choice.run, chooser.judge(curve.customary)
    remarks = {"no scores": not run.score, "derived": run.derived_from, "GPU": cost and cost.gpu}
    return {
        "classifier": run.classifier,
        "reaches": choice.reaches,
        "score": run.score,
        "threshold": choice.threshold,
        "held_out_error": choice.held_out.error,
        "named": choice.held_out.named,
        "least_error": choice.least_error,
        "customary_threshold": curve.customary_threshold,
        "customary_error": customary.error,
        "customary_named": customary.named,
        **{name: getattr(cost, name, None) for name in ("wall_seconds", "cores", "peak_rss_bytes")},
        "note": ", ".join(remark for remark, holds in remarks.items() if holds) or None,
    }


def _notes(
    choices: Sequence[Choice], chooser: Chooser, max_error: float, left_out: Sequence[str]
) -> list[str]:
    best, notes = choices[0], []
    if not best.reaches and 1 > (floor := chooser.floor()) > max_error:
        notes.append(
            f"There are also too few taxa to support the claim: even with no wrong name, "
            f"these genera could show only an error under {floor:.1%}."
        )
    if not best.reaches and best.held_out.error is not None and best.held_out.error <= max_error:
        notes.append(
            "It may be within the target, but that is not shown. A lower --confidence asks for less proof."
        )
    if best.reaches and (best.held_out.error or 0) > max_error:
        notes.append("That is over the target. The held-out genera are a sample too: try other seeds.")
    if names := [each.run.classifier for each in choices if not each.run.score]:
        notes.append(f"No scores to set a threshold on, so judged as they are: {', '.join(sorted(names))}.")
    if any(each.run.derived_from for each in choices):
        notes.append("The costs of derived runs are estimates.")
    if left_out:
        notes.append(f"Left out, as not measured within the limits: {', '.join(left_out)}.")
    return notes


def _none_allowed(measured: dict[str, list[Cost]]) -> str:
    costs = [(cost, name) for name, each in measured.items() for cost in each]
    if not costs:
        return "No run here has a measured cost.\nLeave out the limits, or submit traces with --trace."
    fastest, name = min(costs, key=lambda each: each[0].wall_seconds)
    message = f"No run is within these limits. The fastest is {name}, at {fastest.wall_seconds:,g} s"
    if sizes := [(cost.peak_rss_bytes, name) for cost, name in costs if cost.peak_rss_bytes]:
        message += f", and the smallest is {min(sizes)[1]}, at {min(sizes)[0] / 2**20:,.0f} MiB"
    return f"{message}.\nRaise the limits."
