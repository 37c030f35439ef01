"""Reading saved and hand-written rules."""

import re
import tomllib
from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, FiniteFloat, ValidationError

from taxbench.analysis.conditions import Condition
from taxbench.analysis.rule_set import RuleSet
from taxbench.ingest.ranks import rank_name
from taxbench.ingest.source import Source
from taxbench.registry.errors import InputError, TaxbenchError
from taxbench.registry.paths import PathLike

ADVICE = 'A rules file is TOML, with a table [keep] and lines such as: genus = "confidence >= 0.8"'


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Votes(Table):
    """How search hits become calls. A rules file is passed around, so it can name no other file."""

    method: str | None = None
    identities: str | list[float] | None = None
    max_hits: int | None = None
    near_best: float | None = None


class TwoStep(Table):
    rank: str
    when: str
    second_threshold: str = "always"
    second_when: str = "always"
    second_read: Votes = Votes()


class RuleFile(Table):
    about: dict[str, Any] = {}
    read: Votes = Votes()
    two_step: TwoStep | None = None
    keep: dict[str, str] = {}
    discard: dict[str, str] = {}
    calibration: dict[
        str, dict[Literal["intercept", "confidence", "identity", "consensus"], FiniteFloat]
    ] = {}


def read_rules(file: PathLike) -> RuleSet:
    source = Source(file)
    try:
        found = RuleFile.model_validate(tomllib.loads(source.path.read_text("utf-8")))
        keep = stated_rules(found.keep, found.discard)
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"line (\d+)", str(error))
        raise source.error(line and int(line[1]), f"this is not TOML: {error}.", ADVICE) from None
    except ValidationError as error:
        fault = error.errors()[0]
        raise source.error(
            None, f"{'.'.join(map(str, fault['loc']))}: {fault['msg'].lower()}.", ADVICE
        ) from None
    except TaxbenchError as error:
        raise InputError(source.name, None, str(error)) from None
    if not keep:
        raise source.error(None, "it has no rules.", ADVICE)
    calibration = {rank_name(rank): {"intercept": 0.0} | terms for rank, terms in found.calibration.items()}
    two_step = found.two_step.model_dump(exclude_none=True) if found.two_step else {}
    return RuleSet(keep, calibration, found.read.model_dump(exclude_none=True), two_step, found.about)


def stated_rules(keep: Mapping[str, str], discard: Mapping[str, str]) -> dict[str, Condition]:
    """One condition for each rank: a name must meet its `keep`, and not its `discard`."""
    stated = [(rank, Condition(text)) for rank, text in keep.items()]
    stated += [(rank, Condition(text).negated()) for rank, text in discard.items()]
    rules: dict[str, Condition] = {}
    for rank, condition in stated:
        before = rules.get(rank := rank_name(rank))
        rules[rank] = Condition(f"({before}) and ({condition})") if before else condition
    return rules
