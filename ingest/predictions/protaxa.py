"""ProtaxA, which writes all levels of a query on one line."""

import pyarrow.compute as pc

from taxbench.ingest.formats import Format
from taxbench.ingest.predictions.common import Context, RawCalls, Reader
from taxbench.ingest.predictions.protax import has_pairs, offers_in, pair_calls
from taxbench.ingest.tables import Rows, read_lines
from taxbench.ingest.text.source import Source

NOT_A_QUERY = r"^# |^\w[\w ]*: [0-9.]+ seconds\s*$"


def fits(source: Source) -> bool:
    return any("\t" not in line and has_pairs(line.split()) for _, line in source.head)


def read(source: Source, context: Context) -> RawCalls:
    lines, text = read_lines(source)
    rows = Rows(source, lines, pc.ascii_split_whitespace(pc.ascii_trim_whitespace(text)))
    skipped = pc.match_substring_regex(text, NOT_A_QUERY).to_numpy(zero_copy_only=False)
    return pair_calls({source: offers_in(rows.where(~skipped))}, source, context)


FORMAT = Format[Reader](
    "protaxa",
    "ProtaxA: the query, then pairs of lineage and probability for all levels, parted by blanks.",
    fits=fits,
    read=read,
    command="classify_v2 taxonomy.priors refs.aln model.rseqs.numeric model.pars model.scs 0.01 "
    "queries.aln > FILE",
    details="Read as `protax` is. The timing lines are passed over.",
    aliases=("protax-a",),
)
