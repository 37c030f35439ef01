"""What a classifier may see of a benchmark: each fold's reference, and its queries without their truth."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from duckdb import DuckDBPyConnection

from taxbench.benchmarks.export.dialects import DIALECTS, Files, Reference, without_blanks
from taxbench.benchmarks.read_sets import load_reference_sequences
from taxbench.benchmarks.stored import frame, load_taxonomy
from taxbench.common.errors import TaxbenchError
from taxbench.registry.lookup import ReadSetKey, one_of
from taxbench.taxonomy.taxa import NONE, Taxonomy

# Libraries are mostly sorted by taxon, so the queries go out in the order of their hashes.
QUERIES = """
SELECT id, store.alias(query_sets.checksum, id) AS alias, fold, sequence
FROM store.reads
JOIN store.queries USING (query_no)
JOIN store.query_sets USING (benchmark_id)
WHERE read_set_id = ? AND benchmark_id = ? AND query_sets.name = query_set
ORDER BY alias
"""


@dataclass
class Materials:
    """One read set. `taxonomy` is for the reference's names: its other taxa are written nowhere."""

    read_set: ReadSetKey
    taxonomy: Taxonomy
    references: pd.DataFrame
    held_out: pd.DataFrame
    reads: pd.DataFrame

    @property
    def ranks(self) -> list[str]:
        return self.taxonomy.ranks

    @property
    def folds(self) -> list[int]:
        return sorted(self.reads["fold"].unique().tolist())

    def lineages(self, fold: int) -> pd.DataFrame:
        """The `id`, `taxon_id` and `sequence` of all of a fold's references."""
        return self.references.drop(self.held_out.loc[self.held_out["fold"] == fold, "ref_no"])

    def reference(self, fold: int) -> pd.DataFrame:
        """Those of them that can be learned from: with a name and a sequence."""
        records = self.lineages(fold)
        records = records[(records["taxon_id"] != NONE) & (records["sequence"].str.len() > 0)]
        if records.empty:
            raise TaxbenchError(
                f"{self.read_set} has no reference sequences.\nAdd it again with a FASTA as --reference."
            )
        return records

    @property
    def has_sequences(self) -> bool:
        return bool(self.reads["sequence"].notna().any())

    def ids(self, fold: int) -> pd.Series:
        return self.reads.loc[self.reads["fold"] == fold, "id"]

    def queries(self, fold: int) -> pd.DataFrame:
        """The `id` and `sequence` of a fold's queries. One without a sequence is left out."""
        if not self.has_sequences:
            raise TaxbenchError(
                f"{self.read_set} has no query sequences.\nAdd them with `benchmark reads --from FASTA`."
            )
        chosen = (self.reads["fold"] == fold) & (self.reads["sequence"].str.len() > 0)
        return self.reads.loc[chosen, ["id", "sequence"]]

    def write_reference(self, folder: Path, dialect: str, fold: int) -> Files:
        """Write `reference.fasta` and the dialect's other files. Gives the `reference` and any `taxonomy`."""
        write = DIALECTS[one_of(dialect, list(DIALECTS), "dialect")]
        records = self.lineages(fold) if dialect == "fasta" else self.reference(fold)
        folder.mkdir(parents=True, exist_ok=True)
        return write(Reference(self.taxonomy, records), folder)


def load_materials(
    connection: DuckDBPyConnection, read_set: ReadSetKey, *, mask_ids: bool = True
) -> Materials:
    """Load a read set and its references. Even an accession tells a lineage, through its neighbours."""
    taxonomy = load_taxonomy(connection, read_set.benchmark_id)
    references = load_reference_sequences(connection, read_set.benchmark_id, read_set.alphabet)
    references.insert(1, "taxon_id", taxonomy.references.to_numpy())
    held_out = frame(
        connection, "SELECT fold, ref_no FROM store.held_out WHERE benchmark_id = ?", [read_set.benchmark_id]
    )
    reads = frame(connection, QUERIES, [read_set.read_set_id, read_set.benchmark_id])
    ids = reads["alias"] if mask_ids else without_blanks(reads["id"])
    return Materials(read_set, taxonomy, references, held_out, reads[["fold", "sequence"]].assign(id=ids))
