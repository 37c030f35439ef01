"""A reference, written as each tool wants to be trained."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from taxbench.common.frames import write_tsv
from taxbench.ingest.predictions.common import taxonomy_of
from taxbench.ingest.predictions.identities import for_ranks
from taxbench.ingest.references.library import Library
from taxbench.taxonomy.ranks import KNOWN, MAIN, SECONDARY
from taxbench.taxonomy.taxa import NONE, Taxonomy
from taxbench.taxonomy.tool_names import tool_names

LINNEAN = MAIN[1:]
CREST_FLOORS = dict(zip(LINNEAN, (0.0, 0.80, 0.85, 0.90, 0.95, 0.97, 0.99), strict=True))  # CREST4's own
BATCH = 20_000
BAR = "\t|\t"  # between the fields of a taxdump

Files = dict[str, Path]


@dataclass
class Reference:
    """One fold's references. `records` has `id`, `taxon_id` and `sequence`, numbered across all folds."""

    taxonomy: Taxonomy
    records: pd.DataFrame

    @classmethod
    def of(cls, library: Library) -> "Reference":
        """A whole library."""
        taxonomy = taxonomy_of(library.records["id"], library.names)
        return cls(
            taxonomy, library.records[["id", "sequence"]].assign(taxon_id=taxonomy.references.to_numpy())
        )

    @property
    def ids(self) -> pd.Series:
        """Plain IDs, for the tools that answer with names."""
        return "r" + self.records.index.to_series().astype("str")

    @cached_property
    def lineages(self) -> np.ndarray:
        return self.taxonomy.lineages[self.records["taxon_id"].to_numpy()]

    @cached_property
    def safe_names(self) -> pd.Series:
        return tool_names(self.taxonomy.taxa)

    def names(self, *, padded: bool = False) -> pd.DataFrame:
        """A column per rank. Padding continues a short lineage with words that read back as no name."""
        names = pd.DataFrame(index=self.records.index)
        for depth, rank in enumerate(self.taxonomy.ranks):
            names[rank] = self.safe_names.array.take(self.lineages[:, depth], allow_fill=True)
            if padded and depth:
                names[rank] = names[rank].fillna("unclassified_" + names.iloc[:, depth - 1])
        return names

    def names_as(self, slots: tuple[str, ...]) -> pd.DataFrame:
        """The names under a tool's fixed ranks: their own if it has them all, or else the lowest ones."""
        names = self.names()
        if "domain" not in slots and "kingdom" not in names:
            names = names.rename(columns={"domain": "kingdom"})
        # Ranks left out here are filled in from the names below them when the calls come back.
        spare = sorted(names.columns[:-1], key=lambda rank: rank not in SECONDARY)
        names = names.drop(columns=spare[: max(0, names.shape[1] - len(slots))])
        return names if set(names) <= set(slots) else names.set_axis(slots[-names.shape[1] :], axis=1)

    def write_fasta(self, folder: Path, headers: pd.Series) -> Files:
        write_fasta(path := folder / "reference.fasta", headers, self.records["sequence"])
        return {"reference": path}


def write_lines(path: Path, *columns: pd.Series | str) -> Path:
    """Write each row's cells end to end, as one line."""
    rows = max(len(column) for column in columns if not isinstance(column, str))
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for start in range(0, rows, BATCH):
            cells = [
                [each] * BATCH if isinstance(each, str) else each.iloc[start : start + BATCH].tolist()
                for each in (*columns, "\n")
            ]
            file.writelines(map("".join, zip(*cells, strict=False)))
    return path


def write_fasta(path: Path, headers: pd.Series, sequences: pd.Series) -> None:
    write_lines(path, ">", headers, "\n", sequences)


def without_blanks(ids: pd.Series) -> pd.Series:
    """IDs as a FASTA header can hold them. `submit` reads them as the same."""
    return ids.str.replace(r"\s+", "_", regex=True)


def fasta(reference: Reference, folder: Path) -> Files:
    """Real IDs and real names: for searches, whose hits are looked up by ID, and for people."""
    ids, names = reference.records["id"], reference.taxonomy.names(reference.lineages)
    names.insert(0, "id", ids.array)
    files = {"taxonomy": write_table_file(folder / "reference.tsv", names)}
    if (sequenced := reference.records["sequence"].notna()).any():
        with_sequences = Reference(reference.taxonomy, reference.records[sequenced])
        files |= with_sequences.write_fasta(folder, without_blanks(ids[sequenced]))
    return files


def sintax(reference: Reference, folder: Path) -> Files:
    lineage = _joined(_lettered(reference.names_as(MAIN), ":"), ",")
    return reference.write_fasta(folder, reference.ids + ";tax=" + lineage + ";")


def rdp(reference: Reference, folder: Path) -> Files:
    """Padded lineages in the headers, and RDP's numbered tree of them."""
    names = reference.names(padded=True)
    nodes, parents = ["0*Root*-1*0*rootrank"], np.zeros(len(names), int)
    for depth, rank in enumerate(names, 1):
        members, taxa = pd.MultiIndex.from_arrays([parents, names[rank]]).factorize()
        parents = members + len(nodes)
        nodes += [f"{i}*{name}*{parent}*{depth}*{rank}" for i, (parent, name) in enumerate(taxa, len(nodes))]
    files = reference.write_fasta(folder, reference.ids + "\tRoot;" + _joined(names, ";"))
    return files | {"taxonomy": write_lines(folder / "reference.taxonomy", pd.Series(nodes))}


def mothur(reference: Reference, folder: Path) -> Files:
    lineage = _joined(reference.names(padded=True), ";")
    taxonomy = write_lines(folder / "reference.taxonomy", reference.ids, "\t", lineage, ";")
    return reference.write_fasta(folder, reference.ids) | {"taxonomy": taxonomy}


def dada2(reference: Reference, folder: Path) -> Files:
    return reference.write_fasta(folder, _joined(reference.names(), ";") + ";")


def qiime2(reference: Reference, folder: Path) -> Files:
    """Pad every lineage to the lowest rank: QIIME 2's classifier needs them all of one depth."""
    names = reference.names(padded=True)
    lineage = _joined(_lettered(names, "__") if set(names) <= set(MAIN) else names, "; ")
    table = pd.DataFrame({"Feature ID": reference.ids, "Taxon": lineage})
    taxonomy = write_table_file(folder / "reference.tsv", table)
    return reference.write_fasta(folder, reference.ids) | {"taxonomy": taxonomy}


def unite(reference: Reference, folder: Path) -> Files:
    """UNITE's headers. MycoAI trains on all seven ranks, so one that the benchmark lacks gets a filler."""
    names, above = reference.names_as(LINNEAN), "Root"
    for rank in LINNEAN:
        if rank not in names:
            names[rank] = "unclassified_" + above
        above = names[rank]
    lineage = _joined(_lettered(names[list(LINNEAN)].fillna("unidentified"), "__"), ";")
    return reference.write_fasta(folder, reference.ids + "|" + lineage + "|" + reference.ids)


def dnabarcoder(reference: Reference, folder: Path) -> Files:
    names = reference.names_as(LINNEAN).reindex(columns=LINNEAN).astype("str")
    # It takes a species of one word for no name.
    names["species"] = names["species"].str.replace("^([^_]+)$", r"\1_", regex=True)
    table = names.fillna("unidentified")
    table.insert(0, "id", reference.ids)
    taxonomy = write_table_file(folder / "reference.tsv", table)
    return reference.write_fasta(folder, reference.ids) | {"taxonomy": taxonomy}


def crest4(reference: Reference, folder: Path) -> Files:
    """A tree of node numbers, with the root as 1; each node's name and identity floor; each record's node."""
    used = np.unique(reference.lineages[reference.lineages != NONE])
    taxa, ranks = reference.taxonomy.taxa.loc[used], reference.taxonomy.ranks
    by_position = [*[0.0] * len(ranks), *CREST_FLOORS.values()][-len(ranks) :]
    floors = for_ranks(CREST_FLOORS, ranks) if set(ranks) <= set(KNOWN) else by_position
    names, branches = [], {taxon: list[int]() for taxon in (NONE, *used.tolist())}
    for taxon, parent, depth, name in zip(
        used, taxa["parent_id"], taxa["depth"], reference.safe_names[used], strict=True
    ):
        names.append(f"{taxon + 2},{name},{floors[depth]}")
        branches[parent].append(taxon)

    def newick(taxon: int) -> str:
        return (f"({','.join(map(newick, branches[taxon]))})" if branches[taxon] else "") + str(taxon + 2)

    write_lines(folder / "reference.tre", pd.Series([newick(NONE)]), ";")
    write_lines(
        folder / "reference.map", (reference.records["taxon_id"] + 2).astype("str"), ",", reference.ids
    )
    taxonomy = write_lines(folder / "reference.names", pd.Series(["1,root,0.0", *names]))
    return reference.write_fasta(folder, reference.ids) | {"taxonomy": taxonomy}


def taxdump(reference: Reference, folder: Path) -> Files:
    """NCBI's taxonomy files, with the root as 1. Kraken 2 finds taxids in headers, and MMseqs2 in the map."""
    used = np.unique(np.append(reference.lineages, NONE))  # NONE comes first, and stands for the root.
    taxa = reference.taxonomy.taxa.loc[used[1:]]

    def taxids(taxa: ArrayLike) -> pd.Series:
        return pd.Series(np.searchsorted(used, taxa) + 1).astype("str")

    nodes, parents = taxids(used), taxids([NONE, *taxa["parent_id"]])
    ranks = pd.Series(["no rank", *(reference.taxonomy.ranks[depth] for depth in taxa["depth"])])
    names = pd.Series(["root", *reference.safe_names[taxa.index]])
    tree = write_lines(folder / "nodes.dmp", nodes, BAR, parents, BAR, ranks, BAR, "-\t|")
    write_lines(folder / "names.dmp", nodes, BAR, names, BAR, "-", BAR, "scientific name\t|")
    for name in ("merged.dmp", "delnodes.dmp"):
        (folder / name).write_bytes(b"")
    labels = taxids(reference.records["taxon_id"]).set_axis(reference.records.index)
    headers = reference.ids + "|kraken:taxid|" + labels
    write_lines(folder / "reference.map", headers, "\t", labels)
    return reference.write_fasta(folder, headers) | {"taxonomy": tree}


DIALECTS: dict[str, Callable[[Reference, Path], Files]] = {
    write.__name__: write
    for write in (fasta, sintax, rdp, mothur, dada2, qiime2, unite, dnabarcoder, crest4, taxdump)
}


def _lettered(names: pd.DataFrame, mark: str) -> pd.DataFrame:
    return pd.DataFrame({rank: rank[0] + mark + names[rank] for rank in names})


def _joined(names: pd.DataFrame, separator: str) -> pd.Series:
    text = pd.Series("", index=names.index, dtype="str")
    for rank in names:
        text += (separator + names[rank]).fillna("")
    return text.str.removeprefix(separator)


def write_table_file(path: Path, table: pd.DataFrame) -> Path:
    with path.open("wb") as stream:
        write_tsv(table, stream)
    return path
