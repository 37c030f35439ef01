"""The wide table that people make by hand: an ID, a column per rank, and confidences if there are any."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from taxbench.ingest.columns import ID_KEYS, heads_ranks, id_column, rank_columns
from taxbench.ingest.formats import Format
from taxbench.ingest.predictions.common import Context, RawCalls, Reader
from taxbench.ingest.ranks import parse_ranks, rank_name
from taxbench.ingest.source import Source
from taxbench.ingest.tables import Rows, Table, find_header

NOVEL = ["novel", "unk"]
SCORE_WORD = "(?:p|prob|probability|conf|confidence|boot|bootstrap|support|score)"
CONFIDENCE = re.compile(f"{SCORE_WORD}_(.+)|(.+)_{SCORE_WORD}")


def fits(source: Source) -> bool:
    return find_header(source, lambda keys: heads_ranks(keys) or keys[0] in ID_KEYS) is not None


def read(source: Source, context: Context) -> RawCalls:
    given = parse_ranks(context.options.get("ranks"))
    expected = context.taxonomy.ranks if context.taxonomy else []
    header = find_header(source, lambda keys: heads_ranks(keys, [*given, *expected]))
    if header is None:
        advice = (
            f"Head each rank's column with its name: {', '.join(given or expected or ['genus', 'species'])}."
        )
        raise source.error(source.head[0][0], "no column is named after a rank.", advice)
    table = Table(source, header)
    names = rank_columns(table, given, expected)
    scored = {
        rank_name(m[1] or m[2]): table.find(m[0]) or 0 for m in map(CONFIDENCE.fullmatch, table.keys) if m
    }
    headed = {rank: rank_name(table.keys[index]) for rank, index in names.items()}
    confidences = {rank: scored[heading] for rank, heading in headed.items() if heading in scored}
    ids = id_column(table, [*names.values(), *confidences.values()])
    used = {ids, *names.values(), *confidences.values()}
    unused = [key for index, key in enumerate(table.keys) if key and index not in used]
    notes = [f"Columns not used: {', '.join(unused)}."] if unused else []
    return RawCalls(stack(table.rows, ids, names, confidences), notes=notes)


def stack(rows: Rows, ids: int, names: Mapping[str, int], confidences: Mapping[str, int]) -> pd.DataFrame:
    """The common table from rows with these column positions."""
    repeat = np.tile(np.arange(len(rows)), len(names))
    taxon = pd.concat([rows.column(index) for index in names.values()], ignore_index=True)
    none = np.full(len(rows), np.nan)
    scores = [
        rows.numbers(confidences[rank], "confidence") if rank in confidences else none for rank in names
    ]
    return pd.DataFrame(
        {
            "line": rows.lines[repeat],
            "query_id": pd.Categorical.from_codes(*pd.factorize(rows.column(ids)))[repeat],
            "rank": pd.Categorical.from_codes(np.repeat(np.arange(len(names)), len(rows)), list(names)),
            "taxon": taxon,
            "novel": taxon.str.lower().isin(NOVEL),
            "confidence": np.concatenate(scores),
        }
    )


FORMAT = Format[Reader](
    "wide",
    "A row per query, with an ID, a column per rank, and optional confidences (Prob_genus, genus_confidence).",
    fits=fits,
    read=read,
    generic=True,
)
