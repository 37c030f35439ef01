"""The ways in which several tools spell a lineage's items: with ranks in front, or with scores between."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from taxbench.ingest.predictions.common import Context, RawCalls, categorical
from taxbench.ingest.tables import NUMBER, Rows, parse_numbers
from taxbench.taxonomy.ranks import KNOWN, MAIN, rank_name

ABOVE_ALL = ["", "NA", "root", "unclassified", "cellular organisms"]


def ranked_items(row: np.ndarray, parts: pd.Series, pattern: str) -> pd.DataFrame:
    """Items from parts that match a pattern with the groups `rank` and `taxon`. Other parts name nothing."""
    codes, distinct = pd.factorize(parts)
    found = pc.extract_regex(pa.array(distinct.tolist(), pa.large_string()), pattern)
    rank, taxon = (pd.Series(pc.struct_field(found, name), dtype="str") for name in ("rank", "taxon"))
    return pd.DataFrame(
        {"row": row, "rank": categorical(rank)[codes], "taxon": categorical(taxon.fillna(""))[codes]}
    )


def with_ranks(items: pd.DataFrame, ranks: Sequence[str | None]) -> pd.DataFrame:
    """The items with a new rank, or none, for each of their rank's categories."""
    return items.assign(rank=categorical(pd.Series([*ranks, None], dtype="str"))[items["rank"].cat.codes])


def main_items(items: pd.DataFrame, context: Context) -> pd.DataFrame:
    """Leave NCBI's many clades and lesser ranks without a rank, unless they are wanted."""
    wanted = {*MAIN, *context.ranks, *(context.taxonomy.ranks if context.taxonomy else [])}
    ranks = map(rank_name, items["rank"].cat.categories)
    return with_ranks(items, [rank if rank in wanted else None for rank in ranks])


def names_and_scores(rows: Rows, text: pd.Series) -> tuple[np.ndarray, pd.Series, np.ndarray]:
    """From `Name;100;Name;90;`, each name's row, the names and their scores. No text gives one empty name."""
    cause = 'the row of "{}" does not have a score and a semicolon after each name.'
    rows.refuse(~text.str.fullmatch(f"(?:[^;]*; *{NUMBER} *; *)*"), cause)
    pairs = pa.chunked_array(pa.array(text.mask(text == "", ";;").str.removesuffix(";"))).combine_chunks()
    row, (names, scores) = Rows(rows.source, rows.lines, pc.split_pattern(pairs, ";")).groups(0, 2)
    return row, names, parse_numbers(scores, rows.lines[row], rows.source, "score")


def lone_names(
    rows: Rows, ids: pd.Series, ranks: pd.Series, names: pd.Series, context: Context, advice: str
) -> RawCalls:
    """The calls of a tool that gives one name and its rank. `submit` fills in the ranks above."""
    named, ranks = ~names.isin(ABOVE_ALL), ranks.str.lower().replace("superkingdom", "domain")
    if context.taxonomy:
        # Without its lineage, a call at another rank would be lost at every rank.
        top = context.taxonomy.ranks[0]
        usable = [
            "domain",
            "kingdom",
            *context.taxonomy.ranks,
            *KNOWN[: KNOWN.index(top) if top in KNOWN else 0],
        ]
        if (lost := named & ~ranks.isin(usable)).any():
            cause = f'"{names[lost.argmax()]}" is at none of the benchmark\'s ranks, and has no lineage.'
            raise rows.source.error(rows.lines[lost.argmax()], cause, advice)
    calls = {
        "line": rows.lines,
        "query_id": ids,
        "rank": ranks.where(named & ranks.isin(KNOWN)),
        "taxon": names,
    }
    return RawCalls(pd.DataFrame(calls), final_ranks=True)
