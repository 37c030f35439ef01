"""Telling whether a file is the output of the classifier that some rules were made for.

A threshold means something else on another classifier's scores, so its promise does not carry over.
"""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from taxbench.analysis.conditions import Scores, describe_scores
from taxbench.classifiers.builtin import BUILTINS
from taxbench.common.errors import InputError
from taxbench.ingest.predictions import FORMATS
from taxbench.ingest.predictions.normalise import Predictions

# Any classifier's calls may come in these formats.
ANYONES = {"long", "wide", "lineage", "taxclass", "derived"}
BUILT_IN = "built-in"
TOOLS = {"blast6": "blast", "blast7": "blast", "protaxa": "protax", "gappa": "epa-ng"}
ENOUGH_SCORES = 20  # distinct ones, to show that whole percents are no coincidence


def refuse_other_classifier(calls: Predictions, made_for: Mapping[str, Any]) -> None:
    """Raise if the calls show another origin than the `classifier`, `format` and `scores` of `made_for`."""
    if (name := made_for.get("classifier")) and (difference := _difference(calls, str(name), made_for)):
        raise InputError(
            calls.file,
            None,
            f'the rules were made for "{name}", but {difference}.',
            "Their error holds for that classifier alone. Make rules for yours with `taxbench recommend "
            f'--classifier`.\nIf this is its output after all, add --classifier "{name}".',
        )


def _difference(calls: Predictions, name: str, made_for: Mapping[str, Any]) -> str | None:
    format = str(made_for.get("format", ""))
    expected = _tool_in(name) if format in {"", BUILT_IN, *ANYONES} else TOOLS.get(format, format)
    if calls.written_by and calls.written_by.casefold() in (expected, name.casefold()):
        return None
    # A built-in may have been run or submitted under any name.
    renamed = calls.written_by in BUILTINS and not expected and format in ("", BUILT_IN, "long")
    if calls.written_by and not renamed:
        return f'this is the output of "{calls.written_by}"'
    if calls.format in ANYONES:
        return _other_scores(calls.scores, made_for.get("scores"))
    found = TOOLS.get(calls.format, calls.format)
    # Hand-written rules and those of early releases record no format, and their name may tell nothing.
    ours = found == expected or not (expected or format)
    return None if ours else f"this is in the format {calls.format}"


def _tool_in(name: str) -> str | None:
    """The first known tool that a classifier's name mentions."""
    formats = (each.name for each in FORMATS if each.name not in ANYONES)
    tools = {*BUILTINS, *(TOOLS.get(each, each) for each in formats)}
    words = "|".join(map(re.escape, sorted(tools, key=len, reverse=True)))
    found = re.search(rf"(?<![a-z])(?:{words})(?![a-z])", name.lower())
    return found[0] if found else None


def _other_scores(scores: Scores, expected: str | None) -> str | None:
    found = describe_scores(scores)
    if not expected or found == expected:
        return None
    if found.startswith(expected) and len(np.unique(scores.get("confidence", []))) < ENOUGH_SCORES:
        return None
    return f"that gave {expected}, and this has {found}"
