"""UNITE's FASTA releases, whose editions order the fields differently."""

from taxbench.ingest.references.headers import Dialect

DIALECT = Dialect(
    "unite",
    "FASTA with headers such as `>name|accession|SH|reps|k__Fungi;p__Ascomycota`. The ID is the accession.",
    r"\|(?P<lineage>k__[^|;]*;[^|]*)",
    origin="From UNITE's general FASTA release.",
)
