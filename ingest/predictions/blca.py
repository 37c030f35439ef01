"""BLCA's output."""

import re
from dataclasses import replace

from taxbench.ingest.formats import Format
from taxbench.ingest.predictions.common import Context, RawCalls, Reader
from taxbench.ingest.predictions.items import names_and_scores, ranked_items
from taxbench.ingest.predictions.lineages import lineage_calls
from taxbench.ingest.tables import NUMBER, find_delimiter, plain_rows
from taxbench.ingest.text.source import Source

NO_ANSWER = ["Unclassified", "Skipped"]
LABELLED = "^(?P<rank>[A-Za-z]+):(?:Not Available|(?P<taxon>.*))$"


def _fits(row: list[str]) -> bool:
    return len(row) > 1 and bool(re.match(f"[a-z]{{5,}}:[^;]*;{NUMBER};", row[1]))


def fits(source: Source) -> bool:
    return find_delimiter(source, _fits) is not None


def read(source: Source, context: Context) -> RawCalls:
    rows = plain_rows(source, _fits)
    rows.refuse_extra_cells(2)
    text = rows.column(1)
    rows.refuse(text == "", 'the row of "{}" has no lineage.')
    row, names, scores = names_and_scores(rows, text.mask(text.isin(NO_ANSWER), ""))
    source.refuse_cut_end(text.iloc[-1] not in NO_ANSWER and "species:" not in text.iloc[-1])
    items = ranked_items(row, names, LABELLED).assign(confidence=scores)
    return replace(lineage_calls(source, context, rows.lines, rows.column(0), items), scale="percent")


FORMAT = Format[Reader](
    "blca",
    "BLCA: the query, then `superkingdom:Bacteria;100.0;phylum:Bacillota;99.5;…`.",
    fits=fits,
    typical=fits,
    read=read,
    command="python 2.blca_main.py -i queries.fasta -r reference.taxonomy -q DATABASE -o FILE",
    details="The bootstrap scores become confidences. `Unclassified`, `Skipped` and `Not Available` are no "
    "call. The usual threshold is 0.8.",
)
