"""The bytes inside a compressed file, a spreadsheet, Parquet, or a zip (.qza) or tar archive."""

import math
import os
import tarfile
import zipfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from typing import IO

from xopen import xopen

from taxbench.common.errors import InputError
from taxbench.ingest.text.limits import MIB, refuse_oversize

CHUNK_BYTES = MIB


def unpacked(path: Path, member: str | None = None) -> Iterator[bytes]:
    """A file's bytes in chunks, or those of the named or only member of an archive. `-` is standard input."""
    names = [member] if member else member_names(path)
    with _explained(path):
        if "xl/workbook.xml" in names:
            from taxbench.ingest.text.sheets import sheet_text

            yield from _within_limits(sheet_text(path), path)
            return
        if _starts_with(path, b"PAR1\x15"):
            from taxbench.ingest.text.frames import parquet_text

            yield from _within_limits(parquet_text(path), path)
            return
        # Opened by descriptor, so that xopen goes by the content and not by the file's name.
        descriptor = (
            os.dup(0) if str(path) == "-" else os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0))
        )
        with os.fdopen(descriptor, "rb") as packed, _open(packed, path, names) as stream:
            size = 0
            for chunk in iter(partial(stream.read, CHUNK_BYTES), b""):
                size += len(chunk)
                refuse_oversize(path, size, packed.tell() if packed.seekable() else math.inf)
                yield chunk


def member_names(path: Path) -> list[str]:
    """The files with content in a zip or tar archive. Any other file has none."""
    names = []
    with _explained(path):
        if _is_zip(path):
            with zipfile.ZipFile(path) as archive:
                names = [each.filename for each in archive.infolist() if each.file_size]
        elif _is_tar(path):
            with tarfile.open(path) as tar:
                for each in tar:
                    refuse_oversize(path, each.offset_data + each.size, path.stat().st_size)
                    names += [each.name] if each.isfile() and each.size else []
    return [name for name in names if "__MACOSX" not in name and not Path(name).name.startswith(".")]


def _open(packed: IO[bytes], path: Path, names: list[str]) -> AbstractContextManager[IO[bytes]]:
    if _is_zip(path):
        return zipfile.ZipFile(packed).open(_only(path, names))
    if _is_tar(path):
        return tarfile.open(fileobj=packed).extractfile(_only(path, names))  # type: ignore[return-value]
    return xopen(packed, "rb", threads=0)


def _within_limits(chunks: Iterator[bytes], path: Path) -> Iterator[bytes]:
    size = 0
    for chunk in chunks:
        size += len(chunk)
        refuse_oversize(path, size, path.stat().st_size)
        yield chunk


def _starts_with(path: Path, *marks: bytes) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return stream.read(8).startswith(marks)


def _is_zip(path: Path) -> bool:
    return _starts_with(path, b"PK\3\4", b"PK\5\6")


def _is_tar(path: Path) -> bool:
    return path.is_file() and bool({".tar", ".tgz"} & {*path.suffixes}) and tarfile.is_tarfile(path)


def _only(path: Path, names: list[str]) -> str:
    members = [name for name in names if name.split("/")[1:-1] == ["data"]] or names
    if len(members) != 1:
        cause = f"the archive holds {len(members)} files."
        raise InputError(path, None, cause, "Unpack it and name the one to read.")
    return members[0]


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise InputError(path, None, f"{str(error.strerror).lower()}.", "Check the path.") from error
    except (RuntimeError, ImportError) as error:  # A password, or a kind of compression that Python lacks.
        raise InputError(path, None, f"it cannot be unpacked ({error}).", "Unpack it yourself.") from error
    except (InputError, MemoryError):
        raise
    except Exception as error:  # Each decompressor has errors of its own, with no base in common.
        cause = f"the compressed file is cut short or damaged ({error})."
        raise InputError(path, None, cause, "Copy or download it again.") from error
