"""BOLD's TSV downloads, which have a row per specimen and marker."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from taxbench.common.labels import column_key
from taxbench.ingest.formats import Format
from taxbench.ingest.references.library import Library, LibraryFormat, Request
from taxbench.ingest.references.lineages import with_ranks
from taxbench.ingest.references.rows import SEQUENCE_KEYS, ranked_library
from taxbench.ingest.tables import Header, Table, find_header, table_batches
from taxbench.ingest.text.source import Source

RANKS = ("kingdom", "phylum", "class", "order", "family", "subfamily", "tribe", "genus", "species")
MARKER_KEYS = ("markercode", "marker_code")
# BOLD has some 80 columns, which would take more memory than the sequences.
METADATA = {
    "sampleid", "bin_uri", "genbank_accession", "insdc_acs", "identification_method", "country",
    "country_ocean", "country_iso", "province_state", "region", "realm", "biome", "ecoregion", "lat", "lon",
    "coord",
}  # fmt: skip


def header(source: Source) -> Header | None:
    needed = [("processid",), MARKER_KEYS, SEQUENCE_KEYS]
    return find_header(source, lambda keys: all({*keys} & {*either} for either in needed))


def read(source: Source, request: Request) -> Library:
    first = next(_tables(source))
    ranks = (*RANKS, "subspecies") if "subspecies" in request.ranks else RANKS
    columns = {rank: index for rank in ranks if (index := first.find(f"{rank}_name", rank)) is not None}
    if not columns:
        raise source.error(
            first.header.line, "no column is named after a rank.", "Download the taxonomy too."
        )
    unused = [index for index, key in enumerate(first.keys) if key not in METADATA]
    library = ranked_library(
        _one_marker(first, request), first.keys.index("processid"), columns, request, unused
    )
    metadata = library.metadata.rename(columns={"country_ocean": "country"}).replace("None", "")
    return replace(library, names=with_ranks(library.names, request.ranks, source), metadata=metadata)


def _tables(source: Source) -> Iterator[Table]:
    found = header(source)
    assert found
    # BOLD quotes nothing, and its free text holds stray quotes.
    return table_batches(
        source, found, quoted=found.delimiter != "\t" or dict(source.head)[found.line][0] == '"'
    )


def _markers(table: Table) -> pd.Series:
    """Each row's marker, which is missing if it has no sequence."""
    column = table.find(*SEQUENCE_KEYS) or 0
    if (short := table.rows.widths <= column).any():
        cause = "the row ends before its sequence: it is cut short, or a cell holds a line break."
        raise table.source.error(table.rows.lines[short.argmax()], cause, "Mend the row, or remove it.")
    unsequenced = table.rows.column(column).str.fullmatch("-*|None|NA")
    return table.rows.column(table.find(*MARKER_KEYS) or 0).mask(unsequenced)


def _one_marker(first: Table, request: Request) -> Iterator[Table]:
    source, rows = first.source, 0
    counts: Counter[str] = Counter()
    for table in _tables(source):
        counts.update(_markers(table).value_counts().to_dict())
        rows += len(table.rows)
    if not counts:
        raise source.error(first.header.line, "no row has a sequence.", "Download the sequences too.")
    marker = _choose_marker(counts, first, request)
    if counts[marker] < rows:
        request.notes.append(
            f"{source.name}: kept {counts[marker]:,} rows of {marker}; left out {rows - counts.total():,} "
            f"with no sequence and {counts.total() - counts[marker]:,} of other markers."
        )
    for table in _tables(source):
        table.rows = table.rows.where((_markers(table) == marker).to_numpy())
        if len(table.rows):
            yield table


def _choose_marker(counts: Counter[str], table: Table, request: Request) -> str:
    """The marker asked for, else the one that the benchmark is of, else one that most rows have."""
    wanted = column_key(request.bold_marker or request.marker or "")
    markers = [marker for marker, _ in counts.most_common()]
    same = [marker for marker in markers if column_key(marker) == wanted]
    alike = [marker for marker in markers if column_key(marker).startswith(wanted)]
    if wanted and alike:
        return (same or alike)[0]
    prevails = not wanted and counts[markers[0]] * 2 > counts.total()
    if not request.bold_marker and (len(markers) == 1 or prevails):
        return markers[0]
    cause = f"the file has the markers {', '.join(f'{marker} ({counts[marker]:,})' for marker in markers)}."
    raise table.source.error(table.header.line, cause, "Choose one with --bold-marker.")


FORMAT: LibraryFormat = Format(
    "bold",
    "A TSV download from BOLD, in version 4's columns or BCDM's. One marker is read, and rows with no "
    "sequence are left out.",
    lambda source: header(source) is not None,
    read,
    details="The marker is that of `--bold-marker`, else the benchmark's, else the one that most rows have.",
)
