"""BOLD's TSV downloads, which have a row per specimen and marker."""

import pandas as pd

from taxbench.ingest.formats import Format
from taxbench.ingest.names import tidy_names
from taxbench.ingest.references.library import Library, LibraryFormat, Request
from taxbench.ingest.references.lineages import with_ranks
from taxbench.ingest.references.table import table_library
from taxbench.ingest.source import Source
from taxbench.ingest.tables import Header, Table, column_key, find_header

# Named here, since BOLD's column `realm` is a region of the world.
RANKS = (
    "kingdom",
    "phylum",
    "class",
    "order",
    "family",
    "subfamily",
    "tribe",
    "genus",
    "species",
    "subspecies",
)
MARKER_KEYS = ("markercode", "marker_code")
SEQUENCE_KEYS = ("nucleotides", "nuc")


def header(source: Source) -> Header | None:
    return find_header(
        source,
        lambda keys: (
            "processid" in keys
            and any(key in MARKER_KEYS for key in keys)
            and any(key in SEQUENCE_KEYS for key in keys)
        ),
    )


def read(source: Source, request: Request) -> Library:
    found = header(source)
    assert found
    table = Table(source, found, quoted=found.delimiter != "\t" or dict(source.head)[found.line][0] == '"')
    _keep_one_marker(table, request)
    columns = {rank: index for rank in RANKS if (index := table.find(f"{rank}_name", rank)) is not None}
    if "subspecies" not in request.ranks:
        columns.pop("subspecies", None)
    if not columns:
        raise source.error(found.line, "no column is named after a rank.", "Download the taxonomy as well.")
    names = tidy_names(pd.DataFrame({rank: table.rows.column(index) for rank, index in columns.items()}))
    names = with_ranks(names, request.ranks, source)
    library = table_library(table, table.find("processid") or 0, list(columns.values()), names, request)
    metadata = library.metadata.rename(columns={"country_ocean": "country"})
    library.metadata = metadata.mask(metadata == "None", "")
    return library


def _keep_one_marker(table: Table, request: Request) -> None:
    markers = table.rows.column(table.find(*MARKER_KEYS) or 0)
    sequenced = ~table.rows.column(table.find(*SEQUENCE_KEYS) or 0).str.fullmatch("-*|None|NA")
    if not sequenced.any():
        raise table.source.error(
            table.header.line, "no row has a sequence.", "Download the sequences as well."
        )
    marker = _choose_marker(markers[sequenced].value_counts(), table, request)
    keep = (sequenced & (markers == marker)).to_numpy()
    if not keep.all():
        request.notes.append(
            f"{table.source.name}: kept {keep.sum():,} rows of {marker}; left out {(~sequenced).sum():,} "
            f"with no sequence and {(sequenced & ~keep).sum():,} of other markers."
        )
    table.rows = table.rows.where(keep)


def _choose_marker(counts: pd.Series, table: Table, request: Request) -> str:
    """The marker asked for, else the one that the benchmark is of, else one that most rows have."""
    wanted = column_key(request.bold_marker or request.marker or "")
    same = [marker for marker in counts.index if column_key(marker) == wanted]
    alike = [marker for marker in counts.index if wanted and column_key(marker).startswith(wanted)]
    if same or alike:
        return (same or alike)[0]
    if not request.bold_marker and (len(counts) == 1 or not wanted and counts.iloc[0] * 2 > counts.sum()):
        return counts.index[0]
    listed = ", ".join(f"{marker} ({count:,})" for marker, count in counts.items())
    raise table.source.error(
        table.header.line, f"the file has the markers {listed}.", "Choose one with --bold-marker."
    )


FORMAT: LibraryFormat = Format(
    "bold",
    "A TSV download from BOLD, in version 4's columns or BCDM's. One marker is read, and rows with no "
    "sequence are left out.",
    lambda source: header(source) is not None,
    read,
)
