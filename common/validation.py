"""Pydantic's faults in a user's words."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from taxbench.common.errors import TaxbenchError

Record = TypeVar("Record", bound=BaseModel)


class UnknownOption(TaxbenchError, TypeError):
    """A keyword argument that the function does not take."""


def from_keywords(kind: type[Record], keywords: Mapping[str, Any]) -> Record:
    """A function's keyword arguments as a checked record."""
    if unknown := keywords.keys() - kind.model_fields.keys():
        raise UnknownOption(f'There is no option "{min(unknown)}".')
    try:
        return kind.model_validate(keywords)
    except ValidationError as error:
        raise TaxbenchError(f"The option {causes(error, kind)[0]}") from None


def causes(error: ValidationError, kind: type[BaseModel], subject: str = "the file") -> list[str]:
    """One sentence for each key at fault. `subject` is what holds the keys."""
    # A key that takes text or a list fails once for each.
    faults = {_key(fault): fault for fault in reversed(error.errors())}
    return [_cause(key, fault, kind, subject) for key, fault in reversed(faults.items())]


def _key(fault: Mapping[str, Any]) -> str:
    """The dotted key at fault, with the items of a list counted from 1."""
    steps = [str(step + 1) if isinstance(step, int) else step for step in fault["loc"]]
    return re.sub(r"\.(?:str|(?:list|dict)\[.*)$", "", ".".join(steps))


def _cause(key: str, fault: Mapping[str, Any], kind: type[BaseModel], subject: str) -> str:
    if fault["type"] == "missing":
        return f'{subject} lacks the key "{key}".'
    if fault["type"] == "extra_forbidden":
        close = get_close_matches(key, kind.model_fields, 1, 0.75)
        return f'{subject} has no key "{key}".' + "".join(f' Is it "{each}"?' for each in close)
    message = fault["msg"].removeprefix("Value error, ").replace("Input", "it", 1).rstrip(".")
    return f"{key or subject}: {message}."
