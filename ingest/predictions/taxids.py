"""Calls that are taxids, which the taxonomy of the classifier's database turns into lineages."""

from functools import partial

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from taxbench.ingest.predictions.common import Context, RawCalls, categorical
from taxbench.ingest.tables import Rows
from taxbench.ingest.text.source import Source


def taxid_calls(rows: Rows, ids: pd.Series, taxids: pd.Series, taxdump: str, context: Context) -> RawCalls:
    """The calls of rows that each have a taxid, in digits. `taxdump` is the taxonomy's folder or archive."""
    table = pd.DataFrame({"line": rows.lines, "query_id": categorical(ids), "taxid": taxids.astype(np.int64)})
    return RawCalls(table, final_ranks=True, whole_file=[partial(_look_up, rows.source, context, taxdump)])


def _look_up(source: Source, context: Context, taxdump: str, raw: RawCalls) -> None:
    from taxbench.ingest.references.library import checksum
    from taxbench.ingest.references.taxdump import read_taxdump

    lines, (codes, taxids) = raw.table["line"].to_numpy(), pd.factorize(raw.table["taxid"].to_numpy())
    ranks = context.ranks or (context.taxonomy.ranks if context.taxonomy else [])
    if context.taxonomy and {"domain", "kingdom"} & {*ranks}:  # Either may be the benchmark's top rank.
        ranks = list(dict.fromkeys(["domain", "kingdom", *ranks]))
    names = read_taxdump(taxdump).lineages(taxids, lines[~pd.Index(codes).duplicated()], source, ranks)
    if names.empty:
        raise source.error(lines[0], "no query is classified at any rank.", "Check the database.")
    context.checksums.append(checksum(names))
    depths = np.arange(names.shape[1], dtype=np.int8)
    calls = {
        "line": np.tile(lines, len(depths)),
        "query_id": raw.table["query_id"].array[np.tile(np.arange(len(lines)), len(depths))],
        "rank": pd.Categorical.from_codes(depths.repeat(len(lines)), names.columns),
        "taxon": union_categoricals([names[rank].array[codes] for rank in names]),
    }
    raw.table = pd.DataFrame(calls, copy=False)
