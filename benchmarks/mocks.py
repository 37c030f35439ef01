"""Adding a mock community: a reference, reads without labels, their counts, and what was put in."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from taxbench.benchmarks.add import drop_benchmark, store_reference
from taxbench.benchmarks.communities import Community, store_community
from taxbench.benchmarks.mock_samples import listed, pair_samples
from taxbench.benchmarks.read_sets import store_read_set
from taxbench.benchmarks.stored import load_taxonomy
from taxbench.benchmarks.truth import Ambiguous
from taxbench.common.errors import InputError
from taxbench.common.paths import PathLike
from taxbench.common.printable import Printable
from taxbench.common.wording import counted
from taxbench.ingest.counts import SampleCounts, read_counts
from taxbench.ingest.counts.expected import Expected, read_expected
from taxbench.ingest.references import LibraryOptions, read_library
from taxbench.ingest.references.fasta import read_fasta
from taxbench.ingest.references.headers import fasta_records
from taxbench.ingest.references.library import Library, without_repeats
from taxbench.ingest.text.ids import bare_ids
from taxbench.ingest.text.source import Source, TableLike
from taxbench.registry.lookup import MOCK
from taxbench.registry.records import Benchmark, ReadSet
from taxbench.registry.transaction import Transaction, transaction
from taxbench.taxonomy.names import tidy_names
from taxbench.taxonomy.taxa import NONE, Taxonomy, lowest_taxon

log = logging.getLogger("taxbench")

PARTS = 10**12  # Counts are stored as whole numbers, so relative abundances become parts of this.


@dataclass
class AddedMock(Printable):
    name: str
    ranks: list[str]
    references: int
    queries: int
    samples: int
    expected_taxa: int
    not_in_reference: list[str]  # of the expected taxa

    def __str__(self) -> str:
        taxa = counted(self.expected_taxa, "taxon", "taxa")
        text = (
            f"{self.name}: {counted(self.references, 'reference')}, and {counted(self.queries, 'sequence')} "
            f"in {counted(self.samples, 'sample')}, with {taxa} expected."
        )
        if lacking := self.not_in_reference:
            text += f"\nThe reference lacks {len(lacking):,} of them: {listed(lacking, quote='')}."
        return text


def add_mock(
    name: str,
    *,
    marker: str,
    reference: TableLike,
    queries: TableLike,
    counts: TableLike,
    expected: TableLike,
    reference_taxonomy: TableLike | None = None,
    share_column: str | None = None,
    replicates: bool = False,
    ranks: str | Sequence[str] | None = None,
    reads: str = "full",
    ambiguous: Ambiguous | None = None,
    description: str | None = None,
    citation: str | None = None,
    simulated: bool = False,
    replace: bool = False,
    format: str | None = None,
    taxdump: PathLike | None = None,
    bold_marker: str | None = None,
    db: PathLike | None = None,
) -> AddedMock:
    """Add a mock community: a FASTA of `queries`, their `counts` in each sample, and the `expected` taxa.

    Samples in which nothing is expected are left out. With `replicates`, what is expected in `M1` holds for
    `M1-A`, `M1_rep2` and the like. `share_column` heads the amounts in a table of sample and taxon,
    and may be a product: `volume*concentration`.
    """
    options = LibraryOptions(format=format, taxdump=taxdump, bold_marker=bold_marker)
    asked, table = read_counted_reads(queries, counts)
    known = read_library(reference, reference_taxonomy, ranks=ranks, marker=marker, **options)
    for note in (*known.notes, *asked.notes):
        log.info(note)
    taxa = read_expected(expected, known, share_column, table.samples)
    record = Benchmark(
        name=name, marker=marker, description=description, citation=citation, simulated=simulated
    )
    with transaction(db, create=True) as tx:
        if replace:
            drop_benchmark(tx, name)
        return store_mock(
            tx, record, known, asked, table, taxa, read_set=reads, replicates=replicates, ambiguous=ambiguous
        )


def read_counted_reads(queries: TableLike, counts: TableLike) -> tuple[Library, SampleCounts]:
    reads = _unlabelled(queries)
    return reads, read_counts(counts, pd.Index(reads.records["id"]), reads.records["sequence"].tolist())


def _unlabelled(file: TableLike) -> Library:
    """A FASTA as a library with no ranks. Any labels in it are passed over."""
    fasta, alphabet = read_fasta(source := Source(file))
    records = fasta_records(fasta, bare_ids(pd.Index(fasta["header"])), source)
    if len(again := records[records.duplicated("id") & ~records.duplicated(["id", "sequence"])]):
        cause = f'an earlier sequence has the ID "{again["id"].iloc[0]}" too.'
        raise source.error(again["line"].iloc[0], cause, "Give each the ID that it has in the counts.")
    nothing = pd.DataFrame(index=records.index)
    return without_repeats(Library(source.name, records, nothing, nothing, alphabet))


def store_mock(
    tx: Transaction,
    record: Benchmark,
    reference: Library,
    reads: Library,
    counts: SampleCounts,
    expected: Expected,
    *,
    read_set: str = "full",
    replicates: bool = False,
    ambiguous: Ambiguous | None = None,
) -> AddedMock:
    """Store a mock with its first read set, unless the same is there already."""
    record.design = MOCK
    pairs = pair_samples(counts, expected, replicates)
    cells = _cells(counts, list(pairs))
    record = store_reference(tx, record, reference, None)
    named = _with_lineages(expected, load_taxonomy(tx.sql, record.benchmark_id))
    community = Community(list(pairs), cells, _by_sample(named, list(pairs.values())))
    taxa = store_community(tx, record, reads, community, ambiguous)
    first = ReadSet(benchmark_id=record.benchmark_id, reads=read_set, alphabet=reads.alphabet)
    store_read_set(tx, first, reads.records[["sequence"]].assign(query_no=np.arange(len(reads))))
    taxa = taxa[~taxa.index.duplicated()]
    lacking = sorted(taxa["name"][~taxa["in_reference"]])
    return AddedMock(record.name, reference.ranks, len(reference), len(reads), len(pairs), len(taxa), lacking)


def _cells(counts: SampleCounts, samples: list[str]) -> pd.DataFrame:
    """The rows of `store.sample_counts`."""
    values = counts.values[pd.Index(counts.samples).get_indexer(pd.Index(samples))].tocoo()
    cells = pd.DataFrame({"sample_no": values.row, "query_no": values.col, "count": values.data})
    cells = cells[cells["count"] > 0]
    if cells.empty:
        cause = f"no sample with expected taxa has any reads: {listed(samples)}."
        raise InputError(counts.file, None, cause, "Check that these are the mock's counts.")
    if empty := pd.Index(samples).delete(cells["sample_no"].unique()).tolist():
        log.warning(f"{counts.file} has no reads in {listed(empty)}, so nothing is measured there.")
    if (cells["count"] % 1 != 0).any() or cells["count"].max() > PARTS:
        shares = cells["count"] / cells.groupby("sample_no")["count"].transform("sum")
        cells["count"] = (shares * PARTS).round().clip(lower=1)
    return cells.astype("int64")


def _by_sample(expected: Library, communities: list[str]) -> Library:
    """The expected taxa of each sample in turn, with shares that add up to 1."""
    rows = [np.flatnonzero(expected.records["sample"] == name) for name in communities]
    each = expected.take(np.concatenate(rows))
    each.records["sample_no"] = np.repeat(np.arange(len(rows)), list(map(len, rows)))
    each.records["share"] /= each.records.groupby("sample_no")["share"].transform("sum")
    return each


def _with_lineages(expected: Expected, taxonomy: Taxonomy) -> Library:
    """The expected taxa, with the reference's lineage above each that was given without one."""
    names, entries = expected.names, expected.entries
    bare = names.iloc[:, 0].isna().to_numpy()
    lowest = np.where(bare, lowest_taxon(taxonomy.find(names)), NONE)
    if len(lost := entries[bare & (lowest == NONE)]):
        cause = f"the reference has no one place for {listed(lost['taxon'].unique().tolist())}."
        advice = (
            "Check the spelling. If the reference lacks the genus or has it twice, give the whole lineage."
        )
        raise InputError(expected.file, lost["line"].iloc[0], cause, advice)
    above = taxonomy.lineages[lowest]
    above[np.append(taxonomy.taxa["placeholder"], False)[above]] = NONE
    filled = tidy_names(names.astype("str").fillna(taxonomy.names(above)))
    return Library(expected.file, entries, filled, pd.DataFrame(index=entries.index))
