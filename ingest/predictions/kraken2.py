"""Kraken 2's per-read output."""

import re

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from taxbench.ingest.formats import Format
from taxbench.ingest.predictions import cells
from taxbench.ingest.predictions.common import Context, RawCalls, Reader, categorical
from taxbench.ingest.text.source import Source, name_of

TAXID = r"^(?:.*\(taxid ([0-9]{1,18})\)|([0-9]{1,18}))$"


def _fits(row: list[str]) -> bool:
    return len(row) >= 3 and row[0] in ("C", "U") and bool(re.match(TAXID, row[2]))


def read(source: Source, context: Context) -> RawCalls:
    from taxbench.ingest.references.library import checksum
    from taxbench.ingest.references.taxdump import read_taxdump

    rows = cells.plain_rows(source, _fits)
    rows.refuse_cut_end()
    codes, written = pd.factorize(rows.column(2))
    bad = ~rows.column(0).isin(["C", "U"]) | ~written.str.match(TAXID)[codes]
    cells.refuse(rows, bad, 'the row of "{}" is not C or U, an ID and a taxid.', "Check the file.", 1)
    taxids = written.str.replace(TAXID, r"\1\2", regex=True).astype(np.int64).to_numpy()
    ranks = context.ranks or (context.taxonomy.ranks if context.taxonomy else [])
    if context.taxonomy and {"domain", "kingdom"} & {*ranks}:  # Either may be the benchmark's top rank.
        ranks = list(dict.fromkeys(["domain", "kingdom", *ranks]))
    first_lines = rows.lines[~pd.Index(codes).duplicated()]
    names = read_taxdump(_taxonomy(source, context)).lineages(taxids, first_lines, source, ranks)
    if names.empty:
        raise source.error(rows.lines[0], "no read is classified at any rank.", "Check the database.")
    context.checksums.append(checksum(names))
    depth, row = np.divmod(np.arange(len(rows) * names.shape[1]), len(rows))
    calls = {
        "line": rows.lines[row],
        "query_id": categorical(rows.column(1))[row],
        "rank": pd.Categorical.from_codes(depth, names.columns),
        "taxon": union_categoricals([names[rank].array[codes] for rank in names]),
    }
    return RawCalls(pd.DataFrame(calls), final_ranks=True)


def _taxonomy(source: Source, context: Context) -> str:
    if (given := context.options.reference_taxonomy) is not None:
        return name_of(given)
    beside = source.origin.parent / "taxonomy"
    if not (beside / "nodes.dmp").is_file():
        advice = "Give the database's folder, with nodes.dmp and names.dmp, as --reference-taxonomy."
        raise source.error(source.head[0][0], "Kraken 2's taxids need its database's taxonomy.", advice)
    context.notes.append(f"The taxids were looked up in {beside}.")
    return str(beside)


FORMAT = Format[Reader](
    "kraken2",
    "Kraken 2's per-read output: C or U, the query, a taxid (with or without its name), length and k-mers.",
    fits=lambda source: cells.find_delimiter(source, _fits) is not None,
    read=read,
    command="kraken2 --db DATABASE --output FILE queries.fasta",
    details="Taxids belong to the database's own taxonomy. Give its folder as `--reference-taxonomy`, "
    "unless it lies beside the file as `taxonomy/`.",
    aliases=("kraken",),
)
