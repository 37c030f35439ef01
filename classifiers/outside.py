"""Running a recipe on unlabelled reads, with no registry."""

import tempfile
from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from taxbench.benchmarks.export.dialects import Reference
from taxbench.benchmarks.export.materials import Materials
from taxbench.benchmarks.stored import Target
from taxbench.classifiers.recipe import Value
from taxbench.classifiers.runner.job import Job
from taxbench.classifiers.runner.measure import Meter
from taxbench.classifiers.runner.outputs import read_output
from taxbench.classifiers.runner.prepared import prepare_classifiers
from taxbench.classifiers.runner.task import Task
from taxbench.common.paths import PathLike
from taxbench.ingest.predictions.normalise import Predictions
from taxbench.ingest.references.library import Library
from taxbench.registry.lookup import ReadSetKey
from taxbench.taxonomy.names import tidy_column
from taxbench.taxonomy.taxa import NONE, Taxonomy

FOLD = 1


def run_recipe(
    classifier: PathLike,
    library: Library,
    reads: pd.DataFrame,
    *,
    options: Mapping[str, Value] | None = None,
    threads: int = 1,
) -> Predictions:
    """Train a classifier on a library, and give its calls for `reads`, which has `id` and `sequence`.

    The names are the library's. A search tool's hits become calls by its recipe's first method.
    """
    [prepared] = prepare_classifiers([classifier], library.alphabet, options=options)
    task = _task(library, reads)
    [target], variant = task.targets, prepared.variants[0]
    with tempfile.TemporaryDirectory(prefix="taxbench-") as folder, closing(Meter(threads)) as meter:
        job = Job(prepared, task, FOLD, threads, Path(folder))
        job.classify(target, meter, None)
        found = read_output(job, target, variant)
    return replace(found, names=_as_in_library(found.names, task.taxonomy), written_by=variant.name)


def _task(library: Library, reads: pd.DataFrame) -> Task:
    """The library and the reads as a benchmark of one fold, under IDs that any tool can carry."""
    reference = Reference.of(library)
    read_set = ReadSetKey(0, 0, library.file, "reads", library.alphabet, library.ranks)
    aliases = "q" + pd.RangeIndex(len(reads)).astype("str")
    queries = pd.DataFrame({"alias": aliases, "fold": FOLD, "sequence": reads["sequence"].array})
    materials = Materials(
        read_set,
        reference.taxonomy,
        reference.records.assign(id=reference.ids),
        held_out=pd.DataFrame(columns=["fold", "ref_no"], dtype=int),
        reads=queries.rename(columns={"alias": "id"}),
    )
    target = Target(read_set, reference.taxonomy, queries.set_axis(pd.Index(reads["id"])), np.empty(0), "")
    return Task([target], {read_set.reads: materials}, "")


def _as_in_library(names: pd.DataFrame, taxonomy: Taxonomy) -> pd.DataFrame:
    """Tools are given each name as one plain word. These are the names that those stand for."""
    tidy = pd.DataFrame({rank: tidy_column(names[rank].astype("str")) for rank in names})
    taxa = taxonomy.find(tidy)
    shown = taxonomy.names(taxa).where(taxa != NONE, tidy.astype("str"))
    return pd.DataFrame({rank: tidy_column(shown[rank]) for rank in shown})
