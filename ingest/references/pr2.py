"""PR2's long FASTA."""

from collections.abc import Sequence

from taxbench.ingest.references.headers import Dialect
from taxbench.ingest.references.library import Request
from taxbench.ingest.references.lineages import Lineages
from taxbench.ingest.references.placing import Placed, at_fixed_ranks
from taxbench.ingest.references.schemes import PR2, PR2_BEFORE_5
from taxbench.ingest.text.ids import PR2_FIELDS


def place(lineages: Lineages, request: Request) -> tuple[Sequence[str], list[Placed]]:
    ranks = PR2_BEFORE_5 if len(lineages.paths[0]) == len(PR2_BEFORE_5) else PR2
    return at_fixed_ranks(ranks, lineages.paths, lineages.lines, lineages.source)


DIALECT = Dialect(
    "pr2",
    "FASTA with headers such as `>id|18S_rRNA|nucleus|strain|Eukaryota|TSAR|…`, with nine ranks or eight.",
    rf"^[^|]+{PR2_FIELDS}[^|]*\|(?P<lineage>.*)",
    place,
    origin="From PR2's releases, `pr2_version_*_taxo_long.fasta.gz`.",
)
