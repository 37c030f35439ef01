"""Records that are labelled with taxids, whose lineages come from a taxdump."""

import re

import numpy as np
import pandas as pd

from taxbench.ingest.formats import Format
from taxbench.ingest.references.fasta import is_fasta, read_fasta
from taxbench.ingest.references.headers import fasta_records, header_ids
from taxbench.ingest.references.library import Library, LibraryFormat, Request
from taxbench.ingest.references.rows import table_library
from taxbench.ingest.references.taxdump import read_taxdump
from taxbench.ingest.tables import Header, Table, find_header, headerless_table
from taxbench.ingest.text.source import Source

TAXID_KEYS = ("taxid", "tax_id", "taxon_id", "ncbi_taxid", "ncbi_tax_id", "staxid", "staxids")
IN_HEADER = r"(?i)\btax_?id[=|:] ?(\d+)"


def fits(source: Source) -> bool:
    if is_fasta(source):
        return bool(re.search(IN_HEADER, next(line for _, line in source.head if line[0] == ">")))
    return bool(_header(source) or re.fullmatch(r"[^\s,;]+[\s,;]\d+", source.head[0][1].strip()))


def read(source: Source, request: Request) -> Library:
    if request.taxdump is None:
        raise source.error(source.head[0][0], "the records have taxids, but no lineages.", "Give --taxdump.")
    if is_fasta(source):
        fasta, alphabet = read_fasta(source, request.keep_gaps)
        records = fasta_records(fasta, header_ids(fasta), source)
        taxids = fasta["header"].str.extract(IN_HEADER, expand=False).fillna("")
        names = _names(taxids, fasta["line"].to_numpy(), source, request)
        return Library(source.name, records, names, pd.DataFrame({"taxid": taxids}), alphabet)
    header = _header(source)
    table = Table(source, header) if header else headerless_table(source, "\t,; ", notes=request.notes)
    column = table.find(*TAXID_KEYS) if header else 1
    assert column is not None
    names = _names(table.rows.column(column), table.rows.lines, source, request)
    ids = table.find("accession_version") or table.id_column([column])
    return table_library(table, ids, [], names, request)


def _header(source: Source) -> Header | None:
    return find_header(source, lambda keys: any(key in TAXID_KEYS for key in keys))


def _names(taxids: pd.Series, lines: np.ndarray, source: Source, request: Request) -> pd.DataFrame:
    if not (whole := taxids.str.fullmatch("[0-9]{1,15}")).all():
        row = whole.argmin()
        cause = f'"{taxids.iloc[row]}" is not a taxid.' if taxids.iloc[row] else "the record has no taxid."
        raise source.error(lines[row], cause, "Correct it, or remove the record.")
    return read_taxdump(request.taxdump or "").lineages(
        taxids.astype("int64").to_numpy(), lines, source, request.ranks
    )


FORMAT: LibraryFormat = Format(
    "taxids",
    "FASTA with `taxid=9606` or `kraken:taxid|9606` in its headers, or a table of IDs and taxids. "
    "Needs `--taxdump`.",
    fits,
    read,
    generic=True,
    details="The taxdump is NCBI's `taxdump.tar.gz` or `taxdmp.zip`, or its folder. "
    "Merged taxids are followed.",
)
