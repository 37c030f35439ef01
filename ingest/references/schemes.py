"""Telling the ranks of lineages that do not name them, from what their names look like."""

import re
from collections import Counter
from collections.abc import Sequence

from taxbench.taxonomy.names import name_key, shown_name

Path = tuple[str, ...]

TO_SPECIES = ("domain", "phylum", "class", "order", "family", "genus", "species")
PR2 = ("domain", "supergroup", "division", "subdivision", *TO_SPECIES[2:])
PR2_BEFORE_5 = tuple(rank for rank in PR2 if rank != "subdivision")
# Plainest first: a rank is left out unless names speak for it.
SCHEMES = [
    (*top, "phylum", "class", "order", "family", *between, "genus", "species")
    for between in [(), ("subfamily",), ("subfamily", "tribe")]
    for top in [("domain",), ("kingdom",), ("domain", "kingdom")]
]
SUPERGROUPS = {
    "tsar", "obazoa", "archaeplastida", "amoebozoa", "excavata", "haptista", "cryptista", "crums", "provora",
    "opisthokonta", "alveolata", "stramenopiles", "rhizaria", "hacrobia", "apusozoa",
}  # fmt: skip
SIGNS = {
    "domain": "^(?:bacteria|archaea|eukaryota|eukarya)$",
    "kingdom": "^(?:fungi|animalia|metazoa|plantae|viridiplantae|chromista|protista|protozoa|bacillati|"
    "pseudomonadati)$",
    "phylum": "mycota$|phyta$|^(?:arthropoda|chordata|mollusca|annelida|nematoda|cnidaria|echinodermata)$",
    "class": "mycetes$|opsida$|phyceae$|^(?:insecta|arachnida|mammalia|aves|actinopteri|actinopterygii)$",
    "order": "ales$|iformes$|^(?:di|lepido|coleo|hymeno|hemi|ortho|tricho|ephemero|pleco|neuro)ptera$",
    "family": "aceae$|idae$",
    "subfamily": "inae$|oideae$",
    "tribe": "ini$",
}
SIGN = re.compile("|".join(f"(?P<{rank}>{pattern})" for rank, pattern in SIGNS.items()))
SAMPLE = 3000


def stem(name: str) -> str:
    """A name's key without the quotes and numbers that some libraries add."""
    return name_key(name).strip('"[] 0123456789')


def sign(name: str) -> str:
    """The rank that a name looks to be of, or nothing."""
    found = SIGN.search(stem(name))
    return found.lastgroup or "" if found else ""


def evidence(paths: Sequence[Path]) -> dict[int, str]:
    """The rank of each position at which most names look to be of one rank."""
    sample = paths[:: len(paths) // SAMPLE + 1]
    found = {}
    for depth in range(max(map(len, sample))):
        named = [path for path in sample if len(path) > depth and name_key(path[depth])]
        votes = Counter("species" if _is_species(path, depth) else sign(path[depth]) for path in named)
        for rank, count in votes.items():
            if rank and count * 2 > len(named):
                found[depth] = rank
    return found


def guess_ranks(paths: Sequence[Path]) -> tuple[str, ...]:
    """The one run of usual ranks that the names fit, or nothing."""
    width, signs = max(map(len, paths)), evidence(paths)
    if width in (8, 9) and _is_pr2(paths):
        return PR2 if width == 9 else PR2_BEFORE_5
    runs = [scheme[start : start + width] for scheme in SCHEMES for start in range(len(scheme) - width + 1)]
    fitting = [run for run in runs if all(run[depth] == rank for depth, rank in signs.items())]
    if not fitting or not _is_anchored(signs, paths):
        return ()
    best = fitting[0]
    if "subfamily" in best and not {"subfamily", "tribe"} & {*signs.values()}:
        return ()
    return () if best[-1] == "species" and not _end_in_species(paths, width) else best


def _is_anchored(signs: dict[int, str], paths: Sequence[Path]) -> bool:
    """Whether the signs leave no room for ranks in between, which eukaryotes often have."""
    if len(signs) != 1:
        return bool(signs)
    [rank] = signs.values()
    if rank == "domain":
        return not all(stem(path[0]).startswith("eukary") for path in paths if path)
    return rank in ("kingdom", "family") or rank == "species" and max(signs) <= 2


def _end_in_species(paths: Sequence[Path], width: int) -> bool:
    last = [shown_name(path[-1]) for path in paths if len(path) == width][:SAMPLE]
    return sum(name.isalpha() and name.istitle() for name in last) * 2 <= len(last)


def _is_species(path: Path, depth: int) -> bool:
    return (
        depth > 0
        and f"{stem(path[depth])} ".startswith(f"{stem(path[depth - 1])} ")
        and _is_binomial(path[depth])
    )


def _is_binomial(name: str) -> bool:
    return bool(re.match(r"\S+[ _](?!incertae|unclassified)[a-z]{2}[a-z.]", name)) and "dummy" not in name


def _is_pr2(paths: Sequence[Path]) -> bool:
    seconds = [name_key(path[1]).split(":")[0] for path in paths[:SAMPLE] if len(path) > 1]
    return sum(name in SUPERGROUPS for name in seconds) * 2 > len(seconds) and len(set(map(len, paths))) == 1
