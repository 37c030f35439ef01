"""Rows as text: a table to read, TSV or JSON for programs, CSV for spreadsheets."""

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
    elif output == "json":
        records = (dict(zip(columns, map(_finite, row), strict=True)) for row in rows)
        file.write(
            "[" + ",\n ".join(json.dumps(each, default=_json, ensure_ascii=False) for each in records) + "]\n"
        )
    else:
        writer = csv.writer(file, delimiter="\t" if output == "tsv" else ",", lineterminator="\n")
        writer.writerow(columns)
        writer.writerows(rows if output == "tsv" else (map(_as_text, row) for row in rows))


def _as_text(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula; an apostrophe keeps it text."""
    return f"'{value}" if isinstance(value, str) and value.startswith(FORMULA_STARTS) else value


def _finite(value: Any) -> Any:
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _json(value: Any) -> Any:
    return float(value) if hasattr(value, "__float__") else str(value)


def _write_aligned(columns: Sequence[str], rows: Rows, file: TextIO) -> None:
    from tabulate import tabulate

    rows = list(rows)
    values = list(zip(*rows, strict=True))
    cells = zip(*map(_cells, values), strict=True)
    align = ["right" if any(type(value) in (int, float) for value in column) else "left" for column in values]
    print(tabulate(cells, columns, disable_numparse=True, colalign=align or None), file=file)


def _cells(column: Sequence[Any]) -> list[str]:
    shares = all(abs(value) <= 1 for value in column if isinstance(value, float))
    return [
        format(value, ".4f" if shares else ".8g") if isinstance(value, float) else _text(value)
        for value in column
    ]


def _text(value: Any) -> str:
    # Control characters in a name must not reach the terminal.
    return (
        ""
        if value is None
        else "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in str(value))
    )
