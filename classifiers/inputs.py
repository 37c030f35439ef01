"""The files that a classifier is given."""

from pathlib import Path

import numpy as np
import pandas as pd

from taxbench.classifiers.recipe import Recipe
from taxbench.classifiers.task import Task


def write_training(recipe: Recipe, task: Task, fold: int, folder: Path) -> dict[str, Path]:
    """Write a fold's reference, and give its files by the names that commands know them by."""
    reference = task.reference(fold)
    lineages = task.named.lineages[reference["taxon"]]
    np.save(folder / "lineages.npy", lineages)
    return {
        "reference": _write_lines(reference, folder / "reference.txt"),
        "taxonomy": folder / "lineages.npy",
    }


def write_queries(recipe: Recipe, queries: pd.DataFrame, folder: Path) -> str:
    return _write_lines(queries, folder / "queries.txt").name


def _write_lines(rows: pd.DataFrame, file: Path) -> Path:
    file.write_text("\n".join(rows["sequence"].tolist()))
    return file
