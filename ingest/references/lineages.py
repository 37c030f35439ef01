"""Lineage strings as a column of names per rank."""

import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from taxbench.ingest.references.library import Request
from taxbench.ingest.references.placing import Placed, by_position, with_organism
from taxbench.ingest.references.schemes import Path
from taxbench.ingest.text.source import Source
from taxbench.taxonomy.names import name_key, tidy_names
from taxbench.taxonomy.ranks import (
    KNOWN,
    LETTERS,
    MAX_RANKS,
    in_order,
    main_ranks,
    rank_name,
    refuse_contradicted_ranks,
    rename_ranks,
)

ROOTS = {"root", "root_1", "r__root", "cellular organisms", "cellular_organisms", "cellular organisms_131567"}
LABEL = re.compile(rf"({'|'.join(LETTERS)})(?:__|:)|({'|'.join(KNOWN)}|superkingdom)[_:]", re.IGNORECASE)
# A comma parts ranks only before a label, since names such as `Aus bus (Pennant, 1777)` hold one.
LABELLED_COMMA = re.compile(r",\s*(?=[a-zA-Z]{1,2}(?::|__))")


@dataclass
class Lineages:
    """The distinct lineages of a file. `codes` gives each record's, and `lines` where each is first seen."""

    source: Source
    paths: list[Path]
    codes: np.ndarray
    lines: np.ndarray


Placer = Callable[[Lineages, Request], tuple[Sequence[str], list[Placed]]]


def parse_lineages(
    texts: pd.Series, lines: np.ndarray, source: Source, request: Request, place: Placer | None = None
) -> pd.DataFrame:
    """Tidy names from lineage strings, with rank labels (`g__`, `g:`) or without. One row for each text."""
    codes, distinct = pd.factorize(texts.fillna(""))
    paths = [split_lineage(text) for text in distinct.tolist()]
    return place_lineages(Lineages(source, paths, codes, _first_lines(codes, lines)), request, place)


def place_lineages(lineages: Lineages, request: Request, place: Placer | None = None) -> pd.DataFrame:
    source = lineages.source
    for path, line in zip(lineages.paths, lineages.lines, strict=True):
        if len(path) > 2 * MAX_RANKS + 2:  # Some formats write each name with its rank.
            raise source.error(line, f"the lineage has more than {MAX_RANKS} ranks.", "Check the file.")
    ranks, placed = (_by_rank_file if request.path_ranks else place or by_label_or_position)(
        lineages, request
    )
    if not ranks:
        raise source.error(lineages.lines[0], "no lineage has a name.", "Check the file.")
    columns = {rank: [names.get(rank, "") for names in placed] for rank in ranks}
    names = with_ranks(tidy_names(pd.DataFrame(columns, dtype="str")), request.ranks, source)
    return names.iloc[lineages.codes].reset_index(drop=True)


def with_ranks(names: pd.DataFrame, given: Sequence[str], source: Source) -> pd.DataFrame:
    """Apply `--ranks` to tidy names."""
    if not given:
        return names
    renamed = rename_ranks(list(names), given, source.name)
    return with_empty_ranks(names[list(renamed)].rename(columns=renamed), given)


def with_empty_ranks(names: pd.DataFrame, ranks: Sequence[str]) -> pd.DataFrame:
    nothing = pd.Categorical.from_codes(np.full(len(names), -1), pd.Index([], dtype="str"))
    return pd.DataFrame({rank: names.get(rank, nothing) for rank in ranks}, index=names.index)


def split_lineage(text: str) -> Path:
    """The items of a lineage, without its root."""
    if ";" in text:
        items = text.split(";")
    elif "|" in text and not LABELLED_COMMA.search(text):
        items = text.split("|")
    else:
        items = LABELLED_COMMA.split(text.rstrip(","))
    items = [sys.intern(item.strip()) for item in items]
    while items and not items[-1]:
        items.pop()
    while items and items[0].lower() in ROOTS:
        del items[0]
    return tuple(items)


def by_label_or_position(lineages: Lineages, request: Request) -> tuple[Sequence[str], list[Placed]]:
    labels = {item: _label(item) for item in {item for path in lineages.paths for item in path}}
    if sum(map(bool, labels.values())) * 2 <= sum(map(bool, labels)):
        return by_position(lineages.paths, lineages.lines, lineages.source, request)
    placed = [{labels[item]: item for item in path} for path in lineages.paths]
    for row, (path, names) in enumerate(zip(lineages.paths, placed, strict=True)):
        if len(names) < len(path) or "" in names:
            _refuse_stray_item(path, labels, lineages.lines[row], lineages.source)
    ranks = in_order(list(set(labels.values()) - {""}))
    if any(list(names)[:2] == ["kingdom", "domain"] for names in placed[:100]):
        # PR2's SINTAX edition has no letter for a supergroup, and uses these for its top three ranks.
        meant = {"kingdom": "domain", "domain": "supergroup", "phylum": "division"}
        placed = [{meant.get(rank, rank): name for rank, name in names.items()} for names in placed]
        ranks = in_order([meant.get(rank, rank) for rank in ranks])
    elif not request.ranks:
        sample = pd.DataFrame(placed[:: len(placed) // 2000 + 1], columns=ranks, dtype="str")
        refuse_contradicted_ranks(tidy_names(sample), lineages.source.name, lineages.lines[0])
    return ranks, placed


def _label(item: str) -> str:
    found = LABEL.match(item)
    return "" if not found else LETTERS[found[1].lower()] if found[1] else rank_name(found[2])


def _refuse_stray_item(path: Path, labels: dict[str, str], line: int, source: Source) -> None:
    seen = set()
    for item in path:
        if not labels[item] and name_key(item.strip("_")):
            raise source.error(line, f'"{item}" has no rank label, unlike the other names.', "Add its label.")
        if labels[item] and labels[item] in seen:
            raise source.error(line, f'the lineage has the rank "{labels[item]}" twice.', "Remove one.")
        seen.add(labels[item])


def _by_rank_file(lineages: Lineages, request: Request) -> tuple[Sequence[str], list[Placed]]:
    """Place names by the file of ranks that comes with SILVA and with RDP's training sets."""
    placed = []
    for path, line in zip(lineages.paths, lineages.lines, strict=True):
        ranks = [request.path_ranks.get(path[: depth + 1], "") for depth in range(len(path))]
        if "" in ranks[:-1] or not any(ranks):
            cause = (
                f'"{path[ranks.index("")] if path else ""}" is not in the file of ranks, under this parent.'
            )
            raise lineages.source.error(line, cause, "Use the file of the same release.")
        names = dict(zip(ranks, path, strict=True))
        placed.append(with_organism(names, names.pop("", "")))
    return main_ranks({rank for names in placed for rank in names}, request.ranks), placed


def _first_lines(codes: np.ndarray, lines: np.ndarray) -> np.ndarray:
    return np.asarray(lines)[np.unique(codes, return_index=True)[1]]
