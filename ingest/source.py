"""A user's file as clean text. Every reader starts here, so none of them sees compression or encodings."""

import codecs
import hashlib
import io
import lzma
import os
import tarfile
import tempfile
import weakref
import zipfile
import zlib
from collections.abc import Iterator
from functools import cached_property, partial
from itertools import islice
from pathlib import Path

import webencodings

from taxbench.ingest.archives import open_unpacked
from taxbench.registry.errors import InputError
from taxbench.registry.paths import PathLike

CHUNK_BYTES = 1 << 20
HEAD_LINES = 200


def _as_windows_text(error: UnicodeError) -> tuple[str, int]:
    # UNITE mixes UTF-8 with single Windows bytes in one file, so this is decided byte by byte.
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("taxbench-cp1252", _as_windows_text)


class Source:
    """A file, unpacked into a scratch copy in UTF-8 with LF line ends. `checksum` is that text's SHA-256."""

    def __init__(self, file: PathLike, member: str | None = None) -> None:
        self.origin = Path(file)
        self.member = member
        self.name = f"{file}/{member}" if member else str(file)
        handle, scratch = tempfile.mkstemp(prefix="taxbench-")
        self.path = Path(scratch)
        weakref.finalize(self, self.path.unlink, missing_ok=True)
        digest = hashlib.sha256()
        with os.fdopen(handle, "wb") as copy:
            for chunk in self._text():
                digest.update(chunk)
                copy.write(chunk)
        self.checksum = digest.hexdigest()
        if not self.head:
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

    def _text(self) -> Iterator[bytes]:
        newlines = io.IncrementalNewlineDecoder(None, translate=True)
        for text in webencodings.iter_decode(self._bytes(), "utf-8", errors="taxbench-cp1252")[0]:
            if "\0" in text:
                raise self.error(None, "this is not a text file.", "Save it as UTF-8 text or as .xlsx.")
            yield newlines.decode(text).encode()
        yield newlines.decode("", final=True).encode()

    def _bytes(self) -> Iterator[bytes]:
        try:
            with open_unpacked(self.origin, self.member) as stream:
                yield from iter(partial(stream.read, CHUNK_BYTES), b"")
        except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
            raise self.error(None, f"{str(error.strerror).lower()}.", "Check the path.") from error
        except (OSError, EOFError, lzma.LZMAError, zlib.error, zipfile.BadZipFile, tarfile.TarError) as error:
            cause = f"the compressed file is cut short or damaged ({error})."
            raise self.error(None, cause, "Copy or download it again.") from error
