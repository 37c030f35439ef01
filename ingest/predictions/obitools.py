"""The tables that OBITools makes of sequences that ecotag or obitag has assigned."""

from dataclasses import replace

import numpy as np
import pandas as pd

from taxbench.ingest.formats import Format
from taxbench.ingest.predictions import wide
from taxbench.ingest.predictions.common import Context, RawCalls, Reader
from taxbench.ingest.predictions.items import lone_names, main_items, ranked_items
from taxbench.ingest.predictions.lineages import lineage_calls
from taxbench.ingest.tables import Header, Table, find_header
from taxbench.ingest.text.source import Source
from taxbench.taxonomy.lineages import split_names

# Version 1 adds the database's name to the first.
IDENTITY_KEYS = ("best_identity", "obitag_bestid")
ADVICE = (
    "Add the lineages with obiannotate, with --taxonomic-path or with --with-taxon-at-rank for each rank."
)


def _header(source: Source) -> Header | None:
    return find_header(
        source, lambda keys: "id" in keys and any(key.startswith(IDENTITY_KEYS) for key in keys)
    )


def fits(source: Source) -> bool:
    return _header(source) is not None


def read(source: Source, context: Context) -> RawCalls:
    table = Table(source, _header(source))
    rows, ids = table.rows, table.column("id")
    ranks = table.rank_columns([], [*context.ranks, *(context.taxonomy.ranks if context.taxonomy else [])])
    if "taxonomic_path" in table.keys:
        parts = split_names(table.column("taxonomic_path"), "|")
        items = main_items(ranked_items(*parts, "^[^@]*@(?P<taxon>.*)@(?P<rank>[^@]*)$"), context)
        raw = lineage_calls(source, context, rows.lines, ids, items)
    elif ranks:
        raw = RawCalls(wide.stack(rows, table.position("id"), ranks, {}), final_ranks=True)
        raw.table["taxon"] = raw.table["taxon"].replace("###", "")
        if named := _assigned(table):
            # An assignment above the highest of those columns stands only here.
            higher = ~named[0].isin(ranks) & named[0].isin(
                ["superkingdom", "domain", "kingdom", "phylum", "class"]
            )
            lone = lone_names(rows, ids, named[0], named[1].where(higher, ""), context, ADVICE).table
            raw.table = pd.concat([raw.table, lone[higher].assign(novel=False)], ignore_index=True)
    elif named := _assigned(table):
        raw = lone_names(rows, ids, *named, context, ADVICE)
    else:
        raise source.error(table.header.line, "the table does not give the ranks of its taxa.", ADVICE)
    identities = [
        rows.numbers(at, "identity") for at, key in enumerate(table.keys) if key.startswith(IDENTITY_KEYS)
    ]
    raw.table["identity"] = 100 * np.fmax.reduce(identities)[np.searchsorted(rows.lines, raw.table["line"])]
    return replace(raw, cut=True)


def _assigned(table: Table) -> tuple[pd.Series, pd.Series] | None:
    """The rank and the name of each query's taxon. Version 4 also writes both in the taxid."""
    rank = table.find("obitag_rank", "rank", "taxonomic_rank")
    if rank is not None and "scientific_name" in table.keys:
        return table.rows.column(rank), table.column("scientific_name")
    if "taxid" in table.keys and (taxids := table.column("taxid")).str.contains("]@", regex=False).any():
        rank_and_name = (
            taxids.str.replace(r"^[^[]*\[(.*)\]@(.*)$", group, regex=True) for group in (r"\2", r"\1")
        )
        return next(rank_and_name), next(rank_and_name)
    return None


FORMAT = Format[Reader](
    "obitools",
    "OBITools' table after ecotag or obitag: id, `best_identity` or `obitag_bestid`, and the taxa.",
    fits=fits,
    typical=fits,
    read=read,
    command="obitab -o assigned.fasta > FILE  # version 1\n"
    "obiannotate -t TAXONOMY --taxonomic-path assigned.fasta | obicsv --ids --auto > FILE  # version 4",
    details="The names come from `taxonomic_path`, from columns such as `genus_name`, or from the one "
    "assigned taxon. The best match's similarity becomes `identity`.",
    aliases=("ecotag", "obitag"),
)
