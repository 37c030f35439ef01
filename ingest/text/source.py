"""A user's file as clean text. Every reader starts here, so none of them sees compression or encodings."""

import codecs
import copy
import hashlib
import io
import os
import tempfile
import weakref
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Union

import webencodings

from taxbench.common.errors import InputError, TaxbenchError
from taxbench.common.paths import PathLike
from taxbench.ingest.text.archives import unpacked
from taxbench.ingest.text.limits import MAX_LINE_BYTES, MIB

if TYPE_CHECKING:
    import pandas as pd

# Wherever a function takes a table: a path, an open file, or a DataFrame.
TableLike = Union[PathLike, IO[str], IO[bytes], "pd.DataFrame"]
CHUNK_BYTES = MIB
HEAD_LINES = 200


def _as_windows_text(error: UnicodeError) -> tuple[str, int]:
    # UNITE mixes UTF-8 with single Windows bytes in one file, so this is decided byte by byte.
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("taxbench-cp1252", _as_windows_text)


def path_of(file: object) -> Path | None:
    """Where an input lies, if it was given as a path."""
    return Path(file) if isinstance(file, str | os.PathLike) else None


def name_of(file: object) -> str:
    """What messages and records call an input."""
    if isinstance(file, str | os.PathLike):
        return str(file)
    if not isinstance(file, io.IOBase) and not hasattr(type(file), "read"):
        return "the DataFrame"
    name = getattr(file, "name", None)
    return name if name and isinstance(name, str) else "the open file"


class Source:
    """A file or a DataFrame, unpacked into a scratch copy in UTF-8 with LF line ends.

    `checksum` is that text's SHA-256. `unended_line` is the number of a last line that has no line end.
    """

    def __init__(self, file: TableLike, member: str | None = None) -> None:
        self.name = f"{name_of(file)}/{member}" if member else name_of(file)
        self.is_path = path_of(file) is not None
        self.origin = Path(name_of(file))
        handle, scratch = tempfile.mkstemp(prefix="taxbench-")
        self.path = Path(scratch)
        weakref.finalize(self, self.path.unlink, missing_ok=True)
        digest, blank = hashlib.sha256(), True
        with os.fdopen(handle, "wb") as stream:
            for chunk in self._in_short_lines(self._text(self._bytes(file, member))):
                digest.update(chunk)
                stream.write(chunk)
                blank = blank and not chunk.strip()
        self.checksum = digest.hexdigest()
        self.size = self.path.stat().st_size
        self.span, self.first_line = range(self.size), 1
        self.memo: dict[object, Any] = {}  # what readers have found out about the whole file
        self._whole: Source | None = None
        if blank or not self.head:
            raise self.error(None, "the file is empty.", "Check that the program that wrote it finished.")

    @cached_property
    def head(self) -> list[tuple[int, str]]:
        """The first lines that are not blank, with their numbers: enough to recognise a format."""
        return list(islice(self.lines(), HEAD_LINES))

    def lines(self) -> Iterator[tuple[int, str]]:
        """Every line that is not blank, with its number."""
        with self.path.open(encoding="utf-8", newline="\n") as text:
            for number, line in enumerate(text, 1):
                if not line.isspace():
                    yield number, line.removesuffix("\n")

    @property
    def whole(self) -> "Source":
        return self._whole or self

    def part(self, span: range, first_line: int) -> "Source":
        """The same file, but `chunks` gives only these bytes, which are whole lines."""
        part = copy.copy(self)
        part.span, part.first_line, part._whole = span, first_line, self.whole
        part.unended_line = self.unended_line if span.stop == self.size else None
        return part

    def chunks(self, size: int) -> Iterator[bytes]:
        """Whole lines, about `size` bytes at a time."""
        with self.path.open("rb") as stream:
            stream.seek(self.span.start)
            while (left := self.span.stop - stream.tell()) > 0:
                yield stream.read(min(left, size) - 1) + stream.readline()

    def last_bytes(self, count: int) -> bytes:
        with self.path.open("rb") as stream:
            stream.seek(max(0, self.size - count))
            return stream.read()

    def refuse_cut_end(self, incomplete: object) -> None:
        """Refuse a last row that is `incomplete`, if no line end shows that it is meant so."""
        if incomplete and self.unended_line:
            advice = "If the file is whole, add a line end. If not, copy it again."
            raise self.error(self.unended_line, "the last row is cut short.", advice)

    def error(self, line: int | None, cause: str, advice: str = "") -> InputError:
        return InputError(self.name, line, cause, advice)

    def _bytes(self, file: Any, member: str | None) -> Iterator[bytes]:
        if self.is_path:
            return unpacked(self.origin, member)
        if hasattr(type(file), "__arrow_c_stream__"):
            from taxbench.ingest.text.frames import frame_text

            return frame_text(file)
        if hasattr(file, "read"):
            return self._opened(file, member)
        raise TaxbenchError(f"Give a path, an open file or a DataFrame, not {type(file).__name__}.")

    def _opened(self, file: IO, member: str | None) -> Iterator[bytes]:
        """An open file's bytes, by way of a copy, since archives and Parquet are read from their end."""
        with tempfile.TemporaryDirectory(prefix="taxbench-") as folder:
            spool = Path(folder, "copy" + "".join(self.origin.suffixes[-2:]))
            try:
                with spool.open("wb") as stream:
                    while chunk := file.read(CHUNK_BYTES):
                        stream.write(
                            chunk.encode(errors="surrogateescape") if isinstance(chunk, str) else chunk
                        )
            except (OSError, ValueError, EOFError) as error:
                raise self.error(None, f"it cannot be read ({error}).", "Give its path instead.") from error
            try:
                yield from unpacked(spool, member)
            except InputError as error:
                raise self.error(error.line, error.cause, error.advice) from error

    def _text(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        newlines = io.IncrementalNewlineDecoder(None, translate=True)
        for text in webencodings.iter_decode(chunks, "utf-8", errors="taxbench-cp1252")[0]:
            if "\0" in text:
                raise self.error(None, "this is not a text file.", "Save it as UTF-8 text or as .xlsx.")
            # Joining files leaves a byte order mark in the middle.
            yield newlines.decode(text.replace("\ufeff", "")).encode()
        yield newlines.decode("", final=True).encode()

    def _in_short_lines(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        line, length = 1, 0
        for chunk in chunks:
            end = chunk.find(b"\n")
            length += len(chunk) if end < 0 else end
            if length > MAX_LINE_BYTES:
                cause = f"the line is longer than {MAX_LINE_BYTES // MIB} MiB, which is the limit."
                raise self.error(line, cause, "Check that this is the right file.")
            if end >= 0:
                line, length = line + chunk.count(b"\n"), len(chunk) - chunk.rfind(b"\n") - 1
            yield chunk
        self.unended_line = line if length else None
