"""A further set of queries for a benchmark, such as a validation set with off-target sequences."""

import logging
from collections.abc import Sequence

import pandas as pd

from taxbench.benchmarks.add import read_queries, store_queries
from taxbench.benchmarks.identities import measure_if_usual
from taxbench.benchmarks.read_sets import AddedReads, store_read_set, summarise_reads
from taxbench.benchmarks.truth import Ambiguous, at_ranks
from taxbench.common.errors import InputError, TaxbenchError
from taxbench.common.paths import PathLike
from taxbench.ingest.references import LibraryOptions
from taxbench.ingest.references.fasta import read_fasta
from taxbench.ingest.references.headers import fasta_records
from taxbench.ingest.references.library import Library, without_repeats
from taxbench.ingest.text.ids import bare_ids
from taxbench.ingest.text.source import Source, TableLike
from taxbench.registry.lookup import find_read_set, refuse_mock
from taxbench.registry.records import Benchmark, QuerySet, ReadSet
from taxbench.registry.transaction import Transaction, transaction
from taxbench.taxonomy.names import tidy_names
from taxbench.taxonomy.ranks import parse_ranks

log = logging.getLogger("taxbench")


def add_queries(
    name: str,
    *,
    reads: str,
    queries: TableLike | None = None,
    query_taxonomy: TableLike | None = None,
    off_target: TableLike | None = None,
    ranks: str | Sequence[str] | None = None,
    ambiguous: Ambiguous | None = None,
    format: str | None = None,
    taxdump: PathLike | None = None,
    bold_marker: str | None = None,
    db: PathLike | None = None,
) -> AddedReads:
    """Add labelled `queries`, a FASTA of `off_target` sequences, or both, as the new read set `reads`.

    Off-target sequences are novel at the top rank, and in a group of their own. With folds, the new queries
    are asked of the first fold's reference.
    """
    options = LibraryOptions(format=format, taxdump=taxdump, bold_marker=bold_marker)
    if queries is None and off_target is None:
        raise TaxbenchError("There are no queries to add.\nGive --queries, --off-target or both.")
    with transaction(db) as tx:
        refuse_mock(tx.sql, name, "A further query set")
        read_set = find_read_set(tx.sql, name)
        [record] = tx.find(Benchmark, benchmark_id=read_set.benchmark_id)
        _refuse_taken_name(tx, record.benchmark_id, reads)
        parts = {}
        if queries is not None:
            wanted = parse_ranks(ranks) or read_set.ranks
            parts["on-target"] = read_queries(
                queries, query_taxonomy, wanted, bool(ranks), record.marker, options
            )
        if off_target is not None:
            parts["off-target"] = _off_target(Source(off_target), read_set.ranks)
        library = _joined(parts, read_set.ranks)
        query_nos = store_queries(tx, record, reads, library, ambiguous)
        stored = ReadSet(
            benchmark_id=record.benchmark_id, query_set=reads, reads=reads, alphabet=library.alphabet
        )
        stored = store_read_set(tx, stored, library.records[["sequence"]].assign(query_no=query_nos))
        measure_if_usual(tx, stored)
        return summarise_reads(tx, stored)


def _refuse_taken_name(tx: Transaction, benchmark_id: int, reads: str) -> None:
    """The name must be free, or be that of both a query set and its read set."""
    query_sets = {each.query_set for each in tx.find(ReadSet, benchmark_id=benchmark_id, reads=reads)}
    if query_sets != {each.name for each in tx.find(QuerySet, benchmark_id=benchmark_id, name=reads)}:
        raise TaxbenchError(
            f'The name "{reads}" is taken by other queries.\nGive these another with --reads.'
        )


def _off_target(source: Source, ranks: list[str]) -> Library:
    """Read off-target sequences and name them at every rank, so that any name given to them is wrong."""
    fasta, alphabet = read_fasta(source)
    records = fasta_records(fasta, bare_ids(pd.Index(fasta["header"])), source)
    names = tidy_names(pd.DataFrame({rank: f"Off-target {rank}" for rank in ranks}, records.index))
    return without_repeats(Library(source.name, records, names, pd.DataFrame(index=records.index), alphabet))


def _joined(parts: dict[str, Library], ranks: list[str]) -> Library:
    first, last = (libraries := list(parts.values()))[0], libraries[-1]
    for note in (note for library in libraries for note in library.notes):
        log.info(note)
    grouped = [
        each.records.assign(query_group=group if "off-target" in parts else None)
        for group, each in parts.items()
    ]
    records = pd.concat(grouped, ignore_index=True)
    if len(again := records[records["id"].duplicated()]):
        cause = f'"{again["id"].iloc[0]}" is also in {first.file}.'
        raise InputError(last.file, again["line"].iloc[0], cause, "Give each record its own ID.")
    if first.alphabet != last.alphabet:
        raise InputError(last.file, None, f"it is {last.alphabet}, but {first.file} is {first.alphabet}.")
    names = pd.concat([at_ranks(each, ranks).astype("str") for each in libraries], ignore_index=True)
    return Library(first.file, records, tidy_names(names), pd.DataFrame(index=records.index), first.alphabet)
