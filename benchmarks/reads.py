"""Further versions of a benchmark's queries: from a file, cut from those that it has, or translated."""

import json
import logging
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from taxbench.benchmarks.identities import measure_if_usual
from taxbench.benchmarks.read_sets import (
    AddedReads,
    load_reference_sequences,
    store_read_set,
    store_reference_sequences,
    summarise_reads,
)
from taxbench.benchmarks.stored import frame
from taxbench.common.errors import TaxbenchError
from taxbench.common.paths import PathLike
from taxbench.ingest.references.fasta import read_fasta
from taxbench.ingest.text.ids import find_ids
from taxbench.ingest.text.source import Source, TableLike
from taxbench.registry.lookup import ReadSetKey, find_read_set, one_of
from taxbench.registry.records import ReadSet
from taxbench.registry.transaction import Transaction, transaction
from taxbench.sequences.positions import LONGEST_ANCHOR, cut_along, cut_columns, parse_positions
from taxbench.sequences.primers import parse_primers
from taxbench.sequences.translation import Translator

log = logging.getLogger("taxbench")

QUERIES = """
SELECT query_no, id, store.alias(checksum, id) AS alias, sequence
FROM store.queries
JOIN store.query_sets USING (benchmark_id)
LEFT JOIN (FROM store.reads WHERE read_set_id = ?) USING (query_no)
WHERE benchmark_id = ? AND query_set = ? AND name = query_set
ORDER BY query_no
"""


def add_reads(
    name: str,
    *,
    reads: str,
    fasta: TableLike | None = None,
    source: str | None = None,
    alphabet: str | None = None,
    primers: str | Sequence[str] | None = None,
    mismatches: int = 2,
    open_ends: bool = False,
    positions: str | None = None,
    anchor: str | None = None,
    length: int | None = None,
    translate: int | None = None,
    db: PathLike | None = None,
) -> AddedReads:
    """Add a read set, from a `fasta` of the queries or else from the read set `source`.

    It is cut by `primers`, by `positions` and to a `length`, and translated, in that order. A query that a
    cut loses is not in the read set. With none of these and no file, the read set has no sequences.
    """
    if length is not None and length < 1:
        raise TaxbenchError("--length must be 1 or more.")
    if anchor and not positions:
        raise TaxbenchError("--anchor is what --positions are counted along.\nGive both.")
    one_of(alphabet or "nt", ["nt", "aa"], "alphabet")
    pair = parse_primers(primers, mismatches, open_ends) if primers is not None else None
    region = parse_positions(positions) if positions is not None else None
    with transaction(db) as tx:
        origin = _origin(tx, name, source, reads if translate and not (pair or region or length) else None)
        [stored] = tx.find(ReadSet, read_set_id=origin.read_set_id)
        queries = frame(tx.sql, QUERIES, [origin.read_set_id, origin.benchmark_id, stored.query_set])
        queries = queries.set_index("query_no")
        record = ReadSet(benchmark_id=origin.benchmark_id, query_set=stored.query_set, reads=reads)
        how: dict[str, Any] = {"from": origin.reads}
        aligned = fasta is not None and not pair and not anchor and region is not None
        if fasta is not None:
            file = Source(fasta)
            sequences, record.alphabet = _from_file(file, queries, name, aligned)
            how["from"] = Path(file.name).name
        elif pair or region or length or translate is not None:
            sequences, record.alphabet = _sequences_of(origin, queries), origin.alphabet
        else:
            record.alphabet = alphabet or "nt"
            declared = queries.reset_index()[["query_no"]].assign(sequence=None)
            return summarise_reads(tx, store_read_set(tx, record, declared))
        if pair:
            sequences, how = pair.cut(sequences, record.alphabet), how | asdict(pair)
        if region:
            how["positions"] = positions
            if aligned:
                sequences = cut_columns(sequences, region)
            else:
                how["anchor"], along = _anchor(tx, record, anchor)
                sequences = cut_along(_filled(sequences), along, region, record.alphabet)
        if length:
            sequences, how["length"] = _shortened(sequences, length), length
        if translate is not None:
            sequences, how["genetic_code"] = _translated(tx, record, sequences, translate), translate
        if alphabet not in (None, record.alphabet):
            raise TaxbenchError(f"These reads are {record.alphabet}, not {alphabet}.\nLeave out --alphabet.")
        record.parameters = json.dumps(how)
        record = store_read_set(tx, record, _filled(sequences).rename("sequence").reset_index())
        measure_if_usual(tx, record)
        return summarise_reads(tx, record)


def _origin(tx: Transaction, name: str, source: str | None, namesake: str | None) -> ReadSetKey:
    """Find the read set to start from. A translation under a read set's name is of that read set."""
    read_set = find_read_set(tx.sql, name, source)
    if (
        namesake
        and not source
        and tx.find(ReadSet, benchmark_id=read_set.benchmark_id, reads=namesake, alphabet="nt")
    ):
        return find_read_set(tx.sql, name, namesake)
    return read_set


def _sequences_of(origin: ReadSetKey, queries: pd.DataFrame) -> pd.Series:
    if (sequences := queries["sequence"].dropna()).empty:
        raise TaxbenchError(f"{origin} has no sequences.\nGive them with --from, or name another --source.")
    return sequences


def _from_file(source: Source, queries: pd.DataFrame, benchmark: str, aligned: bool) -> tuple[pd.Series, str]:
    records, alphabet = read_fasta(source, keep_gaps=aligned)
    headers = pd.Index(records["header"])
    rows = find_ids(headers, pd.Index(queries["id"]))
    rows[rows < 0] = find_ids(headers[rows < 0], pd.Index(queries["alias"]))
    if (unknown := rows < 0).any():
        others = f", nor are {unknown.sum() - 1:,} more" if unknown.sum() > 1 else ""
        cause = f'"{headers[unknown][0][:80]}" is not a query of {benchmark}{others}.'
        advice = f'Its IDs look like "{queries["id"].iloc[0]}". Add new ones with `benchmark queries`.'
        raise source.error(records["line"][unknown].iloc[0], cause, advice)
    records = records.assign(row=rows).drop_duplicates(["row", "sequence"])
    if len(again := records[records["row"].duplicated()]):
        row, line = again["row"].iloc[0], again["line"].iloc[0]
        first = records["line"][np.argmax(rows == row)]
        cause = f'query "{queries["id"].iloc[row]}" also appears on line {first}.'
        raise source.error(line, cause, "Each query may have one read.")
    return records["sequence"].set_axis(queries.index[records["row"]]), alphabet


def _filled(sequences: pd.Series) -> pd.Series:
    if (sequences := sequences[sequences != ""]).empty:
        raise TaxbenchError("No query would have a read.\nCheck the file, or the positions.")
    return sequences


def _anchor(tx: Transaction, record: ReadSet, wanted: str | None) -> tuple[str, str]:
    """The ID and sequence of the named reference, or of the first one of the commonest length."""
    references = load_reference_sequences(tx.sql, record.benchmark_id, record.alphabet).dropna()
    lengths = references["sequence"].str.len()
    usual = lengths[lengths <= LONGEST_ANCHOR].mode().max()
    chosen = references[references["id"] == wanted if wanted else lengths == usual]
    if chosen.empty:
        named = f' "{wanted}"' if wanted else ""
        raise TaxbenchError(
            f"There is no reference sequence{named} to count positions along.\nName another --anchor."
        )
    id, sequence = chosen.iloc[0][["id", "sequence"]]
    log.info(f"Positions are counted along the reference {id}, of {len(sequence):,} letters.")
    return id, sequence


def _shortened(sequences: pd.Series, length: int) -> pd.Series:
    if short := (sequences.str.len() < length).sum():
        log.info(f"{short:,} reads are shorter than {length:,}, and are kept whole.")
    return sequences.str[:length]


def _translated(tx: Transaction, record: ReadSet, sequences: pd.Series, code: int) -> pd.Series:
    """Translate the reads, and the reference too unless it has amino acids already."""
    if record.alphabet != "nt":
        raise TaxbenchError("These reads are amino acids already.\nLeave out --translate.")
    record.alphabet = "aa"
    for other in tx.find(ReadSet, benchmark_id=record.benchmark_id, alphabet="aa"):
        if (used := json.loads(other.parameters or "{}").get("genetic_code", code)) != code:
            raise TaxbenchError(f"The benchmark was translated with the code {used}.\nUse that one.")
    references = load_reference_sequences(tx.sql, record.benchmark_id, "nt")["sequence"].dropna()
    translator = Translator(code, references if len(references) else sequences)
    if load_reference_sequences(tx.sql, record.benchmark_id, "aa")["sequence"].isna().all():
        proteins = translator.translate(references).str.replace("*", "X")
        store_reference_sequences(tx, record.benchmark_id, "aa", proteins)
    proteins = translator.translate(sequences)
    if stopped := proteins.str.contains("*", regex=False).sum():
        if stopped > len(proteins) / 2:
            raise TaxbenchError(
                f"{stopped:,} of {len(proteins):,} reads have a stop codon under the code {code}.\n"
                "Check the code, and that the reads lie inside a protein's gene."
            )
        log.info(f"{stopped:,} reads have a stop codon, which is written as X.")
    return proteins.str.replace("*", "X")
