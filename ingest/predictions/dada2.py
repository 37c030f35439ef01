"""DADA2's assignTaxonomy, as R writes it to a table."""

import re
from dataclasses import replace

from taxbench.ingest.formats import Format
from taxbench.ingest.predictions import wide
from taxbench.ingest.predictions.common import Context, RawCalls, Reader
from taxbench.ingest.predictions.relabel import relabelled
from taxbench.ingest.tables import Header, Table, find_header, head_cells
from taxbench.ingest.text.source import Source

SEQUENCE = re.compile("[ACGTUNRYKMSWBDHV]{30,}", re.IGNORECASE)


def _header(source: Source) -> Header | None:
    def has_bootstraps(keys: list[str]) -> bool:
        return any(key.startswith("tax_") and f"boot_{key[4:]}" in keys for key in keys)

    if header := find_header(source, has_bootstraps):
        return header
    if header := wide.ranked_header(source):
        rows = zip(source.head, head_cells(source, header.delimiter), strict=True)
        row = next((row for (number, _), row in rows if number > header.line), [""])
        unnamed = not header.keys[0] or len(row) > len(header.names)
        return header if unnamed and SEQUENCE.fullmatch(row[0]) else None
    return None


def read(source: Source, context: Context) -> RawCalls:
    table = Table(source, _header(source))
    table.keys = [key.removeprefix("tax_") for key in table.keys]
    raw = relabelled(wide.table_calls(table, context), source, context)
    return replace(raw, scale="percent", cut=bool((raw.table["taxon"] == "NA").any()))


FORMAT = Format[Reader](
    "dada2",
    "DADA2's table: the sequence, then Kingdom to Species, or `tax.<rank>` and `boot.<rank>`.",
    fits=lambda source: _header(source) is not None,
    read=read,
    command='write.csv(assignTaxonomy(seqs, "ref.fa", minBoot=0, tryRC=TRUE, outputBootstraps=TRUE), '
    '"FILE")  # in R',
    details="`submit` finds each query by its sequence. `NA` is no call, and marks the run as already "
    "cut. The usual threshold is 0.5.",
)
