"""Which classifier and which threshold, for a rank and a tolerated error."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import pandas as pd
from duckdb import DuckDBPyConnection

from taxbench.analysis.answers import Answers, RunFacts, load_answers, load_queries, load_runs
from taxbench.analysis.conditions import Condition
from taxbench.analysis.costs import Cost, Limits, load_costs
from taxbench.analysis.rule_set import RuleSet
from taxbench.analysis.thresholds import Choice, Chooser, Curve, GenusSplit
from taxbench.common.errors import TaxbenchError
from taxbench.common.paths import PathLike, registry_path
from taxbench.common.printable import Printable
from taxbench.registry.database import reading
from taxbench.registry.lookup import ReadSetKey, find_read_set, one_of

CONFIDENCE = 0.95
OVER_TARGET = (
    "That is over the target. The held-out genera are a sample too: "
    "before you rely on this rule, try others with taxbench recommend --seed."
)
# A terminal has room for these columns.
SHOWN = [
    "classifier", "reaches", "threshold", "held_out_error", "named", "least_error", "wall_seconds", "cores",
    "peak_rss_bytes", "note",
]  # fmt: skip


@dataclass
class Recommendation(Printable):
    """`table` has a row per run, best first. Its errors and shares named are those of the held-out genera.

    `choice` is the best run, or the one picked. Unless it `reaches` the tolerated error it is no rule to use,
    and `lowest_rank` is the lowest at which there is one.
    """

    tables = ("shown",)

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
    lowest_rank: str | None
    picked: bool
    db: PathLike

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

    @property
    def shown(self) -> pd.DataFrame:
        """The table for reading. A run that cannot keep the error has no threshold to offer."""
        table = self.table.assign(threshold=self.table["threshold"].map("{:.10g}".format, na_action="ignore"))
        table.loc[~table["reaches"], ["threshold", "held_out_error", "named"]] = None
        return table[SHOWN]

    def __str__(self) -> str:
        within = f", within {self.clade}" if self.clade else ""
        novel = (
            "" if self.novel_share is None else f", if {percent(self.novel_share)} of the queries are novel"
        )
        question = (
            f"{self.read_set}{within}: at most {percent(self.max_error)} of {self.rank} names wrong, "
            f"with {percent(self.confidence)} confidence{novel}."
        )
        return "\n".join([question, *(self._answer() if self.reaches else self._no_answer()), *self.notes])

    def _answer(self) -> list[str]:
        error, named = self.choice.held_out
        rule = "as it is" if self.threshold is None else f"with {self.condition}"
        wrong = "" if error is None else f", and {error:.1%} of those names are wrong"
        return [
            f"{'Your' if self.picked else 'Best'} choice: {self.classifier} {rule}.",
            f"Chosen on {self.genera[0]:,} genera. On the other {self.genera[1]:,}, "
            f"{self.classifier} names {named:.1%} of the queries{wrong}.",
        ]

    def _no_answer(self) -> list[str]:
        verdict = "No classifier reaches this: no rule keeps within that error."
        if self.picked:
            verdict = f"No rule for {self.classifier} reaches this."
        instead = "No rule does so at any other rank either."
        if self.lowest_rank:
            instead = f"The lowest rank at which a rule does is {self.lowest_rank}."
        return [verdict, instead]

    def rule_set(self) -> RuleSet:
        if not self.reaches:
            instead = (
                f"Ask for {self.lowest_rank} with --rank, or tolerate" if self.lowest_rank else "Tolerate"
            )
            raise TaxbenchError(
                f"Nothing was saved, because no rule keeps within this error.\n"
                f"{instead} more with --max-error."
            )
        error, named = self.choice.held_out
        asked = ("max_error", "confidence", "novel_share", "clade", "seed")
        return RuleSet({self.rank: self.condition}, inputs=[self.db]).made_for(
            self.read_set,
            self.choice.run,
            **{name: getattr(self, name) for name in asked},
            held_out_error=error and round(error, 4),
            held_out_named=round(named, 4),
        )

    def save(self, file: PathLike, *, overwrite: bool = False) -> None:
        """Write the choice as a file for `apply`."""
        self.rule_set().save(file, overwrite=overwrite)


def recommend(
    *,
    benchmark: str,
    rank: str | None = None,
    max_error: float,
    confidence: float = CONFIDENCE,
    novel_share: float | None = None,
    clade: str | None = None,
    classifiers: str | Sequence[str] = (),
    pick: str | None = None,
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
    with `max_memory` in bytes. `seed` picks the genera that are held out. `pick` answers with that
    classifier's rule from the same comparison, in place of the best.
    """
    check_share(max_error, "error rate")
    check_share(confidence, "confidence")
    if novel_share is not None:
        check_share(novel_share, "novel share", ends=True)
    names = [classifiers] if isinstance(classifiers, str) else classifiers
    with reading(db) as connection:
        read_set = find_read_set(connection, benchmark, reads, alphabet)
        queries = load_queries(connection, read_set, clade)
        split = GenusSplit(queries, read_set.ranks.index(read_set.rank(rank)), queries.held_out(seed)).check()
        runs = load_runs(connection, read_set, names)
        if len(names) == 1:
            runs[0].scored()
        costs = _costs_within(connection, read_set, runs, Limits(max_seconds, max_memory, max_cores))
        allowed = [run for run in runs if run.classifier in costs]
        wanted = [one_of(pick, list(costs), "classifier in this comparison")] if pick else list(costs)
        chooser = Chooser(split, novel_share, confidence, len(allowed))
        curves = [split.curve(each) for each in load_answers(connection, queries, allowed)]
        choices = [(chooser.choose(curve, [max_error])[0], curve) for curve in curves]
        choices.sort(key=lambda pair: pair[0].merit)
        choice = next(each for each, _ in choices if each.run.classifier in wanted)
        lowest_rank: str | None = split.rank
        if not choice.reaches:
            answers = load_answers(connection, queries, [run for run in allowed if run.classifier in wanted])
            lowest_rank = _lowest_rank(chooser, answers, max_error)
    rows = [_row(each, curve, chooser, costs[each.run.classifier]) for each, curve in choices]
    table = pd.DataFrame(rows).astype({"cores": "Int64", "peak_rss_bytes": "Int64"})
    table.insert(1, "best", table["reaches"] & (table.index == 0))
    notes = _notes(choice, chooser, max_error) + _notes_on_runs(runs, allowed)
    return Recommendation(
        read_set, split.rank, max_error, confidence, novel_share, clade, seed, split.genera,
        queries.id[split.held_out].tolist(), choice, table, notes, lowest_rank, bool(pick), registry_path(db),
    )  # fmt: skip


def _costs_within(
    connection: DuckDBPyConnection, read_set: ReadSetKey, runs: Sequence[RunFacts], limits: Limits
) -> dict[str, Cost | None]:
    """The smallest allocation of each run that is within the limits. With no limits, it need have none."""
    if not runs:
        raise TaxbenchError(f"{read_set} has no runs.\nAdd some with `taxbench submit` or `taxbench run`.")
    measured = load_costs(connection, read_set)
    costs = {run.classifier: limits.smallest(measured[run.classifier]) for run in runs}
    if allowed := {name: cost for name, cost in costs.items() if cost or limits == Limits()}:
        return allowed
    raise TaxbenchError(_none_allowed({name: measured[name] for name in costs}))


def _lowest_rank(asked: Chooser, answers: Iterable[Answers], max_error: float) -> str | None:
    """The lowest rank at which one of these runs keeps within the error."""
    ranks, choosers = asked.split.queries.read_set.ranks, []
    for depth in reversed(range(len(ranks))):
        with suppress(TaxbenchError):  # A rank with too few taxa has no rule.
            choosers.append(asked.at_depth(depth))
    depth = -1
    for run in answers:
        lower = (each for each in choosers if each.split.depth > depth)
        reaching = (each for each in lower if each.choose(each.split.curve(run), [max_error])[0].reaches)
        depth = next((each.split.depth for each in reaching), depth)
    return ranks[depth] if depth >= 0 else None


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


def _notes(choice: Choice, chooser: Chooser, max_error: float) -> list[str]:
    error = choice.held_out.error
    if choice.reaches:
        return [OVER_TARGET] if error is not None and error > max_error else []
    notes = []
    if 1 > (floor := chooser.floor()) > max_error:
        notes.append(
            f"There are too few taxa to support the claim: even with no wrong name, "
            f"these genera could show only an error under {floor:.1%}."
        )
    if error is not None and error <= max_error:
        notes.append(
            "One may be within the target, but that is not shown. A lower --confidence asks for less proof."
        )
    return notes


def _notes_on_runs(runs: Sequence[RunFacts], allowed: Sequence[RunFacts]) -> list[str]:
    notes = []
    if names := [run.classifier for run in allowed if not run.score]:
        notes.append(f"No scores to set a threshold on, so judged as they are: {', '.join(sorted(names))}.")
    if any(run.derived_from for run in allowed):
        notes.append("The costs of derived runs are estimates.")
    if names := [run.classifier for run in runs if run not in allowed]:
        notes.append(f"Left out, as not measured within the limits: {', '.join(names)}.")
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
