"""The text inside a zip container: a spreadsheet, a QIIME 2 artifact, or one zipped file."""

import csv
import io
import zipfile
from pathlib import Path
from typing import IO

from python_calamine import CalamineError, CalamineWorkbook

from taxbench.registry.errors import InputError


def open_zipped(path: Path) -> IO[bytes]:
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX" not in name]
        if "xl/workbook.xml" in names:
            return _first_sheet(path)
        members = [name for name in names if name.split("/")[1:-1] == ["data"]] or names
        if len(members) != 1:
            cause = f"the archive holds {len(members)} files."
            raise InputError(path, None, cause, "Unpack it and name the one to read.")
        return archive.open(members[0])


def _first_sheet(path: Path) -> IO[bytes]:
    """The first sheet that has content, tab-separated, with a line for each of its rows."""
    try:
        with path.open("rb") as stream:
            book = CalamineWorkbook.from_filelike(stream)
        sheets = (book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in book.sheet_names)
        rows = next(filter(None, sheets), [])
    except CalamineError as error:
        raise InputError(path, None, f"the spreadsheet is damaged ({error}).", "Save it again.") from error
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(map(_cell, row) for row in rows)
    return io.BytesIO(text.getvalue().encode())


def _cell(value: object) -> str:
    # A spreadsheet holds the ID 12 as the number 12.0.
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).replace("\n", " ")
