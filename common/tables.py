"""Rows as text: a table to read, Markdown, TSV or JSON for programs, CSV for spreadsheets."""

import csv
import json
import math
from collections.abc import Iterable, Sequence
from typing import Any, TextIO

Rows = Iterable[Sequence[Any]]
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_table(columns: Sequence[str], rows: Rows, output: str, file: TextIO) -> None:
    if output == "table":
        _write_aligned(columns, rows, file)
    elif output == "markdown":
        for cells in (columns, ["---"] * len(columns), *rows):
            print("|", " | ".join(map(_text, cells)), "|", file=file)
    elif output == "json":
        records = (dict(zip(columns, map(_finite, row), strict=True)) for row in rows)
        file.write(
            "[" + ",\n ".join(json.dumps(each, default=_json, ensure_ascii=False) for each in records) + "]\n"
        )
    else:
        writer = csv.writer(file, delimiter="\t" if output == "tsv" else ",", lineterminator="\n")
        writer.writerow(columns)
        writer.writerows(rows if output == "tsv" else map(_as_text, rows))


def _as_text(row: Sequence[Any]) -> list[Any]:
    """A spreadsheet would run text that starts like a formula; an apostrophe keeps it text."""
    return [f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell for cell in row]


def _finite(value: Any) -> Any:
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _json(value: Any) -> Any:
    return float(value) if hasattr(value, "__float__") else str(value)


def _write_aligned(columns: Sequence[str], rows: Rows, file: TextIO) -> None:
    values = list(zip(*rows, strict=True)) or [()] * len(columns)
    for line in zip(*map(_aligned, columns, values), strict=True):
        print("  ".join(line).rstrip(), file=file)


def _aligned(heading: str, column: Sequence[Any]) -> list[str]:
    """A column's lines, all of one width, with numbers to the right."""
    digits = ".4f" if all(abs(value) <= 1 for value in column if isinstance(value, float)) else ".8g"
    cells = [format(value, digits) if isinstance(value, float) else _text(value) for value in column]
    width = max(len(line) for cell in [heading, *cells] for line in cell.split("\n"))
    pad = str.rjust if any(type(value) in (int, float) for value in column) else str.ljust
    return [pad(cell, width) for cell in (_text(heading), "-" * width, *cells)]


def _text(value: Any) -> str:
    text = "" if value is None else str(value)
    # Control characters in a name must not reach the terminal.
    return (
        text
        if text.isprintable()
        else "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)
    )
