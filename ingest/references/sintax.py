"""FASTA for SINTAX, in USEARCH and vsearch."""

from taxbench.ingest.references.headers import Dialect

DIALECT = Dialect(
    "sintax",
    "FASTA with headers such as `>id;tax=k:Fungi,p:Ascomycota;`.",
    r";\s*tax=(?P<lineage>[a-zA-Z]+:[^;\t]*|)(?:[;\t]|$)",
    origin="Made for `vsearch --sintax` or `usearch -sintax`; UNITE, PR2 and MIDORI2 have such editions.",
)
