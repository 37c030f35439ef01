"""What names tell of their ranks: by their endings, or by being well known."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import pandas as pd

from taxbench.common.errors import InputError
from taxbench.taxonomy.ranks import KNOWN
from taxbench.taxonomy.spelling import name_key, shown_name

Path = tuple[str, ...]

GIVE_RANKS = "Give the ranks, highest first, with --ranks (such as kingdom,phylum,class,order,family,genus)"
TO_SPECIES = ("domain", "phylum", "class", "order", "family", "genus", "species")
PR2 = ("domain", "supergroup", "division", "subdivision", *TO_SPECIES[2:])
PR2_BEFORE_5 = tuple(rank for rank in PR2 if rank != "subdivision")
# Plainest first: a rank is left out unless names speak for it.
SCHEMES = [
    (*top, "phylum", "class", "order", "family", *between, "genus", "species")
    for between in [(), ("subfamily",), ("subfamily", "tribe")]
    for top in [("domain",), ("kingdom",), ("domain", "kingdom")]
]
# The ranks at which an ending may stand, the usual one first.
ENDINGS = {
    "mycota": ("phylum", "division", "subdivision"),
    "mycetes": ("class", "phylum"),
    "ales": ("order",),
    "aceae": ("family",),
    "idae": ("family", "subclass"),
    "inae": ("subfamily", "subtribe"),
    "ini": ("tribe",),
}
# Each of these has its usual rank in every code of nomenclature. Planctomycetes is a phylum of bacteria.
SURE_ENDING = re.compile("(?:mycota|(?<!plancto)mycetes|ales|aceae)$")
HINTS = {
    "domain": "^(?:bacteria|archaea|eukaryota|eukarya)$",
    "kingdom": "^(?:fungi|animalia|metazoa|plantae|viridiplantae|chromista|protista|protozoa)$|[a-z]ati$",
    "phylum": "phyta$|^(?:arthropoda|chordata|mollusca|annelida|nematoda|cnidaria|echinodermata)$",
    "class": "opsida$|phyceae$|^(?:insecta|arachnida|mammalia|aves|actinopteri|actinopterygii)$",
    "order": "iformes$|^(?:di|lepido|coleo|hymeno|hemi|ortho|tricho|ephemero|pleco|neuro)ptera$",
    "subfamily": "oideae$",
}
HINT = re.compile("|".join(f"(?P<{rank}>{pattern})" for rank, pattern in HINTS.items()))
SUPERGROUPS = {
    "tsar", "obazoa", "archaeplastida", "amoebozoa", "excavata", "haptista", "cryptista", "crums", "provora",
    "opisthokonta", "alveolata", "stramenopiles", "rhizaria", "hacrobia", "apusozoa", "eukaryota x",
    "bacteria x", "archaea x", "terrabacteria", "pannac",
}  # fmt: skip
SAMPLE = 1000


def stem(name: str) -> str:
    """A name's key without the brackets, numbers and organelle that some libraries add."""
    return name_key(name).partition(":")[0].strip("[] 0123456789")


@lru_cache(maxsize=1 << 14)
def sign(name: str) -> str:
    """The rank that a name looks to be of, or nothing."""
    key = stem(name)
    if found := HINT.search(key):
        return str(found.lastgroup)
    return next((ranks[0] for ending, ranks in ENDINGS.items() if key.endswith(ending)), "")


def sure_rank(name: str) -> str:
    """The rank that a name's ending leaves no doubt of, or nothing."""
    found = SURE_ENDING.search(stem(name))
    return ENDINGS[found[0]][0] if found else ""


def evidence(paths: Sequence[Path]) -> dict[int, str]:
    """The rank of each position at which most names look to be of one rank."""
    found = {}
    for depth in range(max(map(len, paths))):
        named = [path for path in paths if len(path) > depth and name_key(path[depth])]
        votes = Counter("species" if _is_species(path, depth) else sign(path[depth]) for path in named)
        for rank, count in votes.items():
            if rank and count * 2 > len(named):
                found[depth] = rank
    return found


def guess_ranks(paths: Sequence[Path]) -> tuple[str, ...]:
    """The one run of usual ranks that a sample of lineages fits, or nothing."""
    width, signs = max(map(len, paths)), evidence(paths)
    if width in (8, 9) and _are_supergroups([path[1] for path in paths if len(path) > 1]):
        return _pr2_ranks(paths, width, signs)
    runs = [scheme[start : start + width] for scheme in SCHEMES for start in range(len(scheme) - width + 1)]
    fitting = [run for run in runs if all(run[depth] == rank for depth, rank in signs.items())]
    if not fitting or not _is_anchored(signs, paths):
        return ()
    best = fitting[0]
    if "subfamily" in best and not {"subfamily", "tribe"} & {*signs.values()}:
        return ()
    return () if best[-1] == "species" and not _end_in_species(paths, width) else best


def refuse_contradicted_ranks(names: pd.DataFrame, file: str, line: int | None) -> None:
    """Refuse tidy names when most of those in a column are of another rank."""
    found = {rank: misfits for rank in names if (misfits := _misfits(names, rank))}
    if len(found) > 1 or any(len(misfits) > 2 for misfits in found.values()):
        rank, misfits = next(iter(found.items()))
        cause = f'the rank "{rank}" holds names of another rank, such as "{misfits[0]}".'
        raise InputError(file, line, cause, "Give the true ranks, highest first, with --ranks.")


def _misfits(names: pd.DataFrame, rank: str) -> list[str]:
    """The names of a column that belong at another rank, if they are most of it."""
    distinct = names[rank].cat.categories
    distinct = distinct[:: len(distinct) // SAMPLE + 1]
    if rank not in KNOWN[: KNOWN.index("species") + 1] or "supergroup" in names:
        return []
    if rank == "phylum" and _are_supergroups(distinct.tolist()):
        return distinct.tolist()
    for ending, ranks in ENDINGS.items():
        # Plant libraries fill the class with a subclass, such as Pinidae, where NCBI has no class.
        if rank in ranks or (rank, ending) == ("class", "idae") and _ends_in(names, "family", "aceae"):
            continue
        fitting = distinct[distinct.str.contains(f"[A-Z][a-z]*{ending}$")]
        if ranks[0] in names:  # Some libraries fill an empty rank with the name above or below it.
            fitting = fitting[~fitting.isin(names[ranks[0]].cat.categories)]
        if len(fitting) * 2 > len(distinct):
            return fitting.tolist()
    return []


def _ends_in(names: pd.DataFrame, rank: str, ending: str) -> bool:
    return rank in names and names[rank].cat.categories.str.endswith(ending).any()


def _are_supergroups(names: Sequence[str]) -> bool:
    return sum(stem(name) in SUPERGROUPS for name in names) * 2 > len(names)


def _pr2_ranks(paths: Sequence[Path], width: int, signs: dict[int, str]) -> tuple[str, ...]:
    """PR2 has nine ranks, or eight before version 5. Calls of either may stop at the genus."""
    if width == 9:
        return PR2 if _end_in_species(paths, width) else ()
    if _end_in_species(paths, width):
        return PR2_BEFORE_5
    return PR2[:-1] if signs.get(6) == "family" else ()


def _is_anchored(signs: dict[int, str], paths: Sequence[Path]) -> bool:
    """Whether the signs leave no room for ranks in between, which eukaryotes often have."""
    if len(signs) != 1:
        return bool(signs)
    [rank] = signs.values()
    if rank == "domain":
        return not all(stem(path[0]).startswith("eukary") for path in paths if path)
    return rank in ("kingdom", "family") or rank == "species" and max(signs) <= 2


def _end_in_species(paths: Sequence[Path], width: int) -> bool:
    last = [shown_name(path[-1]) for path in paths if len(path) == width]
    return sum(name.isalpha() and name.istitle() for name in last) * 2 <= len(last)


def _is_species(path: Path, depth: int) -> bool:
    name = shown_name(path[depth])
    if not depth or not f"{stem(name)} ".startswith(f"{stem(path[depth - 1])} ") or "dummy" in name:
        return False
    return bool(re.match(r"\S+[ _](?!incertae|unclassified)[a-z]{2}[a-z.]", name))
