"""Rules on a run's scores, from a tree or by hand, and what they do to its names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from taxbench.analysis.answers import HELD_OUT, load_queries
from taxbench.analysis.conditions import Condition
from taxbench.analysis.recommend import check_share
from taxbench.analysis.rule_files import read_rules, stated_rules
from taxbench.analysis.rule_set import BY_NAME, RuleSet, SavesRules
from taxbench.analysis.sample import Part, Sample, listed, load_sample
from taxbench.analysis.tree import Node, fit_tree
from taxbench.common.errors import TaxbenchError
from taxbench.common.paths import PathLike
from taxbench.registry.database import reading
from taxbench.registry.lookup import find_read_set

MAX_DEPTH = 4


@dataclass
class Rules(SavesRules):
    """`outcomes` counts right, wrong and unassigned by rank and group, before and after the rules."""

    tables = ("outcomes",)

    title: str
    trees: list[tuple[Part, Node]]
    outcomes: pd.DataFrame
    rule_set: RuleSet
    notes: list[str]

    def __str__(self) -> str:
        lines = [self.title]
        for part, tree in self.trees:
            lines += [f"{part.rank}, {part.group}:", *(_describe(*leaf) for leaf in tree.leaves())]
        if not self.trees:
            lines += [f"{rank}: keep if {condition}" for rank, condition in self.rule_set.keep.items()]
        return "\n".join(lines + self.notes)


def rules(
    *,
    benchmark: str,
    classifier: str,
    ranks: str | Sequence[str] = (),
    scores: str | Sequence[str] = (),
    depth: int = 3,
    leaf_error: float = 0.5,
    keep: Mapping[str, str] | None = None,
    discard: Mapping[str, str] | None = None,
    file: PathLike | None = None,
    group: str | None = None,
    reads: str | None = None,
    alphabet: str | None = None,
    seed: int = 0,
    db: PathLike | None = None,
) -> Rules:
    """Fit a classification tree for each rank and query group, or judge rules of your own.

    A tree keeps the leaves in which at most `leaf_error` of the names are wrong. Your own rules are
    conditions by rank in `keep` and `discard`, or a saved `file`.
    """
    by_hand = bool(keep or discard)
    if (by_hand and file) or ((by_hand or file) and (ranks or scores)):
        raise TaxbenchError(
            "Rules come from a tree, by hand or from a file, and not from two of them.\n"
            "--rank and --scores are for a tree, and --keep and --discard for rules by hand."
        )
    check_share(leaf_error, "error rate of a leaf", ends=True)
    if not 1 <= depth <= MAX_DEPTH:
        raise TaxbenchError(f"The depth of a tree must be from 1 to {MAX_DEPTH}.")
    sample = load_sample(benchmark, classifier, ranks, group, reads, alphabet, seed, db)
    title = f"{classifier} on {sample.queries.read_set}"
    if file or by_hand:
        return _judge(
            title, sample, read_rules(file) if file else RuleSet(stated_rules(keep or {}, discard or {}))
        )
    trees = [
        (part, fit_tree(part.fitted, part.held_out, depth, leaf_error))
        for part in sample.parts(listed(scores))
    ]
    fitted: dict[str, dict[str, Condition]] = {}
    for part, tree in trees:
        fitted.setdefault(part.group, {})[part.rank] = tree.condition()
    by_group = {name: RuleSet(conditions) for name, conditions in fitted.items()}
    outcomes = sample.before_and_after(by_group, sample.held_out)
    return Rules(title, trees, outcomes, sample.describe(by_group), [*sample.notes, sample.split_note()])


def _judge(title: str, sample: Sample, given: RuleSet) -> Rules:
    read_set, run = sample.queries.read_set, sample.answers.run
    for rank in given.keep:
        read_set.rank(rank)
    given.require(list(sample.answers.scores), f'"{run.classifier}"')
    judged, note = np.ones(len(sample.queries.id), bool), "Judged on all the queries."
    seed = given.about.get("seed")
    if given.about.get("benchmark") == read_set.benchmark and isinstance(seed, int):
        judged = _held_out(sample, given.about, seed)
        note = "Judged on the genera that were held out when these were fitted."
    elif seed is not None:
        note += " Any genera that these were fitted on flatter them."
    outcomes = sample.before_and_after(dict.fromkeys(sample.groups, given), judged)
    rule_set = replace(given, inputs=[sample.db, *given.inputs])
    if given.about.get("classifier") != run.classifier:
        rule_set.made_for(read_set, run)
    return Rules(title, [], outcomes, rule_set, [note])


def _held_out(sample: Sample, about: Mapping[str, Any], seed: int) -> np.ndarray:
    """The queries of the genera that saved rules were not fitted on."""
    if about.get("held_out") == BY_NAME:
        return sample.queries.held_out(seed)
    # Up to 0.2.0, rules were fitted on a shuffle of the genera of their own read set and clade.
    with reading(sample.db) as connection:
        read_set = find_read_set(connection, about["benchmark"], about.get("reads"), about.get("alphabet"))
        asked = load_queries(connection, read_set, about.get("clade"))
    genera = asked.genus.max(initial=-1) + 1
    held_out = (np.random.default_rng(seed).permutation(genera) < round(genera * HELD_OUT))[asked.genus]
    return pd.Index(sample.queries.id).isin(asked.id[held_out])


def _describe(condition: str, leaf: Node) -> str:
    rule = ("keep" if leaf.keep else "discard") + (" all" if condition == "always" else f" if {condition}")
    return f"  {rule}: {leaf.right:,} of {leaf.names:,} held-out names are right"
