"""What every trace reader gives."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from taxbench.ingest.formats import Format
from taxbench.ingest.text.source import Source

Stage = Literal["train", "classify"]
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
