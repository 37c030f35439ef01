"""BayesANT's data frame, as R writes it to a table."""

import re

import numpy as np

from taxbench.ingest.formats import Format
from taxbench.ingest.predictions import wide
from taxbench.ingest.predictions.common import Context, RawCalls, Reader, categorical
from taxbench.ingest.predictions.lineages import lineage_calls
from taxbench.ingest.tables import ID_KEYS, Header, Table, find_header
from taxbench.ingest.text.source import Source

UNNAMED = re.compile("level[0-9]+")


def _levels(keys: list[str]) -> list[str]:
    """The name columns of a header that has them and then their probabilities, or none."""
    headings = [key for key in keys if key and key not in ID_KEYS]
    names = headings[: len(headings) // 2]
    return names if headings == names + [f"prob_{name}" for name in names] else []


def _header(source: Source) -> Header | None:
    header = find_header(source, lambda keys: bool(_levels(keys)))
    if header is None:
        return None
    # With an ID column and named ranks, only its novel labels set it apart from a wide table.
    keys = header.keys
    typical = keys[0] not in ID_KEYS or UNNAMED.fullmatch(keys[1])
    return header if typical or any("_new" in line for _, line in source.head) else None


def read(source: Source, context: Context) -> RawCalls:
    table = Table(source, _header(source))
    rows, levels = table.rows, _levels(table.keys)
    if not UNNAMED.fullmatch(levels[0]):
        raw = wide.table_calls(table, context)
        raw.table["novel"] |= raw.table["taxon"].str.endswith("_new")
        return raw
    ids = table.find(*ID_KEYS, "")
    if ids is None:
        raise source.error(table.header.line, "the table has no IDs.", "Write it with its row names.")
    names, scores = ({key: table.keys.index(prefix + key) for key in levels} for prefix in ("", "prob_"))
    stacked = wide.stack(rows, ids, names, scores)[["taxon", "novel", "confidence"]]
    items = stacked.assign(
        taxon=categorical(stacked["taxon"]), row=np.tile(np.arange(len(rows)), len(levels))
    )
    items = items.iloc[np.arange(len(items)).reshape(len(levels), -1).T.ravel()].reset_index(drop=True)
    return lineage_calls(source, context, rows.lines, rows.column(ids), items)


FORMAT = Format[Reader](
    "bayesant",
    "BayesANT's table: the query, a name for each level, then `Prob_<level>` for each.",
    fits=lambda source: _header(source) is not None,
    read=read,
    command='write.table(predict(model, DNA = queries), "FILE")  # in R',
    details="A name that ends in `_<level>_new` is a novel call. `Level1`, `Level2` and so on are not "
    "rank names.",
)
