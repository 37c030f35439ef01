"""What a classifier wrote, read back into the benchmark's own IDs and names, with its folds pooled."""

import hashlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from taxbench.classifiers.builtin import NOVEL
from taxbench.classifiers.entrant import Variant
from taxbench.classifiers.job import Job
from taxbench.classifiers.task import fold_queries
from taxbench.ingest.ids import find_ids
from taxbench.ingest.names import tidy_column
from taxbench.ingest.predictions import read_predictions
from taxbench.ingest.predictions.normalise import DECIMALS, Predictions
from taxbench.ingest.stored import Target
from taxbench.ingest.taxonomy import NONE, Taxonomy
from taxbench.registry.errors import InputError


def read_output(job: Job, target: Target, variant: Variant) -> Predictions:
    """One fold's calls. Output that cannot be read fails the stage that wrote it."""
    queries, file = fold_queries(target, job.fold), job.output(target)
    try:
        if job.entrant.recipe.built_in:
            with np.load(file) as guess:
                found = _from_arrays(guess["taxa"], guess["confidence"], queries.index, job.task.named)
        else:
            found = _from_text(file, job, variant)
        return replace(found, ids=_own_ids(found, queries))
    except InputError as error:
        place = f" at line {error.line}" if error.line else ""
        raise job.failure(target, f"its output cannot be read{place}: {error.cause.rstrip('.')}") from None


def pool(parts: list[Predictions], ranks: list[str]) -> Predictions:
    """The folds' calls as if they had come in one file."""
    names = pd.concat([part.names.astype("str") for part in parts], ignore_index=True)
    scores = {
        score: np.concatenate([part.scores.get(score, np.full(part.novel.shape, np.nan)) for part in parts])
        for score in dict.fromkeys(score for part in parts for score in part.scores)
    }
    return Predictions(
        file="",
        ids=parts[0].ids.append([part.ids for part in parts[1:]]),
        lines=np.concatenate([part.lines for part in parts]),
        names=pd.DataFrame({rank: tidy_column(names[rank]) for rank in ranks}),
        novel=np.concatenate([part.novel for part in parts]),
        scores=scores,
        format=parts[0].format,
        checksum=hashlib.sha256("".join(part.checksum for part in parts).encode()).hexdigest(),
        cut=any(part.cut for part in parts),
        ranks_given=True,
        notes=list(dict.fromkeys(note for part in parts for note in part.notes)),
    )


def _from_arrays(taxa: np.ndarray, confidence: np.ndarray, ids: pd.Index, taxonomy: Taxonomy) -> Predictions:
    names = taxonomy.names(np.maximum(taxa, NONE))
    scores = {} if np.isnan(confidence).all() else {"confidence": confidence.round(DECIMALS)}
    checksum = hashlib.sha256(taxa.tobytes() + confidence.tobytes()).hexdigest()
    return Predictions("", ids, np.arange(len(ids)), names, taxa == NOVEL, scores, "built-in", checksum)


def _from_text(file: Path, job: Job, variant: Variant) -> Predictions:
    recipe, named = job.entrant.recipe, job.task.named
    if recipe.methods and not file.stat().st_size:  # A search that found nothing.
        nothing = np.empty((0, len(named.ranks)), int)
        return replace(_from_arrays(nothing, nothing, pd.Index([], dtype="str"), named), format=recipe.format)
    options = recipe.model_dump(include={"format", "columns", "scale"})
    options |= variant.model_dump(include={"method", "identities"})
    if recipe.real_names or recipe.methods:
        return read_predictions(file, named, **options)
    found = read_predictions(file, job.task.coded, **options)
    meaning = dict(zip(job.task.coded.taxa["name"].tolist(), named.taxa["name"].tolist(), strict=True))
    return replace(found, names=found.names.apply(_decoded, meaning=meaning))


def _decoded(column: pd.Series, meaning: dict[str, str]) -> pd.Series:
    return column.map(lambda code: meaning.get(code, code), na_action="ignore").astype("str")


def _own_ids(found: Predictions, queries: pd.DataFrame) -> pd.Index:
    rows = find_ids(found.ids, queries.index)
    for bad, fault in [
        (rows < 0, "is not one of the queries"),
        (pd.Index(rows).duplicated(), "appears twice"),
    ]:
        if bad.any():
            raise InputError(
                found.file, found.lines[bad.argmax()], f'"{found.ids[bad.argmax()][:80]}" {fault}.'
            )
    return pd.Index(queries["id"].iloc[rows])
