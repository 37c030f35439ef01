"""A stored benchmark, loaded back as the arrays that new queries and calls are matched against."""

import hashlib
from dataclasses import dataclass

import numpy as np
import pandas as pd
from duckdb import DuckDBPyConnection

from taxbench.registry.lookup import ReadSetKey
from taxbench.taxonomy.taxa import NONE, Taxonomy


@dataclass
class Target:
    """A read set, with all that it takes to turn a prediction file into calls."""

    read_set: ReadSetKey
    taxonomy: Taxonomy
    queries: pd.DataFrame  # alias, query_no, fold and sequence, by ID
    observed: np.ndarray  # whether each fold's reference has each taxon
    checksum: str


def load_target(connection: DuckDBPyConnection, read_set: ReadSetKey) -> Target:
    taxonomy = load_taxonomy(connection, read_set.benchmark_id)
    queries = frame(
        connection,
        "SELECT id, store.alias(checksum, id) AS alias, query_no, fold, sequence"
        " FROM store.reads JOIN store.queries USING (query_no) JOIN store.query_sets USING (benchmark_id)"
        " WHERE read_set_id = ? AND benchmark_id = ? AND query_sets.name = query_set ORDER BY query_no",
        [read_set.read_set_id, read_set.benchmark_id],
    ).set_index("id")
    known = known_taxa(connection, read_set.benchmark_id, taxonomy, queries["fold"].max())
    return Target(read_set, taxonomy, queries, known, read_set_checksum(connection, read_set))


def read_set_checksum(connection: DuckDBPyConnection, read_set: ReadSetKey) -> str:
    """One checksum of the reference, the truth and the read set that a run is made for."""
    [parts] = connection.execute(
        "SELECT benchmarks.checksum, query_sets.checksum, read_sets.checksum"
        " FROM store.read_sets JOIN store.benchmarks USING (benchmark_id)"
        " JOIN store.query_sets USING (benchmark_id) WHERE read_set_id = ? AND query_sets.name = query_set",
        [read_set.read_set_id],
    ).fetchall()
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()


def load_taxonomy(connection: DuckDBPyConnection, benchmark_id: int) -> Taxonomy:
    where = f"WHERE benchmark_id = {benchmark_id:d}"
    ranks = frame(connection, f"SELECT name FROM store.ranks {where} ORDER BY depth")["name"].tolist()
    taxa = frame(
        connection,
        f"SELECT depth, coalesce(parent_id, {NONE}) AS parent_id, name, key, placeholder, in_reference"
        f" FROM store.taxa {where} ORDER BY taxon_id",
    )
    references = frame(
        connection, f"SELECT id, coalesce(taxon_id, {NONE}) AS taxon FROM store.refs {where} ORDER BY ref_no"
    )
    return Taxonomy(ranks, taxa, references.set_index("id")["taxon"])


def known_taxa(
    connection: DuckDBPyConnection, benchmark_id: int, taxonomy: Taxonomy, folds: int
) -> np.ndarray:
    """Whether each fold's reference has each taxon, as [fold, taxon id]. No reference has NONE."""
    held_out = frame(
        connection, "SELECT fold, ref_no FROM store.held_out WHERE benchmark_id = ?", [benchmark_id]
    )
    lowest = taxonomy.references.to_numpy()
    known = np.zeros((folds + 1, len(taxonomy.lineages)), bool)
    for fold in range(1, folds + 1):
        kept = np.delete(lowest, held_out.loc[held_out["fold"] == fold, "ref_no"])
        known[fold, taxonomy.lineages[pd.unique(kept)]] = True
    known[:, NONE] = False
    return known


def frame(connection: DuckDBPyConnection, query: str, parameters: list | None = None) -> pd.DataFrame:
    """A query's result by way of Arrow, which keeps text out of Python objects."""
    return connection.sql(query, params=parameters).to_arrow_table().to_pandas()
