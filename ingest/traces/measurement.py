"""What every trace reader gives."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Measurement:
    """What one command used, and on which allocation."""

    stage: Literal["train", "classify"]
    command: str
    wall_seconds: float
    cpu_percent: float | None = None
    peak_rss_bytes: int | None = None
    cores: int | None = None
    gpu: bool = False
    hardware: str | None = None


def clock_seconds(text: str) -> float:
    """Seconds from `m:ss.cc` or `h:mm:ss`."""
    return round(sum(float(part) * 60**power for power, part in enumerate(reversed(text.split(":")))), 3)
