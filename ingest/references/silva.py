"""SILVA's FASTA exports. Prokaryotes have six ranks in order; eukaryotes have any number of clades."""

import re

import pandas as pd

from taxbench.ingest.references.headers import Dialect
from taxbench.ingest.references.library import Request
from taxbench.ingest.references.organisms import with_organism
from taxbench.taxonomy.items import Items
from taxbench.taxonomy.placing import depths_with_gaps
from taxbench.taxonomy.ranks import MAIN
from taxbench.taxonomy.signs import TO_SPECIES, Path, sign


def place(items: Items, request: Request) -> pd.DataFrame:
    paths = items.all_paths()
    has_kingdoms = any(path[0] != "Eukaryota" and path[1].endswith("ati") for path in paths if path[2:])
    ranks = MAIN if has_kingdoms else TO_SPECIES
    if irregular := sum(not _is_regular(path, ranks) for path in paths):
        items.notes.append(
            f"{irregular:,} lineages, such as those of eukaryotes, keep only the names that show their rank. "
            "For all, give SILVA's tax_slv file as the taxonomy."
        )
    seen: dict[str, set[int]] = {}
    for clades in {path[:-1] for path in paths if len(path) == len(ranks) and _is_regular(path, ranks)}:
        for depth, name in enumerate(clades):
            seen.setdefault(name, set()).add(depth)
    return pd.DataFrame([_place(path, ranks, seen) for path in paths], columns=list(ranks), dtype="str")


def _is_regular(path: Path, ranks: Path) -> bool:
    return path[0] != "Eukaryota" and len(path) <= len(ranks)


def _place(path: Path, ranks: Path, seen: dict[str, set[int]]) -> dict[str, str]:
    """`seen` has the depths of names in the lineages that skip no rank."""
    # An organism is never one capitalised word, so such a lineage has had its organism removed.
    clades, organism = (path, "") if path[-1].isalpha() and path[-1].istitle() else (path[:-1], path[-1])
    if _is_regular(path, ranks) and len(clades) >= len(ranks) - 1:
        return with_organism(dict(zip(ranks, clades, strict=False)), organism)
    genus = {}
    if organism.startswith(f"{clades[-1]} ") and not sign(clades[-1]):
        genus = with_organism({"genus": clades[-1]}, organism)
    if not _is_regular(path, ranks):
        return {sign(name): name for name in clades if not name.endswith(("idae", "phyta"))} | genus
    # `Firmicutes bacterium` and `Chloroflexi sp.` do not make a genus of the name before them.
    if len(clades) > 3 and re.fullmatch(r"\S+ (?!bacterium|archaeon)[a-z]+", genus.get("species", "")):
        return _place((*clades[:-1], ""), ranks, seen) | genus
    depths = depths_with_gaps(clades, ranks[:-1], seen)
    return with_organism({ranks[depth]: name for depth, name in zip(depths, clades, strict=True)}, organism)


DIALECT = Dialect(
    "silva",
    "FASTA with headers such as `>accession.1.1500 Bacteria;Bacillota;…;organism`. The organism gives "
    "the species only if it is of the lineage's genus. Eukaryotes need the `tax_slv` file as the taxonomy.",
    r"^\S+\.\d+\.\d+ (?P<lineage>(?:Bacteria|Archaea|Eukaryota);.*[^;])$",
    place,
    origin="From SILVA's exports, `SILVA_*_tax_silva.fasta.gz`.",
)
