"""MEGAN's blast2lca output."""

import re

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from taxbench.ingest.formats import Format
from taxbench.ingest.predictions.common import Context, RawCalls, Reader
from taxbench.ingest.predictions.items import names_and_scores, ranked_items, with_ranks
from taxbench.ingest.predictions.lineages import lineage_calls, plain_items
from taxbench.ingest.tables import Rows, read_lines, title_end
from taxbench.ingest.text.source import Source
from taxbench.taxonomy.ranks import MAIN

# The field after the ID is blank, or a minus for a reversed read. Some pipelines put a tab there.
AFTER_ID = "(?:;[ -]{1,3};|\t)"
NO_ANSWER = r" *(?:No hits|Not assigned); 100; *"
RANKS = {rank[0]: rank for rank in MAIN}


def fits(source: Source) -> bool:
    return any(re.search(f"{AFTER_ID}[^;\t]{{1,200}}; +[0-9]+;", line) for _, line in source.head)


def read(source: Source, context: Context) -> RawCalls:
    lines, text = read_lines(source)
    rows = Rows(source, lines, pc.split_pattern_regex(text, AFTER_ID, max_splits=1))
    is_filler = rows.column(0).str.fullmatch("#.*|[; ]*").to_numpy() & (rows.widths == 1)
    rows = rows.where(
        ~is_filler & (rows.lines > title_end(source, "\t" if "\t" in source.head[-1][1] else ";"))
    )
    rows.refuse(rows.widths == 1, 'the row "{}" is not an ID and then "; ;".')
    paths = (
        rows.column(1).str.replace(f"^{NO_ANSWER}$", "", regex=True).str.replace(";[; ]*$", ";", regex=True)
    )
    cause = 'the row of "{}" has taxids in place of names.'
    rows.refuse(paths.str.match("(?:[a-z]__)?[0-9]+;"), cause, "Run blast2lca without --showTaxIds.")
    row, names, shares = names_and_scores(rows, paths)
    lettered = any(re.search(f"{AFTER_ID} ?[A-Za-z]__", line) for _, line in source.head)
    items = _lettered_items(row, names) if lettered else plain_items(row, names)
    return lineage_calls(source, context, rows.lines, rows.column(0), items.assign(consensus=shares))


def _lettered_items(row: np.ndarray, names: pd.Series) -> pd.DataFrame:
    """MEGAN pads with `unknown`, and takes the letter from the rank's name, so a subspecies has an s too."""
    items = ranked_items(
        row, names.mask(names.str.endswith("__unknown"), ""), "^(?P<rank>[A-Za-z])__(?P<taxon>.*)"
    )
    items = with_ranks(items, [RANKS.get(letter.lower()) for letter in items["rank"].cat.categories])
    return items.assign(rank=items["rank"].mask(items.duplicated(["row", "rank"])))


FORMAT = Format[Reader](
    "megan",
    "MEGAN's blast2lca: `query; ;d__Bacteria; 100;p__Bacillota; 90;…`.",
    fits=fits,
    typical=fits,
    read=read,
    command="blast2lca -i hits.xml -mdb megan-map.db -o FILE",
    details="Each number is the percentage of the hits that lie in the taxon, so it becomes `consensus`. The "
    "path follows the most hits down to a species: MEGAN's own LCA is the part that has 100.",
    aliases=("blast2lca",),
)
