"""A spreadsheet as tab-separated text."""

import csv
import io
import re
import zipfile
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from taxbench.common.errors import InputError
from taxbench.ingest.text.limits import MAX_SHEET_BYTES, MAX_SHEET_CELLS, MIB, refuse_oversize

FILLED_CELL = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]+)(\d{1,9})["'][^>/]*>""")
SHARED_CELL = re.compile(rb"""t\s*=\s*["']s["'][^>]*>\s*<(?:\w+:)?v>\s*(\d{1,9})""")


def sheet_text(path: Path) -> Iterator[bytes]:
    """The first visible sheet that holds a table, with a line for each of its rows."""
    _refuse_huge(path)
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
        raise InputError(path, None, f"the spreadsheet is damaged ({error}).", "Save it again.") from error
    # A sheet of notes has one column.
    tables = [sheet for sheet in filled if sheet.width > 1] or filled
    return iter(tables[0].iter_rows() if tables else [])


def _cell(value: object) -> str:
    # A spreadsheet holds the ID 12 as the number 12.0.
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).replace("\n", " ")


def _refuse_huge(path: Path) -> None:
    """Calamine holds every cell up to the last filled one, each with its own copy of any shared text."""
    with zipfile.ZipFile(path) as archive:
        size = path.stat().st_size
        refuse_oversize(path, sum(each.file_size for each in archive.infolist()), size, MAX_SHEET_BYTES)
        parts = [name for name in archive.namelist() if not name.lower().endswith((".png", ".jpeg", ".jpg"))]
        lengths = [
            len(item)
            for name in parts
            if name.lower().endswith("sharedstrings.xml")
            for item in re.split(rb"<(?:\w+:)?si[\s>/]", archive.read(name))[1:]
        ]
        cells, text = map(sum, zip(*(_extent(archive, name, lengths) for name in parts), strict=True))
    if cells > MAX_SHEET_CELLS:
        cause = f"the sheets span more than {MAX_SHEET_CELLS:,} cells, which is the limit."
        raise InputError(path, None, cause, "Remove stray cells far from the table, or save it as text.")
    refuse_oversize(path, text, size, MAX_SHEET_BYTES)


def _extent(archive: zipfile.ZipFile, name: str, lengths: list[int]) -> tuple[int, int]:
    """The cells that a sheet spans, and the bytes of shared text in them."""
    width = height = rows = text = 0
    for xml in _whole_rows(archive, name):
        found = FILLED_CELL.findall(xml)
        width = max([width, *map(_column_number, {letters for letters, _ in found})])
        height = max([height, *map(int, {row for _, row in found})])
        if b"<c>" in xml or re.search(rb"<c (?![^>]*r=)", xml):  # A cell need not say where it is.
            width = max(width, *(row.count(b"<c") for row in xml.split(b"<row")))
            rows += xml.count(b"<row")
        text += sum(lengths[index] for index in map(int, SHARED_CELL.findall(xml)) if index < len(lengths))
    return width * (height + rows), text


def _whole_rows(archive: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    rest = b""
    with archive.open(name) as stream:
        for chunk in iter(partial(stream.read, 4 * MIB), b""):
            xml, mark, rest = (rest + chunk).rpartition(b"row>")
            yield xml + mark
    yield rest


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(letters.upper()[::-1][:9]))
