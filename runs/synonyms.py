"""Synonym tables, which turn another taxonomy's names into the benchmark's."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from taxbench.ingest.predictions.normalise import Predictions
from taxbench.ingest.tables import Table, find_header, headerless_table
from taxbench.ingest.text.source import Source, TableLike
from taxbench.taxonomy.names import column_keys, name_key, tidy_column
from taxbench.taxonomy.ranks import KNOWN, match_ranks, rank_name
from taxbench.taxonomy.taxa import Taxonomy

THEIRS = ("synonym", "from", "old", "old_name", "name")
OURS = ("accepted", "accepted_name", "to", "new", "new_name", "name")
ADVICE = 'Give it the columns "synonym" and "accepted", and "rank" if a row holds for one rank only.'

Synonyms = dict[str, dict[str, str]]  # the accepted name, by rank and by the synonym's key


def read_synonyms(file: TableLike, taxonomy: Taxonomy) -> Synonyms:
    source, ranks = Source(file), taxonomy.ranks
    synonyms: Synonyms = {rank: {} for rank in ranks}
    first_lines: dict[tuple[str, str], int] = {}
    for line, synonym, accepted, written in _rows(source, taxonomy):
        if not (key := name_key(synonym)) or not name_key(accepted):
            raise source.error(line, "the row lacks one of its two names.", "Complete it, or remove it.")
        if written and rank_name(written) not in (*KNOWN, *ranks):
            raise source.error(line, f'"{written}" is not a rank.', ADVICE)
        for rank in match_ranks([rank_name(written)], ranks).values() if written else ranks:
            first = first_lines.setdefault((rank, key), line)
            if name_key(synonyms[rank].setdefault(key, accepted)) != name_key(accepted):
                raise source.error(
                    line, f'"{synonym}" has another accepted name on line {first}.', "Keep one."
                )
    return synonyms


def rename(predictions: Predictions, synonyms: Synonyms) -> tuple[Predictions, np.ndarray]:
    """The predictions with accepted names, and which cells changed. A name is renamed once at most."""
    names, changed = predictions.names.copy(), np.zeros(predictions.names.shape, bool)
    for depth, rank in enumerate(names):
        keys, codes = column_keys(names[rank]), names[rank].cat.codes.to_numpy()
        new = [
            synonyms[rank].get(key, old) for key, old in zip(keys, names[rank].cat.categories, strict=True)
        ]
        differs = [name_key(name) != key for name, key in zip(new, keys, strict=True)]
        changed[:, depth] = np.array([*differs, False])[codes]
        names[rank] = tidy_column(pd.Series(pd.array(new, dtype="str").take(codes, allow_fill=True)))
    return replace(predictions, names=names), changed


def _rows(source: Source, taxonomy: Taxonomy) -> Iterator[tuple[int, str, str, str]]:
    if header := find_header(source, _is_header):
        table = Table(source, header)
        columns = [table.find(*THEIRS), table.find(*OURS), table.find("rank")]
    else:
        table, columns = headerless_table(source), [0, 1, None]
        if len(table.keys) != 2:
            raise source.error(source.head[0][0], "this is not a table of synonyms.", ADVICE)
    cells = [[""] * len(table.rows) if at is None else table.rows.column(at).tolist() for at in columns]
    if not header:
        known = set(taxonomy.taxa["key"].tolist())
        first, second = (sum(name_key(name) in known for name in column) for column in cells[:2])
        if second < max(first, 1):
            cause = "the table has no header, and its second column does not hold the benchmark's names."
            raise source.error(source.head[0][0], cause, ADVICE)
    return zip(table.rows.lines.tolist(), *cells, strict=True)


def _is_header(keys: list[str]) -> bool:
    theirs, ours = (next((key for key in known if key in keys), None) for known in (THEIRS, OURS))
    return bool(theirs and ours and theirs != ours)
