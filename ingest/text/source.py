"""A user's file as clean text. Every reader starts here, so none of them sees compression or encodings."""

import codecs
import hashlib
import io
import os
import tempfile
import weakref
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path

import webencodings

from taxbench.common.errors import InputError
from taxbench.common.paths import PathLike
from taxbench.ingest.text.archives import unpacked
from taxbench.ingest.text.limits import MAX_LINE_BYTES, MIB

CHUNK_BYTES = MIB
HEAD_LINES = 200


def _as_windows_text(error: UnicodeError) -> tuple[str, int]:
    # UNITE mixes UTF-8 with single Windows bytes in one file, so this is decided byte by byte.
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("taxbench-cp1252", _as_windows_text)


class Source:
    """A file, unpacked into a scratch copy in UTF-8 with LF line ends.

    `checksum` is that text's SHA-256. `unended_line` is the number of a last line that has no line end.
    """

    def __init__(self, file: PathLike, member: str | None = None) -> None:
        self.origin = Path(file)
        self.name = f"{file}/{member}" if member else str(file)
        handle, scratch = tempfile.mkstemp(prefix="taxbench-")
        self.path = Path(scratch)
        weakref.finalize(self, self.path.unlink, missing_ok=True)
        digest, blank = hashlib.sha256(), True
        with os.fdopen(handle, "wb") as copy:
            for chunk in self._in_short_lines(self._text(member)):
                digest.update(chunk)
                copy.write(chunk)
                blank = blank and not chunk.strip()
        self.checksum = digest.hexdigest()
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

    def error(self, line: int | None, cause: str, advice: str = "") -> InputError:
        return InputError(self.name, line, cause, advice)

    def _text(self, member: str | None) -> Iterator[bytes]:
        newlines = io.IncrementalNewlineDecoder(None, translate=True)
        chunks = unpacked(self.origin, member)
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
