"""MIDORI2's FASTA editions that have the lineage in the header."""

import pandas as pd

from taxbench.ingest.references.headers import Dialect
from taxbench.ingest.references.library import Request
from taxbench.ingest.references.lineages import at_fixed_ranks, by_label_or_position
from taxbench.taxonomy.items import Items
from taxbench.taxonomy.ranks import main_ranks
from taxbench.taxonomy.signs import TO_SPECIES


def place(items: Items, request: Request) -> pd.DataFrame:
    if not items.names.categories.str.match("(?:superkingdom|domain)_").any():
        return at_fixed_ranks(items, TO_SPECIES)
    # The raw edition has every NCBI node, with its rank before its name.
    names = by_label_or_position(items, request)
    return names[main_ranks(list(names), request.ranks)]


DIALECT = Dialect(
    "midori2",
    "FASTA with headers such as `>accession.<1.>690###root_1;Eukaryota_2759;Chordata_7711`. "
    "The taxids are dropped from the names.",
    r"(?:\s|###)(?P<lineage>root_1;.*)",
    place,
    origin="From MIDORI2's RAW, BLAST and RDP editions.",
)
