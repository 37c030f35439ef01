"""BOLDigger's table of top hits."""

from dataclasses import replace

from taxbench.ingest.formats import Format
from taxbench.ingest.predictions import wide
from taxbench.ingest.predictions.common import Context, RawCalls, Reader
from taxbench.ingest.tables import Header, Table, find_header
from taxbench.ingest.text.source import Source

COLUMNS = {"id", "phylum", "class", "order", "family", "genus", "species", "status"}
# What its versions write at every rank of a query that has no usable hit.
NO_ANSWER = ["no-match", "No Match", "NoMatch", "BrokenRecord", "IncompleteTaxonomy"]


def _header(source: Source) -> Header | None:
    return find_header(
        source, lambda keys: COLUMNS.issubset(keys) and {"pct_identity", "similarity"} & {*keys}
    )


def fits(source: Source) -> bool:
    return _header(source) is not None


def read(source: Source, context: Context) -> RawCalls:
    table = Table(source, _header(source))
    table.keys[table.position("pct_identity", "similarity")] = "identity"
    raw = wide.table_calls(table, context)
    raw.table["taxon"] = raw.table["taxon"].mask(raw.table["taxon"].isin(NO_ANSWER), "")
    ids = raw.table["query_id"].cat.categories
    if ids.str.startswith(">").all():
        raw.table["query_id"] = raw.table["query_id"].cat.rename_categories(ids.str.removeprefix(">"))
    return replace(raw, cut=True, notes=[])


FORMAT = Format[Reader](
    "boldigger",
    "BOLDigger's identification result: id, phylum to species, `pct_identity` or `Similarity`, and status.",
    fits=fits,
    typical=fits,
    read=read,
    command="boldigger3 identify queries.fasta --db 1 --mode 1",
    details="Give the `.xlsx` or Parquet file that has one row for each query. `no-match` is no call.",
)
