"""The RDP Classifier's allrank and fixrank layouts."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from taxbench.ingest.formats import Format
from taxbench.ingest.predictions.common import Context, RawCalls, Reader, categorical, probabilities
from taxbench.ingest.predictions.lineages import lineage_calls, plain_items
from taxbench.ingest.tables import Rows, are_numbers, find_delimiter, plain_rows
from taxbench.ingest.text.source import Source
from taxbench.taxonomy.items import known_depths
from taxbench.taxonomy.ranks import match_ranks
from taxbench.taxonomy.taxa import Taxonomy

ORIENTATIONS = ["", "-", "+"]


def _fits(row: list[str]) -> bool:
    ranks, supports = (list(filter(None, row[first::3])) for first in (3, 4))
    worded = all(rank[0].isalpha() for rank in ranks) and len(ranks) == len(supports) > 0
    return worded and row[1] in ORIENTATIONS and are_numbers(supports)


def read(source: Source, context: Context) -> RawCalls:
    rows = _rows(source)
    items = _items(rows)
    ends = items["rank"][np.diff(items["row"], append=len(rows)) > 0]
    source.refuse_cut_end(len(ends) > 1 and ends.iloc[-1] not in set(ends[:-1]))
    raw = lineage_calls(source, context, rows.lines, rows.column(0), items)
    return replace(raw, scale="fraction", whole_file=[partial(_unrank_fillers, context), *raw.whole_file])


def _unrank_fillers(context: Context, raw: RawCalls) -> None:
    items = raw.table
    if "rootrank" in items["rank"].cat.categories:
        items["rank"] = items["rank"].mask(items["rank"] == "rootrank")
    elif (fillers := _fillers(items, context.guide)).any():
        items["rank"] = items["rank"].mask(fillers)
        raw.notes.append(f"{fillers.sum():,} names that fixrank copied up to a missing rank were not used.")


def _rows(source: Source) -> Rows:
    # Quotes are part of names, as in "Proteobacteria", unless a spreadsheet has quoted them in turn.
    requoted = any('"""' in line or line[0] == '"' for _, line in source.head)
    rows = plain_rows(source, _fits, quotes=requoted).unpadded()
    bad = (rows.widths < 5) | (rows.widths % 3 != 2) | ~rows.column(1).isin(ORIENTATIONS)
    cause = 'the row of "{}" is not an orientation and then triples of name, rank and support.'
    rows.refuse(bad, cause, "Check that the file is whole.")
    return rows


def _items(rows: Rows) -> pd.DataFrame:
    row, (name, rank, support) = rows.groups(2, 3)
    confidence = probabilities(support, rows.lines[row], rows.source)
    return plain_items(row, name).assign(rank=categorical(rank), confidence=confidence)


def _fillers(items: pd.DataFrame, taxonomy: Taxonomy | None) -> np.ndarray:
    """Where fixrank lacked a rank and repeated the name and support of the one below."""
    names, ranks = items["taxon"].cat.codes.to_numpy(), items["rank"].cat.codes.to_numpy()
    repeated = (np.diff(items["row"], append=-1) == 0) & (np.diff(names, append=-1) == 0)
    filler = repeated & (np.diff(items["confidence"], append=-1) == 0)
    # Whether each name is real at each rank: many bacterial phyla share their name with a class.
    real = np.zeros((names.max() + 1, ranks.max() + 1), bool)
    real[names[~filler], ranks[~filler]] = True
    labels = items["rank"].cat.categories.tolist()
    matched = match_ranks(labels, taxonomy.ranks) if taxonomy else {}
    if taxonomy:
        known = known_depths(items["taxon"].cat.categories, taxonomy)
        for label, rank in matched.items():
            real[:, labels.index(label)] |= known[:, taxonomy.ranks.index(rank)]
    if {"phylum", "class"} <= set(labels) and "phylum" not in matched:
        real[:, labels.index("phylum")] |= real[:, labels.index("class")]
    return filler & ~real[names, ranks]


FORMAT = Format[Reader](
    "rdp",
    "RDP Classifier, allrank or fixrank: the query, its orientation, then triples of name, rank and support.",
    fits=lambda source: find_delimiter(source, _fits) is not None,
    read=read,
    command="rdp_classifier classify -t rRNAClassifier.properties -f allrank -o FILE queries.fasta",
    details="Prefer `allrank`: `fixrank` has no species, and fills a missing rank with the name below it. "
    "Such fillers are left out. The usual threshold is 0.8.",
    aliases=("allrank", "fixrank", "rdp-allrank", "rdp-fixrank"),
)
