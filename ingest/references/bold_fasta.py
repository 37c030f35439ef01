"""BOLD's FASTA: that of its data packages, with lineages, and that of its downloads, without."""

from collections import Counter

import pandas as pd

from taxbench.ingest.formats import Format
from taxbench.ingest.references.bold import RANKS, choose_marker
from taxbench.ingest.references.fasta import read_fasta
from taxbench.ingest.references.headers import Dialect, fasta_records
from taxbench.ingest.references.library import Library, LibraryFormat, Request
from taxbench.ingest.text.ids import PROCESS_ID
from taxbench.ingest.text.source import Source
from taxbench.taxonomy.items import Items
from taxbench.taxonomy.signs import SAMPLE

DOWNLOADED = rf"^{PROCESS_ID}\|[^|]*\|([\w-]+)(?:\|[^|]*)?$"  # ID, name, marker and perhaps an accession


def place(items: Items, request: Request) -> pd.DataFrame:
    """Lineages run from the kingdom to the subspecies. Those of later packages have a tribe."""
    paths = items.all_paths()
    width = Counter(map(len, paths)).most_common(1)[0][0]
    # The first name with a blank is the species.
    firsts = Counter(next((at for at, name in enumerate(path) if " " in name), 0) for path in paths[:SAMPLE])
    has_tribe = width > len(RANKS) or firsts[len(RANKS) - 1] > firsts[len(RANKS) - 2]
    ranks = [rank for rank in (*RANKS, "subspecies") if has_tribe or rank != "tribe"]
    species, rows = ranks.index("species"), []
    for row, path in enumerate(paths):
        if len(path) < species:
            cause = f"the lineage has {len(path)} names, but this format has {len(ranks)}."
            raise items.error(items.rows.searchsorted(row), cause, "Correct it, or remove the record.")
        end = (
            species + 1 + max(0, len(path) - max(width, len(ranks)))
        )  # The name of a species may hold commas.
        rows.append((*path[:species], ", ".join(path[species:end]), "".join(path[end:])))
    names = pd.DataFrame(rows, columns=ranks, dtype="str")
    return names if "subspecies" in request.ranks else names.drop(columns="subspecies")


DIALECT = Dialect(
    "bold-fasta",
    "FASTA with headers such as `>ABC001-21|COI-5P|Peru|Animalia,Arthropoda,…`. One marker is read.",
    r"^[^|]+\|[^|]*\|[^|]*\|(?P<lineage>[A-Z][a-z]+(?:,[^,;:|]*){6},[^;|]*)$",
    place,
    origin="From BOLD's data packages.",
)


def read(source: Source, request: Request) -> Library:
    fasta, alphabet = read_fasta(source, request.keep_gaps)
    fasta = _of_one_marker(fasta, _field(fasta, 1), source, request)
    names = DIALECT.names(fasta["header"], fasta["line"].to_numpy(), source, request)
    records = fasta_records(fasta, pd.Index(_field(fasta, 0)), source)
    metadata = pd.DataFrame({"country": _field(fasta, 2).replace("None", "")})
    return Library(source.name, records, names, metadata, alphabet)


def without_other_markers(fasta: pd.DataFrame, source: Source, request: Request) -> pd.DataFrame:
    """The records of one marker if this is a download from BOLD, and else all."""
    is_download = fasta["header"].head(100).str.match(DOWNLOADED).all()
    return _of_one_marker(fasta, _field(fasta, 2), source, request) if is_download else fasta


def _of_one_marker(fasta: pd.DataFrame, markers: pd.Series, source: Source, request: Request) -> pd.DataFrame:
    marker = choose_marker(Counter(markers.value_counts().to_dict()), len(fasta), source, request)
    return fasta[markers == marker].reset_index(drop=True)


def _field(fasta: pd.DataFrame, index: int) -> pd.Series:
    return fasta["header"].str.replace(rf"^(?:[^|]*\|){{{index}}}([^|]*).*", r"\1", regex=True)


FORMAT: LibraryFormat = Format(
    DIALECT.name, DIALECT.description, DIALECT.format.fits, read, details=DIALECT.origin
)
