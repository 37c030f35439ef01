"""One run's answers in two parts, for models of being right, and what a set of rules does to them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from taxbench.analysis.answers import Answers, Queries, load_answers, load_queries, load_runs
from taxbench.analysis.conditions import Scores, filled, pick
from taxbench.analysis.rule_set import RuleSet
from taxbench.analysis.thresholds import GenusSplit
from taxbench.common.errors import TaxbenchError
from taxbench.common.paths import PathLike, registry_path
from taxbench.registry.database import reading
from taxbench.registry.lookup import find_read_set, one_of

POOLED = "all"
LEAST_NAMES = 10


class Names(NamedTuple):
    """Names given at one rank: their scores, whether each is right, and its query's true genus."""

    scores: Scores
    right: np.ndarray
    genus: np.ndarray


class Part(NamedTuple):
    rank: str
    group: str
    fitted: Names
    held_out: Names


@dataclass
class Sample:
    """`groups` says which queries each query group has. The first is the one whose model is saved."""

    queries: Queries
    answers: Answers
    ranks: list[str]
    groups: dict[str, np.ndarray]
    seed: int
    db: PathLike
    notes: list[str] = field(default_factory=list)

    @cached_property
    def held_out(self) -> np.ndarray:
        return self.queries.held_out(self.seed)

    def parts(self, predictors: Sequence[str] = ()) -> Iterator[Part]:
        """The names of each rank and group, where there are enough to fit."""
        self.answers.run.scored()
        for score in predictors:
            one_of(score, list(self.answers.scores), f'score of "{self.answers.run.classifier}"')
        for rank in self.ranks:
            split = GenusSplit(self.queries, self.queries.read_set.ranks.index(rank), self.held_out).check()
            for group, members in self.groups.items():
                fitted, held_out = (
                    self._names(split.depth, members & part, predictors)
                    for part in (split.fitted, split.held_out)
                )
                if len(fitted.right) >= LEAST_NAMES:
                    yield Part(rank, group, fitted, held_out)
                elif group == next(iter(self.groups)):
                    raise TaxbenchError(
                        f'"{self.answers.run.classifier}" gives too few {rank} names to fit a model: '
                        f"{len(fitted.right)} in the fitted genera.\nChoose other ranks with --rank."
                    )
                else:
                    self.notes.append(f'The group "{group}" has too few {rank} names for a model of its own.')

    def before_and_after(self, rules: dict[str, RuleSet], judged: np.ndarray) -> pd.DataFrame:
        """Right, wrong and unassigned among the `judged` queries, under each group's rules."""
        ranks, answers, rows = self.queries.read_set.ranks, self.answers, []
        for group, rule_set in rules.items():
            stages = {
                "before": answers.named,
                "after": rule_set.sift(ranks, answers.named, answers.scores)[0],
            }
            for depth in [depth for depth, rank in enumerate(ranks) if rank in rule_set.keep]:
                chosen = judged & self.groups[group] & self.queries.scored(depth)
                for stage, named in stages.items():
                    right = answers.right[depth, chosen & named[depth]]
                    counts = chosen.sum(), right.sum(), (~right).sum(), chosen.sum() - len(right)
                    rows.append((depth, ranks[depth], group, stage, *counts))
        columns = ["depth", "rank", "query_group", "rules", "queries", "right", "wrong", "unassigned"]
        table = pd.DataFrame(rows, columns=columns).sort_values("depth", kind="stable", ignore_index=True)
        return table.drop(columns="depth").assign(error=table["wrong"] / (table["right"] + table["wrong"]))

    def describe(self, rules: dict[str, RuleSet]) -> RuleSet:
        """The first group's rules, with where they came from."""
        group = next(iter(self.groups))
        return replace(rules[group], inputs=[self.db]).made_for(
            self.queries.read_set, self.answers.run, query_group=group, seed=self.seed
        )

    def split_note(self) -> str:
        fitted, held_out = (self.queries.genera(part) for part in (~self.held_out, self.held_out))
        return f"Fitted on {fitted:,} genera, and judged on the other {held_out:,}."

    def _names(self, depth: int, chosen: np.ndarray, predictors: Sequence[str]) -> Names:
        rows = np.flatnonzero(chosen & self.answers.named[depth])
        scores = pick(self.answers.scores, (depth, rows))
        usual = ["confidence"] if self.answers.run.score == "confidence" else list(scores)
        used = {score: filled(scores, score) for score in predictors or usual}
        return Names(used, self.answers.right[depth, rows], self.queries.genus[rows])


def load_sample(
    benchmark: str,
    classifier: str,
    ranks: str | Sequence[str],
    group: str | None,
    reads: str | None,
    alphabet: str | None,
    seed: int,
    db: PathLike | None,
) -> Sample:
    with reading(db) as connection:
        read_set = find_read_set(connection, benchmark, reads, alphabet)
        queries = load_queries(connection, read_set)
        [answers] = load_answers(connection, queries, load_runs(connection, read_set, [classifier]))
    wanted = {read_set.rank(rank) for rank in listed(ranks)} or read_set.ranks[
        : queries.named_ranks.max(initial=0)
    ]
    names = sorted(set(queries.query_group) - {""})
    if group:
        groups = {group: queries.query_group == one_of(group, names, f"query group of {benchmark}")}
    else:
        groups = {POOLED: np.ones(len(queries.id), bool)}
        groups |= {f"group {name}" if name == POOLED else name: queries.query_group == name for name in names}
    return Sample(
        queries, answers, [rank for rank in read_set.ranks if rank in wanted], groups, seed, registry_path(db)
    )


def listed(names: str | Sequence[str]) -> list[str]:
    """Names as users give them: several texts, each of which may hold commas."""
    texts = [names] if isinstance(names, str) else names
    return [name.strip().lower() for text in texts for name in text.split(",") if name.strip()]
