"""PROTAX, which writes a file per level."""

import re
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from taxbench.common.errors import InputError
from taxbench.common.paths import PathLike
from taxbench.ingest.formats import Format
from taxbench.ingest.predictions.alternatives import best_calls, build_tree
from taxbench.ingest.predictions.common import (
    Context,
    RawCalls,
    Reader,
    categorical,
    probabilities,
    refuse_repeats,
)
from taxbench.ingest.predictions.parts import read_in_parts
from taxbench.ingest.tables import Rows, are_numbers, head_cells, plain_rows
from taxbench.ingest.text.source import Source
from taxbench.taxonomy.lineages import split_names
from taxbench.taxonomy.names import name_key

LEVEL = re.compile(r"(.*?)([0-9]+)(\.nameprob(?:\.gz|\.bz2|\.xz)?)")
NOVEL = "unk"


def first_level(file: PathLike) -> PathLike:
    """The file to open when a folder of levels is named."""
    if not Path(file).is_dir():
        return file
    runs = {
        (found[1], found[3]): each for each in Path(file).iterdir() if (found := LEVEL.fullmatch(each.name))
    }
    if len(runs) != 1:
        cause = f"the folder holds {len(runs)} sets of PROTAX files, such as query2.nameprob."
        raise InputError(file, None, cause, "Name a file.")
    return _levels(*runs.values())[0]


def has_pairs(row: list[str]) -> bool:
    """Whether an ID is followed by pairs of lineage and probability."""
    row = list(filter(None, row))
    paths, numbers = row[1::2], row[2::2]
    plain = not any(";" in path or are_numbers([path]) for path in paths)
    return len(paths) == len(numbers) and plain and are_numbers(numbers) and "," in "".join(paths)


def fits(source: Source) -> bool:
    rows = head_cells(source)
    return bool(LEVEL.fullmatch(source.origin.name)) or (
        any(map(has_pairs, rows)) and are_numbers(list(filter(None, rows[0][2::2])))
    )


def read(source: Source, context: Context) -> RawCalls:
    paths = _levels(source.origin) if source.origin.is_file() else [source.origin]
    sources = [source if path == source.origin else Source(path) for path in paths]
    context.checksums += [each.checksum for each in sources]
    if len(sources) == 1:
        context.notes.append(
            "No other level's file lies beside this one, so novel calls above it are missed."
        )
    levels = {each: read_in_parts(_level_offers, each, context).table for each in sources}
    return pair_calls(levels, source, context)


def _level_offers(source: Source, context: Context) -> RawCalls:
    return RawCalls(offers_in(plain_rows(source, has_pairs)))


def offers_in(rows: Rows) -> pd.DataFrame:
    """A row for each lineage that a query is offered, and one with no `path` if it has none."""
    rows, ids = rows.unpadded(), rows.column(0)
    rows.refuse(rows.widths % 2 == 0, 'the row of "{}" is not pairs of lineage and probability.')
    refuse_repeats(rows.source.name, rows.lines, pd.factorize(ids)[0], ids, "Each query may have one row.")
    row, (paths, numbers) = rows.groups(1, 2)
    confidence = probabilities(numbers, rows.lines[row], rows.source)
    offers = pd.DataFrame({"path": categorical(paths), "confidence": confidence}, index=row)
    queries = pd.DataFrame({"line": rows.lines, "query_id": categorical(ids)})
    return queries.join(offers).reset_index(drop=True)


def pair_calls(levels: dict[Source, pd.DataFrame], source: Source, context: Context) -> RawCalls:
    """The calls from the offers in each file, one of which is `source`."""
    queries = _queries(levels[source])
    rows = np.concatenate([_query_rows(table, file, queries, source) for file, table in levels.items()])
    paths = union_categoricals([table["path"].array for table in levels.values()])
    offered = paths.codes >= 0
    confidence = np.concatenate([table["confidence"] for table in levels.values()])[offered]
    levels.clear()  # They are the larger part of the memory.
    if not offered.any():
        raise source.error(
            queries["line"].iloc[0], "no query has a lineage.", "Check that the program finished."
        )
    tree = build_tree(*split_names(pd.Series(paths.categories), ","), source)
    offers = {"row": rows[offered], "node": tree.ends[paths.codes[offered]], "confidence": confidence}
    raw = best_calls(source, context, queries, tree, pd.DataFrame(offers, copy=False), NOVEL)
    raw.whole_file.append(partial(_drop_fillers, context))
    return raw


def _queries(offers: pd.DataFrame) -> pd.DataFrame:
    first = offers[offers["line"].diff() != 0]
    return pd.DataFrame({"line": first["line"].to_numpy(), "id": first["query_id"].astype("str").array})


def _query_rows(offers: pd.DataFrame, file: Source, queries: pd.DataFrame, source: Source) -> np.ndarray:
    """For each offer of a level, its query's place among those of `source`, which must be the same."""
    listed, rows = _queries(offers), np.arange(len(queries), dtype=np.int32)
    if not listed["id"].equals(queries["id"]):
        for one, other, here, there in [(listed, queries, file, source), (queries, listed, source, file)]:
            if len(lacking := one[~one["id"].isin(other["id"])]):
                advice = "Every level lists every query: check that the files are whole, and from one run."
                line, query = lacking.iloc[0]
                raise here.error(line, f'query "{query}" is not in {there.name}.', advice)
        rows = rows[pd.Index(queries["id"]).get_indexer(listed["id"])]
    return rows[np.cumsum(offers["line"].diff() != 0) - 1]


def _drop_fillers(context: Context, raw: RawCalls) -> None:
    known = set().union(*context.guide.by_key) if context.guide else set()
    names = raw.table["taxon"].cat.categories
    if fillers := [name for name in names[names.str.startswith("dummy_")] if name_key(name) not in known]:
        raw.table["taxon"] = raw.table["taxon"].cat.remove_categories(fillers)
        raw.notes.append(f"{len(fillers):,} filler taxa, such as {fillers[0]}, were read as no name.")


def _levels(file: Path) -> list[Path]:
    """A level's file and its siblings, highest first."""
    if not (given := LEVEL.fullmatch(file.name)):
        return [file]
    found = ((LEVEL.fullmatch(each.name), each) for each in file.parent.iterdir())
    levels = {int(name[2]): each for name, each in found if name and name.group(1, 3) == given.group(1, 3)}
    for level, following in zip(sorted(levels), sorted(levels)[1:], strict=False):
        if following != level + 1:
            cause = f"the level {given[1]}{level + 1}{given[3]} is missing."
            raise InputError(file, None, cause, "Put every level's file in one folder.")
    return [levels[level] for level in sorted(levels)]


FORMAT = Format[Reader](
    "protax",
    "PROTAX: a file per level (query2.nameprob, …), with the query and pairs of lineage and probability.",
    fits=fits,
    read=read,
    command="perl add_taxonomy_info.pl taxonomy query2.logprob > query2.nameprob  # for each level",
    details="Name the folder, or any level's file: the others are found beside it. The call at each rank "
    "is the most probable taxon under the call above, and `unk` is a novel call. A `dummy_…` filler is no "
    "name unless the benchmark has it.",
)
