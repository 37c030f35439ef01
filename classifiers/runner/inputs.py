"""The files that a classifier is given. The built-ins take a sequence a line, and taxa as numbers."""

from pathlib import Path

import numpy as np
import pandas as pd

from taxbench.benchmarks.export.dialects import Files, write_fasta, write_lines
from taxbench.benchmarks.export.materials import Materials
from taxbench.classifiers.recipe import Recipe


def write_training(recipe: Recipe, materials: Materials, fold: int, folder: Path) -> Files:
    """Write a fold's reference, and give its files by the names that commands know them by."""
    if not recipe.built_in:
        return materials.write_reference(folder, recipe.dialect, fold)
    reference = materials.reference(fold)
    np.save(lineages := folder / "lineages.npy", materials.taxonomy.lineages[reference["taxon_id"]])
    return {"reference": write_lines(folder / "reference.txt", reference["sequence"]), "taxonomy": lineages}


def write_queries(recipe: Recipe, queries: pd.DataFrame, folder: Path) -> Path:
    if recipe.built_in:
        return write_lines(folder / "queries.txt", queries["sequence"])
    write_fasta(file := folder / "queries.fasta", queries["id"], queries["sequence"])
    return file
