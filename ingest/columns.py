"""The columns of a table that people make by hand: an ID, then one for each rank."""

from collections.abc import Sequence

from taxbench.ingest.tables import Table
from taxbench.taxonomy.ranks import KNOWN, in_order, rank_name, rename_ranks

ID_KEYS = (
    "query_id", "id", "query", "sequence_id", "seq_id", "seqid", "feature_id", "featureid", "otu_id",
    "asv_id", "read_id", "qseqid", "otu", "asv", "accession", "processid",
)  # fmt: skip
# In a table of specimens, these four more often head a region, a study group or a culture's number.
USUAL_RANKS = set(KNOWN) - {"realm", "cohort", "section", "strain"}


def heads_ranks(keys: Sequence[str], ranks: Sequence[str] = ()) -> bool:
    """Whether a line is such a table's header, and not a title or a row that mentions a rank."""
    found = sum(rank_name(key) in USUAL_RANKS or rank_name(key) in ranks for key in keys)
    return found >= 1 and (
        keys[0] in ("", *ID_KEYS) or any(key in ID_KEYS for key in keys) or found * 3 >= len(keys)
    )


def id_column(table: Table, taken: Sequence[int]) -> int:
    """The column that is named as an ID, or else the first one that has no other use."""
    index = table.find(*ID_KEYS)
    if index is None:
        index = next((index for index in range(len(table.keys)) if index not in taken), None)
    if index is None:
        raise table.source.error(table.header.line, "the table has no ID column.", 'Add a column named "id".')
    return index


def rank_columns(table: Table, given: Sequence[str], expected: Sequence[str] = ()) -> dict[str, int]:
    """The position of each rank, highest first. `given` is `--ranks`; `expected` are a benchmark's ranks."""
    wanted = {*USUAL_RANKS, *given, *expected}
    found = {rank_name(key): table.find(key) or 0 for key in table.keys if rank_name(key) in wanted}
    if not given:
        return {rank: found[rank] for rank in in_order(list(found))}
    return {new: found[old] for old, new in rename_ranks(list(found), given, table.source.name).items()}
