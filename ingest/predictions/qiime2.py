"""QIIME 2's taxonomy table, exported or inside its artifact."""

from dataclasses import replace

import numpy as np

from taxbench.ingest.formats import Format
from taxbench.ingest.predictions import lineage
from taxbench.ingest.predictions.common import Context, RawCalls, Reader
from taxbench.ingest.tables import Header, Table, find_header
from taxbench.ingest.text.source import Source

SWITCHED_OFF = -1


def _header(source: Source) -> Header | None:
    return find_header(source, {"feature_id", "taxon"}.issubset)


def read(source: Source, context: Context) -> RawCalls:
    table = Table(source, _header(source))
    ids, text, scores = lineage.columns(table)
    rows = table.rows.where(~table.rows.column(ids).str.startswith("#q2:").to_numpy())
    if not len(rows):
        raise source.error(table.header.line, "the table has no features.", "Check that the file is whole.")
    for index in scores.values():
        given = (rows.column(index) != "").to_numpy()
        source.refuse_cut_end(not given[-1] and given[:-1].any())
    raw = lineage.string_calls(rows, context, ids, text, scores)
    calls = raw.table
    if "confidence" in calls:
        calls["confidence"] = calls["confidence"].replace(SWITCHED_OFF, np.nan)
    if "consensus" in calls:
        calls["consensus"] *= 100
    return replace(raw, cut=any(calls[score].notna().any() for score in scores))


FORMAT = Format[Reader](
    "qiime2",
    "QIIME 2's taxonomy, as .tsv or .qza: Feature ID, Taxon, and Confidence or Consensus.",
    fits=lambda source: _header(source) is not None,
    read=read,
    command="qiime feature-classifier classify-sklearn --i-classifier model.qza --i-reads queries.qza "
    "--o-classification FILE.qza",
    details="The one confidence is for the lowest rank shown. The ranks above are at least as certain, "
    "and are given the same number. `Consensus` is a share of hits and not a probability, so it becomes "
    "`consensus`.",
    aliases=("qiime", "qza"),
)
