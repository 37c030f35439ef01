"""Reading the records that a manifest chooses from its files."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from taxbench.benchmarks.filters import Filters
from taxbench.benchmarks.prepare.library import prepare_library
from taxbench.common.errors import InputError
from taxbench.ingest.references import read_library
from taxbench.ingest.references.library import Library, without_repeats
from taxbench.studies.suite.manifest import LibraryChoice, LibraryPart, PublishedFile, SuiteManifest
from taxbench.taxonomy.names import tidy_names


@dataclass
class Libraries:
    """Reads a manifest's libraries from `paths`. Benchmarks that choose the same records share them."""

    paths: Mapping[PublishedFile, Path]
    _chosen: dict[str, Library] = field(default_factory=dict)

    def read(self, manifest: SuiteManifest, choice: LibraryChoice) -> Library:
        key = f"{manifest.ranks}{choice.model_dump_json()}"
        if key not in self._chosen:
            whole = _joined([self._part(manifest, part, choice.where) for part in choice.part])
            filters = Filters(choice.min_length, choice.max_length, choice.max_ambiguous)
            self._chosen[key] = prepare_library(
                whole, primers=choice.primers, dereplicate=choice.dereplicate, filters=filters
            ).library
        return self._chosen[key]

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
        chosen = (columns[list(where)].astype("str") == list(where.values())).all(axis=1)
        return replace(library, names=library.names[manifest.ranks]).take(chosen.to_numpy())


def _joined(parts: list[Library]) -> Library:
    records = pd.concat([each.records for each in parts], ignore_index=True)
    names = tidy_names(pd.concat([each.names.astype("str") for each in parts], ignore_index=True))
    whole = Library(parts[0].file, records, names, pd.DataFrame(index=records.index), parts[0].alphabet)
    return without_repeats(whole)
