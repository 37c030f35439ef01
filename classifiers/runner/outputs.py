"""What a classifier wrote, read back, with its folds pooled."""

import hashlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from taxbench.benchmarks.stored import Target
from taxbench.classifiers.builtin import NOVEL
from taxbench.classifiers.runner.job import Job
from taxbench.classifiers.runner.prepared import Variant
from taxbench.common.errors import InputError
from taxbench.ingest.predictions import read_predictions
from taxbench.ingest.predictions.normalise import DECIMALS, Predictions
from taxbench.ingest.predictions.options import ReadOptions
from taxbench.ingest.text.ids import find_ids
from taxbench.taxonomy.names import tidy_column
from taxbench.taxonomy.taxa import NONE, Taxonomy
from taxbench.taxonomy.tool_names import tool_names

BUILT_IN = "built-in"  # as a format


def read_output(job: Job, target: Target, variant: Variant) -> Predictions:
    """One fold's calls, under the queries' own IDs. Output that cannot be read fails its stage."""
    asked, file = pd.Index(job.queries(target)["id"]), job.output(target)
    try:
        if job.classifier.recipe.built_in:
            with np.load(file) as guess:
                found = _from_arrays(guess["taxa"], guess["confidence"], asked, job.task.taxonomy)
        else:
            found = _from_text(file, job, variant)
        rows = pd.Index(target.queries["alias"]).get_indexer(_answered(found, asked))
        return replace(found, ids=target.queries.index[rows])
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
        file="its output",
        ids=parts[0].ids.append([part.ids for part in parts[1:]]),
        lines=np.concatenate([part.lines for part in parts]),
        names=pd.DataFrame({rank: tidy_column(names[rank]) for rank in ranks}),
        novel=np.concatenate([part.novel for part in parts]),
        scores=scores,
        format=parts[0].format,
        checksum=hashlib.sha256("".join(part.checksum for part in parts).encode()).hexdigest(),
        cut=any(part.cut for part in parts),
        ranks_given=parts[0].format == BUILT_IN,
        notes=list(dict.fromkeys(note for part in parts for note in part.notes)),
    )


def _from_arrays(taxa: np.ndarray, confidence: np.ndarray, ids: pd.Index, taxonomy: Taxonomy) -> Predictions:
    safe = tool_names(taxonomy.taxa).array  # These tell homonyms apart.
    names = pd.DataFrame(
        {rank: safe.take(taxa[:, i].clip(NONE), allow_fill=True) for i, rank in enumerate(taxonomy.ranks)}
    )
    scores = {} if np.isnan(confidence).all() else {"confidence": confidence.round(DECIMALS)}
    checksum = hashlib.sha256(taxa.tobytes() + confidence.tobytes()).hexdigest()
    return Predictions("", ids, np.arange(len(ids)), names, taxa == NOVEL, scores, BUILT_IN, checksum)


def _from_text(file: Path, job: Job, variant: Variant) -> Predictions:
    recipe, taxonomy = job.classifier.recipe, job.task.taxonomy
    if recipe.methods and not file.stat().st_size:  # A search that found nothing.
        nothing = np.empty((0, len(taxonomy.ranks)), int)
        return replace(
            _from_arrays(nothing, nothing, pd.Index([], dtype="str"), taxonomy), format=recipe.format
        )
    options = ReadOptions(
        format=recipe.format,
        columns=recipe.columns,
        scale=recipe.scale,
        method=variant.method,
        identities=variant.identities,
    )
    return read_predictions(file, taxonomy, options)


def _answered(found: Predictions, asked: pd.Index) -> pd.Index:
    rows = find_ids(found.ids, asked)
    for bad, fault in [
        (rows < 0, "is not one of the queries"),
        (pd.Index(rows).duplicated(), "appears twice"),
    ]:
        if bad.any():
            row = bad.argmax()
            raise InputError(found.file, found.lines[row], f'"{found.ids[row][:80]}" {fault}.')
    return asked[rows]
