"""An NCBI taxdump, or a Kraken 2 database's copy of one: the lineage of each taxid."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from taxbench.common.errors import InputError
from taxbench.common.paths import PathLike
from taxbench.ingest.text.archives import member_names
from taxbench.ingest.text.source import Source
from taxbench.taxonomy.names import tidy_names
from taxbench.taxonomy.ranks import KNOWN, main_ranks, match_ranks, rank_name

MAX_DEPTH = 200
ADVICE = "Give the folder or archive that holds nodes.dmp and names.dmp."


@dataclass
class Taxdump:
    """Nodes by position: their `taxids`, the position of their `parents`, their `ranks` and their `names`."""

    file: str
    taxids: pd.Index
    parents: np.ndarray
    ranks: pd.Categorical
    names: pd.Series
    merged: pd.Series

    def find(self, taxids: np.ndarray) -> np.ndarray:
        """The position of each taxid, or of the one that it was merged into, or -1."""
        nodes = self.taxids.get_indexer(taxids)
        nodes[nodes < 0] = self.taxids.get_indexer(self.merged.reindex(taxids[nodes < 0], fill_value=-1))
        return nodes

    def lineages(
        self, taxids: np.ndarray, lines: np.ndarray, source: Source, ranks: Sequence[str] = ()
    ) -> pd.DataFrame:
        """Tidy names for each taxid, at `ranks` or else at the main ones. Taxid 0 has none."""
        codes, distinct = pd.factorize(np.asarray(taxids, np.int64))
        nodes = self.find(distinct)
        if (unknown := (nodes < 0) & (distinct != 0)).any():
            cause = f"the taxid {distinct[unknown][0]} is not in {self.file}."
            raise source.error(
                lines[unknown[codes].argmax()], cause, "Use the taxdump that the file was made with."
            )
        found = self._ancestors(nodes)
        wanted = list(ranks) or main_ranks(set(found))
        meant = {new: old for old, new in match_ranks(list(found), wanted).items()}
        nowhere = np.full(len(nodes), -1)
        names = {
            rank: self.names.array.take(found.get(meant.get(rank, ""), nowhere), allow_fill=True)
            for rank in wanted
        }
        return tidy_names(pd.DataFrame(names, index=range(len(nodes)))).iloc[codes].reset_index(drop=True)

    def _ancestors(self, nodes: np.ndarray) -> dict[str, np.ndarray]:
        """For each rank, the node at it on the way from each of these to the root, or -1."""
        found: dict[str, np.ndarray] = {}
        rows = np.flatnonzero(nodes >= 0)
        current = nodes[rows]
        for _ in range(MAX_DEPTH):
            if not len(rows):
                return found
            codes = self.ranks.codes[current]
            for code in np.unique(codes):
                if (rank := rank_name(self.ranks.categories[code])) in KNOWN:
                    found.setdefault(rank, np.full(len(nodes), -1))[rows[codes == code]] = current[
                        codes == code
                    ]
            climbing = self.parents[current] != current
            rows, current = rows[climbing], self.parents[current[climbing]]
        raise InputError(self.file, None, "a node is its own ancestor.", "Download the taxdump again.")


def is_taxdump(path: PathLike) -> bool:
    return Path(path).is_dir() or Path(path).suffix == ".dmp" or "nodes.dmp" in _members(Path(path))


def read_taxdump(path: PathLike) -> Taxdump:
    """Read a folder, a zip or tar archive, or the folder that a named `.dmp` file is in."""
    place = Path(path).parent if Path(path).suffix == ".dmp" else Path(path)
    if (place / "taxonomy" / "nodes.dmp").is_file():
        place /= "taxonomy"
    members = _members(place)
    for needed in ("nodes.dmp", "names.dmp"):
        if needed not in members:
            raise InputError(path, None, f"there is no {needed}.", ADVICE)
    nodes = _fields(place, members["nodes.dmp"], {0: pa.int64(), 1: pa.int64(), 2: pa.string()})
    names = _fields(place, members["names.dmp"], {0: pa.int64(), 1: pa.string(), 3: pa.string()})
    names = names[names[3] == "scientific name"].drop_duplicates(0).set_index(0)[1]
    taxids = pd.Index(nodes[0])
    if (
        not taxids.is_unique
        or (parents := taxids.get_indexer(nodes[1])).min() < 0
        or not taxids.isin(names.index).all()
    ):
        cause = "a node is repeated, or lacks its parent or its name."
        raise InputError(path, None, cause, "The taxdump is not whole: download it again.")
    merged = pd.Series(dtype="int64")
    if "merged.dmp" in members:
        merged = (
            _fields(place, members["merged.dmp"], {0: pa.int64(), 1: pa.int64()})
            .drop_duplicates(0)
            .set_index(0)[1]
        )
    return Taxdump(str(path), taxids, parents, pd.Categorical(nodes[2]), names.reindex(taxids), merged)


def _members(place: Path) -> dict[str, str]:
    """The `.dmp` files that are not empty, by their plain names."""
    names = (
        [each.name for each in place.iterdir() if each.is_file() and each.stat().st_size]
        if place.is_dir()
        else member_names(place)
    )
    return {Path(name).name.removesuffix(".gz"): name for name in names if ".dmp" in name}


def _fields(place: Path, member: str, types: dict[int, pa.DataType]) -> pd.DataFrame:
    source = Source(place / member) if place.is_dir() else Source(place, member)
    columns = {f"f{2 * index}": kind for index, kind in types.items()}  # Every other field is the bar.
    try:
        table = csv.read_csv(
            source.path,
            csv.ReadOptions(autogenerate_column_names=True),
            csv.ParseOptions(delimiter="\t", quote_char=False),
            csv.ConvertOptions(column_types=columns, include_columns=list(columns), null_values=[]),
        )
    except (pa.ArrowInvalid, pa.ArrowKeyError) as error:
        raise source.error(
            None, f"this is not a whole taxdump file ({error}).", "Download it again."
        ) from error
    return table.to_pandas().set_axis(list(types), axis=1)
