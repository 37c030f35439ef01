"""Reading the samples of a mock that `taxbench export` wrote."""

import pandas as pd

from taxbench.benchmarks.communities import Community
from taxbench.ingest.references.library import Library
from taxbench.studies.exported_tables import read_columns, read_lineages, refuse_rows
from taxbench.studies.manifest import ExportedSamples


def exported_community(entry: ExportedSamples, ranks: list[str], reads: Library) -> Community:
    samples = pd.Index(entry.names, dtype="str").unique()
    counts = read_columns(entry.counts, ["sample", "id"], ["count"])
    counts["sample_no"] = samples.get_indexer(pd.Index(counts["sample"]))
    counts["query_no"] = pd.Index(reads.records["id"]).get_indexer(pd.Index(counts["id"]))
    counts = counts[["sample_no", "query_no", "count"]]
    valid = (counts >= 0).all(axis=1) & counts["count"].between(1, 2**53)
    refuse_rows(entry.counts, ~valid, "the sample, the ID or the count is not one of this mock's.")
    expected = read_lineages(entry.expected, ranks, ["sample"], ["share"])
    expected.records["sample_no"] = samples.get_indexer(pd.Index(expected.records["sample"]))
    invalid = (expected.records["sample_no"] < 0) | expected.names.isna().all(axis=1)
    refuse_rows(entry.expected, invalid, "the row lacks its sample or its taxon.")
    return Community(list(samples), counts.astype("int64"), expected)
