"""Reading the records that a manifest chooses from its files."""

from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path

import pandas as pd

from taxbench.benchmarks.filters import Filters
from taxbench.benchmarks.prepare.library import prepare_library
from taxbench.common.errors import InputError
from taxbench.ingest.references import read_library
from taxbench.ingest.references.library import Library, without_repeats
from taxbench.studies.suite.manifest import LibraryChoice, LibraryPart, PublishedFile, SuiteManifest
from taxbench.taxonomy.names import tidy_names


class Libraries:
    """The manifests' libraries, read ahead in `pool`. Benchmarks that choose the same records share them."""

    def __init__(
        self, manifests: list[SuiteManifest], paths: Mapping[PublishedFile, Path], pool: Executor
    ) -> None:
        self.paths = paths
        wanted = {
            _key(manifest, choice): (manifest, choice)
            for manifest in manifests
            for choice in filter(None, [manifest.library, manifest.queries])
        }
        self._reading = {key: pool.submit(self._read, *each) for key, each in wanted.items()}

    def chosen(self, manifest: SuiteManifest, choice: LibraryChoice) -> Library:
        return self._reading[_key(manifest, choice)].result()

    def _read(self, manifest: SuiteManifest, choice: LibraryChoice) -> Library:
        whole = _joined([self._part(manifest, part, choice.where) for part in choice.part])
        filters = Filters(choice.min_length, choice.max_length, choice.max_ambiguous)
        return prepare_library(
            whole, primers=choice.primers, dereplicate=choice.dereplicate, filters=filters
        ).library

    def _part(self, manifest: SuiteManifest, part: LibraryPart, where: dict[str, str]) -> Library:
        library = read_library(
            self.paths[part.sequences],
            self.paths[part.taxonomy] if part.taxonomy else None,
            ranks=manifest.ranks if manifest.ranks_by_position else None,
            marker=manifest.marker,
            skip_unlabelled=True,
        )
        columns = pd.concat([library.names, library.metadata], axis=1)
        if unknown := [name for name in (*manifest.ranks, *where) if name not in columns]:
            cause = f'it has no "{unknown[0]}", which {manifest.name} names.'
            raise InputError(library.file, None, cause, f"It has {', '.join(columns)}.")
        kept = (columns[list(where)].astype("str") == list(where.values())).all(axis=1)
        return replace(library, names=library.names[manifest.ranks]).take(kept.to_numpy())


def _key(manifest: SuiteManifest, choice: LibraryChoice) -> str:
    return (
        manifest.model_dump_json(include={"marker", "ranks", "ranks_by_position"}) + choice.model_dump_json()
    )


def _joined(parts: list[Library]) -> Library:
    records = pd.concat([each.records for each in parts], ignore_index=True)
    names = tidy_names(pd.concat([each.names.astype("str") for each in parts], ignore_index=True))
    whole = Library(parts[0].file, records, names, pd.DataFrame(index=records.index), parts[0].alphabet)
    return without_repeats(whole)
