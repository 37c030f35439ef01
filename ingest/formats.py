"""Choosing the reader for a file, by name or from its content."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from taxbench.ingest.source import Source
from taxbench.registry.errors import TaxbenchError

Reader = TypeVar("Reader", bound=Callable)


@dataclass(frozen=True)
class Format(Generic[Reader]):
    """A kind of file. A `generic` one is recognised only when no particular one is."""

    name: str
    description: str
    fits: Callable[[Source], bool]
    read: Reader
    command: str = ""
    generic: bool = False


def choose(formats: Sequence[Format[Reader]], source: Source, name: str | None) -> Format[Reader]:
    names = ", ".join(each.name for each in formats)
    fitting = [each for each in formats if each.fits(source)]
    line = source.head[0][0]
    if name:
        named = next((each for each in formats if each.name == name.lower()), None)
        if named is None:
            raise TaxbenchError(f'There is no format "{name}". The formats are: {names}.')
        if named not in fitting:
            advice = f"It looks like {fitting[0].name}." if fitting else f"Expected: {named.description}"
            raise source.error(line, f'the file is not in the format "{named.name}".', advice)
        return named
    best = [each for each in fitting if not each.generic] or fitting
    if not best:
        raise source.error(line, "the format is not recognised.", f"The formats are: {names}.")
    if len(best) > 1:
        cause = f"the file fits more than one format: {' and '.join(each.name for each in best)}."
        raise source.error(line, cause, "Choose one with --format.")
    return best[0]
