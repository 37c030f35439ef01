"""GTDB's FASTA of ribosomal genes."""

from taxbench.ingest.references.headers import Dialect

DIALECT = Dialect(
    "gtdb",
    "FASTA with headers such as `>genome~contig d__Bacteria;p__Bacillota [ssu_len=1530]`.",
    r"^\S+ (?P<lineage>d__.*?)(?: \[\w+=.*)?$",
    origin="From GTDB's releases, `bac120_ssu_reps.fna.gz`.",
)
