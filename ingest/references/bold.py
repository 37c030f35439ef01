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
    def fits(keys: list[str]) -> bool:
        is_sequenced = {*keys} & {*MARKER_KEYS} and {*keys} & {*SEQUENCE_KEYS}
        return "processid" in keys and bool(is_sequenced or {*keys} & {"bin_uri", "sampleid", "phylum_name"})

    return find_header(source, fits)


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


def _markers(table: Table, column: int) -> pd.Series:
    """Each row's marker, which is missing if it has no sequence in this column."""
    if (short := table.rows.widths <= column).any():
        cause = "the row ends before its sequence: it is cut short, or a cell holds a line break."
        raise table.source.error(table.rows.lines[short.argmax()], cause, "Mend the row, or remove it.")
    marker = table.find(*MARKER_KEYS)
    markers = pd.Series("one marker", range(len(table.rows))) if marker is None else table.rows.column(marker)
    return markers.mask(table.rows.column(column).str.fullmatch("-*|None|NA"))


def _one_marker(first: Table, request: Request) -> Iterator[Table]:
    """The rows with a sequence of one marker, or all rows of a download that has no sequences."""
    source, column, rows = first.source, first.find(*SEQUENCE_KEYS), 0
    counts: Counter[str] = Counter()
    if column is not None:
        for table in _tables(source):
            counts.update(_markers(table, column).value_counts().to_dict())
            rows += len(table.rows)
    if column is None or not counts:
        yield from _tables(source)
        return
    marker = choose_marker(counts, rows, source, request)
    for table in _tables(source):
        table.rows = table.rows.where((_markers(table, column) == marker).to_numpy())
        if len(table.rows):
            yield table


def choose_marker(counts: Counter[str], records: int, source: Source, request: Request) -> str:
    """The marker asked for, else the one that the benchmark is of, else one that most records have."""
    wanted = column_key(request.bold_marker or request.marker or "")
    markers = [marker for marker, _ in counts.most_common()]
    same = [marker for marker in markers if column_key(marker) == wanted]
    alike = [marker for marker in markers if wanted and column_key(marker).startswith(wanted)]
    prevails = not wanted and counts[markers[0]] * 2 > counts.total()
    if not alike and (request.bold_marker or len(markers) > 1 and not prevails):
        cause = f"the file has the markers {', '.join(f'{each} ({counts[each]:,})' for each in markers)}."
        raise source.error(source.head[0][0], cause, "Choose one with --bold-marker.")
    marker = (same or alike or markers)[0]
    if counts[marker] < records:
        request.notes.append(
            f"{source.name}: kept {counts[marker]:,} records of {marker}; left out "
            f"{records - counts.total():,} with no sequence and {counts.total() - counts[marker]:,} of other "
            "markers."
        )
    return marker


FORMAT: LibraryFormat = Format(
    "bold",
    "A TSV download from BOLD, in version 4's columns or BCDM's. One marker is read, and rows with no "
    "sequence are left out. A download of specimens alone can be the taxonomy of BOLD's FASTA.",
    lambda source: header(source) is not None,
    read,
    details="The marker is that of `--bold-marker`, else the benchmark's, else the one that most rows have.",
)
