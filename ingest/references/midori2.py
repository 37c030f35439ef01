"""MIDORI2's FASTA editions that have the lineage in the header."""

from taxbench.ingest.references.headers import Dialect

DIALECT = Dialect(
    "midori2",
    "FASTA with headers such as `>accession.<1.>690###root_1;Eukaryota_2759;Chordata_7711`.",
    r"(?:\s|###)(?P<lineage>root_1;.*)",
)
