"""What every trace reader gives."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeVar

from taxbench.ingest.formats import Format
from taxbench.ingest.tables import NO_NUMBER, Table
from taxbench.ingest.text.source import Source

Stage = Literal["train", "classify"]
Value = TypeVar("Value")
TOO_LARGE = 2**31  # for milliseconds, percent, cores or MiB
NUMBER = r"\d{1,15}(?:\.\d+)?"
CLOCK = rf"(?:\d+-)?(?:\d+:){{1,2}}{NUMBER}"


@dataclass(frozen=True)
class Measurement:
    """What one command used, and on which allocation."""

    stage: Stage
    command: str
    wall_seconds: float
    cpu_percent: float | None = None
    peak_rss_bytes: int | None = None
    cores: int | None = None
    gpu: bool = False
    hardware: str | None = None


@dataclass(frozen=True)
class FailedCommand(Measurement):
    """A command that failed, was killed or has not ended. What it used is no cost of the run."""

    cause: str = ""


# A reader gives every command as classifying; `read_traces` settles the stages.
TraceFormat = Format[Callable[[Source], list[Measurement]]]


def clock_seconds(text: str) -> float:
    """Seconds from `m:ss.cc`, `h:mm:ss` or `d-hh:mm:ss`."""
    days, _, clock = text.rpartition("-")
    seconds = sum(float(part) * 60**power for power, part in enumerate(reversed(clock.split(":"))))
    return round(int(days or 0) * 86_400 + seconds, 3)


def size_bytes(text: str) -> int:
    """Bytes from `359.9 MB`, `231092K` or a plain number. Units are powers of 1024."""
    found = re.fullmatch(rf"({NUMBER}) ?([KMGTP]?)(?:i?B)?", text.replace(",", "."), re.IGNORECASE)
    if not found:
        raise ValueError(text)
    size = round(float(found[1]) * 1024 ** " KMGTP".index(found[2].upper() or " "))
    if size >> 20 >= TOO_LARGE:
        raise ValueError(text)
    return size


def number(text: str) -> float:
    value = float(text.removesuffix("%").replace(",", "."))
    if not 0 <= value < TOO_LARGE:
        raise ValueError(text)
    return value


def count(text: str) -> int:
    return round(number(text))


def texts(table: Table, *keys: str) -> list[str]:
    """For each row, the first of its cells in these columns that has a value."""
    columns = [table.column(key).tolist() for key in keys if key in table.keys] or [[""] * len(table.rows)]
    filled = ((cell for cell in row if cell.lower() not in NO_NUMBER) for row in zip(*columns, strict=True))
    return [" ".join(next(cells, "").split()) for cells in filled]


def values(table: Table, parse: Callable[[str], Value], *keys: str) -> list[Value | None]:
    """As `texts`, parsed."""
    found = []
    for line, text in zip(table.rows.lines, texts(table, *keys), strict=True):
        try:
            found.append(parse(text) if text else None)
        except (ValueError, OverflowError) as error:
            raise table.source.error(
                line, f'"{text}" is not a value for {keys[0]}.', "Correct it."
            ) from error
    return found


def elapsed(table: Table, row: int, seconds: float | None) -> float:
    if seconds is None:
        raise table.source.error(table.rows.lines[row], "the row has no elapsed time.", "Remove the row.")
    return seconds
