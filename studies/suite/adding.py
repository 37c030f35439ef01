"""Adding the suite's benchmarks to a registry: all that can be had, or none."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from taxbench.common.errors import TaxbenchError
from taxbench.common.paths import PathLike
from taxbench.common.printable import Printable
from taxbench.studies.suite.copies import find_copies
from taxbench.studies.suite.manifest import PublishedFile, SuiteManifest, load_manifests
from taxbench.studies.suite.stored import SuiteBenchmark, stored_suite
from taxbench.studies.threads import reading_thread

LISTED = 5

log = logging.getLogger("taxbench")


@dataclass
class AddedSuite(Printable):
    """`lacking` has, for each benchmark that was left out, the published files that were not found."""

    added: dict[str, SuiteBenchmark]
    unchanged: list[str]
    lacking: dict[str, list[str]]
    unpinned: list[str]  # whose manifests give no checksum

    def __str__(self) -> str:
        lines = [
            f"Added {name}: {each.references:,} references and {each.queries:,} queries."
            + (f" Its checksum is {each.checksum}." if name in self.unpinned else "")
            for name, each in self.added.items()
        ]
        if self.unchanged:
            lines.append(f"The registry has these already: {', '.join(self.unchanged)}.")
        for name, files in self.lacking.items():
            lines += [f"Left out {name}, as the folder lacks:", *(f"  {file}" for file in files[:LISTED])]
            if len(files) > LISTED:
                lines.append(f"  and {len(files) - LISTED} more")
        if self.lacking:
            lines.append("Without --from, their files are downloaded.")
        return "\n".join(lines)


def add_suite(
    names: PathLike | Sequence[PathLike] = (),
    *,
    folder: PathLike | None = None,
    mirror: str | None = None,
    db: PathLike | None = None,
) -> AddedSuite:
    """Add the named benchmarks of the suite, or all of them. Those that are there already cost nothing.

    Files are downloaded, from GitHub or a `mirror` of its paths, and cached. With a `folder`, they are taken
    from it alone, and benchmarks whose files it lacks are left out. A name may be a manifest's .toml file.
    """
    if folder is not None and mirror:
        raise TaxbenchError("--from downloads nothing, so --mirror has no use with it.\nGive one of them.")
    manifests, stored = load_manifests(names), stored_suite(db)
    for manifest in manifests:
        _refuse_other_version(manifest, stored.get(manifest.name))
    due = [manifest for manifest in manifests if manifest.name not in stored]
    paths = _downloaded(due, mirror) if folder is None else find_copies(Path(folder), due)
    absent = {each.name: [file.at for file in each.files if file not in paths] for each in due}
    unchanged = [each.name for each in manifests if each.name in stored]
    lacking = {name: files for name, files in absent.items() if files}
    result = AddedSuite({}, unchanged, lacking, [each.name for each in due if not each.checksum])
    if ready := [each for each in due if each.name not in result.lacking]:
        _store(ready, paths, db)
        stored = stored_suite(db)
        result.added = {each.name: stored[each.name] for each in ready}
    elif not unchanged:
        raise TaxbenchError(f"No benchmark has all its files in {folder}.\n{result}")
    return result


def _refuse_other_version(manifest: SuiteManifest, stored: SuiteBenchmark | None) -> None:
    if stored and (stored.version != manifest.version or manifest.checksum not in (None, stored.checksum)):
        raise TaxbenchError(
            f"The registry has another version of {manifest.name} (version {stored.version}, checksum "
            f"{stored.checksum[:12]}) than its manifest (version {manifest.version}).\n"
            "Their results are not comparable, so add the suite to a new registry with --db."
        )


def _downloaded(manifests: list[SuiteManifest], mirror: str | None) -> dict[PublishedFile, Path]:
    from taxbench.studies.suite.downloads import download

    files = dict.fromkeys(file for manifest in manifests for file in manifest.files)
    return {file: download(file, mirror) for file in files}


def _store(manifests: list[SuiteManifest], paths: dict[PublishedFile, Path], db: PathLike | None) -> None:
    from taxbench.registry.transaction import transaction
    from taxbench.studies.suite.libraries import Libraries
    from taxbench.studies.suite.storing import store_manifest

    # The transaction begins while the first library is read, and ends outside the silence.
    with ExitStack() as writing, _silence(), reading_thread() as pool:
        libraries = Libraries(manifests, paths, pool)
        tx = writing.enter_context(transaction(db, create=True))
        for manifest in (bar := tqdm(manifests, unit=" benchmarks", disable=None, leave=False)):
            bar.set_description(manifest.name)
            store_manifest(tx, manifest, libraries)


@contextmanager
def _silence() -> Iterator[None]:
    """What is left out is the manifest's choice, and nothing that the user could act on."""
    level = log.level
    log.setLevel(logging.ERROR)
    try:
        yield
    finally:
        log.setLevel(level)
