"""Storing a benchmark's sequences. They are optional and may come later, but once stored they do not change."""

import pandas as pd

from taxbench.ingest.labels import check_label
from taxbench.ingest.references.library import checksum
from taxbench.ingest.stored import frame
from taxbench.registry.errors import TaxbenchError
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
    tx.insert("reads", reads.assign(read_set_id=record.read_set_id))
    _mark_exact_matches(tx, record)
    return record


def store_reference_sequences(
    tx: Transaction, benchmark_id: int, alphabet: str, sequences: pd.Series
) -> None:
    """Store the reference's sequences in one alphabet. They are indexed by `ref_no`."""
    rows = sequences.dropna().rename("sequence").rename_axis("ref_no").reset_index()
    if rows.empty:
        return
    own = "FROM store.ref_sequences WHERE benchmark_id = ? AND alphabet = ?"
    stored = frame(tx.sql, f"SELECT ref_no, sequence {own} ORDER BY 1", [benchmark_id, alphabet])
    if not len(stored):
        tx.insert("ref_sequences", rows.assign(benchmark_id=benchmark_id, alphabet=alphabet))
        for read_set in tx.find(ReadSet, benchmark_id=benchmark_id, alphabet=alphabet):
            _mark_exact_matches(tx, read_set)
    elif checksum(stored) != checksum(rows):
        raise TaxbenchError(
            "The benchmark exists, with other reference sequences.\nGive this one another name."
        )


def _has_queries(tx: Transaction, record: ReadSet, reads: pd.DataFrame) -> bool:
    query = "SELECT list(query_no ORDER BY query_no) FROM store.reads WHERE read_set_id = ?"
    return tx.sql.execute(query, [record.read_set_id]).fetchall()[0][0] == reads["query_no"].tolist()


def _mark_exact_matches(tx: Transaction, record: ReadSet) -> None:
    tx.sql.execute(MARK_EXACT_MATCHES, record.model_dump(include={"read_set_id", "benchmark_id", "alphabet"}))
