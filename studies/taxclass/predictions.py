"""The study's prediction tables, which are wide tables with a few habits of their own."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from taxbench.common.labels import column_key
from taxbench.ingest.predictions import read_predictions
from taxbench.ingest.predictions.common import Context, RawCalls
from taxbench.ingest.predictions.normalise import Predictions, normalise
from taxbench.ingest.predictions.options import ReadOptions
from taxbench.ingest.predictions.wide import stack
from taxbench.ingest.tables import Rows, parse_numbers, split_rows
from taxbench.ingest.text.source import Source
from taxbench.studies.taxclass.classifiers import Entry
from taxbench.taxonomy.taxa import Taxonomy


def read_study_predictions(path: Path, entry: Entry, taxonomy: Taxonomy) -> Predictions:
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
    predictions = normalise(RawCalls(table), Context(ReadOptions(), taxonomy), source.name)
    return replace(predictions, format="taxclass", checksum=source.checksum)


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
    species = table["taxon"].iloc[-len(rows) :]
    identity = parse_numbers(
        species.str.replace(r"^[^;]*;?", "", regex=True), rows.lines, rows.source, "identity"
    )
    taxon = pd.concat([table["taxon"].iloc[: -len(rows)], species.str.replace(r";.*", "", regex=True)])
    return table.assign(taxon=taxon, identity=np.tile(identity, len(table) // len(rows)))
