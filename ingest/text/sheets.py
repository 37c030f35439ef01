"""A spreadsheet as tab-separated text."""

import csv
import io
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from taxbench.common.errors import InputError
from taxbench.ingest.text.limits import MAX_SHEET_BYTES, refuse_oversize


def sheet_text(path: Path) -> Iterator[bytes]:
    """The first visible sheet that holds a table, with a line for each of its rows."""
    with zipfile.ZipFile(path) as archive:
        size = sum(each.file_size for each in archive.infolist())
    refuse_oversize(path, size, path.stat().st_size, MAX_SHEET_BYTES)
    rows = _rows(path)
    while batch := list(islice(rows, 1000)):
        text = io.StringIO()
        csv.writer(text, delimiter="\t", lineterminator="\n").writerows(map(_cell, row) for row in batch)
        yield text.getvalue().encode()


def _rows(path: Path) -> Iterator[list]:
    try:
        with path.open("rb") as stream:
            book = CalamineWorkbook.from_filelike(stream)
        names = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
        filled = [sheet for sheet in sheets if sheet.start]
    except CalamineError as error:
        cause = f"the spreadsheet is damaged or too large ({error})."
        advice = "Remove stray cells far from the table, or save it as text."
        raise InputError(path, None, cause, advice) from error
    # A sheet of notes has one column.
    tables = [sheet for sheet in filled if sheet.width > 1] or filled
    return iter(tables[0].iter_rows() if tables else [])


def _cell(value: object) -> str:
    # A spreadsheet holds the ID 12 as the number 12.0.
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).replace("\n", " ")
