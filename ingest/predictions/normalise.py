"""The one step after every reader: names, ranks and scores made uniform, and repeats refused."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from taxbench.ingest.names import tidy_names
from taxbench.ingest.predictions.common import SCORES, Context, RawCalls
from taxbench.ingest.ranks import in_order, match_ranks, parse_ranks, rank_name, rename_ranks
from taxbench.registry.errors import InputError

# Scores are rounded to this, so that 57.3% equals 0.573 and 1.000000000000005 equals 1.
DECIMALS = 9
ROUNDING_NOISE = 1e-3


@dataclass
class Predictions:
    """Calls as arrays with a row per query and a column per rank."""

    file: str
    ids: pd.Index
    lines: np.ndarray
    names: pd.DataFrame  # tidy; missing for a novel call and for no call
    novel: np.ndarray
    scores: dict[str, np.ndarray]  # those of the SCORES that the file has
    format: str = ""
    checksum: str = ""
    cut: bool = False
    ranks_given: bool = False
    notes: list[str] = field(default_factory=list)


def normalise(raw: RawCalls, context: Context, file: str) -> Predictions:
    table, notes = raw.table, list(raw.notes)
    lines = table["line"].to_numpy()
    query, ids = pd.factorize(
        table["query_id"].fillna("") if table["query_id"].hasnans else table["query_id"]
    )
    ids = pd.Index(ids, dtype="str")
    if "" in ids:
        raise InputError(file, lines[query == ids.get_loc("")][0], "the row has no query ID.", "Add it.")
    ranks, depth = _depths(table["rank"], context, file, notes)
    cells = _cells(query, depth, (len(ids), len(ranks)), table, file)

    def grid(values: np.ndarray, absent: object) -> np.ndarray:
        return np.append(values, np.array([absent], values.dtype))[cells]

    novel = grid(table["novel"].to_numpy(bool), False) if "novel" in table else np.zeros(cells.shape, bool)
    codes, taxa = pd.factorize(table["taxon"])
    codes = np.where(novel, -1, grid(codes, -1))
    names = pd.DataFrame({rank: pd.Categorical.from_codes(codes[:, i], taxa) for i, rank in enumerate(ranks)})
    percent = (raw.scale or context.options.get("scale")) == "percent"
    scores = {
        score: grid(_checked(table, score, percent, file), np.nan)
        for score in SCORES
        if score in table and table[score].notna().any()
    }
    first_lines = lines[np.unique(query, return_index=True)[1]]
    given = bool(context.options.get("ranks"))
    tidy = tidy_names(names)
    return Predictions(
        file, ids, first_lines, tidy, novel, scores, cut=raw.cut, ranks_given=given, notes=notes
    )


def _depths(
    written: pd.Series, context: Context, file: str, notes: list[str]
) -> tuple[list[str], np.ndarray]:
    """The ranks to report, and each row's place among them: -1 for a rank that is not wanted."""
    codes, distinct = pd.factorize(written)
    names = [rank_name(rank) for rank in distinct]
    found = in_order(list(dict.fromkeys(names)))
    given = parse_ranks(context.options.get("ranks"))
    renamed = rename_ranks(found, given, file) if given and not set(found) <= set(given) else {}
    renamed = renamed or {rank: rank for rank in found}
    ranks = context.taxonomy.ranks if context.taxonomy else given or found
    matched = match_ranks(list(renamed.values()), ranks)
    if found and not matched:
        cause = f"none of its ranks ({', '.join(found)}) is one of the benchmark's ({', '.join(ranks)})."
        raise InputError(file, None, cause, "Give the file's ranks with --ranks.")
    depth = {rank: ranks.index(matched[new]) for rank, new in renamed.items() if new in matched}
    if unused := [rank for rank in found if rank not in depth]:
        notes.append(f"Ranks not used: {', '.join(unused)}.")
    return ranks, np.array([*(depth.get(rank, -1) for rank in names), -1])[codes]


def _cells(
    query: np.ndarray, depth: np.ndarray, shape: tuple[int, int], table: pd.DataFrame, file: str
) -> np.ndarray:
    """The table's row for each query and rank, or -1."""
    rows = np.flatnonzero(depth >= 0)
    cells = np.full(shape, -1)
    cells[query[rows], depth[rows]] = rows
    if np.count_nonzero(cells >= 0) < len(rows):
        kept = (
            table.iloc[rows]
            .assign(cell=query[rows] * shape[1] + depth[rows])
            .sort_values("line", kind="stable")
        )
        again = kept[kept["cell"].duplicated()].iloc[0]
        first = kept.loc[kept["cell"] == again["cell"], "line"].iloc[0]
        cause = f'query "{again["query_id"]}" also appears on line {first}.'
        raise InputError(file, again["line"], cause, "Each query may have one call at each rank.")
    return cells


def _checked(table: pd.DataFrame, score: str, percent: bool, file: str) -> np.ndarray:
    values = table[score].to_numpy(float)
    top = 100 if percent or score != "confidence" else 1
    bad = (values < 0) | (values > top * (1 + ROUNDING_NOISE))
    if bad.any():
        row = np.flatnonzero(bad)[table["line"].to_numpy()[bad].argmin()]
        advice = (
            "If the confidences are in percent, add --scale percent."
            if 1 < values[row] <= 100
            else "Correct it."
        )
        raise InputError(
            file, table["line"].iloc[row], f"the {score} {values[row]:g} is not from 0 to {top}.", advice
        )
    return (values.clip(0, top) / (top if score == "confidence" else 1)).round(DECIMALS)
