"""Practice reads: references with known names, classified while they and some of their taxa are hidden."""

import logging
import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from taxbench.analysis.assignment.evidence import (
    NOVELTY,
    ReadEvidence,
    opinions,
    quietly,
    run_quietly,
    train_novelty,
    with_library,
)
from taxbench.benchmarks.splits.novel_taxa import novel_taxa
from taxbench.benchmarks.splits.siblings import ReferencePool, Sibling
from taxbench.benchmarks.splits.split import eligible_queries
from taxbench.classifiers.builtin import NOVEL
from taxbench.classifiers.builtin.novelty.classifier import Novelty
from taxbench.classifiers.builtin.novelty.decision import Descent, decide
from taxbench.classifiers.runner.outputs import BUILT_IN, pool
from taxbench.common.errors import InputError
from taxbench.common.paths import PathLike
from taxbench.common.wording import counted
from taxbench.ingest.predictions.normalise import DECIMALS, Predictions
from taxbench.ingest.references.library import Library
from taxbench.taxonomy.taxa import NONE, Taxonomy, build_taxonomy

log = logging.getLogger("taxbench")

READS = "practice"
FEWEST_REFERENCES, FEWEST_TAXA = 50, 20
SHARE = 0.2  # of the library, hidden in a fold
FEWEST_READS, MOST_READS, MOST_FOLDS = 1_200, 4_000, 3
LONGER = 1.3  # a reference this much longer than the user's reads gives only a piece


@dataclass
class Answered:
    """What was said of the practice reads, with the answers."""

    evidence: ReadEvidence
    truth: np.ndarray  # reads x ranks
    known: np.ndarray  # how many of each read's ranks its fold's reference had
    identity: np.ndarray  # to the nearest reference of its fold


@dataclass
class PracticeRuns:
    """The split, and each classifier's calls on it. `model` is `novelty`, with nothing hidden any more."""

    sibling: Sibling
    calls: dict[str, Predictions]
    answered: Answered
    model: Novelty


def refuse_small(library: Library) -> None:
    taxa = len(library.names.dropna(how="all").drop_duplicates())
    if len(library) < FEWEST_REFERENCES or taxa < FEWEST_TAXA:
        cause = (
            f"the library is too small to learn from: it has {counted(len(library), 'usable reference')} "
            f"with {counted(taxa, 'different lineage')}."
        )
        advice = f"Give at least {FEWEST_REFERENCES} references of {FEWEST_TAXA} taxa, with their relatives."
        raise InputError(library.file, None, cause, advice)


def hide_and_classify(
    source: ReferencePool, lengths: np.ndarray, others: Mapping[str, PathLike], threads: int
) -> PracticeRuns:
    """Run `novelty` and the `others`, given by name, on practice reads of about these `lengths`."""
    library = source.library
    taxonomy, lineages = build_taxonomy(library.names)
    with quietly():
        sibling = _split(source, taxonomy, lineages, lengths)
    sibling.measure()
    reads, folds = sibling.reads[READS], sibling.split.fold
    descents, rows, known = [], [], []
    parts: dict[str, list[Predictions]] = {name: [] for name in others}
    for fold, hidden in enumerate(sibling.split.hidden, 1):
        if not len(asked := np.flatnonzero(folds == fold)):
            continue
        log.info(f"Practising on {counted(len(asked), 'hidden reference')}, round {fold} of {folds.max()}.")
        reference = library.take(~hidden)
        queries = pd.DataFrame({"id": library.records["id"][asked], "sequence": reads[asked]})
        model = train_novelty(reference, lineages[~hidden], int(np.median(lengths)), threads)
        descents.append(model.descend(queries["sequence"].tolist())[0])
        for name, classifier in others.items():
            parts[name].append(run_quietly(name, classifier, reference, queries, threads))
        rows.append(asked)
        known.append((np.isin(lineages[asked], lineages[~hidden]) & (lineages[asked] != NONE)).sum(axis=1))
    descent = Descent(*map(np.concatenate, zip(*descents, strict=True)))
    asked = np.concatenate(rows)
    ids = pd.Index(library.records["id"][asked])
    calls = {name: pool(each, library.ranks) for name, each in parts.items()}
    evidence = ReadEvidence(descent, opinions(list(calls.values()), ids, taxonomy))
    identity = sibling.identities[READS][asked].to_numpy()
    answered = Answered(evidence, lineages[asked], np.concatenate(known), identity)
    calls = {NOVELTY: _calls(descent, ids, taxonomy)} | calls
    return PracticeRuns(sibling, calls, answered, with_library(model, library, lineages))


def _calls(descent: Descent, ids: pd.Index, taxonomy: Taxonomy) -> Predictions:
    taxa, confidence = decide(descent, name_worth=1)
    names, scores = taxonomy.names(taxa.clip(NONE)), {"confidence": confidence.round(DECIMALS)}
    calls = Predictions("", ids, np.arange(len(ids)), names, taxa == NOVEL, scores, BUILT_IN)
    return pool([calls], taxonomy.ranks)


def _split(source: ReferencePool, taxonomy: Taxonomy, lineages: np.ndarray, lengths: np.ndarray) -> Sibling:
    random, sequences = np.random.default_rng(0), source.sequences
    eligible = eligible_queries(source.library, keep_imprecise=False) & (lineages[:, 0] != NONE)
    # References that are far shorter or longer than the reads are often of another region.
    low, high = np.quantile(lengths, [0.05, 0.95]) * [1 / LONGER, LONGER]
    alike = eligible & sequences.str.len().between(low, high).to_numpy()
    eligible = alike if alike.sum() >= eligible.sum() / 2 else eligible
    share = min(SHARE, MOST_READS / eligible.sum())
    folds = min(math.ceil(FEWEST_READS / (share * eligible.sum())), MOST_FOLDS)
    split = novel_taxa(eligible, taxonomy, lineages, folds, share, random)
    asked = sequences[split.fold > 0]
    pieces = [_piece(each, random.choice(lengths), random) if len(each) > high else each for each in asked]
    return Sibling(source, split, {READS: pd.Series(pieces, asked.index, dtype="str")})


def _piece(sequence: str, length: int, random: np.random.Generator) -> str:
    start = random.integers(max(len(sequence) - length, 0) + 1)
    return sequence[start : start + length]
