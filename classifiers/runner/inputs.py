"""The files that a classifier is given. The built-ins take a sequence a line, and taxa as numbers."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from taxbench.benchmarks.export.dialects import Files, write_fasta, write_lines
from taxbench.benchmarks.export.materials import Materials
from taxbench.classifiers.recipe import Recipe
from taxbench.classifiers.runner.prepared import PreparedClassifier
from taxbench.taxonomy.taxa import NONE


def write_training(classifier: PreparedClassifier, materials: Materials, fold: int, folder: Path) -> Files:
    """Write a fold's reference, and give its files by the names that commands know them by."""
    if not (recipe := classifier.recipe).built_in:
        files = materials.write_reference(folder, recipe.dialect, fold)
        if classifier.commands.uses("originals") and "originals" not in recipe.options:
            files["originals"] = _write_originals(materials, fold, folder / "originals.json")
        return files | {key: file.copy_to(folder / f"option-{key}") for key, file in classifier.files.items()}
    reference = materials.reference(fold)
    np.save(lineages := folder / "lineages.npy", materials.taxonomy.lineages[reference["taxon_id"]])
    return {"reference": write_lines(folder / "reference.txt", reference["sequence"]), "taxonomy": lineages}


def write_queries(recipe: Recipe, queries: pd.DataFrame, folder: Path) -> Path:
    if recipe.built_in:
        return write_lines(folder / "queries.txt", queries["sequence"])
    write_fasta(file := folder / "queries.fasta", queries["id"], queries["sequence"])
    return file


def _write_originals(materials: Materials, fold: int, file: Path) -> Path:
    """Each of the fold's references with its own ID and names, by which a user's files know it."""
    records, taxonomy = materials.reference(fold), materials.taxonomy
    ids = taxonomy.references.index[materials.references.index.get_indexer(records.index)]
    names, lineages = taxonomy.taxa["name"].tolist(), taxonomy.lineages[records["taxon_id"]].tolist()
    originals = {
        given: {"id": own, "names": [names[taxon] for taxon in lineage if taxon != NONE]}
        for given, own, lineage in zip(records["id"], ids, lineages, strict=True)
    }
    file.write_text(json.dumps(originals))
    return file
