"""Storing a mock's samples: the count of each read in them, and the taxa that they were made of."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from taxbench.benchmarks.add import store_queries, store_taxa
from taxbench.benchmarks.stored import load_taxonomy
from taxbench.benchmarks.truth import Ambiguous, place_queries
from taxbench.ingest.references.library import Library, checksum
from taxbench.ingest.references.lineages import with_empty_ranks
from taxbench.registry.records import Benchmark, QuerySet
from taxbench.registry.transaction import Transaction
from taxbench.taxonomy.taxa import NONE, Taxonomy, lowest_taxon


@dataclass
class Community:
    samples: list[str]
    counts: pd.DataFrame  # sample_no, query_no and count
    expected: Library  # whose records have sample_no and share


def store_community(
    tx: Transaction, record: Benchmark, reads: Library, community: Community, ambiguous: Ambiguous | None
) -> pd.DataFrame:
    """Store the reads as queries without truth, and their samples, unless the same are there already.

    Gives the taxon of each expected record, by its id.
    """
    before = load_taxonomy(tx.sql, benchmark_id := record.benchmark_id)
    taxonomy, lineages = _place(before, community.expected, ambiguous)
    entries = community.expected.records.assign(taxon_id=lowest_taxon(lineages))
    # Entries for one taxon, such as two strains, are added up.
    shares = entries.groupby(["sample_no", "taxon_id"])["share"].sum(min_count=1).reset_index()
    samples = pd.DataFrame({"name": community.samples})
    counts = community.counts[["sample_no", "query_no", "count"]].sort_values(["sample_no", "query_no"])
    used = taxonomy.taxa.loc[np.unique(lineages[lineages != NONE]), ["parent_id", "key"]]
    digest = checksum(samples, counts, shares.round(9), used)

    is_new = not tx.find(QuerySet, benchmark_id=benchmark_id)
    unlabelled = replace(reads, names=with_empty_ranks(reads.names[[]], taxonomy.ranks))
    store_queries(tx, record, "main", unlabelled, None, digest)
    if is_new:
        store_taxa(tx, benchmark_id, taxonomy, len(before.taxa))
        for table, rows in {
            "samples": samples.assign(sample_no=samples.index, query_set="main"),
            "sample_counts": counts,
            "expected_taxa": shares.astype({"share": "Float64"}),
        }.items():
            tx.insert(table, rows.assign(benchmark_id=benchmark_id))
    return taxonomy.taxa.loc[entries["taxon_id"]]


def _place(taxonomy: Taxonomy, expected: Library, ambiguous: Ambiguous | None) -> tuple[Taxonomy, np.ndarray]:
    """Number new taxa in the order of their names, so that the order of a file's rows leaves no mark."""
    extended, lineages = place_queries(taxonomy, expected, ambiguous)
    keys = [*extended.taxa["key"], ""]
    order = np.array(sorted(range(len(expected)), key=lambda row: [keys[each] for each in lineages[row]]))
    extended, lineages = place_queries(taxonomy, expected.take(order), ambiguous)
    return extended, lineages[np.argsort(order)]
