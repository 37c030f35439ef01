"""BLAST's format 7: search hits with comment lines that name the columns."""

import re

from taxbench.ingest.formats import Format
from taxbench.ingest.predictions.common import Context, RawCalls, Reader
from taxbench.ingest.predictions.hits import STANDARD, Layout, column_names, hit_calls
from taxbench.ingest.text.source import Source

FIELDS = "# Fields:"
TAIL_BYTES = 1 << 20


def fits(source: Source) -> bool:
    return any(re.match(rf"# (T?BLAST[NPX] |Query: )|{FIELDS}", line) for _, line in source.head)


def read(source: Source, context: Context) -> RawCalls:
    if source.span.stop == source.size:
        _refuse_cut_block(source)
    fields = next((line for _, line in source.lines() if line.startswith(FIELDS)), "")
    columns = column_names(fields.removeprefix(FIELDS).split(",")) if fields else STANDARD
    return hit_calls(source, context, Layout(columns, "\t"))


def _refuse_cut_block(source: Source) -> None:
    """A file without BLAST's closing line must at least have every hit of its last query."""
    blocks = re.split(rb"# ([0-9]+) hits found\n", source.last_bytes(TAIL_BYTES))
    if len(blocks) > 1 and b"# BLAST processed" not in blocks[-1]:
        found = sum(not line.startswith(b"#") for line in blocks[-1].splitlines() if line.strip())
        if found < int(blocks[-2]):
            cause = f"the file stops after {found} of the last query's {int(blocks[-2])} hits."
            raise source.error(max(source.lines())[0], cause, "Check that the search finished.")


FORMAT = Format[Reader](
    "blast7",
    "Search hits from BLAST, with comment lines that name the columns.",
    fits=fits,
    read=read,
    command="blastn -query queries.fasta -db reference -outfmt 7 -out FILE",
    details="See [search hits](#search-hits). Any columns will do that include query, subject and identity.",
)
