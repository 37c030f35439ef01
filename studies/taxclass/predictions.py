"""The study's prediction tables, which are wide tables with a few habits of their own."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from taxbench.common.labels import column_key
from taxbench.ingest.predictions import read_predictions
from taxbench.ingest.predictions.common import ROUNDING_NOISE, categorical
from taxbench.ingest.predictions.normalise import DECIMALS, Predictions
from taxbench.ingest.predictions.options import ReadOptions
from taxbench.ingest.tables import Rows, parse_numbers, split_rows
from taxbench.ingest.text.source import Source
from taxbench.studies.taxclass.classifiers import StudyClassifier
from taxbench.taxonomy.names import tidy_names
from taxbench.taxonomy.spelling import name_key
from taxbench.taxonomy.taxa import Taxonomy


def read_study_predictions(path: Path, entry: StudyClassifier, taxonomy: Taxonomy) -> Predictions:
    if entry.name == "BayesANT":
        return read_predictions(path, taxonomy, ReadOptions(format="bayesant", ranks=taxonomy.ranks))
    source = Source(path)
    keys = [column_key(name) for name in source.head[0][1].split("\t")]
    rows = split_rows(source)
    rows = rows.where(rows.lines > source.head[0][0])
    shift = int(entry.name == "SINTAX")  # Its rows have an empty cell after the ID.
    _check_widths(rows, keys, len(keys) + shift, len(taxonomy.ranks))

    # Some headers name the wrong ranks, and MycoAI has no top rank, so ranks count up from the last.
    columns = [index for index, key in enumerate(keys) if index and not key.startswith("prob_")]
    ranks = dict(zip(taxonomy.ranks[-len(columns) :], columns, strict=False))
    scored = {rank: f"prob_{keys[index]}" for rank, index in ranks.items() if f"prob_{keys[index]}" in keys}
    written = {rank: rows.column(index + shift) for rank, index in ranks.items()}
    scores = {}
    if entry.real_confidences and scored:
        columns_of = {rank: keys.index(key) + shift for rank, key in scored.items()}
        scores["confidence"] = _confidences(rows, columns_of, taxonomy.ranks)
    if entry.name == "BLAST top hit":
        written["species"], identity = _split_identity(written["species"], rows)
        scores["identity"] = np.repeat(identity[:, None], len(taxonomy.ranks), axis=1)
    names, novel = _names(written, taxonomy, ("unk", "NA") if entry.variant else ("unk",))
    ids = pd.Index(rows.column(0))
    return Predictions(
        source.name, ids, rows.lines, names, novel, scores, "taxclass", source.checksum, ranks_given=True
    )


def _confidences(rows: Rows, columns: dict[str, int], ranks: list[str]) -> np.ndarray:
    values = np.full((len(rows), len(ranks)), np.nan)
    for rank, index in columns.items():
        values[:, ranks.index(rank)] = rows.numbers(index, "confidence")
    bad = ((values < 0) | (values > 1 + ROUNDING_NOISE)).any(axis=1)
    rows.refuse(bad, "a confidence is not from 0 to 1.", "Check the file out again.")
    return values.clip(0, 1).round(DECIMALS)


def _names(
    written: dict[str, pd.Series], taxonomy: Taxonomy, novel_words: tuple[str, ...]
) -> tuple[pd.DataFrame, np.ndarray]:
    """Tidy names, and which calls are novel. Most files spell every name as the benchmark does."""
    absent = pd.Series("", written["species"].index, dtype="str")
    names, novel, strange = {}, [], False
    for depth, rank in enumerate(taxonomy.ranks):
        column = categorical(written.get(rank, absent))
        is_novel = column.categories.isin(novel_words)
        known = taxonomy.taxa["name"][taxonomy.taxa["depth"] == depth]
        kept = pc.is_in(pa.array(column.categories), pa.array(known)).to_numpy(zero_copy_only=False)
        others = np.flatnonzero(~kept & ~is_novel)
        kept[others] = [bool(name_key(name)) for name in column.categories[others].tolist()]
        strange |= bool(kept[others].any())
        codes = np.where(kept, kept.cumsum() - 1, -1)[column.codes]
        names[rank] = pd.Categorical.from_codes(codes, column.categories[kept], validate=False)
        novel.append(is_novel[column.codes])
    table = pd.DataFrame(names)
    return tidy_names(table) if strange else table, np.column_stack(novel)


def _check_widths(rows: Rows, keys: list[str], width: int, ranks: int) -> None:
    source = rows.source
    if (
        keys[0] != "id"
        or not 0 < sum(not key.startswith("prob_") for key in keys[1:]) <= ranks
        or not len(rows)
    ):
        raise source.error(
            1, "this is not one of the study's prediction tables.", "Check the file out again."
        )
    if (long := rows.widths > width).any():
        cause = f"the row has more than {width} cells."
        raise source.error(rows.lines[long.argmax()], cause, "Check the file out again.")


def _split_identity(species: pd.Series, rows: Rows) -> tuple[pd.Series, np.ndarray]:
    """The hit's identity follows the species, after a semicolon. It holds for the whole lineage."""
    written = species.str.replace(r"^[^;]*;?", "", regex=True)
    identity = parse_numbers(written, rows.lines, rows.source, "identity")
    rows.refuse(
        (identity < 0) | (identity > 100), "the identity is not a percentage.", "Check the file out again."
    )
    return species.str.replace(r";.*", "", regex=True), identity.round(DECIMALS)
