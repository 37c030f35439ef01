"""The wide table that people make by hand: an ID, a column per rank, and confidences if there are any."""

import re
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd

from taxbench.ingest.formats import Format
from taxbench.ingest.predictions.common import SCORES, Context, RawCalls, Reader, categorical
from taxbench.ingest.predictions.relabel import refuse_other_labels
from taxbench.ingest.tables import ID_KEYS, Header, Rows, Table, find_header, heads_ranks
from taxbench.ingest.text.source import Source
from taxbench.taxonomy.ranks import KNOWN, rank_name

# The last form is BayesANT's, as in Culex_Species_new.
NOVEL = f"(?i)novel|unk|(?:.*_)?(?:level[0-9]+|{'|'.join(KNOWN)})_new"
SCORE_WORD = "(?:p|prob|probability|conf|confidence|boot|bootstrap|support|score)"
CONFIDENCE = re.compile(f"{SCORE_WORD}_(.+)|(.+)_{SCORE_WORD}")
SCORE_KEYS = {"identity": ("pident", "pct_identity", "percent_identity")}
LINEAGE_KEYS = ("taxon", "taxonomy", "lineage", "taxopath", "classification")


def ranked_header(source: Source, ranks: Sequence[str] = ()) -> Header | None:
    return find_header(source, lambda keys: heads_ranks(keys, ranks))


def fits(source: Source) -> bool:
    def may_have_other_ranks(keys: list[str]) -> bool:
        return keys[0] in ID_KEYS and set(keys).isdisjoint(LINEAGE_KEYS)

    return bool(ranked_header(source) or find_header(source, may_have_other_ranks))


def read(source: Source, context: Context) -> RawCalls:
    ranks = [*context.ranks, *(context.taxonomy.ranks if context.taxonomy else [])]
    if (header := ranked_header(source, ranks)) is None:
        advice = f"Head each rank's column with its name, such as {ranks[-1] if ranks else 'genus'}."
        raise source.error(source.head[0][0], "no column is named after a rank.", advice)
    return table_calls(Table(source, header), context)


def table_calls(table: Table, context: Context) -> RawCalls:
    """The calls in a table whose columns are named as a wide table's are."""
    names = table.rank_columns(context.ranks, context.taxonomy.ranks if context.taxonomy else [])
    matches = filter(None, map(CONFIDENCE.fullmatch, table.keys))
    scored = {rank_name(match[1] or match[2]): match[0] for match in matches}
    headed = {rank: rank_name(table.keys[index].removesuffix("_name")) for rank, index in names.items()}
    confidences = {rank: table.position(scored[key]) for rank, key in headed.items() if key in scored}
    # A score for the whole row holds at each of its ranks.
    columns = {score: table.find(score, *SCORE_KEYS.get(score, ())) for score in SCORES[bool(confidences) :]}
    whole = {score: index for score, index in columns.items() if index is not None}
    taken = [*names.values(), *confidences.values(), *whole.values()]
    ids = table.id_column(taken)
    calls = stack(table.rows, ids, names, confidences)
    for score, index in whole.items():
        calls[score] = np.tile(table.rows.numbers(index, score), len(names))
    unused = [key for index, key in enumerate(table.keys) if key and index not in (ids, *taken)]
    notes = [f"Columns not used: {', '.join(unused)}."] if unused else []
    return RawCalls(calls, notes=notes, whole_file=[partial(refuse_other_labels, table.source, context)])


def stack(rows: Rows, ids: int, names: Mapping[str, int], confidences: Mapping[str, int]) -> pd.DataFrame:
    """The common table from rows with these column positions."""
    repeat = np.tile(np.arange(len(rows)), len(names))
    taxon = pd.concat([rows.column(index) for index in names.values()], ignore_index=True)
    none = np.full(len(rows), np.nan)
    scores = [
        rows.numbers(confidences[rank], "confidence") if rank in confidences else none for rank in names
    ]
    codes, distinct = pd.factorize(taxon)
    return pd.DataFrame(
        {
            "line": rows.lines[repeat],
            "query_id": categorical(rows.column(ids))[repeat],
            "rank": pd.Categorical.from_codes(np.repeat(np.arange(len(names)), len(rows)), list(names)),
            "taxon": taxon,
            "novel": distinct.str.fullmatch(NOVEL)[codes],
            "confidence": np.concatenate(scores),
        }
    )


FORMAT = Format[Reader](
    "wide",
    "A row per query: an ID, a column per rank, and optional confidences (Prob_genus, genus_confidence).",
    fits=fits,
    read=read,
    generic=True,
    details="Tabs, commas, semicolons or `.xlsx`, under any title rows. `novel` or `unk` is a novel call; an "
    "empty cell or `NA` is no call. Where `genus` holds taxids, the names come from `genus_name`. "
    "A single `confidence`, `identity` or `consensus` column holds for every "
    "rank. Add `--scale percent` if the confidences run to 100.",
)
