"""MIDORI2's FASTA editions that have the lineage in the header."""

from collections.abc import Sequence

from taxbench.ingest.references.headers import Dialect
from taxbench.ingest.references.library import Request
from taxbench.ingest.references.lineages import Lineages
from taxbench.ingest.references.placing import Placed, at_fixed_ranks
from taxbench.ingest.references.schemes import TO_SPECIES
from taxbench.taxonomy.ranks import main_ranks, rank_name


def place(lineages: Lineages, request: Request) -> tuple[Sequence[str], list[Placed]]:
    if not any(name.startswith(("superkingdom_", "domain_")) for name in lineages.paths[0]):
        return at_fixed_ranks(TO_SPECIES, lineages.paths, lineages.lines, lineages.source)
    # The raw edition has every NCBI node, with its rank before its name.
    labelled = [dict(item.partition("_")[::2] for item in path) for path in lineages.paths]
    meant = {label: rank_name(label) for label in {label for names in labelled for label in names}}
    placed = [{meant[label]: name for label, name in names.items()} for names in labelled]
    return main_ranks(meant.values(), request.ranks), placed


DIALECT = Dialect(
    "midori2",
    "FASTA with headers such as `>accession.<1.>690###root_1;Eukaryota_2759;Chordata_7711`. "
    "The taxids are dropped from the names.",
    r"(?:\s|###)(?P<lineage>root_1;.*)",
    place,
    origin="From MIDORI2's RAW, BLAST and RDP editions.",
)
