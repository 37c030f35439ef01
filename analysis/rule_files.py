"""Reading saved and hand-written rules."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel, FiniteFloat

from taxbench.analysis.conditions import Condition
from taxbench.analysis.rule_set import RuleSet
from taxbench.common.errors import InputError, TaxbenchError
from taxbench.common.paths import PathLike
from taxbench.ingest.predictions.options import VotingOptions
from taxbench.ingest.text.source import Source
from taxbench.ingest.text.toml import read_record
from taxbench.taxonomy.ranks import rank_name

ADVICE = 'A rules file is TOML, with a table [keep] and lines such as: genus = "confidence >= 0.8"'


class TwoStepRules(BaseModel, extra="forbid"):
    rank: str
    when: str
    second_threshold: str = "always"
    second_when: str = "always"
    second_read: VotingOptions = VotingOptions()
    first_made_for: dict[str, Any] = {}
    second_made_for: dict[str, Any] = {}


class RuleFile(BaseModel, extra="forbid"):
    about: dict[str, Any] = {}
    read: VotingOptions = VotingOptions()
    two_step: TwoStepRules | None = None
    keep: dict[str, str] = {}
    discard: dict[str, str] = {}
    calibration: dict[
        str, dict[Literal["intercept", "confidence", "identity", "consensus"], FiniteFloat]
    ] = {}


def read_rules(file: PathLike) -> RuleSet:
    source = Source(file)
    found = read_record(source, RuleFile, ADVICE)
    try:
        keep = stated_rules(found.keep, found.discard)
    except TaxbenchError as error:
        raise InputError(source.name, None, str(error)) from None
    if not keep:
        raise source.error(None, "it has no rules.", ADVICE)
    calibration = {rank_name(rank): {"intercept": 0.0} | terms for rank, terms in found.calibration.items()}
    two_step = found.two_step.model_dump(exclude_none=True) if found.two_step else {}
    return RuleSet(keep, calibration, found.read.voting(), two_step, found.about, [file])


def stated_rules(keep: Mapping[str, str], discard: Mapping[str, str]) -> dict[str, Condition]:
    """One condition for each rank: a name must meet its `keep`, and not its `discard`."""
    stated = [(rank, Condition(text)) for rank, text in keep.items()]
    stated += [(rank, Condition(text).negated()) for rank, text in discard.items()]
    rules: dict[str, Condition] = {}
    for rank, condition in stated:
        before = rules.get(rank := rank_name(rank))
        rules[rank] = Condition(f"({before}) and ({condition})") if before else condition
    return rules
