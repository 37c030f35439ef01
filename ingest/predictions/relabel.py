"""Tables whose headings are the tool's own, whatever ranks it was trained on."""

from functools import partial

import numpy as np

from taxbench.ingest.predictions.common import Context, RawCalls, categorical
from taxbench.ingest.text.source import Source
from taxbench.taxonomy.items import Items
from taxbench.taxonomy.relabel import relabel
from taxbench.taxonomy.taxa import Taxonomy


def relabelled(raw: RawCalls, source: Source, context: Context) -> RawCalls:
    """The calls, with each heading moved to the rank at which the taxonomy has its names."""
    if context.guide and not context.ranks:
        raw.whole_file.append(partial(_relabel, source, context.guide))
    return raw


def _relabel(source: Source, guide: Taxonomy, raw: RawCalls) -> None:
    table, lines = raw.table, raw.table["line"].to_numpy()
    items = Items(source.name, lines, lines, categorical(table["taxon"]), np.zeros(0, bool), raw.notes)
    table["rank"] = relabel(table["rank"].array, items, guide)
