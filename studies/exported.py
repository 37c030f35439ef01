"""Reading the tables that `taxbench export` wrote. Their names are final, so none is tidied again."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from taxbench.benchmarks.add import store_queries, store_reference
from taxbench.benchmarks.communities import store_community
from taxbench.benchmarks.read_sets import store_read_set, store_reference_sequences
from taxbench.benchmarks.stored import Target, read_set_checksum
from taxbench.ingest.predictions.common import SCORES, Context, RawCalls
from taxbench.ingest.predictions.normalise import normalise
from taxbench.ingest.predictions.options import ReadOptions
from taxbench.ingest.predictions.parts import read_in_parts
from taxbench.ingest.references.library import Library
from taxbench.ingest.tables import Table
from taxbench.ingest.text.source import Source
from taxbench.registry.checksums import calls_checksum
from taxbench.registry.lookup import MOCK, find_read_set
from taxbench.registry.records import Benchmark, ReadSet
from taxbench.registry.transaction import Transaction
from taxbench.runs.calls import Calls, resolve_calls
from taxbench.studies.exported_mocks import exported_community
from taxbench.studies.exported_tables import (
    ADVICE,
    header_of,
    listed_numbers,
    read_columns,
    read_lineages,
    refuse_rows,
)
from taxbench.studies.manifest import ExportedAudit, ExportedBenchmark
from taxbench.taxonomy.ranks import parse_ranks
from taxbench.taxonomy.taxa import NONE

UNKNOWN = "?"
MARK_PLACEHOLDERS = """
UPDATE store.taxa SET placeholder = true
WHERE benchmark_id = $1 AND taxon_id IN (
    SELECT lineage[gaps.depth + 1]
    FROM (SELECT unnest($2::INTEGER[]) AS {key}, unnest($3::INTEGER[]) AS depth) AS gaps
    JOIN store.{table} USING ({key})
    JOIN store.taxa USING (benchmark_id, taxon_id)
    WHERE benchmark_id = $1
)
"""


def store_exported(tx: Transaction, entry: ExportedBenchmark) -> None:
    if not entry.ranks or parse_ranks(entry.ranks) != entry.ranks:
        raise entry.error("the benchmark lacks its ranks.", ADVICE)
    if (entry.design == MOCK) != bool(entry.samples):
        raise entry.error("a mock has samples, and no other benchmark does.", ADVICE)
    reference = read_lineages(entry.reference, entry.ranks, ["nt", "aa", "held_out_in"], [])
    reference.records["sequence"] = reference.records["nt"]
    folds = listed_numbers(reference, "held_out_in")
    record = Benchmark(**entry.model_dump(include=set(Benchmark.model_fields)))
    record = store_reference(
        tx, record, reference, pd.DataFrame({"fold": folds.array, "ref_no": folds.index})
    )
    store_reference_sequences(tx, record.benchmark_id, "aa", reference.records["aa"])
    _mark_placeholders(tx, record, reference, "refs", "ref_no", np.arange(len(reference)))
    numbered = {}
    for part in entry.query_set:
        queries = read_lineages(part.file, entry.ranks, ["query_group"], ["fold", "weight"])
        valid = queries.records["fold"].between(1, 10**6) & queries.records["weight"].between(0, 1e300)
        refuse_rows(part.file, ~valid, "the fold or the weight is out of range.")
        if entry.samples:
            community = exported_community(entry.samples, entry.ranks, queries)
            taxa = store_community(tx, record, queries, community, "homonym").index.to_numpy()
            _mark_placeholders(tx, record, community.expected, "expected_taxa", "taxon_id", taxa)
            query_nos = np.arange(len(queries))
        else:
            query_nos = store_queries(tx, record, part.name, queries, "homonym")
            _mark_placeholders(tx, record, queries, "queries", "query_no", query_nos)
        numbered[part.name] = pd.Series(query_nos, pd.Index(queries.records["id"]))
    for each in entry.read_set:
        reads = read_columns(each.file, ["id", "sequence"], ["nearest_identity"])
        query_no = reads.pop("id").map(numbered.get(each.query_set, {}))
        refuse_rows(
            each.file, query_no.isna() | query_no.duplicated(), "the ID is repeated, or not a query's."
        )
        keys = each.model_dump(exclude={"file", "benchmark_checksum"})
        store_read_set(tx, ReadSet(benchmark_id=record.benchmark_id, **keys), reads.assign(query_no=query_no))
        read_set = find_read_set(tx.sql, entry.name, each.reads, each.alphabet)
        if read_set_checksum(tx.sql, read_set) != each.benchmark_checksum:
            raise entry.error(f"the files of {read_set} do not have its checksum.", ADVICE)
    if entry.audit:
        _store_audit(tx, record.benchmark_id, entry.audit)


def exported_calls(file: Path, target: Target) -> Calls:
    source, taxa = Source(file), target.taxonomy.taxa
    if len(source.head) == 1:  # A run with no call has only a header.
        return Calls(pa.table({}), calls_checksum(pa.table({})), np.zeros(0, int))
    context = Context(ReadOptions(ranks=target.taxonomy.ranks), target.taxonomy, exported=True)
    predictions = normalise(read_in_parts(_raw_calls, source, context), context, source.name)
    ids = np.full(predictions.names.shape, NONE, np.int32)
    for depth, (_, names) in enumerate(predictions.names.items()):
        known = taxa.index[taxa["depth"] == depth]
        found = known.astype("str").get_indexer(names.cat.categories)
        if (names.cat.categories[found < 0].str[0] != UNKNOWN).any():
            raise source.error(None, "a taxon_id is not that of a taxon at its rank.", ADVICE)
        ids[:, depth] = np.append(np.append(known, NONE)[found], NONE)[names.cat.codes]
    calls = resolve_calls(predictions, target, taxa=ids)
    if "name" in (table := calls.table).column_names:
        names = pc.utf8_slice_codeunits(table["name"], 1)
        names = pc.if_else(pc.equal(names, ""), None, names)  # A gap in a lineage may be named and nameless.
        calls.table = table.set_column(table.column_names.index("name"), "name", names)
        calls.checksum = calls_checksum(calls.table)
    return calls


def _raw_calls(source: Source, context: Context) -> RawCalls:
    """Each call goes by its taxon's id, which tells homonyms apart, or else by its marked name."""
    table = Table(source, header_of(source))
    query_id, rank, call, taxon, taxon_id = map(
        table.column, ("query_id", "rank", "call", "taxon", "taxon_id")
    )
    table.rows.refuse(~call.isin(["named", "novel"]), "the call is neither named nor novel.", ADVICE)
    calls = pd.DataFrame(
        {"line": table.rows.lines, "query_id": query_id, "rank": rank, "novel": call == "novel"}
    )
    scores = {
        score: table.rows.numbers(table.position(score), score) for score in SCORES if score in table.keys
    }
    return RawCalls(
        calls.assign(taxon=taxon_id.mask(taxon_id == "", UNKNOWN + taxon), **scores), several_lines=True
    )


def _mark_placeholders(
    tx: Transaction, record: Benchmark, library: Library, table: str, key: str, numbers: np.ndarray
) -> None:
    depths = listed_numbers(library, "placeholders")
    gaps = [numbers[depths.index].tolist(), depths.tolist()]
    tx.sql.execute(MARK_PLACEHOLDERS.format(table=table, key=key), [record.benchmark_id, *gaps])


def _store_audit(tx: Transaction, benchmark_id: int, audit: ExportedAudit) -> None:
    if not tx.sql.execute("FROM store.audits WHERE benchmark_id = ?", [benchmark_id]).fetchall():
        findings = read_columns(audit.file, ["finding", "detail"], ["ref_no"])
        refuse_rows(audit.file, findings["finding"].isna(), "the row has no finding.")
        refuse_rows(audit.file, findings["ref_no"].abs() >= 2**31, "there is no such reference.")
        covered = [benchmark_id, audit.checklist_species, audit.checklist_covered]
        tx.sql.execute("INSERT INTO store.audits VALUES (?, ?, ?)", covered)
        tx.insert("findings", findings.assign(benchmark_id=benchmark_id))
