"""DADA2's two kinds of training FASTA."""

import zlib

import pandas as pd

from taxbench.ingest.references.headers import Dialect
from taxbench.ingest.references.library import Request
from taxbench.taxonomy.items import Items


def numbered(fasta: pd.DataFrame) -> pd.Index:
    """IDs for records that have none. The checksum keeps those of two files apart."""
    sums = (zlib.crc32(sequence.replace("-", "").encode()) for sequence in fasta["sequence"])
    return pd.Index([f"seq{number}_{crc:08x}" for number, crc in enumerate(sums, 1)], dtype="str")


def place_species(items: Items, request: Request) -> pd.DataFrame:
    """CRABS writes the whole binomial after the genus."""
    pairs = (path[0].split() for path in items.all_paths())
    names = [(genus, name if name[0].isupper() else f"{genus} {name}") for genus, name in pairs]
    return pd.DataFrame(names, columns=["genus", "species"], dtype="str")


DIALECT = Dialect(
    "dada2",
    "FASTA whose headers are only a lineage, such as `>Bacteria;Bacillota;Bacilli;`. Records are given IDs.",
    r"^(?P<lineage>(?:[dk]__\w+;[^=\t]*|(?:[A-Z][a-z]+(?::[a-z]+)?|Eukaryota_2759);(?:(?:[^a-z=\t]|nan;)[^=\t]*)?))$",
    ids=numbered,
    origin="Made for DADA2's `assignTaxonomy`.",
)
SPECIES = Dialect(
    "dada2-species",
    "FASTA with headers such as `>id Bacillus subtilis`.",
    r"^[^\s;|]+ (?P<lineage>\[?[A-Z][^\s;|,]+ (?:[A-Z][a-z]+_)?[a-z][^\s;|,]+)$",
    place_species,
    generic=True,
    origin="Made for DADA2's `assignSpecies`.",
)
