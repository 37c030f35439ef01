"""A benchmark as a classifier may see it: each fold's reference, and queries that tell nothing.

IDs, and even the order of a file, often give a lineage away, so queries are shuffled and numbered. Taxa get
codes too, since few tools bear every name, or two taxa of one name.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from duckdb import DuckDBPyConnection

from taxbench.ingest.references.library import checksum
from taxbench.ingest.stored import Target, frame, load_target
from taxbench.ingest.taxonomy import NONE, Taxonomy
from taxbench.registry.errors import TaxbenchError
from taxbench.registry.lookup import Board, find_board


@dataclass
class Task:
    """The read sets of one benchmark and alphabet that are to be classified."""

    targets: list[Target]
    sequences: pd.Series  # of the references, by `ref_no`
    held_out: pd.DataFrame
    checksum: str  # of all that training depends on

    @property
    def board(self) -> Board:
        return self.targets[0].board

    @property
    def folds(self) -> list[int]:
        return sorted({int(fold) for target in self.targets for fold in target.queries["fold"].unique()})

    @cached_property
    def named(self) -> Taxonomy:
        """The taxonomy with its own names, and codes for the references' IDs."""
        lowest = self.targets[0].taxonomy.references
        return replace(self.targets[0].taxonomy, references=lowest.set_axis(_codes("R", len(lowest))))

    @cached_property
    def coded(self) -> Taxonomy:
        """The same with codes for the taxa too."""
        codes = _codes("T", len(self.named.taxa))
        return replace(self.named, taxa=self.named.taxa.assign(name=codes, key=codes.str.lower()))

    def reference(self, fold: int) -> pd.DataFrame:
        """The `sequence` and lowest `taxon` of the fold's named references, by code."""
        kept = self.sequences.drop(
            self.held_out.loc[self.held_out["fold"] == fold, "ref_no"], errors="ignore"
        )
        rows = self.named.references.iloc[kept.index].to_frame("taxon").assign(sequence=kept.array)
        return rows[rows["taxon"] != NONE]


def fold_queries(target: Target, fold: int) -> pd.DataFrame:
    """The `id` and `sequence` of a fold's queries, shuffled, by code."""
    rows = target.queries[(target.queries["fold"] == fold) & (target.queries["sequence"].str.len() > 0)]
    # Sorting by a hash gives the same order in every version of every library.
    keys = [hashlib.sha256(f"{target.checksum}{number}".encode()).digest() for number in rows["query_no"]]
    return rows.iloc[np.argsort(keys)].reset_index().set_axis(_codes("Q", len(rows)))


def load_task(
    connection: DuckDBPyConnection, benchmark: str, reads: str | Sequence[str] | None, alphabet: str | None
) -> Task:
    boards = _boards(connection, benchmark, [reads] if isinstance(reads, str) else reads or [], alphabet)
    own, alphabet = f"WHERE benchmark_id = {boards[0].benchmark_id:d}", boards[0].alphabet
    references = frame(
        connection,
        f"SELECT ref_no, sequence FROM store.ref_sequences {own} AND alphabet = ?"
        " AND sequence <> '' ORDER BY 1",
        [alphabet],
    )
    if references.empty:
        raise TaxbenchError(
            f"{benchmark} has no reference sequences ({alphabet}) to train on.\n"
            "Add it from FASTA files, or run the classifier yourself and use `taxbench submit`."
        )
    [(lineages,)] = connection.execute(f"SELECT checksum FROM store.benchmarks {own}").fetchall()
    return Task(
        [load_target(connection, board) for board in boards],
        references.set_index("ref_no")["sequence"],
        frame(connection, f"SELECT fold, ref_no FROM store.held_out {own}"),
        lineages + checksum(references),
    )


def _boards(
    connection: DuckDBPyConnection, benchmark: str, reads: Sequence[str], alphabet: str | None
) -> list[Board]:
    """The read sets that are named, or else all that have sequences."""
    first = find_board(connection, benchmark, reads[0] if reads else None, alphabet)
    rows = connection.execute(
        "SELECT reads FROM store.read_sets WHERE benchmark_id = ? AND alphabet = ? AND read_set_id IN"
        " (SELECT read_set_id FROM store.reads WHERE sequence IS NOT NULL) ORDER BY read_set_id",
        [first.benchmark_id, first.alphabet],
    ).fetchall()
    usable = [name for (name,) in rows]
    names = dict.fromkeys(reads or usable or [first.reads])
    boards = [find_board(connection, benchmark, name, first.alphabet) for name in names]
    if bare := [board for board in boards if board.reads not in usable]:
        raise TaxbenchError(
            f"{bare[0]} has no sequences to classify.\nAdd them with `taxbench benchmark reads --from`."
        )
    return boards


def _codes(letter: str, count: int) -> pd.Index:
    return letter + pd.RangeIndex(1, count + 1).astype("str")
