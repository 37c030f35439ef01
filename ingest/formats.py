"""Choosing the reader for a file, by name or from its content."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points
from typing import Generic, Literal, TypeVar

from taxbench.common.errors import TaxbenchError
from taxbench.ingest.text.source import Source

Reader = TypeVar("Reader", bound=Callable)
Kind = Literal["predictions", "references", "traces"]


@dataclass(frozen=True)
class Format(Generic[Reader]):
    """A kind of file. A `generic` one is recognised only when no particular one is.

    The page of formats shows `description`, the `command` that writes such a file, and `details` in Markdown.
    """

    name: str
    description: str
    fits: Callable[[Source], bool]
    read: Reader
    command: str = ""
    generic: bool = False
    details: str = ""
    aliases: tuple[str, ...] = ()
    # For a format whose files may fit another too: whether the file has a mark that settles it.
    typical: Callable[[Source], bool] | None = None


def with_plugins(kind: Kind, built_in: Sequence[Format[Reader]]) -> list[Format[Reader]]:
    """The formats given, then those that installed packages list under the entry point `taxbench.<kind>`."""
    return [*built_in, *_plugins(kind, tuple(each.name for each in built_in))]


@cache
def _plugins(kind: Kind, taken: tuple[str, ...]) -> list[Format]:
    formats: list[Format] = []
    for point in entry_points(group=f"taxbench.{kind}"):
        try:
            loaded = point.load()
            if not isinstance(loaded, Format):
                raise TypeError("it is not a Format")
            if loaded.name in (*taken, *(each.name for each in formats)):
                raise ValueError(f'the name "{loaded.name}" is taken')
            formats.append(loaded)
        except Exception as error:  # One broken package must not stop every other file from being read.
            logging.getLogger("taxbench").warning(f"The reader {point.value} is left out: {error}.")
    return formats


def choose(formats: Sequence[Format[Reader]], source: Source, name: str | None) -> Format[Reader]:
    names = ", ".join(each.name for each in formats)
    named = next(
        (each for each in formats if name and name.lower() in (each.name.lower(), *each.aliases)), None
    )
    if name and not named:
        raise TaxbenchError(f'There is no format "{name}". The formats are: {names}.')
    if named and named.fits(source):
        return named
    fitting = [each for each in formats if each.fits(source) and (not each.typical or each.typical(source))]
    best = (
        [each for each in fitting if each.typical]
        or [each for each in fitting if not each.generic]
        or fitting
    )
    line = source.head[0][0]
    if named:
        advice = f"It looks like {best[0].name}." if best else f"Expected: {named.description}"
        raise source.error(line, f'the file is not in the format "{named.name}".', advice)
    if not best:
        raise source.error(line, "the format is not recognised.", f"The formats are: {names}.")
    if len(best) > 1:
        cause = f"the file fits more than one format: {' and '.join(each.name for each in best)}."
        raise source.error(line, cause, "Choose one with --format.")
    return best[0]
