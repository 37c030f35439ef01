"""The files that give the rank of each taxon in SILVA and in RDP's training sets."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from taxbench.ingest.references.organisms import with_organism
from taxbench.ingest.text.source import Source
from taxbench.taxonomy.items import Items
from taxbench.taxonomy.ranks import main_ranks, rank_name
from taxbench.taxonomy.signs import Path
from taxbench.taxonomy.spelling import ROOTS, name_key

SILVA = re.compile(r"(?P<path>[^\t]+);\t\d+\t(?P<rank>\w+)(?:\t.*)?")
RDP = re.compile(r"(?P<id>\d+)\*(?P<name>[^*]+)\*(?P<parent>-?\d+)\*\d+\*(?P<rank>[\w ]+)")


@dataclass
class RankFile:
    ranks: dict[Path, str]  # of the last name of each lineage

    def place(self, items: Items, wanted: Sequence[str]) -> pd.DataFrame:
        """The names at the main ranks and those `wanted`. A last name that is not listed is the organism."""
        placed = []
        for row, path in enumerate(items.all_paths()):
            ranks = [self.ranks.get(path[: depth + 1], "") for depth in range(len(path))]
            if "" in ranks[:-1] or not any(ranks):
                name = path[ranks.index("")] if path else ""
                cause = f'"{name}" is not in the file of ranks, under this parent.'
                raise items.error(items.rows.searchsorted(row), cause, "Use the file of the same release.")
            # The highest name at a rank counts, since SILVA has a superkingdom below the domain.
            names = dict(zip(ranks[::-1], path[::-1], strict=True))
            placed.append(with_organism(names, names.pop("", "")))
        found = {rank for names in placed for rank in names}
        return pd.DataFrame(placed, columns=main_ranks(found, wanted), dtype="str")


def read_rank_file(source: Source) -> RankFile | None:
    """None if this is another kind of file."""
    pattern = next((each for each in (SILVA, RDP) if each.fullmatch(source.head[0][1].strip())), None)
    if pattern is None:
        return None
    ranks: dict[Path, str] = {}
    paths: dict[str, Path] = {}
    for number, line in source.lines():
        if not (found := pattern.fullmatch(line.strip())):
            raise source.error(number, "the line does not give a taxon and its rank.", "Check the file.")
        if pattern is RDP:
            path = (*paths.get(found["parent"], ()), found["name"].strip())
            path = paths[found["id"]] = () if len(path) == 1 and name_key(path[0]) in ROOTS else path
        else:
            path = tuple(map(str.strip, found["path"].split(";")))
        ranks[path] = rank_name(found["rank"])
    return RankFile(ranks)
