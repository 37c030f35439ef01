"""Putting the names of lineages without rank labels at their ranks."""

import re
from collections.abc import Sequence

import numpy as np

from taxbench.ingest.references.library import Request
from taxbench.ingest.references.schemes import Path, evidence, guess_ranks, stem
from taxbench.ingest.text.source import Source
from taxbench.taxonomy.names import name_key
from taxbench.taxonomy.ranks import match_ranks

Placed = dict[str, str]

GIVE_RANKS = "Give the ranks, highest first, with --ranks."
# Unlike -idae or -ini, each of these stands for one rank in every code of nomenclature that uses it.
SURE_ENDINGS = {"mycota": "phylum", "mycetes": "class", "ales": "order", "aceae": "family"}
SURE = re.compile(f"({'|'.join(SURE_ENDINGS)})$")


def by_position(
    paths: list[Path], lines: np.ndarray, source: Source, request: Request
) -> tuple[Sequence[str], list[Placed]]:
    """Read lineages from the top down. One that skips a rank is placed by its names, with a note."""
    ranks = _ranks(paths, lines, source, request)
    placed = [dict(zip(ranks, path, strict=False)) for path in paths]
    if short := [row for row, path in enumerate(paths) if len(path) < len(ranks)]:
        seen = _depths([path for path in paths if len(path) == len(ranks)])
        moved = [row for row in short if _move_down(paths[row], placed[row], ranks, seen)]
        note = f"{source.name}: {len(short):,} lineages are short, and were read from the top down"
        skipping = f"; {len(moved):,} skip a rank, first on line {lines[moved[0]]}" if moved else ""
        request.notes.append(f"{note}{skipping}.")
    return ranks, placed


def at_fixed_ranks(
    ranks: Sequence[str], paths: list[Path], lines: np.ndarray, source: Source
) -> tuple[Sequence[str], list[Placed]]:
    """For a format in which every lineage has every rank."""
    for path, line in zip(paths, lines, strict=True):
        if len(path) != len(ranks):
            cause = f"the lineage has {len(path)} names, but this format has {len(ranks)}."
            raise source.error(line, cause, "Correct it, or remove the record.")
    return ranks, [dict(zip(ranks, path, strict=True)) for path in paths]


def sure_rank(name: str) -> str:
    ending = SURE.search(stem(name))
    return SURE_ENDINGS[ending[1]] if ending else ""


def with_organism(names: Placed, organism: str) -> Placed:
    """Add the species, if the organism is of the lineage's genus. In SILVA it may be a host."""
    genus = names.get("genus", "")
    if not genus or not organism.startswith(f"{genus} "):
        return names
    epithet = organism.removeprefix(genus).split()[0]
    return names | {"species": organism if epithet.endswith(".") else f"{genus} {epithet}"}


def _ranks(paths: list[Path], lines: np.ndarray, source: Source, request: Request) -> Sequence[str]:
    given, width = request.ranks, max(map(len, paths))
    if len(given) == width or not width:
        return given
    guessed = guess_ranks(paths)
    if guessed and (not given or len(match_ranks(guessed, given)) == len(given)):
        request.notes.append(f"{source.name}: took the ranks to be {', '.join(guessed)}.")
        return guessed
    line = lines[[len(path) for path in paths].index(width)]
    if not given:
        raise source.error(line, "the lineages do not name their ranks, nor do the names tell.", GIVE_RANKS)
    if width > len(given):
        raise source.error(
            line, f"the lineage has {width} names, but {len(given)} ranks were given.", GIVE_RANKS
        )
    for depth, rank in evidence(paths).items():
        if rank in given and rank != given[depth]:
            cause = f"name {depth + 1} of the lineages looks like a {rank}, not a {given[depth]}."
            raise source.error(line, cause, GIVE_RANKS)
    return given


def _depths(paths: list[Path]) -> dict[str, set[int]]:
    depths: dict[str, set[int]] = {}
    for depth, names in enumerate(zip(*paths, strict=True)):
        for name in set(names):
            depths.setdefault(name, set()).add(depth)
    return depths


def _move_down(path: Path, names: Placed, ranks: Sequence[str], seen: dict[str, set[int]]) -> bool:
    """Move each name down to where whole lineages have it, or where its ending puts it, if there is room."""
    depths: list[int] = []
    for index, name in enumerate(path):
        depth = depths[-1] + 1 if depths else 0
        rank = sure_rank(name)
        likely = seen.get(name) or ({ranks.index(rank)} if rank in ranks else set())
        room = [each for each in likely if depth <= each <= len(ranks) - len(path) + index]
        depths.append(min(room) if room and name_key(name) else depth)
    if not path or depths[-1] == len(path) - 1:
        return False
    names.clear()
    names.update({ranks[depth]: name for depth, name in zip(depths, path, strict=True)})
    return True
