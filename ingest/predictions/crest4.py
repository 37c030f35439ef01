"""CREST4's assignments."""

import re
from dataclasses import replace

from taxbench.ingest.formats import Format
from taxbench.ingest.predictions.common import Context, RawCalls, Reader, categorical
from taxbench.ingest.predictions.lineages import lineage_calls, plain_items
from taxbench.ingest.tables import find_delimiter, plain_rows
from taxbench.ingest.text.source import Source
from taxbench.taxonomy.lineages import split_names
from taxbench.taxonomy.ranks import KNOWN

NO_HITS = "No hits"
# Where one name is at two ranks, the databases add the rank to it.
RANK_SUFFIX = rf" \((?:superkingdom|{'|'.join(KNOWN)})\)$"


def _fits(row: list[str]) -> bool:
    return len(row) > 1 and not any(row[2:]) and bool(re.match(f"{NO_HITS}$|(meta|root)(; |$)", row[1]))


def read(source: Source, context: Context) -> RawCalls:
    rows = plain_rows(source, _fits)
    rows.refuse_extra_cells(2)
    text = rows.column(1)
    rows.refuse(text == "", 'the row of "{}" has no lineage.', "Check that the file is whole.")
    source.refuse_cut_end(text.iloc[-1].endswith(";"))
    items = plain_items(*split_names(text.mask(text == NO_HITS, ""), ";"))
    names = items["taxon"].cat.categories.str.replace(RANK_SUFFIX, "", regex=True)
    items["taxon"] = categorical(names.to_series())[items["taxon"].cat.codes]
    return replace(lineage_calls(source, context, rows.lines, rows.column(0), items), cut=True)


FORMAT = Format[Reader](
    "crest4",
    "CREST4's assignments.txt: the query, then names parted by semicolons, or No hits.",
    fits=lambda source: find_delimiter(source, _fits) is not None,
    read=read,
    command="crest4 --fasta queries.fasta --search_db DATABASE",
    details="The nodes that open each lineage (`meta`, `root`, `Main genome`) are not ranks.",
    aliases=("crest",),
)
