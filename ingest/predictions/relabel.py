"""Tables whose headings may not be the ranks of their names."""

from functools import partial

import numpy as np

from taxbench.ingest.predictions.common import Context, RawCalls, categorical
from taxbench.ingest.text.source import Source
from taxbench.taxonomy.items import Items
from taxbench.taxonomy.labels import labelled_rank, split_label
from taxbench.taxonomy.ranks import MAIN, rank_name
from taxbench.taxonomy.relabel import relabel
from taxbench.taxonomy.taxa import Taxonomy

SAMPLED_ROWS = 1000


def relabelled(raw: RawCalls, source: Source, context: Context) -> RawCalls:
    """The calls, with each heading moved to the rank at which the taxonomy has its names."""
    if context.guide and not context.ranks:
        raw.whole_file.append(partial(_relabel, source, context.guide))
    return raw


def _relabel(source: Source, guide: Taxonomy, raw: RawCalls) -> None:
    table, lines = raw.table, raw.table["line"].to_numpy()
    items = Items(source.name, lines, lines, categorical(table["taxon"]), np.zeros(0, bool), raw.notes)
    table["rank"] = relabel(table["rank"].array, items, guide)


def refuse_other_labels(source: Source, context: Context, raw: RawCalls) -> None:
    """Refuse a name such as `o__Apiales` under the heading family, unless ranks or a taxonomy settle it."""
    if context.ranks or context.guide:
        return
    sample = raw.table.iloc[:: len(raw.table) // SAMPLED_ROWS + 1].dropna(subset=["rank", "taxon"])
    lower = MAIN[2:]  # Tools call the top rank either domain or kingdom.
    for line, heading, name in zip(sample["line"], sample["rank"], sample["taxon"], strict=True):
        label, rank = labelled_rank(split_label(name)[0]), rank_name(heading)
        if label in lower and rank in MAIN and label != rank:
            cause = f'the rank "{rank}" holds names of another rank, such as "{name}".'
            raise source.error(line, cause, "Give the true ranks, highest first, with --ranks.")
