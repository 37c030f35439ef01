"""The rows of a trace that is a table."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from taxbench.ingest.tables import NO_NUMBER, Table
from taxbench.ingest.text.source import Source
from taxbench.ingest.traces.measurement import TOO_LARGE

Value = TypeVar("Value")


@dataclass
class Row:
    source: Source
    line: int
    cells: dict[str, str]

    def text(self, *keys: str) -> str:
        """The first of these cells that has a value."""
        for key in keys:
            if key in self.cells and self.cells[key].lower() not in NO_NUMBER:
                return " ".join(self.cells[key].split())
        return ""

    def value(self, parse: Callable[[str], Value], *keys: str) -> Value | None:
        if not (text := self.text(*keys)):
            return None
        try:
            return parse(text)
        except (ValueError, OverflowError) as error:
            raise self.source.error(
                self.line, f'"{text}" is not a value for {keys[0]}.', "Correct it."
            ) from error

    def seconds(self, parse: Callable[[str], float], *keys: str) -> float:
        if (seconds := self.value(parse, *keys)) is None:
            raise self.source.error(self.line, "the row has no elapsed time.", "Remove the row.")
        return seconds


def rows_of(table: Table) -> list[Row]:
    table.rows.refuse_cut_end()
    return [
        Row(
            table.source,
            line,
            dict(zip(table.keys, map(str.strip, cells), strict=False)),
        )
        for line, cells in zip(table.rows.lines.tolist(), table.rows.cells.to_pylist(), strict=True)
    ]


def count(text: str) -> int:
    return round(number(text))


def number(text: str) -> float:
    value = float(text.removesuffix("%").replace(",", "."))
    if not 0 <= value < TOO_LARGE:
        raise ValueError(text)
    return value
