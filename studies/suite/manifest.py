"""What a suite benchmark's manifest says: its published files, and how they are filtered and split."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import Literal, Self

from pydantic import Field, model_validator

from taxbench.common.paths import PACKAGE, PathLike
from taxbench.ingest.text.source import Source
from taxbench.ingest.text.toml import read_record
from taxbench.registry.lookup import one_of
from taxbench.studies.manifest import Label, Positive, Strict

MANIFESTS = PACKAGE / "studies" / "suite" / "manifests"
SHA256 = r"^[0-9a-f]{64}$"


class PublishedFile(Strict, frozen=True):  # type: ignore[misc]
    """A file in a public git repository, pinned by its commit and its content."""

    at: str = Field(pattern=r"^[\w.-]+/[\w.-]+/[0-9a-f]{40}(/[^/.][^/]*)+$")
    """OWNER/REPOSITORY/COMMIT/PATH."""
    sha256: str | None = Field(default=None, pattern=SHA256)
    git_blob: str | None = Field(default=None, pattern=r"^[0-9a-f]{40}$")
    """Git's own checksum of the content, in place of `sha256`."""
    size: Positive | None = None
    """In bytes. It lets a copy be found under any name."""
    unpacked: str | None = Field(default=None, pattern=SHA256)
    """The SHA-256 of its content as plain text, if it is published gzipped or as R data."""
    unpacked_size: Positive | None = None

    @model_validator(mode="after")
    def _pinned(self) -> Self:
        if bool(self.sha256) == bool(self.git_blob):
            raise ValueError("a file needs sha256 or git_blob, and not both")
        return self

    @property
    def checksum(self) -> str:
        return self.sha256 or self.git_blob or ""

    @property
    def name(self) -> str:
        return PurePosixPath(self.at).name

    def checksum_of(self, content: bytes) -> str:
        """The content's checksum, of the kind that pins this file."""
        if self.git_blob:
            return hashlib.sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest()
        return hashlib.sha256(content).hexdigest()


class LibraryPart(Strict):
    """A library, with its lineages in its headers or in `taxonomy`."""

    sequences: PublishedFile
    taxonomy: PublishedFile | None = None


class LibraryChoice(Strict):
    """Which records of which files are used, in the order of these keys."""

    part: list[LibraryPart] = Field(min_length=1)
    where: dict[str, str] = {}
    """The value that a rank, or another column, must have."""
    primers: str | None = None
    """Cut the records to this amplicon, as `taxbench prepare` does."""
    min_length: Positive | None = None
    max_length: Positive | None = None
    max_ambiguous: int | None = None
    dereplicate: bool = False


class SeededSplit(Strict):
    """The design novel-taxa, in one fold."""

    seed: int = Field(ge=0, lt=2**32)
    share: float = Field(gt=0, lt=1)


class ShortReads(Strict):
    """The read set `short`: published, or cut from the queries as `benchmark reads` does."""

    fasta: PublishedFile | None = None
    primers: str | None = None
    open_ends: bool = False
    length: Positive | None = None


class MockFiles(Strict):
    """As for `benchmark mock`."""

    queries: PublishedFile
    counts: PublishedFile
    expected: PublishedFile
    share_column: str | None = None
    replicates: bool = False


class SuiteManifest(Strict):
    """A library with its own `queries`, a `split` of it, or a `mock` community."""

    name: Label
    version: Positive
    marker: Label
    description: str
    citation: str
    licence: str
    tuned: list[str] = []
    """The classifiers whose defaults were chosen on this library."""
    checksum: str | None = Field(default=None, pattern=SHA256)
    """Of the benchmark that this manifest gives."""
    ranks: list[str] = Field(min_length=1)
    ranks_by_position: bool = False
    """The files' own names for their ranks are wrong."""
    ambiguous: Literal["homonym", "same"] | None = None
    library: LibraryChoice
    queries: LibraryChoice | None = None
    split: SeededSplit | None = None
    mock: MockFiles | None = None
    short: ShortReads | None = None

    @model_validator(mode="after")
    def _one_design(self) -> Self:
        if sum(each is not None for each in (self.queries, self.split, self.mock)) != 1:
            raise ValueError("it needs one of [queries], [split] and [mock]")
        return self

    @property
    def design(self) -> str:
        return "novel-taxa" if self.split else "mock" if self.mock else "given"

    @property
    def files(self) -> list[PublishedFile]:
        return list(dict.fromkeys(_files_in(self)))


def _files_in(value: object) -> Iterator[PublishedFile]:
    if isinstance(value, PublishedFile):
        yield value
    elif isinstance(value, Strict | list):
        for each in value if isinstance(value, list) else dict(value).values():
            yield from _files_in(each)


def load_manifests(names: PathLike | Sequence[PathLike] = ()) -> list[SuiteManifest]:
    """The manifests of these benchmarks or in these .toml files, or else the whole suite."""
    shipped = sorted(file.stem for file in MANIFESTS.glob("*.toml"))
    listed = [names] if isinstance(names, str | os.PathLike) else names or shipped
    files = [
        Path(name)
        if name.endswith(".toml")
        else MANIFESTS / f"{one_of(name, shipped, 'suite benchmark')}.toml"
        for name in dict.fromkeys(map(str, listed))
    ]
    advice = "Correct it. The manual's page on the suite has the keys."
    return [read_record(Source(file), SuiteManifest, advice, name=file.stem) for file in files]
