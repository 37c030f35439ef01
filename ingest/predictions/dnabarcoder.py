"""dnabarcoder's two result files."""

from dataclasses import replace

import numpy as np
import pandas as pd

from taxbench.ingest.formats import Format
from taxbench.ingest.predictions import lineage, wide
from taxbench.ingest.predictions.common import Context, RawCalls, Reader, probabilities
from taxbench.ingest.predictions.relabel import relabelled
from taxbench.ingest.tables import Header, Table, find_header
from taxbench.ingest.text.source import Source

LAYOUTS = [{"id", "full_classification", "blast_score"}, {"id", "rank", "score", "cutoff"}]


def _header(source: Source) -> Header | None:
    return find_header(source, lambda keys: any(layout.issubset(keys) for layout in LAYOUTS))


def read(source: Source, context: Context) -> RawCalls:
    table = Table(source, _header(source))
    rows, ids = table.rows, table.position("id")
    if (text := table.find("full_classification")) is not None:
        raw = lineage.string_calls(rows, context, ids, text, {})
    elif names := table.rank_columns(context.ranks, context.taxonomy.ranks if context.taxonomy else []):
        raw = relabelled(RawCalls(wide.stack(rows, ids, names, {})), source, context)
    else:
        raise source.error(table.header.line, "no column is named after a rank.", "Give them with --ranks.")
    score: pd.Series = rows.column(table.position("blast_score", "score"))
    identity = 100 * probabilities(score.replace(["N/A", ""], "0"), rows.lines, source)
    raw.table["identity"] = identity[np.searchsorted(rows.lines, raw.table["line"])]
    return replace(raw, cut=True)


FORMAT = Format[Reader](
    "dnabarcoder",
    "dnabarcoder's .classified (a lineage) or .classification (a column per rank).",
    fits=lambda source: _header(source) is not None,
    read=read,
    command="dnabarcoder.py classify -i queries.bestmatch -c reference.classification -cutoffs cutoffs.json",
    details="The query's score becomes `identity`. The file's `Confidence` rates the cut-off and not the "
    "query, so it is not used.",
)
