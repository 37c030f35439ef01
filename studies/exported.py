"""Reading the tables that `taxbench export` wrote. Their names are final, so none is tidied again."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from taxbench.benchmarks.add import store_queries, store_reference
from taxbench.benchmarks.read_sets import store_read_set, store_reference_sequences
from taxbench.benchmarks.stored import Target, read_set_checksum
from taxbench.common.errors import InputError
from taxbench.ingest.predictions.common import SCORES, Context, RawCalls, categorical
from taxbench.ingest.predictions.normalise import normalise
from taxbench.ingest.predictions.options import ReadOptions
from taxbench.ingest.predictions.parts import read_in_parts
from taxbench.ingest.references.library import Library
from taxbench.ingest.tables import Header, Table, head_cells, split_rows
from taxbench.ingest.text.source import Source
from taxbench.registry.checksums import calls_checksum
from taxbench.registry.lookup import find_read_set
from taxbench.registry.records import Benchmark, ReadSet
from taxbench.registry.transaction import Transaction
from taxbench.runs.calls import Calls, resolve_calls
from taxbench.studies.manifest import ExportedAudit, ExportedBenchmark
from taxbench.taxonomy.ranks import parse_ranks
from taxbench.taxonomy.taxa import NONE

ADVICE = "Export it again: these files are not for editing."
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
    reference = _library(entry.reference, entry.ranks, ["nt", "aa", "held_out_in"], [])
    reference.records["sequence"] = reference.records["nt"]
    folds = _listed(reference, "held_out_in")
    record = Benchmark(**entry.model_dump(include=set(Benchmark.model_fields)))
    record = store_reference(
        tx, record, reference, pd.DataFrame({"fold": folds.array, "ref_no": folds.index})
    )
    store_reference_sequences(tx, record.benchmark_id, "aa", reference.records["aa"])
    _mark_placeholders(tx, record, reference, "refs", "ref_no", np.arange(len(reference)))
    numbered = {}
    for part in entry.query_set:
        queries = _library(part.file, entry.ranks, ["query_group"], ["fold", "weight"])
        valid = queries.records["fold"].between(1, 10**6) & queries.records["weight"].between(0, 1e300)
        _refuse(part.file, ~valid, "the fold or the weight is out of range.")
        query_nos = store_queries(tx, record, part.name, queries, "homonym")
        _mark_placeholders(tx, record, queries, "queries", "query_no", query_nos)
        numbered[part.name] = pd.Series(query_nos, pd.Index(queries.records["id"]))
    for each in entry.read_set:
        reads = _columns(each.file, ["id", "sequence"], ["nearest_identity"])
        query_no = reads.pop("id").map(numbered.get(each.query_set, {}))
        _refuse(each.file, query_no.isna() | query_no.duplicated(), "the ID is repeated, or not a query's.")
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
    table = Table(source, _header(source))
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


def _header(source: Source) -> Header:
    return Header(source.head[0][0], "\t", head_cells(source)[0])


def _columns(file: Path, texts: list[str], numbers: list[str]) -> pd.DataFrame:
    header = _header(source := Source(file))
    rows = Table(source, header, rows=split_rows(source, quoted=True)).rows
    if missing := [name for name in (*texts, *numbers) if name not in header.names]:
        raise source.error(header.line, f'the table has no column "{missing[0]}".', ADVICE)
    cells = pd.DataFrame({name: rows.column(header.names.index(name)).replace("", None) for name in texts})
    return cells.assign(**{name: rows.numbers(header.names.index(name), name) for name in numbers})


def _library(file: Path, ranks: list[str], texts: list[str], numbers: list[str]) -> Library:
    """The names stay as they were stored, whatever a reader would now make of them."""
    headings = ["rank_" + rank.replace('"', "") for rank in ranks]
    table = _columns(file, ["id", *headings, "placeholders", *texts], numbers)
    _refuse(file, np.array([table.empty]), "the table has no rows.")
    _refuse(file, table["id"].isna() | table["id"].duplicated(), "the ID is missing or repeated.")
    names = pd.DataFrame(
        {rank: categorical(table.pop(name)) for rank, name in zip(ranks, headings, strict=True)}
    )
    return Library(str(file), table.assign(line=table.index + 2), names, table[[]])


def _listed(library: Library, column: str) -> pd.Series:
    """The numbers that a column lists, indexed by their row."""
    cells = library.records[column]
    _refuse(library.file, cells.notna() & ~cells.str.fullmatch(r"\d{1,6}(,\d{1,6})*"), "expected numbers.")
    return cells.dropna().str.split(",").explode().astype(int)


def _refuse(file: Path | str, bad: np.ndarray | pd.Series, cause: str) -> None:
    if bad.any():
        raise InputError(file, int(bad.argmax()) + 2, cause, ADVICE)


def _mark_placeholders(
    tx: Transaction, record: Benchmark, library: Library, table: str, key: str, numbers: np.ndarray
) -> None:
    depths = _listed(library, "placeholders")
    gaps = [numbers[depths.index].tolist(), depths.tolist()]
    tx.sql.execute(MARK_PLACEHOLDERS.format(table=table, key=key), [record.benchmark_id, *gaps])


def _store_audit(tx: Transaction, benchmark_id: int, audit: ExportedAudit) -> None:
    if not tx.sql.execute("FROM store.audits WHERE benchmark_id = ?", [benchmark_id]).fetchall():
        findings = _columns(audit.file, ["finding", "detail"], ["ref_no"])
        _refuse(audit.file, findings["finding"].isna(), "the row has no finding.")
        _refuse(audit.file, findings["ref_no"].abs() >= 2**31, "there is no such reference.")
        covered = [benchmark_id, audit.checklist_species, audit.checklist_covered]
        tx.sql.execute("INSERT INTO store.audits VALUES (?, ?, ?)", covered)
        tx.insert("findings", findings.assign(benchmark_id=benchmark_id))
