"""The tables of an export, as columns and as lineages."""

from pathlib import Path

import numpy as np
import pandas as pd

from taxbench.common.errors import InputError
from taxbench.ingest.predictions.common import categorical
from taxbench.ingest.references.library import Library
from taxbench.ingest.tables import Header, Table, head_cells, split_rows
from taxbench.ingest.text.source import Source

ADVICE = "Export it again: these files are not for editing."


def header_of(source: Source) -> Header:
    return Header(source.head[0][0], "\t", head_cells(source)[0])


def read_columns(file: Path, texts: list[str], numbers: list[str]) -> pd.DataFrame:
    header = header_of(source := Source(file))
    rows = Table(source, header, rows=split_rows(source, quoted=True)).rows
    if missing := [name for name in (*texts, *numbers) if name not in header.names]:
        raise source.error(header.line, f'the table has no column "{missing[0]}".', ADVICE)
    cells = pd.DataFrame({name: rows.column(header.names.index(name)).replace("", None) for name in texts})
    return cells.assign(**{name: rows.numbers(header.names.index(name), name) for name in numbers})


def read_lineages(file: Path, ranks: list[str], texts: list[str], numbers: list[str]) -> Library:
    """The names stay as they were stored, whatever a reader would now make of them."""
    headings = ["rank_" + rank.replace('"', "") for rank in ranks]
    table = read_columns(file, ["id", *headings, "placeholders", *texts], numbers)
    refuse_rows(file, np.array([table.empty]), "the table has no rows.")
    refuse_rows(file, table["id"].isna() | table["id"].duplicated(), "the ID is missing or repeated.")
    names = pd.DataFrame(
        {rank: categorical(table.pop(name)) for rank, name in zip(ranks, headings, strict=True)}
    )
    return Library(str(file), table.assign(line=table.index + 2), names, table[[]])


def listed_numbers(library: Library, column: str) -> pd.Series:
    """The numbers that a column lists, indexed by their row."""
    cells = library.records[column]
    refuse_rows(
        library.file, cells.notna() & ~cells.str.fullmatch(r"\d{1,6}(,\d{1,6})*"), "expected numbers."
    )
    return cells.dropna().str.split(",").explode().astype(int)


def refuse_rows(file: Path | str, bad: np.ndarray | pd.Series, cause: str) -> None:
    if bad.any():
        raise InputError(file, int(bad.argmax()) + 2, cause, ADVICE)
