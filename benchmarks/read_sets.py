"""Storing a benchmark's sequences. They may come later, but once stored they do not change."""

from dataclasses import dataclass

import pandas as pd
from duckdb import DuckDBPyConnection

from taxbench.benchmarks.stored import frame
from taxbench.common.errors import TaxbenchError
from taxbench.common.labels import check_label
from taxbench.common.printable import Printable
from taxbench.ingest.references.library import checksum
from taxbench.registry.records import ReadSet
from taxbench.registry.transaction import Transaction

MARK_EXACT_MATCHES = """
UPDATE store.reads SET in_reference = query_no IN (
    SELECT query_no
    FROM store.reads
    JOIN store.queries USING (query_no)
    JOIN store.ref_sequences USING (benchmark_id, sequence)
    ANTI JOIN store.held_out USING (benchmark_id, fold, ref_no)
    WHERE read_set_id = $read_set_id AND benchmark_id = $benchmark_id AND alphabet = $alphabet
)
WHERE read_set_id = $read_set_id AND sequence IS NOT NULL
    AND EXISTS (FROM store.ref_sequences WHERE benchmark_id = $benchmark_id AND alphabet = $alphabet)
"""


SUMMARY = """
SELECT benchmark, reads, alphabet, shown.queries,
    (SELECT count(*) FROM store.queries WHERE benchmark_id = $benchmark_id AND query_set = $query_set)
        - shown.queries,
    median_length, share_in_reference, share_identical
FROM read_sets AS shown
WHERE benchmark = (SELECT name FROM store.benchmarks WHERE benchmark_id = $benchmark_id)
    AND reads = $reads AND alphabet = $alphabet
"""


@dataclass
class AddedReads(Printable):
    benchmark: str
    reads: str
    alphabet: str
    queries: int
    lost: int  # queries that have no read in this set
    median_length: float | None
    share_in_reference: float | None
    share_identical: float | None  # to a reference, where they overlap

    def __str__(self) -> str:
        length = (
            "no sequences" if self.median_length is None else f"a median length of {self.median_length:g}"
        )
        text = f"{self.benchmark} ({self.reads}, {self.alphabet}): {self.queries:,} queries, with {length}."
        if self.lost:
            text += f"\n{self.lost:,} queries have no read, and count in none of this read set's metrics."
        text += describe_exact_matches(self.share_in_reference)
        if (self.share_identical or 0) > (self.share_in_reference or 0):
            text += f" {self.share_identical:.1%} are identical to a reference where they overlap."
        return text


def summarise_reads(tx: Transaction, record: ReadSet) -> AddedReads:
    keys = record.model_dump(include={"benchmark_id", "query_set", "reads", "alphabet"})
    return AddedReads(*tx.sql.execute(SUMMARY, keys).fetchall()[0])


def store_read_set(tx: Transaction, record: ReadSet, reads: pd.DataFrame) -> ReadSet:
    """Store a read set from its `query_no` and `sequence`, unless it is there already."""
    check_label(record.reads, "read set")
    reads = reads.astype({"sequence": "str"}).sort_values("query_no")
    record.checksum = checksum(reads[["query_no", "sequence"]])
    if stored := tx.find(
        ReadSet, benchmark_id=record.benchmark_id, reads=record.reads, alphabet=record.alphabet
    ):
        bare = checksum(reads[["query_no"]].assign(sequence=None))
        if stored[0].checksum == record.checksum or (
            record.checksum == bare and _has_queries(tx, stored[0], reads)
        ):
            return stored[0]
        if stored[0].checksum != bare:
            raise TaxbenchError(
                f'The read set "{record.reads}" exists, with other reads.\nGive this one another name.'
            )
        tx.sql.execute("DELETE FROM store.reads WHERE read_set_id = ?", [stored[0].read_set_id])
        stored[0].checksum = record.checksum
        record = tx.add(stored[0])
    else:
        record.read_set_id = tx.next_id("read_sets", "read_set_id")
        tx.add(record)
    _insert_sequences(tx, "reads", reads.assign(read_set_id=record.read_set_id))
    _mark_exact_matches(tx, record)
    return record


def store_reference_sequences(
    tx: Transaction, benchmark_id: int, alphabet: str, sequences: pd.Series
) -> None:
    """Store the reference's sequences in one alphabet. They are indexed by `ref_no`."""
    rows = sequences.dropna().rename("sequence").rename_axis("ref_no").reset_index()
    if rows.empty:
        return
    stored_rows = "FROM store.ref_sequences WHERE benchmark_id = ? AND alphabet = ?"
    stored = frame(tx.sql, f"SELECT ref_no, sequence {stored_rows} ORDER BY 1", [benchmark_id, alphabet])
    if not len(stored):
        _insert_sequences(tx, "ref_sequences", rows.assign(benchmark_id=benchmark_id, alphabet=alphabet))
        for read_set in tx.find(ReadSet, benchmark_id=benchmark_id, alphabet=alphabet):
            _mark_exact_matches(tx, read_set)
    elif checksum(stored) != checksum(rows):
        raise TaxbenchError(
            "The benchmark exists, with other reference sequences.\nGive this one another name."
        )


def load_reference_sequences(
    connection: DuckDBPyConnection, benchmark_id: int, alphabet: str
) -> pd.DataFrame:
    """Every reference's `id` and `sequence`, if it has one, by `ref_no`."""
    return frame(
        connection,
        "SELECT id, sequence FROM store.refs"
        " LEFT JOIN (FROM store.ref_sequences WHERE alphabet = ?) USING (benchmark_id, ref_no)"
        " WHERE benchmark_id = ? ORDER BY ref_no",
        [alphabet, benchmark_id],
    )


def describe_exact_matches(share: float | None) -> str:
    return (
        "" if share is None else f"\n{share:.1%} of the queries have their exact sequence in their reference."
    )


def _insert_sequences(tx: Transaction, table: str, rows: pd.DataFrame) -> None:
    # Left to itself, DuckDB would hold a second copy of all the sequences in memory.
    if rows["sequence"].str.len().sum() > 200_000_000:
        tx.sql.execute("SET memory_limit = '400MB'")
    tx.insert(table, rows)
    tx.sql.execute("RESET memory_limit")


def _has_queries(tx: Transaction, record: ReadSet, reads: pd.DataFrame) -> bool:
    query = "SELECT list(query_no ORDER BY query_no) FROM store.reads WHERE read_set_id = ?"
    return tx.sql.execute(query, [record.read_set_id]).fetchall()[0][0] == reads["query_no"].tolist()


def _mark_exact_matches(tx: Transaction, record: ReadSet) -> None:
    tx.sql.execute(MARK_EXACT_MATCHES, record.model_dump(include={"read_set_id", "benchmark_id", "alphabet"}))
