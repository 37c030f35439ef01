"""The text inside a container: a spreadsheet, a QIIME 2 artifact, a zip or a tar archive."""

import csv
import io
import tarfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from python_calamine import CalamineError, CalamineWorkbook
from xopen import xopen

from taxbench.registry.errors import InputError


def member_names(path: Path) -> list[str]:
    """The files with content in a zip or tar archive. Any other file has none."""
    if _is_zip(path):
        with zipfile.ZipFile(path) as archive:
            names = [each.filename for each in archive.infolist() if each.file_size]
    elif _is_tar(path):
        with tarfile.open(path) as tar:
            names = [each.name for each in tar if each.isfile() and each.size]
    else:
        return []
    return [name for name in names if "__MACOSX" not in name and not Path(name).name.startswith(".")]


@contextmanager
def open_unpacked(path: Path, member: str | None = None) -> Iterator[IO[bytes]]:
    """A file's bytes, or those of the named or only member of an archive."""
    names = [member] if member else member_names(path)
    if "xl/workbook.xml" in names:
        yield _first_sheet(path)
    elif _is_zip(path):
        with zipfile.ZipFile(path) as archive, archive.open(_only(path, names)) as stream:
            yield stream
    elif _is_tar(path):
        with tarfile.open(path) as tar:
            yield tar.extractfile(_only(path, names)) or io.BytesIO()
    else:
        with xopen(path, "rb", threads=0) as stream:
            yield stream


def _is_zip(path: Path) -> bool:
    return path.is_file() and zipfile.is_zipfile(path)


def _is_tar(path: Path) -> bool:
    return path.is_file() and bool({".tar", ".tgz"} & {*path.suffixes}) and tarfile.is_tarfile(path)


def _only(path: Path, names: list[str]) -> str:
    members = [name for name in names if name.split("/")[1:-1] == ["data"]] or names
    if len(members) != 1:
        cause = f"the archive holds {len(members)} files."
        raise InputError(path, None, cause, "Unpack it and name the one to read.")
    return members[0]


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
