"""SINTAX, from vsearch or USEARCH."""

import re
from dataclasses import replace

from taxbench.ingest.formats import Format
from taxbench.ingest.predictions.common import Context, RawCalls, Reader
from taxbench.ingest.predictions.lineages import lineage_calls, scored_items
from taxbench.ingest.tables import find_delimiter, head_cells, plain_rows
from taxbench.ingest.text.source import Source
from taxbench.taxonomy.lineages import split_lettered

LINEAGE = re.compile(r"[a-z]:.*\([0-9.]+\)")
STRANDS = ["+", "-", "*", ""]


def _answered(row: list[str]) -> bool:
    return len(row) > 1 and bool(LINEAGE.fullmatch(row[1])) and "".join(row[2:3]) in STRANDS


def fits(source: Source) -> bool:
    unanswered = all(len(row) > 2 and set(row[1:]) <= set(STRANDS) for row in head_cells(source))
    return unanswered or find_delimiter(source, _answered) is not None


def read(source: Source, context: Context) -> RawCalls:
    rows = plain_rows(source, _answered)
    rows.refuse_cut_end()
    advice = "Correct the row, or write the file again."
    rows.refuse(~rows.column(2).isin(STRANDS), 'the strand "{}" is neither + nor -.', advice, 2)
    text = rows.column(1).str.removeprefix("*")
    rows.refuse(~text.str.match("[a-z]:|$"), '"{}" does not start with a rank\'s letter.', advice, 1)
    rows.refuse_extra_cells(4)
    items = scored_items(source, rows.lines, *split_lettered(text))
    return replace(lineage_calls(source, context, rows.lines, rows.column(0), items), scale="fraction")


FORMAT = Format[Reader](
    "sintax",
    "SINTAX: the query, a lineage such as `k:Fungi(1.00),p:Ascomycota(0.97)`, and the strand.",
    fits=fits,
    read=read,
    command="vsearch --sintax queries.fasta --db reference.fasta --strand both --tabbedout FILE",
    details="The scored lineage is read, so a `--sintax_cutoff` column changes nothing. "
    "The usual threshold is 0.8.",
)
