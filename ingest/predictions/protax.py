"""PROTAX, which writes a file per level."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from taxbench.common.errors import InputError
from taxbench.common.paths import PathLike
from taxbench.ingest.formats import Format
from taxbench.ingest.predictions.alternatives import best_calls, build_tree
from taxbench.ingest.predictions.common import Context, RawCalls, Reader, probabilities, refuse_repeats
from taxbench.ingest.predictions.lineages import split_names
from taxbench.ingest.tables import Rows, are_numbers, head_cells, plain_rows
from taxbench.ingest.text.source import Source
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
    return pair_calls([plain_rows(each, has_pairs) for each in sources], source, context)


def pair_calls(levels: list[Rows], source: Source, context: Context) -> RawCalls:
    """The calls in files whose rows are an ID and then pairs of lineage and probability."""
    own = next(rows for rows in levels if rows.source is source)
    queries = pd.DataFrame({"line": own.lines, "id": own.column(0)})
    offers = pd.concat([_offers(rows, own) for rows in levels], ignore_index=True)
    if offers.empty:
        raise source.error(own.lines[0], "no query has a lineage.", "Check that the program finished.")
    codes, paths = pd.factorize(offers.pop("path"))
    tree = build_tree(*split_names(pd.Series(paths), ","), source)
    raw = best_calls(source, context, queries, tree, offers.assign(node=tree.ends[codes]), NOVEL)
    known = set().union(*context.guide.by_key) if context.guide else set()
    taxa = raw.table["taxon"]
    if fillers := [
        name for name in taxa.cat.categories if name[:6] == "dummy_" and name_key(name) not in known
    ]:
        raw.table["taxon"] = taxa.cat.remove_categories(fillers)
        raw.notes.append(f"{len(fillers):,} filler taxa, such as {fillers[0]}, were read as no name.")
    return raw


def _offers(rows: Rows, own: Rows) -> pd.DataFrame:
    rows, ids = rows.unpadded(), rows.column(0)
    cause = 'the row of "{}" is not pairs of lineage and probability.'
    rows.refuse(rows.widths % 2 == 0, cause, "Check that the file is whole.")
    for each, written in [(own, own.column(0)), (rows, ids)]:
        keys = pd.factorize(written)[0]
        refuse_repeats(each.source.name, each.lines, keys, written, "Each query may have one row.")
    queries = pd.Index(own.column(0)).get_indexer(ids)
    advice = "Every level lists every query: check that the files are whole, and from one run."
    for one, other, lacking in [
        (rows, own, queries < 0),
        (own, rows, ~np.isin(np.arange(len(own)), queries)),
    ]:
        one.refuse(lacking, f'query "{{}}" is not in {other.source.name}.', advice)
    row, (paths, numbers) = rows.groups(1, 2)
    confidence = probabilities(numbers, rows.lines[row], rows.source)
    return pd.DataFrame({"row": queries[row], "path": paths, "confidence": confidence})


def _levels(file: Path) -> list[Path]:
    """A level's file and its siblings, highest first."""
    if not (own := LEVEL.fullmatch(file.name)):
        return [file]
    found = ((LEVEL.fullmatch(each.name), each) for each in file.parent.iterdir())
    levels = {int(name[2]): each for name, each in found if name and name.group(1, 3) == own.group(1, 3)}
    for level, following in zip(sorted(levels), sorted(levels)[1:], strict=False):
        if following != level + 1:
            cause = f"the level {own[1]}{level + 1}{own[3]} is missing."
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
