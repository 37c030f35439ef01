"""Which names to keep: what a recommendation, a tree, a calibration and hand-written rules all become."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import tomli_w
from scipy.special import expit

from taxbench.analysis.answers import RunFacts
from taxbench.analysis.conditions import Condition, Scores, filled, pick
from taxbench.common.errors import TaxbenchError
from taxbench.common.outputs import Inputs, writing_file
from taxbench.common.paths import PathLike
from taxbench.common.printable import Printable
from taxbench.registry.lookup import ReadSetKey

Coefficients = dict[str, float]  # of the log odds: "intercept", and one for each score

TWO_STEP = ("rank", "when", "second_threshold", "second_when", "second_read")
MADE_FOR = ("first_made_for", "second_made_for")
MAX_BYTES = 1 << 20
BY_NAME = "by the names of genera"
HEADING = "# Which names to keep. Use it with: taxbench apply THIS_FILE CLASSIFIER_OUTPUT\n\n"


@dataclass
class RuleSet:
    """`keep` has a condition for some ranks. With a `calibration`, a condition can use `probability`."""

    keep: dict[str, Condition]
    calibration: dict[str, Coefficients] = field(default_factory=dict)
    read: dict[str, Any] = field(default_factory=dict)
    two_step: dict[str, Any] = field(default_factory=dict)
    about: dict[str, Any] = field(default_factory=dict)
    inputs: Inputs = ()  # the files that they were made from

    def made_for(self, read_set: ReadSetKey, run: RunFacts, **about: Any) -> "RuleSet":
        origin = {"benchmark": read_set.benchmark, "reads": read_set.reads, "alphabet": read_set.alphabet}
        self.about = (
            origin | {"classifier": run.classifier, "format": run.format, "scores": run.scores} | about
        )
        if "seed" in about:
            self.about["held_out"] = BY_NAME
        self.read = run.read
        self.two_step = {key: run.derived_from[key] for key in TWO_STEP if run.derived_from.get(key)}
        self.two_step |= dict(zip(MADE_FOR, run.parents, strict=False))
        return self

    def origin(self, step: int) -> dict[str, Any]:
        """What is known of the classifier whose output the rules take, at the first or second step."""
        if not self.two_step:
            return self.about
        names = str(self.about.get("classifier", "")).split(" then ")
        by_name = {"classifier": names[step]} if len(names) == 2 else {}
        return self.two_step.get(MADE_FOR[step]) or by_name

    def classifiers(self, default: str) -> set[str]:
        """The names, in any letter case, of the run that the rules were made for and of its steps."""
        origins = (self.about, self.origin(0), self.origin(1))
        return {str(each["classifier"]).casefold() for each in origins if "classifier" in each} or {
            default.casefold()
        }

    def require(self, scores: Sequence[str], owner: str) -> None:
        """Refuse calls that lack a score which the rules need."""
        for rank, condition in self.keep.items():
            if missing := self.calibration.get(rank, {}).keys() - {"intercept", *scores}:
                raise TaxbenchError(f"{owner} has no {min(missing)}, which the calibration needs.")
            condition.require([*scores, "probability"] if rank in self.calibration else scores, owner)

    def sift(self, ranks: Sequence[str], named: np.ndarray, scores: Scores) -> tuple[np.ndarray, Scores]:
        """Which names stay, and the scores with any `probability`. Each array has a row per rank.

        A name that fails its rank's rule goes, with the names below it. A rank with no rule follows the next
        rule below it, but keeps the ancestors of names that stay. Nothing stays below the lowest rule.
        """
        kept, probability = np.zeros_like(named), np.full(named.shape, np.nan if self.calibration else 0)
        rule, below = None, np.zeros(named.shape[1], bool)
        for depth in reversed(range(len(ranks))):
            if rule := ranks[depth] if ranks[depth] in self.keep else rule:
                at_rank = pick(scores, depth)
                if rule in self.calibration:
                    at_rank["probability"] = probability[depth] = predict(self.calibration[rule], at_rank)
                kept[depth] = named[depth] & self.keep[rule].holds(at_rank)
        for depth in range(len(ranks)):
            if ranks[depth] in self.keep:
                kept[depth + 1 :] &= kept[depth] | ~named[depth]
        for depth in reversed(range(len(ranks))):
            kept[depth] |= named[depth] & below
            below |= kept[depth]
        return kept, scores | ({"probability": probability} if self.calibration else {})

    def save(self, file: PathLike, *, overwrite: bool = False) -> None:
        """Write the rules, in place of nothing but earlier saved rules unless told to `overwrite`."""
        with writing_file(file, ours=_is_saved_rules, overwrite=overwrite, inputs=self.inputs) as draft:
            text = self.as_toml()
            draft.write_text(text + _seal(text.removeprefix(HEADING).encode()), "utf-8", newline="\n")

    def as_toml(self) -> str:
        tables = {
            "about": self.about,
            "read": self.read,
            "two_step": self.two_step,
            "keep": {rank: str(condition) for rank, condition in self.keep.items()},
            "calibration": self.calibration,
        }
        return HEADING + tomli_w.dumps({name: _given(table) for name, table in tables.items() if table})


def _is_saved_rules(file: Path) -> bool:
    """Whether a file is as `save` wrote it. Rules that someone has edited since are theirs."""
    with file.open("rb") as stream:
        heading, body = stream.read(len(HEADING)), stream.read(MAX_BYTES)
    return heading == HEADING.encode() and body.endswith(_seal(body.rpartition(b"\n# ")[0]).encode())


def _seal(body: bytes) -> str:
    return f"\n# Checksum, which tells an edited file: {zlib.crc32(body):08x}\n"


class SavesRules(Printable):
    """A result whose `rule_set` can be kept for `apply`."""

    rule_set: RuleSet

    def save(self, file: PathLike, *, overwrite: bool = False) -> None:
        """Write the rules as a file for `apply`."""
        self.rule_set.save(file, overwrite=overwrite)


def predict(coefficients: Coefficients, scores: Scores) -> np.ndarray:
    """The probability that each name is right."""
    slopes = {score: slope for score, slope in coefficients.items() if score != "intercept"}
    return expit(
        coefficients["intercept"] + sum(slope * filled(scores, each) for each, slope in slopes.items())
    )


def _given(table: dict[str, Any]) -> dict[str, Any]:
    """TOML has no null."""
    return {
        key: _given(each) if isinstance(each, dict) else each
        for key, each in table.items()
        if each is not None
    }
