"""Numbers and the registry's terms, as the site writes them."""

import json
from collections.abc import Callable, Sequence
from typing import Any

from taxbench.common.wording import counted
from taxbench.sequences.alphabets import ALPHABETS

FEW_QUERIES = 30  # a share of fewer is marked
NONE = "–"

SETTINGS = {"AR": "As recommended (AR)", "FP": "Forced (FP)", "MP": "May abstain (MP)"}
# The partitions, by whole lineage and by one rank.
QUERIES = {"all": "All queries", "observed_everywhere": "Known queries", "novel_anywhere": "Novel queries"}
# What can become of a query at a rank, from right to wrong.
ANSWERS = {
    "right_names": "right name",
    "rightly_unnamed": "rightly unnamed",
    "wrongly_unnamed": "wrongly unnamed",
    "wrong_names": "wrong name",
}
TAXA = {"observed_taxa": "Known at this rank", "novel_taxa": "First novel at this rank"}


def percent(share: float | None, decimals: int = 1) -> str:
    if share is None:
        return NONE
    # Rounding must not turn "nearly all" into "all", nor "a few" into "none".
    step = 10**-decimals
    if 0 < share * 100 < step / 2:
        return f"<{step:.{decimals}f}%"
    if 100 - step / 2 <= share * 100 < 100:
        return f">{100 - step:.{decimals}f}%"
    return f"{share:.{decimals}%}"


def decimals(value: float | None) -> str:
    return NONE if value is None else f"{value:.2f}"


def ratio(value: float | None) -> str:
    return NONE if value is None else f"{value:.2f}×"


def interval(low: float | None, high: float | None) -> str:
    return "" if low is None or high is None else f"{low * 100:.1f}–{high * 100:.1f}"


def sortable(value: float | None) -> str:
    """A number for a script or a stylesheet to read."""
    return "" if value is None else f"{value:.9g}"


def untrusted(rank: str) -> str:
    return f"This rank, {rank}, cannot be trusted."


def count(number: float | None) -> str:
    return NONE if number is None else f"{number:,.0f}"


def duration(seconds: float | None) -> str:
    return _scaled(seconds, [(86400, "d"), (3600, "h"), (60, "min"), (1, "s")])


def size(number: float | None) -> str:
    return _scaled(number, [(10**9, "GB"), (10**6, "MB"), (10**3, "kB"), (1, "B")])


def _scaled(value: float | None, units: list[tuple[int, str]]) -> str:
    if value is None:
        return NONE
    factor, unit = next((each for each in units if value >= each[0]), units[-1])
    value /= factor
    return f"{value:.0f}\xa0{unit}" if value >= 9.95 else f"{value:.2g}\xa0{unit}"


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def some(words: Sequence[str], most: int) -> str:
    """As `listed`, with those past `most` only counted."""
    return listed(words if len(words) <= most + 1 else [*words[:most], f"{len(words) - most:,} more"])


def read_set(reads: str, alphabet: str) -> str:
    return f"{reads} reads" + ("" if alphabet == "nt" else f", {ALPHABETS[alphabet]}")


def allocation(cores: int | None, gpu: bool) -> str:
    return (counted(cores, "core") if cores else "an unrecorded number of cores") + (
        " and a GPU" if gpu else ""
    )


def settings(text: str | None) -> str:
    """Parameters as words, whether they were stored as JSON or typed."""
    try:
        found = json.loads(text or "")
    except ValueError:
        return text or ""
    return _words(found) if isinstance(found, dict | list) else text or ""


def _words(value: Any) -> str:
    if isinstance(value, dict):
        given = {key.replace("_", " "): each for key, each in value.items() if each not in (None, {}, [])}
        return "; ".join(
            f"{key}: ({_words(each)})" if isinstance(each, dict) else f"{key}: {_words(each)}"
            for key, each in given.items()
        )
    if isinstance(value, list):
        return ", ".join(map(_words, value))
    return f"{value:.4g}" if isinstance(value, float) else str(value)


FILTERS: dict[str, Callable] = {
    each.__name__: each for each in (percent, count, duration, size, listed, some, sortable)
} | {"plural": counted}
