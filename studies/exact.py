"""Reading the tables that `taxbench export` writes. Their names are tidy already, and stay as they are."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from taxbench.benchmarks.stored import Target
from taxbench.common.errors import InputError
from taxbench.ingest.predictions.common import SCORES
from taxbench.ingest.text.source import Source
from taxbench.runs.calls import Calls, calls_from_grids
from taxbench.taxonomy.taxa import NONE

TEXT = pa.large_string()
NAMES = pa.dictionary(pa.int32(), pa.string())
CALLS = {"query_id": NAMES, "rank": NAMES, "call": NAMES, "taxon": NAMES, "taxon_id": pa.int32()}
ADVICE = "Export it again: these files are not for editing."


def read_table(file: Path, columns: dict[str, pa.DataType]) -> pd.DataFrame:
    source = Source(file)
    convert = csv.ConvertOptions(
        column_types=columns,
        include_columns=list(columns),
        null_values=[""],
        strings_can_be_null=True,
        quoted_strings_can_be_null=False,
    )
    parse = csv.ParseOptions(delimiter="\t", newlines_in_values=True)
    try:
        with source.path.open("rb") as stream:
            return csv.read_csv(stream, csv.ReadOptions(block_size=1 << 25), parse, convert).to_pandas()
    except (pa.ArrowInvalid, pa.ArrowKeyError) as error:
        raise source.error(None, f"this is not an exported table ({str(error)[:200]}).", ADVICE) from error


def refuse(file: Path | str, bad: np.ndarray | pd.Series, cause: str) -> None:
    if bad.any():
        raise InputError(file, int(bad.argmax()) + 2, cause, ADVICE)


def read_calls(file: Path, target: Target) -> Calls:
    """The long table, with a `taxon_id` that tells homonyms apart. It must hold what `submit` could store."""
    table = read_table(file, CALLS | dict.fromkeys(SCORES, pa.float64()))
    ranks, known = target.taxonomy.ranks, target.taxonomy.taxa
    query, depth = _positions(table["query_id"], target.queries.index), _positions(table["rank"], ranks)
    call, taxon = _positions(table["call"], ["named", "novel"]), table["taxon_id"].fillna(NONE).to_numpy(int)
    refuse(file, query < 0, f"the ID is not a query of {target.read_set}.")
    refuse(file, (depth < 0) | (call < 0), "the rank or the kind of call is unknown.")
    refuse(file, pd.Index(query * len(ranks) + depth).duplicated(), "the query has two calls at this rank.")
    refuse(file, (taxon < NONE) | (taxon >= len(known)), "the benchmark has no such taxon_id.")
    name_codes = np.append(table["taxon"].cat.categories.get_indexer(known["name"]), NONE)
    fits = (np.append(known["depth"], NONE)[taxon] == depth) & (name_codes[taxon] == table["taxon"].cat.codes)
    refuse(file, (taxon != NONE) & (~fits | (call == 1)), "the taxon_id is that of another taxon.")
    for score in SCORES:
        top = 1 if score == "confidence" else 100
        refuse(file, (table[score] < 0) | (table[score] > top), f"the {score} is not from 0 to {top}.")

    def grid(values: np.ndarray, absent: float) -> np.ndarray:
        cells = np.full((len(target.queries), len(ranks)), absent, values.dtype)
        cells[query, depth] = values
        return cells

    codes = grid(table["taxon"].cat.codes.to_numpy(), NONE)
    names = {
        rank: pd.Categorical.from_codes(codes[:, i], dtype=table["taxon"].dtype)
        for i, rank in enumerate(ranks)
    }
    return calls_from_grids(
        target.queries["query_no"].to_numpy(),
        pd.DataFrame(names),
        grid(call == 0, False),
        grid(call == 1, False),
        grid(taxon.astype(np.int32), NONE),
        {score: grid(table[score].to_numpy(), np.nan) for score in SCORES if table[score].notna().any()},
    )


def _positions(column: pd.Series, among: pd.Index | list[str]) -> np.ndarray:
    return np.append(pd.Index(among).get_indexer(column.cat.categories), NONE)[column.cat.codes]
