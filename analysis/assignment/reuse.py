"""Learning from a library, unless an earlier output has learned the same for such reads."""

import logging
import shutil
from contextlib import suppress
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path

import numpy as np

from taxbench.analysis.assignment.flanks import Placed, trim_flanks
from taxbench.analysis.assignment.learned import REGISTRY, Learned, Lesson, has_lesson, load_learned
from taxbench.analysis.assignment.practice import hide_and_classify, refuse_small
from taxbench.analysis.assignment.practice_registry import store_practice
from taxbench.analysis.assignment.primers_on import refuse_common_primers
from taxbench.analysis.assignment.tools import Tools
from taxbench.benchmarks.audit.search import imprecise_names
from taxbench.benchmarks.prepare.cutting import RELATED, refuse_other_marker, refuse_primers_on
from taxbench.benchmarks.prepare.library import prepare_library
from taxbench.benchmarks.splits.siblings import ReferencePool
from taxbench.common.errors import InputError
from taxbench.ingest.references.library import Library, checksum
from taxbench.sequences.neighbours import Nearest
from taxbench.sequences.primers import parse_primers

log = logging.getLogger("taxbench")

LENGTH_DRIFT = 0.25  # Later reads whose median length differs by more are taken to be of another region.
GIVE_LIBRARY = "Give the library itself as --reference."


@dataclass
class LibraryOrigin:
    """A library, and what `folder` has learned from it. It is `whole` unless it is that folder's cut one."""

    library: Library
    checksum: str
    primers: str | None
    folder: Path
    whole: bool
    earlier: Learned | None = None
    classifiers: list[str] = field(default_factory=list)  # to use if none are named


def from_library(library: Library, primers: str | None, out: Path, threads: int) -> LibraryOrigin:
    for note in library.notes:
        log.info(note)
    if library.records["sequence"].isna().all():
        raise InputError(
            library.file, None, "it has lineages, but no sequences.", "Give the library's FASTA."
        )
    refuse_small(library)
    origin = LibraryOrigin(
        library, checksum(library.records[["id", "sequence"]], library.names), primers, out, True
    )
    with suppress(InputError):  # With nothing readable there, it is learned anew.
        earlier = load_learned(out, threads)
        if (earlier.lesson.checksum, earlier.lesson.primers) == (origin.checksum, primers):
            origin.earlier = earlier
    return origin


def from_folder(folder: Path, primers: str | None, threads: int) -> LibraryOrigin:
    if not has_lesson(folder):
        raise InputError(folder, None, "this folder was not written by assign.", GIVE_LIBRARY)
    earlier = load_learned(folder, threads)
    lesson = earlier.lesson
    if primers not in (None, lesson.primers):
        raise InputError(folder, None, "its library was not cut with these primers.", GIVE_LIBRARY)
    library = earlier.prepared.library
    return LibraryOrigin(library, lesson.checksum, lesson.primers, folder, False, earlier, lesson.classifiers)


def learn_or_reuse(
    origin: LibraryOrigin, reads: list[str], tools: Tools, threads: int, out: Path
) -> tuple[Learned, Placed]:
    """What is learned, which is also saved in `out`, and the reads with their nearest references."""
    length, earlier = int(np.median(_lengths(reads))), origin.earlier
    if earlier and (nearest := _nearest_if_alike(origin, earlier, reads, length)):
        prepared, source = earlier.prepared, earlier.source
        lesson, placed = earlier.lesson, trim_flanks(reads, nearest, source)
        if (lesson.release, list(lesson.settings.items())) == (
            version("taxbench"),
            list(tools.settings.items()),
        ):
            log.info(f"Using what was learned in {origin.folder}.")
            lesson.classifiers = list(tools.chosen.values())
            earlier.save(out)
            with suppress(FileNotFoundError):
                shutil.copyfile(origin.folder / REGISTRY, out / REGISTRY)
            return earlier, placed
    else:
        prepared = prepare_library(origin.library, reads=reads, primers=origin.primers, dereplicate=False)
        prepared.library = _without_imprecise_species(prepared.library)
        refuse_small(prepared.library)
        source = ReferencePool(prepared.library)
        nearest = source.neighbours.search(reads, places=1)
        refuse_common_primers(reads, nearest, prepared.library)
        placed = trim_flanks(reads, nearest, source)
    library = prepared.library
    runs = hide_and_classify(source, _lengths(placed.reads), tools.others, threads)
    store_practice(runs, tools.prepared, out / REGISTRY)
    lesson = Lesson(
        release=version("taxbench"),
        checksum=origin.checksum,
        primers=origin.primers,
        classifiers=list(tools.chosen.values()),
        settings=tools.settings,
        read_length=length,
        related=_related(nearest),
        file=library.file,
        alphabet=library.alphabet,
        region=prepared.region,
    )
    (learned := Learned(lesson, prepared, source, runs.model, runs.answered)).save(out)
    return learned, placed


def _lengths(reads: list[str]) -> np.ndarray:
    return np.array([len(read) for read in reads if read])


def _without_imprecise_species(library: Library) -> Library:
    """Name "Perca sp. 3" or a hybrid only to its genus, or it would rival the species that it may be."""
    imprecise = imprecise_names(library.names)
    if not imprecise.any() or library.names["species"][~imprecise].isna().all():
        return library
    names = library.names.copy()
    for rank in library.ranks[library.ranks.index("species") :]:
        names[rank] = names[rank].mask(imprecise).cat.remove_unused_categories()
    return replace(library, names=names)


def _nearest_if_alike(
    origin: LibraryOrigin, earlier: Learned, reads: list[str], length: int
) -> Nearest | None:
    """The nearest references, if the reads are of the region that the library was prepared for."""
    lesson = earlier.lesson
    if lesson.primers:
        refuse_primers_on(reads, parse_primers(lesson.primers), lesson.alphabet)
    nearest = earlier.source.neighbours.search(reads, places=1)
    alike = abs(length / lesson.read_length - 1) <= LENGTH_DRIFT and _related(nearest) > lesson.related / 2
    if origin.whole and not alike:
        return None
    refuse_common_primers(reads, nearest, earlier.prepared.library)
    if alike:
        return nearest
    refuse_other_marker(str(origin.folder), nearest.identity[:, 0])
    cause = (
        f"these reads are not like those that it learned for: they have about {length:,} letters against "
        f"{lesson.read_length:,}, and {_related(nearest):.0%} have a relative in the library against "
        f"{lesson.related:.0%}."
    )
    raise InputError(origin.folder, None, cause, GIVE_LIBRARY)


def _related(nearest: Nearest) -> float:
    return float((nearest.identity[:, 0] >= RELATED).mean())
