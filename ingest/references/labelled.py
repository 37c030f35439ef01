"""Any other FASTA whose headers are an ID and then a lineage."""

from taxbench.ingest.references.headers import Dialect
from taxbench.taxonomy.labels import LINEAGE_START

CERTAIN = rf"[\s;|]+(?:tax=|taxonomy=)?(?P<lineage>{LINEAGE_START}.*)"
AFTER_BLANK = r"\s+(?P<plain>(?:[A-Z][^;|,=]*|[a-z]+_[^;|,=]+)[;|][^=]*)"

DIALECT = Dialect(
    "lineage-fasta",
    "FASTA with an ID and then a lineage that is parted by semicolons or bars, such as "
    "`>id Fungi;Ascomycota` or `>id;k__Fungi;p__Ascomycota`.",
    rf"^\S+?(?:{CERTAIN}|{AFTER_BLANK})$",
    generic=True,
)
