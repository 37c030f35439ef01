"""Storing a benchmark again from the tables that `taxbench export` wrote."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from taxbench.benchmarks.add import store_queries, store_reference
from taxbench.benchmarks.read_sets import store_read_set, store_reference_sequences
from taxbench.benchmarks.stored import read_set_checksum
from taxbench.ingest.references.library import Library
from taxbench.registry.lookup import find_read_set
from taxbench.registry.records import Benchmark, ReadSet
from taxbench.registry.transaction import Transaction
from taxbench.studies import manifest
from taxbench.studies.exact import ADVICE, NAMES, TEXT, read_table, refuse
from taxbench.taxonomy.ranks import parse_ranks

ALPHABETS = ("nt", "aa")
MAX_FOLDS = 1_000_000
REFERENCE = {"held_out_in": TEXT, **dict.fromkeys(ALPHABETS, TEXT)}
QUERIES = {"fold": pa.int32(), "query_group": TEXT, "weight": pa.float64()}
READS = {"id": TEXT, "sequence": TEXT, "nearest_identity": pa.float64()}
FINDINGS = {"finding": TEXT, "ref_no": pa.int32(), "detail": TEXT}
MARK_PLACEHOLDERS = """
UPDATE store.taxa SET placeholder = true
WHERE benchmark_id = $own AND taxon_id IN (
    SELECT lineage[gaps.depth + 1]
    FROM gaps JOIN store.{table} USING ({key}) JOIN store.taxa USING (benchmark_id, taxon_id)
    WHERE benchmark_id = $own
)
"""


def store_exported(tx: Transaction, entry: manifest.ExportedBenchmark) -> None:
    if not entry.read_set or not entry.ranks or parse_ranks(entry.ranks) != entry.ranks:
        raise entry.error("the benchmark lacks its ranks or its read sets.", ADVICE)
    record = _store_reference(tx, entry)
    query_nos = {each.name: _store_queries(tx, record, entry.ranks, each) for each in entry.query_set}
    for each in entry.read_set:
        reads = read_table(each.file, READS)
        known = query_nos.get(each.query_set, pd.Series(dtype=int))
        found = known.index.get_indexer(reads.pop("id"))
        refuse(each.file, (found < 0) | pd.Index(found).duplicated(), "the ID is repeated, or not a query's.")
        read_set = ReadSet(
            benchmark_id=record.benchmark_id, **each.model_dump(exclude={"file", "benchmark_checksum"})
        )
        store_read_set(tx, read_set, reads.assign(query_no=known.to_numpy()[found]))
        if (
            read_set_checksum(tx.sql, find_read_set(tx.sql, entry.name, each.reads, each.alphabet))
            != each.benchmark_checksum
        ):
            raise entry.error(f'the files of "{entry.name}" ({each.reads}) do not have its checksum.', ADVICE)
    if entry.audit:
        _store_audit(tx, record.benchmark_id, entry.audit)


def _store_reference(tx: Transaction, entry: manifest.ExportedBenchmark) -> Benchmark:
    library = _read_lineages(entry.reference, entry.ranks, REFERENCE)
    table = library.records
    folds = _numbers(entry.reference, table["held_out_in"], MAX_FOLDS)
    library.records = table.assign(sequence=table["nt"])
    record = Benchmark(**entry.model_dump(include=set(Benchmark.model_fields)))
    record = store_reference(tx, record, library, pd.DataFrame({"fold": folds.array, "ref_no": folds.index}))
    store_reference_sequences(tx, record.benchmark_id, "aa", table["aa"])
    _mark_placeholders(tx, record.benchmark_id, library, "refs", "ref_no", np.arange(len(table)))
    return record


def _store_queries(
    tx: Transaction, record: Benchmark, ranks: list[str], part: manifest.ExportedQueries
) -> pd.Series:
    """The set's query numbers, by ID."""
    library = _read_lineages(part.file, ranks, QUERIES)
    table = library.records
    valid = table["fold"].between(1, MAX_FOLDS) & table["weight"].between(0, np.inf, "left")
    refuse(part.file, ~valid, "the fold or the weight is out of range.")
    query_nos = store_queries(tx, record, part.name, library, "homonym")
    _mark_placeholders(tx, record.benchmark_id, library, "queries", "query_no", query_nos)
    return pd.Series(query_nos, index=pd.Index(table["id"]))


def _read_lineages(file: Path, ranks: list[str], others: dict[str, pa.DataType]) -> Library:
    columns = [f"rank_{rank}" for rank in ranks]
    table = read_table(file, {"id": TEXT, **dict.fromkeys(columns, NAMES), "placeholders": TEXT, **others})
    refuse(file, np.array([table.empty]), "the table has no rows.")
    refuse(file, table["id"].isna() | table["id"].duplicated(), "the ID is missing or repeated.")
    records = table.drop(columns=columns).assign(line=table.index + 2)
    return Library(str(file), records, table[columns].set_axis(ranks, axis=1), table[[]])


def _numbers(file: Path | str, cells: pd.Series, most: int) -> pd.Series:
    """The numbers that the cells list, indexed by their row."""
    refuse(
        file, cells.notna() & ~cells.str.fullmatch(r"[0-9]{1,7}(,[0-9]{1,7})*"), "expected a list of numbers."
    )
    return cells.dropna().str.split(",").explode().astype(int).clip(upper=most)


def _mark_placeholders(
    tx: Transaction, own: int, library: Library, table: str, key: str, numbers: np.ndarray
) -> None:
    """Placeholders are written by name, so that they come back with the same names."""
    depths = _numbers(library.file, library.records["placeholders"], len(library.ranks))
    tx.sql.register("gaps", pa.table({key: numbers[depths.index], "depth": depths.to_numpy()}))
    tx.sql.execute(MARK_PLACEHOLDERS.format(table=table, key=key), {"own": own})
    tx.sql.unregister("gaps")


def _store_audit(tx: Transaction, own: int, audit: manifest.ExportedAudit) -> None:
    if not tx.sql.execute("FROM store.audits WHERE benchmark_id = ?", [own]).fetchall():
        findings = read_table(audit.file, FINDINGS)
        refuse(audit.file, findings["finding"].isna(), "the row has no finding.")
        tx.insert(
            "audits", pa.Table.from_pylist([audit.model_dump(exclude={"file"}) | {"benchmark_id": own}])
        )
        tx.insert("findings", findings.assign(benchmark_id=own))
