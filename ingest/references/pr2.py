"""PR2's long FASTA."""

import pandas as pd

from taxbench.ingest.references.headers import Dialect
from taxbench.ingest.references.library import Request
from taxbench.ingest.references.lineages import at_fixed_ranks
from taxbench.ingest.text.ids import PR2_FIELDS
from taxbench.taxonomy.items import Items
from taxbench.taxonomy.signs import PR2, PR2_BEFORE_5


def place(items: Items, request: Request) -> pd.DataFrame:
    return at_fixed_ranks(items, PR2_BEFORE_5 if (items.rows == 0).sum() == len(PR2_BEFORE_5) else PR2)


DIALECT = Dialect(
    "pr2",
    "FASTA with headers such as `>id|18S_rRNA|nucleus|strain|Eukaryota|TSAR|…`, with nine ranks or eight.",
    rf"^[^|]+{PR2_FIELDS}[^|]*\|(?P<lineage>.*)",
    place,
    origin="From PR2's releases, `pr2_version_*_taxo_long.fasta.gz`.",
)
