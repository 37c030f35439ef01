"""SILVA's FASTA exports. Prokaryotes have six ranks in order; eukaryotes have any number of clades."""

from collections.abc import Sequence

from taxbench.ingest.references.headers import Dialect
from taxbench.ingest.references.library import Request
from taxbench.ingest.references.lineages import Lineages
from taxbench.ingest.references.placing import Placed, sure_rank, with_organism
from taxbench.ingest.references.schemes import TO_SPECIES, Path, sign


def place(lineages: Lineages, request: Request) -> tuple[Sequence[str], list[Placed]]:
    if irregular := sum(not _is_regular(path) for path in lineages.paths):
        request.notes.append(
            f"{lineages.source.name}: {irregular:,} lineages, such as those of eukaryotes, keep only "
            "the names that show their rank. For all, give SILVA's tax_slv file as the taxonomy."
        )
    return TO_SPECIES, [_place(path) for path in lineages.paths]


def _is_regular(path: Path) -> bool:
    return path[0] != "Eukaryota" and len(path) <= len(TO_SPECIES)


def _place(path: Path) -> Placed:
    # An organism is never one capitalised word, so such a lineage has had its organism removed.
    clades, organism = (path, "") if path[-1].isalpha() and path[-1].istitle() else (path[:-1], path[-1])
    if _is_regular(path):
        return with_organism(dict(zip(TO_SPECIES, clades, strict=False)), organism)
    names = {sure_rank(name) or sign(name): name for name in clades if not name.endswith(("idae", "phyta"))}
    if organism.startswith(f"{clades[-1]} ") and not sign(clades[-1]):
        names["genus"] = clades[-1]
    return with_organism(names, organism)


DIALECT = Dialect(
    "silva",
    "FASTA with headers such as `>accession.1.1500 Bacteria;Bacillota;…;organism`. The organism gives "
    "the species only if it is of the lineage's genus. Eukaryotes need the `tax_slv` file as the taxonomy.",
    r"^\S+\.\d+\.\d+ (?P<lineage>(?:Bacteria|Archaea|Eukaryota);.*[^;])$",
    place,
    origin="From SILVA's exports, `SILVA_*_tax_silva.fasta.gz`.",
)
