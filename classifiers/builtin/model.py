"""What every built-in classifier has in common: its answers, and its files."""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self
from zipfile import BadZipFile

import numpy as np

from taxbench.common.errors import InputError
from taxbench.sequences.batches import in_batches

NO_CALL = -1
NOVEL = -2
FORMAT = 1


class Guess(NamedTuple):
    """Two arrays of queries x ranks: a taxon id, NO_CALL or NOVEL; and a probability, or NaN for none."""

    taxa: np.ndarray
    confidence: np.ndarray


class Model(ABC):
    """A trained classifier. All that it has learned is in `arrays`, so that no pickle is needed."""

    batch_size: ClassVar[int] = 256

    def __init__(self, alphabet: str, threads: int, ranks: Sequence[str] = ()) -> None:
        self.alphabet = alphabet
        self.threads = threads
        self.ranks = list(ranks)
        self.arrays: dict[str, np.ndarray] = {}
        self.details: dict[str, Any] = {}  # settings and findings of the training, fit for JSON

    @abstractmethod
    def fit(self, sequences: Sequence[str], lineages: np.ndarray) -> None:
        """Fill `arrays` and `details`. A classifier's options are further keyword-only parameters."""

    @abstractmethod
    def classify_batch(self, sequences: Sequence[str]) -> Guess:
        """Classify at most `batch_size` sequences, each independently of the others."""

    def classify(self, sequences: Sequence[str]) -> Guess:
        """Classify upper-case, ungapped sequences."""
        guesses = in_batches(
            lambda rows: self.classify_batch(sequences[rows]), len(sequences), self.batch_size, self.threads
        )
        return Guess(
            np.concatenate([guess.taxa for guess in guesses], dtype=np.int32),
            np.concatenate([guess.confidence for guess in guesses], dtype=np.float64),
        )

    def save(self, folder: Path | str) -> None:
        """Write model.json and model.npz into a folder."""
        folder = Path(folder)
        folder.mkdir(parents=True, exist_ok=True)
        np.savez(folder / "model.npz", allow_pickle=False, **self.arrays)
        facts = {
            "format": FORMAT,
            "model": type(self).__name__,
            "alphabet": self.alphabet,
            "ranks": self.ranks,
        }
        (folder / "model.json").write_text(json.dumps(facts | {"details": self.details}, indent=1))

    @classmethod
    def load(cls, folder: Path, threads: int) -> Self:
        try:
            facts = json.loads((folder / "model.json").read_text())
            if (facts["format"], facts["model"]) != (FORMAT, cls.__name__):
                raise ValueError("another classifier or version wrote it")
            model = cls(facts["alphabet"], threads, facts["ranks"])
            model.details = facts["details"]
            with np.load(folder / "model.npz", allow_pickle=False) as arrays:
                model.arrays = dict(arrays)
        except (OSError, ValueError, KeyError, EOFError, BadZipFile) as error:
            raise InputError(folder, None, f"not a readable model ({error}).", "Train it again.") from error
        return model
