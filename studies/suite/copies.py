"""Finding copies of published files in a user's folder, gzipped or not."""

import gzip
import os
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from taxbench.common.errors import InputError
from taxbench.studies.suite.manifest import PublishedFile, SuiteManifest

LARGEST = 1 << 28  # bytes; no published file of the suite comes near


class Candidate(NamedTuple):
    """A file with its sizes: as it lies, and as its last bytes state it if it is gzipped."""

    path: Path
    sizes: set[int]

    def is_named_like(self, file: PublishedFile) -> bool:
        """Whether it has the file's name, perhaps after a folder's, as in `Ulvophyceae.pr2_export.txt`."""
        return f".{self.path.name}".removesuffix(".gz").endswith(f".{file.name}".removesuffix(".gz"))

    def is_copy_of(self, file: PublishedFile) -> bool:
        if not (self.is_named_like(file) or self.sizes & {file.size, file.unpacked_size}):
            return False
        return any(file.checksum_of(each) in (file.checksum, file.unpacked) for each in self._contents())

    def _contents(self) -> Iterator[bytes]:
        with suppress(OSError, EOFError, zlib.error):
            yield (content := self.path.read_bytes())
            yield content.replace(b"\r\n", b"\n")  # as git checks text out on Windows
            with gzip.open(self.path) as stream:
                yield stream.read(LARGEST)


def find_copies(folder: Path, manifests: list[SuiteManifest]) -> dict[PublishedFile, Path]:
    """Where the folder has each published file that it has.

    A benchmark that lacks only files whose namesakes are there, with other content, is an error.
    """
    if not folder.is_dir():
        raise InputError(folder, None, "there is no such folder.", "Give the folder that holds the files.")
    candidates, found = list(_candidates(folder)), {}
    for file in dict.fromkeys(file for manifest in manifests for file in manifest.files):
        if copy := next((each for each in candidates if each.is_copy_of(file)), None):
            found[file] = copy.path
    others = [each for each in candidates if each.path not in found.values()]
    for manifest in manifests:
        _refuse_changed(manifest, [file for file in manifest.files if file not in found], others)
    return found


def _candidates(folder: Path) -> Iterator[Candidate]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for path in (Path(parent, name) for name in sorted(names)):
            with suppress(OSError):
                if path.is_file() and (size := path.stat().st_size) <= LARGEST:
                    yield Candidate(path, {size, _unpacked_size(path)} if path.suffix == ".gz" else {size})


def _unpacked_size(path: Path) -> int:
    with path.open("rb") as stream:
        stream.seek(max(0, path.stat().st_size - 4))
        return int.from_bytes(stream.read(), "little")


def _refuse_changed(manifest: SuiteManifest, lacking: list[PublishedFile], others: list[Candidate]) -> None:
    namesakes = [[each.path for each in others if each.is_named_like(file)] for file in lacking]
    if lacking and all(namesakes):
        file = lacking[0]
        published = set(file.at.split("/"))
        nearest = max(namesakes[0], key=lambda path: len(published.intersection(path.parts)))
        raise InputError(
            nearest,
            None,
            f"its checksum is not that of {file.at} ({file.checksum}), which {manifest.name} needs.",
            "It was changed or cut short, or is another version. Copy it again, or move it away. "
            "Nothing was stored.",
        )
