"""Adding a benchmark: a reference, and queries with their truth."""

import io
import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from taxbench.benchmarks.audit.spellings import spelling_findings
from taxbench.benchmarks.private_truth import is_private, keep_truth_private
from taxbench.benchmarks.read_sets import describe_exact_matches, store_read_set, store_reference_sequences
from taxbench.benchmarks.stored import known_taxa, load_taxonomy
from taxbench.benchmarks.truth import Ambiguous, place_queries
from taxbench.common.errors import InputError, TaxbenchError
from taxbench.common.labels import check_label
from taxbench.common.paths import PathLike
from taxbench.common.printable import Printable
from taxbench.ingest.references import LibraryOptions, read_library
from taxbench.ingest.references.library import Library, checksum
from taxbench.ingest.text.source import TableLike, name_of
from taxbench.registry.records import Benchmark, Marker, QuerySet, Rank, ReadSet
from taxbench.registry.transaction import Transaction, transaction
from taxbench.taxonomy.ranks import match_ranks
from taxbench.taxonomy.taxa import NONE, Taxonomy, build_taxonomy, lowest_taxon

log = logging.getLogger("taxbench")

BENCHMARK_TABLES = (
    "notes",
    "samples",
    "sample_counts",
    "expected_taxa",
    "models",
    "audits",
    "findings",
    "read_sets",
    "queries",
    "query_sets",
    "held_out",
    "ref_sequences",
    "refs",
    "taxa",
    "ranks",
    "benchmarks",
)


@dataclass
class AddedBenchmark(Printable):
    name: str
    ranks: list[str]
    references: int
    queries: int
    observed_everywhere: int
    share_in_reference: float | None  # of the first read set's sequences

    def __str__(self) -> str:
        return (
            f"{self.name}: {self.references:,} references and {self.queries:,} queries, of which "
            f"{self.observed_everywhere:,} are known at every rank ({', '.join(self.ranks)})."
            + describe_exact_matches(self.share_in_reference)
        )


def add_benchmark(
    name: str,
    *,
    marker: str,
    reference: TableLike,
    queries: TableLike,
    reference_taxonomy: TableLike | None = None,
    query_taxonomy: TableLike | None = None,
    ranks: str | Sequence[str] | None = None,
    reads: str = "full",
    ambiguous: Ambiguous | None = None,
    description: str | None = None,
    citation: str | None = None,
    simulated: bool = False,
    private_truth: bool = False,
    replace: bool = False,
    format: str | None = None,
    taxdump: PathLike | None = None,
    bold_marker: str | None = None,
    db: PathLike | None = None,
) -> AddedBenchmark:
    """Add a benchmark from labelled FASTA files, FASTA files with taxonomy files, or lineage tables.

    `ambiguous` says how to read a query's name that the reference has only under another parent.
    Adding the same benchmark again changes nothing, but can make its truth private. One without runs can be
    replaced.
    """
    options = LibraryOptions(format=format, taxdump=taxdump, bold_marker=bold_marker)
    known = read_library(reference, reference_taxonomy, ranks=ranks, marker=marker, **options)
    asked = read_queries(queries, query_taxonomy, known.ranks, bool(ranks), marker, options)
    for note in (*known.notes, *asked.notes):
        log.info(note)
    record = Benchmark(
        name=name, marker=marker, description=description, citation=citation, simulated=simulated
    )
    with transaction(db, create=True) as tx:
        private_truth |= is_private(tx, name)
        if replace:
            drop_benchmark(tx, name)
        added = store_benchmark(tx, record, known, asked, reads=reads, ambiguous=ambiguous)
        if private_truth:
            keep_truth_private(tx, name)
        return added


def store_benchmark(
    tx: Transaction,
    record: Benchmark,
    reference: Library,
    queries: Library,
    *,
    reads: str = "full",
    held_out: pd.DataFrame | None = None,
    ambiguous: Ambiguous | None = None,
) -> AddedBenchmark:
    """Store a benchmark with its first read set. `held_out` lists the `ref_no` that each `fold` lacks."""
    record = store_reference(tx, record, reference, held_out)
    query_nos = store_queries(tx, record, "main", queries, ambiguous)
    read_set = ReadSet(benchmark_id=record.benchmark_id, reads=reads, alphabet=queries.alphabet)
    store_read_set(
        tx, read_set, pd.DataFrame({"query_no": query_nos, "sequence": queries.records["sequence"]})
    )
    return summarise(tx, record, reads)


def summarise(tx: Transaction, record: Benchmark, reads: str) -> AddedBenchmark:
    [summary] = tx.sql.execute(
        "SELECT benchmark, ranks, reference_size, queries, observed_everywhere,"
        " (SELECT arg_max(share_in_reference, alphabet) FROM read_sets WHERE benchmark = $1 AND reads = $2)"
        " FROM benchmarks WHERE benchmark = $1",
        [record.name, reads],
    ).fetchall()
    return AddedBenchmark(*summary)


def read_queries(
    file: TableLike,
    taxonomy: TableLike | None,
    ranks: Sequence[str],
    given: bool,
    marker: str,
    options: LibraryOptions,
) -> Library:
    """Read labelled queries, by the file's own ranks if it tells them and none were `given`."""
    file_again, taxonomy_again = _rereadable(file), _rereadable(taxonomy)
    if not given:
        with suppress(InputError):
            queries = read_library(file_again(), taxonomy_again(), marker=marker, **options)
            if ranks[0] in match_ranks(queries.ranks, ranks).values():
                return queries
    return read_library(file_again(), taxonomy_again(), ranks=ranks, marker=marker, **options)


def _rereadable(file: Any) -> Callable[[], Any]:
    """A function that gives an input afresh. An open file can be read only once, so it is copied."""
    if not hasattr(type(file), "read"):
        return lambda: file
    content = file.read()

    def copy() -> io.BytesIO:
        stream = io.BytesIO(content.encode() if isinstance(content, str) else content)
        stream.name = name_of(file)
        return stream

    return copy


def store_reference(
    tx: Transaction, record: Benchmark, reference: Library, held_out: pd.DataFrame | None
) -> Benchmark:
    """Store a benchmark's record, ranks and reference, unless the same are there already."""
    check_label(record.name, "benchmark")
    check_label(record.marker, "marker")
    taxonomy, lineages = build_taxonomy(reference.names)
    if not len(taxonomy.taxa):
        raise InputError(reference.file, None, "no reference has a name.", "Check the file's lineages.")
    held_out = pd.DataFrame(held_out, columns=["fold", "ref_no"], dtype=int).sort_values(["fold", "ref_no"])
    refs = pd.DataFrame({"id": reference.records["id"], "taxon_id": lowest_taxon(lineages)})
    record.checksum = checksum(
        pd.DataFrame(reference.ranks), taxonomy.taxa[["parent_id", "key"]], refs, held_out
    )
    if stored := tx.find(Benchmark, name=record.name):
        if (stored[0].checksum, stored[0].marker) != (record.checksum, record.marker):
            raise _differs(record.name, "another marker or reference")
        for fact in ("description", "citation", "series", "simulated"):
            setattr(stored[0], fact, getattr(record, fact) or getattr(stored[0], fact))
        record = tx.add(stored[0])
    else:
        record.benchmark_id = benchmark_id = tx.next_id("benchmarks", "benchmark_id")
        tx.session.merge(Marker(name=record.marker))
        tx.session.add_all(
            Rank(benchmark_id=benchmark_id, depth=i, name=rank) for i, rank in enumerate(reference.ranks)
        )
        tx.add(record)
        store_taxa(tx, benchmark_id, taxonomy, 0)
        tx.insert("refs", _with_nulls(refs, "taxon_id").assign(benchmark_id=benchmark_id, ref_no=refs.index))
        tx.insert("held_out", held_out.assign(benchmark_id=benchmark_id))
        if reference.spellings and len(findings := spelling_findings(reference)):
            tx.insert("findings", findings.assign(benchmark_id=benchmark_id))
    store_reference_sequences(tx, record.benchmark_id, reference.alphabet, reference.records["sequence"])
    return record


def store_queries(
    tx: Transaction,
    record: Benchmark,
    query_set: str,
    queries: Library,
    ambiguous: Ambiguous | None,
    samples: str | None = None,
) -> np.ndarray:
    """Store a query set, unless it is there already, and give its query numbers.

    The library's records may have the columns `fold` (from 1) and `query_group`.
    `samples` is the checksum of a mock's counts and expected taxa, which are frozen with its queries.
    """
    benchmark_id = record.benchmark_id
    before = load_taxonomy(tx.sql, benchmark_id)
    taxonomy, lineages = place_queries(before, queries, ambiguous)
    rows = queries.records.reindex(columns=["id", "fold", "query_group", "weight"])
    rows = rows.fillna({"fold": 1}).astype({"fold": int, "query_group": "str", "weight": float})
    rows["taxon_id"] = lowest_taxon(lineages)
    digest = checksum(rows, taxonomy.taxa.loc[np.unique(lineages[lineages != NONE]), ["parent_id", "key"]])
    if samples:
        digest = checksum(pd.DataFrame([digest, samples]))
    stored = tx.find(QuerySet, benchmark_id=benchmark_id, name=query_set)
    if stored and stored[0].checksum != digest:
        raise _differs(record.name, "other queries, counts or expected taxa" if samples else "other queries")
    [(first,)] = tx.sql.execute(
        "SELECT coalesce(min(query_no) FILTER (query_set = ?), count(*))"
        " FROM store.queries WHERE benchmark_id = ?",
        [query_set, benchmark_id],
    ).fetchall()
    query_nos = first + np.arange(len(rows))
    if not stored:
        known = known_taxa(tx.sql, benchmark_id, taxonomy, rows["fold"].max())[
            rows[["fold"]].to_numpy(), lineages
        ]
        rows = rows.assign(named_ranks=(lineages != NONE).sum(axis=1), observed_ranks=known.sum(axis=1))
        tx.add(QuerySet(benchmark_id=benchmark_id, name=query_set, checksum=digest))
        store_taxa(tx, benchmark_id, taxonomy, len(before.taxa))
        tx.insert(
            "queries",
            _with_nulls(rows, "taxon_id").assign(
                benchmark_id=benchmark_id, query_set=query_set, query_no=query_nos
            ),
        )
    return query_nos


def drop_benchmark(tx: Transaction, name: str) -> None:
    """Remove a benchmark, if there is one and nothing has been measured on it."""
    for record in tx.find(Benchmark, name=name):
        where = f"WHERE benchmark_id = {record.benchmark_id:d}"
        if tx.sql.execute(
            f"SELECT 1 FROM store.run_names {where} UNION SELECT 1 FROM store.traces {where}"
        ).fetchall():
            raise TaxbenchError(
                f'The benchmark "{name}" has runs, so it cannot change.\nGive the new one another name.'
            )
        tx.sql.execute(
            f"DELETE FROM store.reads WHERE read_set_id IN (SELECT read_set_id FROM store.read_sets {where})"
        )
        for table in BENCHMARK_TABLES:
            tx.sql.execute(f"DELETE FROM store.{table} {where}")
    tx.session.expunge_all()


def _differs(name: str, what: str) -> TaxbenchError:
    return TaxbenchError(
        f'The benchmark "{name}" exists, with {what}.\n'
        "Give this one another name, or add --replace if it has no runs."
    )


def store_taxa(tx: Transaction, benchmark_id: int, taxonomy: Taxonomy, first: int) -> None:
    """Store the taxa from the id `first` on."""
    taxa = _with_nulls(taxonomy.taxa.iloc[first:], "parent_id")
    lineages = taxonomy.lineages[first:-1]
    offsets = np.append(0, (taxa["depth"] + 1).cumsum()).astype(np.int32)
    rows = pa.Table.from_pandas(
        taxa.assign(benchmark_id=benchmark_id, taxon_id=taxa.index), preserve_index=False
    )
    tx.insert(
        "taxa", rows.append_column("lineage", pa.ListArray.from_arrays(offsets, lineages[lineages != NONE]))
    )


def _with_nulls(table: pd.DataFrame, column: str) -> pd.DataFrame:
    return table.assign(**{column: table[column].astype("Int32").mask(table[column] == NONE)})
