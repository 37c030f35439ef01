"""Reference libraries and labelled queries."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypedDict, Unpack

import numpy as np
import pandas as pd
import pyarrow as pa

from taxbench.common.errors import InputError
from taxbench.common.paths import PathLike
from taxbench.common.wording import counted
from taxbench.ingest.formats import choose, with_plugins
from taxbench.ingest.references import (
    bold,
    bold_fasta,
    crabs,
    dada2,
    gtdb,
    headerless,
    labelled,
    midori2,
    mothur,
    pr2,
    qiime2,
    rdp,
    silva,
    sintax,
    table,
    taxids,
    unite,
)
from taxbench.ingest.references.fasta import is_fasta, read_fasta
from taxbench.ingest.references.headers import fasta_records
from taxbench.ingest.references.library import LISTED, Library, LibraryFormat, Request, without_repeats
from taxbench.ingest.references.rank_files import read_rank_file
from taxbench.ingest.references.taxdump import is_taxdump
from taxbench.ingest.text.ids import bare_ids, find_ids
from taxbench.ingest.text.source import Source, TableLike, path_of
from taxbench.taxonomy.ranks import parse_ranks

DIALECTS = [
    unite.DIALECT,
    sintax.DIALECT,
    rdp.DIALECT,
    silva.DIALECT,
    pr2.DIALECT,
    midori2.DIALECT,
    gtdb.DIALECT,
    dada2.DIALECT,
    dada2.SPECIES,
    labelled.DIALECT,
]
FORMATS: list[LibraryFormat] = [
    *(dialect.format for dialect in DIALECTS),
    qiime2.FORMAT,
    mothur.FORMAT,
    bold.FORMAT,
    bold_fasta.FORMAT,
    crabs.FORMAT,
    table.FORMAT,
    headerless.FORMAT,
    taxids.FORMAT,
]


class LibraryOptions(TypedDict, total=False):
    """`format` is that of the file with the lineages. `bold_marker` is a marker code, such as `COI-5P`."""

    format: str | None
    taxdump: PathLike | None
    bold_marker: str | None


def read_library(
    file: TableLike,
    taxonomy: TableLike | None = None,
    *,
    ranks: str | Sequence[str] | None = None,
    keep_gaps: bool = False,
    keep_repeats: bool = False,
    skip_unlabelled: bool = False,
    marker: str | None = None,
    **options: Unpack[LibraryOptions],
) -> Library:
    """Read a labelled FASTA, a FASTA with its taxonomy file, or a table alone.

    `marker` is the benchmark's, and picks the rows of a BOLD file. Show the user the result's `notes`.
    A sequence that the taxonomy file lacks is an error, or with `skip_unlabelled` is left out.
    """
    taxdump, format = options.get("taxdump"), options.get("format")
    if (path := path_of(taxonomy)) and is_taxdump(path):
        taxonomy, taxdump = None, path
    source, labels = Source(file), None if taxonomy is None else Source(taxonomy)
    rank_file = read_rank_file(labels) if labels else None
    request = Request(parse_ranks(ranks), keep_gaps, taxdump, marker, options.get("bold_marker"), rank_file)
    if labels and not rank_file:
        library = _with_sequences(_read(labels, format, request), source, request, skip_unlabelled)
    else:
        library = _read(source, format, request)
        _refuse_missing_sequences(library)
    library = library if keep_repeats else without_repeats(library)
    if nameless := library.names.isna().all(axis=1).sum():
        request.notes.append(f"{library.file}: {nameless:,} records have no name at any rank.")
    if spellings := request.spellings:
        listed = "; ".join(f"{others[0]} as {name}" for name, others in list(spellings.items())[:LISTED])
        count = counted(len(spellings), "name")
        request.notes.append(
            f"{library.file}: merged the upper- and lower-case spellings of {count}: {listed}."
        )
    pa.default_memory_pool().release_unused()  # Else Arrow keeps a third as much again as the sequences take.
    return replace(library, notes=request.notes + library.notes, spellings=spellings)


def names_in_headers(
    headers: pd.Series, lines: np.ndarray, source: Source, ranks: Sequence[str] = ()
) -> pd.DataFrame | None:
    """Tidy names from FASTA headers or the subjects of search hits, or None if they hold no lineage."""
    dialect = next((each for each in (*DIALECTS, bold_fasta.DIALECT) if each.fits(headers.head(100))), None)
    return dialect.names(headers, lines, source, Request(ranks)) if dialect else None


def _read(source: Source, format: str | None, request: Request) -> Library:
    formats = with_plugins("references", FORMATS)
    if format:
        return choose(formats, source, format).read(source, request)
    fitting = [each for each in formats if each.fits(source)]
    if taxids.FORMAT in fitting:
        # Taxids are used when a taxdump is given, or when the file has nothing better.
        better = [each for each in fitting if each is not taxids.FORMAT]
        if better == [table.FORMAT] and not table.ranked_header(source):
            better = []
        fitting = better if better and not request.taxdump else [taxids.FORMAT]
    if fitting in ([], [headerless.FORMAT]) and table.ranked_header(source, request.ranks):
        return table.read(source, request)
    if not fitting and is_fasta(source):
        raise source.error(source.head[0][0], "the headers hold no lineage.", "Give a taxonomy file as well.")
    return choose(fitting or formats, source, None).read(source, request)


def _refuse_missing_sequences(library: Library) -> None:
    missing = library.records["sequence"].isna()
    if missing.any() and not missing.all():
        line = library.records["line"][missing].iloc[0]
        raise InputError(library.file, line, "the row has no sequence.", "Add it, or remove the row.")


def _with_sequences(lineages: Library, source: Source, request: Request, skip_unlabelled: bool) -> Library:
    """The records of a FASTA, labelled from a taxonomy file."""
    lineages = without_repeats(lineages)
    fasta, alphabet = read_fasta(source, request.keep_gaps)
    fasta = bold_fasta.without_other_markers(fasta, source, request)
    headers, known = pd.Index(fasta["header"]), pd.Index(lineages.records["id"])
    rows = find_ids(headers, known)
    if (rows < 0).all():  # An ID can be followed by a bar and an older lineage.
        rows = known.get_indexer(headers.str.replace(r"\|.*", "", regex=True))
    if by_taxid := (rows < 0).all():  # Emu's IDs open with the taxid that its taxonomy lists.
        rows = known.get_indexer(headers.str.replace("^([0-9]+):.*", r"\1", regex=True))
    if skip_unlabelled and (listed := rows >= 0).any():
        fasta, headers, rows = fasta[listed].reset_index(drop=True), headers[listed], rows[listed]
    if (missing := rows < 0).any():
        others = f", nor have {missing.sum() - 1:,} more" if missing.sum() > 1 else ""
        cause = f'"{bare_ids(headers[missing])[0]}" has no row in {lineages.file}{others}.'
        raise source.error(fasta["line"][missing].iloc[0], cause, "Add its lineage, or remove the sequence.")
    if unused := len(lineages) - len(np.unique(rows)):
        request.notes.append(f"{lineages.file}: left out {unused:,} lineages that have no sequence.")
    library = lineages.take(rows)
    records = fasta_records(fasta, bare_ids(headers) if by_taxid else pd.Index(library.records["id"]), source)
    return replace(library, file=source.name, records=records, alphabet=alphabet)
