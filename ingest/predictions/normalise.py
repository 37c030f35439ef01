"""The one step after every reader: names, ranks and scores made uniform, and repeats refused."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from taxbench.common.errors import InputError
from taxbench.ingest.predictions.common import ROUNDING_NOISE, SCORES, Context, RawCalls, refuse_repeats
from taxbench.taxonomy.items import known_depths
from taxbench.taxonomy.names import tidy_names
from taxbench.taxonomy.ranks import MAX_RANKS, in_order, match_ranks, rank_name, rename_ranks
from taxbench.taxonomy.spelling import name_key
from taxbench.taxonomy.taxa import Taxonomy

# Scores are rounded to this, so that 57.3% equals 0.573 and 1.000000000000005 equals 1.
DECIMALS = 9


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
    written_by: str = ""  # the classifier that the file names, if it names one
    notes: list[str] = field(default_factory=list)


def hold_novel(novel: np.ndarray, scores: dict[str, np.ndarray]) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Make each novel call hold, with its scores, at every rank below it."""
    if not novel.any():
        return novel, scores
    novel = np.logical_or.accumulate(novel, axis=1)
    first = np.arange(len(novel)), novel.argmax(axis=1)
    return novel, {name: np.where(novel, each[first][:, None], each) for name, each in scores.items()}


def normalise(raw: RawCalls, context: Context, file: str) -> Predictions:
    table, notes = raw.table, list(raw.notes)
    query, ids, lines = _queries(raw, file)
    ranks, depth = _depths(raw, context, file, notes)
    if context.taxonomy:
        _choose_top_rank(table, query, depth, context.taxonomy)
    cells = _cells(query, depth, (len(ids), len(ranks)), table, file)

    def grid(values: np.ndarray, absent: object) -> np.ndarray:
        return np.append(values, np.array([absent], values.dtype))[cells]

    novel = grid(table["novel"].to_numpy(bool), False) if "novel" in table else np.zeros(cells.shape, bool)
    codes, taxa = _codes(table["taxon"])
    codes = np.where(novel, -1, grid(codes, -1))
    written = pd.CategoricalDtype(pd.Index(taxa, dtype="str"))
    names = {rank: pd.Categorical.from_codes(codes[:, i], dtype=written) for i, rank in enumerate(ranks)}
    tidy = pd.DataFrame(names, index=range(len(ids)))
    tidy = tidy.apply(_as_exported) if context.exported else tidy_names(tidy)
    percent = (raw.scale or context.options.scale) == "percent"
    scores = {
        score: grid(_checked(table, score, percent, raw.scale is None, file), np.nan)
        for score in SCORES
        if score in table and table[score].notna().any()
    }
    return Predictions(
        file, ids, lines, tidy, novel, scores, cut=raw.cut, ranks_given=bool(context.ranks), notes=notes
    )


def _as_exported(names: pd.Series) -> pd.Series:
    return names.mask(names == "").cat.remove_unused_categories()


def _codes(column: pd.Series) -> tuple[np.ndarray, pd.Index]:
    is_listed = isinstance(column.dtype, pd.CategoricalDtype)
    return (column.cat.codes.to_numpy(), column.cat.categories) if is_listed else pd.factorize(column)


def _queries(raw: RawCalls, file: str) -> tuple[np.ndarray, pd.Index, np.ndarray]:
    """The number of each row's query, and each query's ID and first line."""
    written, lines = raw.table["query_id"], raw.table["line"].to_numpy()
    if (nameless := (written.isna() | (written == "")).to_numpy()).any():
        raise InputError(file, lines[nameless].min(), "the row has no query ID.", "Add it.")
    codes, distinct = _codes(written)
    query, used = pd.factorize(codes)
    query = query.astype(np.int32)
    # A million long IDs are not copied without need.
    ids = distinct if np.array_equal(used, np.arange(len(distinct))) else distinct[used]
    first = np.full(len(ids), lines.max(initial=0))
    np.minimum.at(first, query, lines)
    if not raw.several_lines and (lines != first[query]).any():
        rows = np.flatnonzero(~pd.DataFrame({"query": query, "line": lines}).duplicated())
        refuse_repeats(file, lines[rows], query[rows], written.iloc[rows], "Each query may have one row.")
    return query, pd.Index(ids, dtype="str"), first


def _depths(raw: RawCalls, context: Context, file: str, notes: list[str]) -> tuple[list[str], np.ndarray]:
    """The ranks to report, and each row's place among them: -1 for a rank that is not wanted."""
    codes, distinct = _codes(raw.table["rank"])
    names = [rank_name(rank) for rank in distinct]
    found = in_order(list(dict.fromkeys(names)))
    renamed = _renamed(found, context.ranks, raw.final_ranks, file)
    ranks = context.taxonomy.ranks if context.taxonomy else context.ranks or found
    if len(ranks) > MAX_RANKS:
        raise InputError(file, None, f"it has more than {MAX_RANKS} ranks.", "Pick some with --ranks.")
    matched = match_ranks(list(renamed.values()), ranks)
    if found and not matched:
        cause = f"none of its ranks ({', '.join(found)}) is one of those wanted ({', '.join(ranks)})."
        raise InputError(file, None, cause, "Give the file's ranks with --ranks.")
    depth = {rank: ranks.index(matched[new]) for rank, new in renamed.items() if new in matched}
    for rank, new in renamed.items():
        if context.taxonomy and matched.get(new, new) != new:
            taxa = raw.table["taxon"][np.isin(codes, [i for i, name in enumerate(names) if name == rank])]
            if _lies_above(taxa, context.taxonomy, depth[rank]):
                del depth[rank]
    if unused := [rank for rank in found if rank not in depth]:
        notes.append(f"Ranks not used: {', '.join(unused)}.")
    return ranks, np.array([*(depth.get(rank, -1) for rank in names), -1], np.int8)[codes]


def _choose_top_rank(table: pd.DataFrame, query: np.ndarray, depth: np.ndarray, taxonomy: Taxonomy) -> None:
    """Of a query's domain and kingdom, use the one that the benchmark has, if it has one rank for both.

    NCBI gives bacteria a kingdom, such as Bacillati, while many libraries have the kingdom Bacteria.
    """
    tops = [rank for rank in ("domain", "kingdom") if rank in taxonomy.ranks]
    if len(tops) != 1:
        return
    top, written = taxonomy.ranks.index(tops[0]), table["rank"]
    other = [rank for rank in written.dropna().unique() if rank_name(rank) in {"domain", "kingdom"} - {*tops}]
    spare = np.flatnonzero(written.isin(other).to_numpy() & (depth < 0))
    if len(spare):
        used = np.flatnonzero(depth == top)
        is_settled = np.zeros(query.max() + 1, bool)
        is_settled[query[used[_are_known(table["taxon"].iloc[used], taxonomy, top)]]] = True
        spare = spare[_are_known(table["taxon"].iloc[spare], taxonomy, top) & ~is_settled[query[spare]]]
        depth[used[np.isin(query[used], query[spare])]] = -1
        depth[spare] = top


def _are_known(taxa: pd.Series, taxonomy: Taxonomy, depth: int) -> np.ndarray:
    codes, names = pd.factorize(taxa)
    return np.append(known_depths(pd.Index(names, dtype="str"), taxonomy)[:, depth], False)[codes]


def _renamed(found: list[str], given: list[str], final: bool, file: str) -> dict[str, str]:
    """What `--ranks` makes of each rank of the file."""
    if not given:
        return {rank: rank for rank in found}
    matched = match_ranks(found, given)
    if final or len(matched) in (len(found), len(given)):
        return matched
    return rename_ranks(found, given, file)


def _lies_above(taxa: pd.Series, taxonomy: Taxonomy, depth: int) -> bool:
    """Tools call the top rank domain or kingdom, but Eukaryota is no wrong call for the kingdom Fungi."""
    return any(map(name_key, taxa.dropna().unique())) and not _are_known(taxa, taxonomy, depth).any()


def _cells(
    query: np.ndarray, depth: np.ndarray, shape: tuple[int, int], table: pd.DataFrame, file: str
) -> np.ndarray:
    """The table's row for each query and rank, or -1."""
    rows = np.flatnonzero(depth >= 0).astype(np.int32)
    cells = np.full(shape, -1, np.int32)
    cells[query[rows], depth[rows]] = rows
    if np.count_nonzero(cells >= 0) < len(rows):
        keys, kept = query[rows].astype(int) * shape[1] + depth[rows], table.iloc[rows]
        rule = "Each query may have one call at each rank."
        refuse_repeats(file, kept["line"].to_numpy(), keys, kept["query_id"], rule)
    return cells


def _checked(table: pd.DataFrame, score: str, percent: bool, free_scale: bool, file: str) -> np.ndarray:
    values = table[score].to_numpy(float)
    top = 100 if percent or score != "confidence" else 1
    bad = (values < 0) | (values > top * (1 + ROUNDING_NOISE))
    if bad.any():
        row = np.flatnonzero(bad)[table["line"].to_numpy()[bad].argmin()]
        in_percent = free_scale and 1 < values[row] <= 100
        advice = "If the confidences are in percent, add --scale percent." if in_percent else "Correct it."
        cause = f"the {score} {values[row]:g} is not from 0 to {top}."
        raise InputError(file, table["line"].iloc[row], cause, advice)
    values = values.clip(0, top)
    values /= top if score == "confidence" else 1
    return values.round(DECIMALS, out=values)
