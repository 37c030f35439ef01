"""What the classifiers say of some reads, whether the user's or those for practice."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np
import pandas as pd

from taxbench.analysis.conditions import TOPS
from taxbench.classifiers import builtin
from taxbench.classifiers.builtin.novelty.classifier import Novelty
from taxbench.classifiers.builtin.novelty.decision import Descent
from taxbench.classifiers.outside import run_recipe
from taxbench.common.paths import PathLike
from taxbench.ingest.predictions.normalise import Predictions
from taxbench.ingest.references.library import Library
from taxbench.sequences.kmers import pack
from taxbench.taxonomy.taxa import NONE, Taxonomy, lowest_taxon

log = logging.getLogger("taxbench")

NOVELTY = "novelty"


class Opinions(NamedTuple):
    """Classifiers x reads x ranks, for those other than `novelty`. Scores run from 0 to 1."""

    taxa: np.ndarray
    scores: np.ndarray


@dataclass
class ReadEvidence:
    """`novelty` always takes part, since it tells how likely a read is to be new to the library."""

    descent: Descent
    others: Opinions


def train_novelty(library: Library, lineages: np.ndarray, read_length: int, threads: int) -> Novelty:
    model = builtin.train(
        NOVELTY,
        library.records["sequence"].tolist(),
        lineages,
        alphabet=library.alphabet,
        threads=threads,
        ranks=library.ranks,
        read_length=read_length,
    )
    return cast(Novelty, model)


@contextmanager
def quietly() -> Iterator[None]:
    """Hold back the remarks that are meant for someone who makes and runs a benchmark by hand."""
    before, log.disabled = log.disabled, True
    try:
        yield
    finally:
        log.disabled = before


def run_quietly(
    name: str, recipe: PathLike, library: Library, reads: pd.DataFrame, threads: int
) -> Predictions:
    log.info(f"Running {name}.")
    with quietly():
        return run_recipe(recipe, library, reads, threads=threads)


def with_library(model: Novelty, library: Library, lineages: np.ndarray) -> Novelty:
    """The model that learned with part of the library hidden, now searching all of it."""
    named = lineages[:, 0] != NONE
    return model.with_references(pack(library.records["sequence"][named], library.alphabet), lineages[named])


def opinions(calls: Sequence[Predictions], ids: pd.Index, taxonomy: Taxonomy) -> Opinions:
    """Each classifier's calls for these reads, as whole lineages of the library."""
    shape = len(calls), len(ids), len(taxonomy.ranks)
    found = Opinions(np.full(shape, NONE, np.int32), np.zeros(shape))
    for number, each in enumerate(calls):
        rows = ids.get_indexer(each.ids)
        found.taxa[number, rows] = taxonomy.lineages[lowest_taxon(taxonomy.find(each.names))]
        if score := next((name for name in TOPS if name in each.scores), None):
            found.scores[number, rows] = np.nan_to_num(each.scores[score] / TOPS[score])
    return found
