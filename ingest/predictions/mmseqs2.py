"""The lowest common ancestors of MMseqs2."""

import re
from dataclasses import replace
from statistics import mode

from taxbench.ingest.formats import Format
from taxbench.ingest.predictions.common import Context, RawCalls, Reader
from taxbench.ingest.predictions.items import lone_names, ranked_items, with_ranks
from taxbench.ingest.predictions.lineages import lineage_calls, plain_items
from taxbench.ingest.predictions.taxids import taxid_calls
from taxbench.ingest.tables import NUMBER, find_delimiter, head_cells, plain_rows
from taxbench.ingest.text.source import Source, name_of
from taxbench.taxonomy.lineages import split_names
from taxbench.taxonomy.ranks import KNOWN, MAIN

NCBI_RANKS = {*KNOWN, "superkingdom", "no rank", "clade", "species group", "cellular root", "varietas"}
RANKS = {rank[0]: rank for rank in MAIN}
LETTERED = "[-a-z]_"
# Releases from before NCBI renamed the superkingdoms give a domain no letter.
DOMAIN = "-_(Bacteria|Archaea|Eukaryota)(;|$)"


def _fits(row: list[str]) -> bool:
    return len(row) > 3 and row[1].isdigit() and row[2] in NCBI_RANKS and not re.fullmatch(NUMBER, row[3])


def read(source: Source, context: Context) -> RawCalls:
    rows = plain_rows(source, _fits)
    bad = ~rows.column(1).str.fullmatch("[0-9]{1,18}") | (rows.column(3) == "")
    rows.refuse(bad, 'the row of "{}" is not an ID, a taxid, a rank and a name.')
    # The lineage is last, after the names of --lca-ranks and, for contigs, four numbers.
    sample = filter(_fits, head_cells(source, find_delimiter(source, _fits) or "\t"))
    worded = [
        max(found)
        for row in sample
        if (found := [i for i in range(4, len(row)) if re.search("[a-z]", row[i])])
    ]
    ids, text = rows.column(0), rows.column(mode(worded) if worded else max(rows.widths.max() - 1, 4))
    if not text.str.contains("[a-z]").any() and not worded:
        if (taxdump := context.options.reference_taxonomy) is not None:
            return replace(taxid_calls(rows, ids, rows.column(1), name_of(taxdump), context), cut=True)
        advice = "Run MMseqs2 with --tax-lineage 1, or give its taxdump as --reference-taxonomy."
        return replace(lone_names(rows, ids, rows.column(2), rows.column(3), context, advice), cut=True)
    if text.str.match(LETTERED).any() or (text == "").all():
        ends = text.str.replace(f"^(?:.*;)?{LETTERED}", "", regex=True)
        rows.refuse(
            (ends != rows.column(3)) & ~rows.column(1).isin(["0", "1"]), 'the lineage of "{}" is cut short.'
        )
        parts = split_names(text.str.replace(DOMAIN, r"d_\1\2", regex=True), ";")
        items = ranked_items(*parts, "^(?P<rank>[a-z])_(?P<taxon>.*)")
        items = with_ranks(items, [RANKS.get(letter) for letter in items["rank"].cat.categories])
    else:  # --lca-ranks pads the ranks below the ancestor with uc_ and its name.
        items = plain_items(*split_names(text.str.replace("(^|;)uc_[^;]*", r"\1", regex=True), ";"))
    return replace(lineage_calls(source, context, rows.lines, ids, items), cut=True)


FORMAT = Format[Reader](
    "mmseqs2",
    "MMseqs2's `_lca.tsv`: the query, a taxid, its rank, its name, and the lineage if it was asked for.",
    fits=lambda source: find_delimiter(source, _fits) is not None,
    read=read,
    command="mmseqs easy-taxonomy queries.fasta DATABASE NAME tmp --search-type 3 --tax-lineage 1",
    details="Without the lineage, give the database's taxdump as `--reference-taxonomy`. The hits "
    "of `easy-search` are read as `blast6`.",
    aliases=("mmseqs",),
)
