"""The study's two benchmarks, with whichever of their sequences the folder has."""

from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from taxbench.benchmarks.add import store_queries, store_reference
from taxbench.benchmarks.read_sets import store_read_set, store_reference_sequences
from taxbench.ingest.references import read_library
from taxbench.ingest.references.fasta import read_fasta
from taxbench.ingest.references.library import Library
from taxbench.ingest.text.ids import find_ids
from taxbench.ingest.text.source import Source
from taxbench.registry.records import Benchmark, ReadSet
from taxbench.registry.transaction import Transaction
from taxbench.studies.taxclass.resources import READS

CITATION = "Orsholm et al. 2025, github.com/jorsholm/taxclass"
# The COI tables are headed kingdom to species, wrongly.
RANKS = {
    "coi": ["class", "order", "family", "subfamily", "tribe", "genus", "species"],
    "its": ["kingdom", "phylum", "class", "order", "family", "genus", "species"],
}
ALPHABETS: dict[str, list[Literal["nt", "aa"]]] = {"coi": ["nt", "aa"], "its": ["nt"]}
DESCRIPTIONS = {
    "coi": "Arthropods: German specimens (GBOL) against a Finnish reference (FinBOL). "
    "Short reads lack the first 240 positions.",
    "its": "Fungi: UNITE reference sequences against the Westerdijk culture collection. "
    "Short reads are ITS2.",
}


class StudyFiles(NamedTuple):
    """One marker's lineages, and its sequences by the stem and alphabet of their files."""

    reference: Library
    queries: Library
    sequences: dict[tuple[str, Literal["nt", "aa"]], pd.Series]


def read_study_files(data: Path, marker: str) -> StudyFiles:
    reference, queries = (
        read_library(data / f"{name}_tax.tsv", ranks=RANKS[marker]) for name in ("train", "test")
    )
    sequences = {
        (stem, alphabet): _sequences(
            data / f"{stem}_{alphabet}.fasta", queries if stem in READS else reference
        )
        for stem in ("train", *READS)
        for alphabet in ALPHABETS[marker]
    }
    return StudyFiles(reference, queries, sequences)


def store_study_benchmark(tx: Transaction, files: StudyFiles, marker: str) -> Benchmark:
    reference, queries, sequences = files
    record = Benchmark(
        name=f"taxclass-{marker}", marker=marker.upper(), description=DESCRIPTIONS[marker], citation=CITATION
    )
    record = store_reference(tx, record, reference, None)
    query_nos = store_queries(tx, record, "main", queries, None)
    for alphabet in ALPHABETS[marker]:
        store_reference_sequences(tx, record.benchmark_id, alphabet, sequences["train", alphabet])
        for stem, reads in reversed(READS.items()):
            rows = pd.DataFrame({"query_no": query_nos, "sequence": sequences[stem, alphabet]})
            store_read_set(
                tx, ReadSet(benchmark_id=record.benchmark_id, reads=reads, alphabet=alphabet), rows
            )
    return record


def _sequences(path: Path, library: Library) -> pd.Series:
    """The sequence of each of the library's records, missing where the folder has none."""
    sequences = pd.Series(index=library.records.index, dtype="str")
    if path.exists():
        source = Source(path)
        fasta, _ = read_fasta(source)
        rows = find_ids(pd.Index(fasta["header"]), pd.Index(library.records["id"]))
        if (rows < 0).any():
            line = fasta["line"].iloc[np.argmin(rows)]
            raise source.error(
                line, f"the sequence has no lineage in {library.file}.", "Check both files out again."
            )
        sequences = fasta["sequence"].groupby(rows).first().reindex(sequences.index)
    return sequences
