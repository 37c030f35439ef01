"""The Choose page: `recommend` worked out beforehand for the usual questions, and the two-step trade-off."""

import shlex
from collections.abc import Iterator, Sequence
from typing import Any

from taxbench.analysis.answers import RunFacts, load_answers, load_queries, load_runs
from taxbench.analysis.costs import Cost, load_costs
from taxbench.analysis.recommend import CONFIDENCE, OVER_TARGET
from taxbench.analysis.rule_set import RuleSet
from taxbench.analysis.thresholds import Chooser, Curve, GenusSplit
from taxbench.common.errors import TaxbenchError
from taxbench.reports import choose_steps, wording
from taxbench.reports.site.caveats import caveats
from taxbench.reports.site.contents import Page, Site, SiteReadSet

MAX_ERRORS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3)
NOVEL_SHARES = (None, 0, 0.1, 0.25, 0.5, 0.75)


def pages(site: Site) -> Iterator[Page]:
    for benchmark in site.benchmarks:
        # A fitted threshold is one query's own score, and a share of few queries tells which were right.
        if not benchmark.scored_read_sets or benchmark.about.private_truth:
            continue
        found = [_ReadSetChoices(read_set) for read_set in benchmark.scored_read_sets]
        context = {
            "data": {
                "errors": MAX_ERRORS,
                "shares": NOVEL_SHARES,
                "readSets": [each.data(inline=each is found[0]) for each in found],
            },
            "confidence": CONFIDENCE,
            "over_target": OVER_TARGET,
            "runs": [
                [(name, caveats(each.read_set, name, forced=False)) for name in each.names] for each in found
            ],
            "figure": choose_steps.figure({each.read_set: each.steps for each in found}),
        }
        yield Page(
            f"{benchmark.folder}/choose",
            f"{benchmark.name}: choose a classifier and threshold",
            "choose.html",
            context,
            benchmark=benchmark,
            tab="Choose",
            summary=f"Which {benchmark.about.marker} classifier and cut-off, for a tolerated error.",
            scripts=("choose.js",),
            styles=("choose.css",),
        )


class _ReadSetChoices:
    """One read set, with each of its runs read once."""

    def __init__(self, read_set: SiteReadSet) -> None:
        connection = read_set.site.connection
        self.read_set, self.costs = read_set, load_costs(connection, read_set.lookup)
        self.runs = load_runs(connection, read_set.lookup)
        self.names = [run.classifier for run in self.runs]
        queries = load_queries(connection, read_set.lookup)
        held_out = queries.held_out(choose_steps.SEED)
        self.splits = [GenusSplit(queries, depth, held_out) for depth in range(len(read_set.ranks))]
        self.curves: list[list[Curve]] = [[] for _ in self.splits]
        self.steps = choose_steps.Candidates(self.splits[-1], self.runs, self.costs)
        for answers in load_answers(connection, queries, self.runs):
            self.steps.consider(answers)
            for split, curves in zip(self.splits, self.curves, strict=True):
                curves.append(split.curve(answers))

    def data(self, inline: bool) -> dict[str, Any]:
        """What the page's script needs. Unless `inline`, it loads the answers when they are asked for."""
        read_set = self.read_set
        ranks = [_rank(split, curves) for split, curves in zip(self.splits, self.curves, strict=True)]
        options = [
            "--benchmark",
            read_set.benchmark.name,
            "--reads",
            read_set.reads,
            "--alphabet",
            read_set.alphabet,
        ]
        return {
            "label": read_set.label,
            "view": read_set.view,
            "queries": read_set.about.queries,
            "options": shlex.join(options if read_set.benchmark.read_sets[1:] else options[:2]),
            "runs": [self._run(curve.run) for curve in self.curves[0]],
            **(
                {"ranks": ranks}
                if inline
                else {"path": read_set.site.data(f"{read_set.folder}/choose", ranks)}
            ),
        }

    def _run(self, run: RunFacts) -> dict[str, Any]:
        """`file` is the start of its rules file, which the page ends with the threshold."""
        file = RuleSet({}).made_for(self.read_set.lookup, run, seed=choose_steps.SEED).as_toml()
        names = {"name": run.classifier, "option": shlex.quote(run.classifier)}
        return (
            names | {"score": run.score, "file": file} | _cost(self.costs[run.classifier], run.derived_from)
        )


def _cost(costs: Sequence[Cost], estimated: object) -> dict[str, str]:
    if not costs:
        return {"time": wording.NONE, "on": "", "memory": wording.NONE}
    cost, about = costs[0], "≈\xa0" if estimated else ""
    allocation = wording.allocation(cost.cores, cost.gpu)
    return {
        "time": about + wording.duration(cost.wall_seconds),
        "on": f"estimated, {allocation}" if estimated else allocation,
        "memory": wording.size(cost.peak_rss_bytes),
    }


def _rank(split: GenusSplit, curves: list[Curve]) -> dict[str, Any]:
    rank = {"name": split.rank, "option": shlex.quote(split.rank)}
    try:
        split.check()
    except TaxbenchError as error:
        return rank | {"answers": [_problem(error)] * len(NOVEL_SHARES)}
    answers = [_answers(split, curves, share) for share in NOVEL_SHARES]
    return rank | {"genera": split.genera, "novel": round(split.novel_share, 4), "answers": answers}


def _answers(split: GenusSplit, curves: list[Curve], novel_share: float | None) -> dict[str, Any]:
    """Each run's least error and customary figures, and the runs in order for each tolerated error.

    A run that reaches the error is listed with its rule and held-out figures.
    """
    try:
        chooser = Chooser(split, novel_share, CONFIDENCE, len(curves))
    except TaxbenchError as error:
        return _problem(error)
    choices = [chooser.choose(curve, MAX_ERRORS) for curve in curves]
    runs = [
        [each[0].least_error, curve.customary_threshold, *_rounded(chooser.judge(curve.customary))]
        for each, curve in zip(choices, curves, strict=True)
    ]
    tables = [
        [
            [run, each.threshold, *_rounded(each.held_out)] if each.reaches else [run]
            for run, each in sorted(enumerate(column), key=lambda pair: pair[1].merit)
        ]
        for column in zip(*choices, strict=True)
    ]
    return {"floor": round(chooser.floor(), 4), "runs": runs, "tables": tables}


def _problem(error: TaxbenchError) -> dict[str, Any]:
    return {"problem": str(error).splitlines()[0]}


def _rounded(shares: Sequence[float | None]) -> list[float | None]:
    return [share and round(share, 4) for share in shares]
