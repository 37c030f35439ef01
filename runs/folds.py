"""Telling a whole cross-validation from a part of one."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath

import numpy as np
import pandas as pd

from taxbench.common.errors import InputError, TaxbenchError
from taxbench.common.wording import counted
from taxbench.registry.records import Trace
from taxbench.runs.costs import by_stage

BY_CHANCE = 0.05
NAMED_FOLD = re.compile(r"fold[-_ =]?0*(\d+)", re.IGNORECASE)


def refuse_missing_folds(file: str, folds: pd.Series, matched: np.ndarray) -> None:
    """Refuse a file that leaves out whole folds, unless they are small enough to have had no hit by chance.

    `folds` has each query's fold, and `matched` says whether the file has that query.
    """
    sizes = pd.Series(matched).groupby(folds.to_numpy()).agg(["size", "sum"])
    present, missing = sizes[sizes["sum"] > 0], sizes[sizes["sum"] == 0]
    if missing.empty:
        return
    # A fold is present because of one query, so that one says nothing of how many are usually left out.
    share = (present["sum"] - 1).sum() / ((present["size"] - 1).sum() + 1)
    chance = len(sizes) * (1 - share) ** missing["size"].max()
    if chance < BY_CHANCE or (len(present) == 1 and matched.sum() > 1):
        raise InputError(
            file,
            None,
            f"it has queries of only {len(present):,} of the {len(sizes):,} folds, "
            f"and none of fold {missing.index[0]}.",
            "A run is all of its folds: join their outputs into one file. "
            "If a fold truly had no call, add one of its IDs with no name.",
        )


def refuse_partial_traces(traces: Sequence[Trace], folds: int) -> None:
    """Refuse a stage whose commands were not run once for each fold."""
    for stage in by_stage(traces).values():
        if (seen := _folds_seen([each.command for each in stage])) < folds:
            raise TaxbenchError(
                f"The {stage[0].stage} trace seems to cover {counted(seen, 'fold')} of {folds:,}.\n"
                "A run costs the sum of its folds: give a trace of each. "
                "If what was timed ran them all, add --all-folds."
            )


def _folds_seen(commands: Sequence[str]) -> int:
    if named := {number for command in commands for number in NAMED_FOLD.findall(command)}:
        return len(named)
    # A trace with no command line goes by its file's name, and each file may be a fold.
    programs = (PurePath(each.split()[0]).name if " " in each.strip() else "" for each in commands)
    return max(Counter(re.sub(r"\d", "", each) for each in programs).values())
