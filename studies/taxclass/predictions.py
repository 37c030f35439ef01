"""The study's prediction tables, which are wide tables with a few habits of their own."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from taxbench.common.labels import column_key
from taxbench.ingest.predictions import read_predictions
from taxbench.ingest.predictions.common import Context, RawCalls, categorical
from taxbench.ingest.predictions.normalise import Predictions, normalise
from taxbench.ingest.predictions.options import ReadOptions
from taxbench.ingest.predictions.wide import stack
from taxbench.ingest.tables import Rows, parse_numbers, split_rows
from taxbench.ingest.text.source import Source
from taxbench.studies.taxclass.classifiers import StudyClassifier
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
    names = {rank: index + shift for rank, index in ranks.items()}
    confidences = {
        rank: keys.index(f"prob_{keys[index]}") + shift
        for rank, index in ranks.items()
        if entry.real_confidences and f"prob_{keys[index]}" in keys
    }
    table = stack(rows, 0, names, confidences)
    if entry.variant:
        table["novel"] |= table["taxon"] == "NA"
    if entry.name == "BLAST top hit":
        table = _with_identity(table, rows)
    table["taxon"], is_tidy = _as_in_benchmark(table, taxonomy)
    predictions = normalise(RawCalls(table), Context(ReadOptions(), taxonomy, exported=is_tidy), source.name)
    return replace(predictions, format="taxclass", checksum=source.checksum, ranks_given=True)


def _as_in_benchmark(table: pd.DataFrame, taxonomy: Taxonomy) -> tuple[pd.Categorical, bool]:
    """The names, and whether they need no tidying: most files spell every one as the benchmark does."""
    taxa = categorical(table["taxon"].mask(table["novel"]))
    species = taxonomy.taxa["name"][taxonomy.taxa["depth"] == len(taxonomy.ranks) - 1]
    # Only a species depends on its row, as an epithet or a repeated genus does.
    called = taxa[table["rank"] == "species"].remove_unused_categories().categories
    others = {*_not_among(taxa.categories, taxonomy.taxa["name"]), *_not_among(called, species)}
    return (taxa, False) if any(map(name_key, others)) else (taxa.remove_categories(list(others)), True)


def _not_among(names: pd.Index, known: pd.Series) -> list[str]:
    return names[~np.asarray(pc.is_in(pa.array(names), pa.array(known)))].tolist()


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


def _with_identity(table: pd.DataFrame, rows: Rows) -> pd.DataFrame:
    """The hit's identity follows the species, after a semicolon. It holds for the whole lineage."""
    written = table["taxon"].astype("str")
    species = written.iloc[-len(rows) :]
    identity = parse_numbers(
        species.str.replace(r"^[^;]*;?", "", regex=True), rows.lines, rows.source, "identity"
    )
    taxon = pd.concat([written.iloc[: -len(rows)], species.str.replace(r";.*", "", regex=True)])
    return table.assign(taxon=taxon, identity=np.tile(identity, len(table) // len(rows)))
