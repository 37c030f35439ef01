"""What every built-in classifier has in common: its answers, and its files."""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self
from zipfile import BadZipFile

import numpy as np

from taxbench.common.errors import InputError, TaxbenchError
from taxbench.sequences.batches import in_batches

if TYPE_CHECKING:  # It would load numba.
    from taxbench.sequences.kmers import Packed

NO_CALL = -1
NOVEL = -2
AUTO = "auto"  # as a share of novel reads: estimated from the reads themselves
FORMAT, READABLE_FORMATS = 2, (1, 2)
MAPPED_BYTES = 1 << 20  # a larger array has a file to itself, which is mapped into memory and read as needed


class Guess(NamedTuple):
    """Two arrays of queries x ranks: a taxon id, NO_CALL or NOVEL; and a probability, or NaN for none."""

    taxa: np.ndarray
    confidence: np.ndarray


# For each query that has any, by its row: the other taxa of the last rank that fit it equally well.
# NO_CALL at the end means that there may be more.
Ties = dict[int, list[int]]


class Model(ABC):
    """A trained classifier. All that it has learned is in `arrays`, so that no pickle is needed."""

    def __init__(self, alphabet: str, threads: int, ranks: Sequence[str] = ()) -> None:
        self.alphabet = alphabet
        self.threads = threads
        self.ranks = list(ranks)
        self.arrays: dict[str, np.ndarray] = {}
        self.details: dict[str, Any] = {}  # settings and findings of the training, fit for JSON
        self.release: str | None = version("taxbench")  # None if it was saved before this was recorded

    @abstractmethod
    def fit(self, packed: "Packed", lineages: np.ndarray) -> None:
        """Fill `arrays` and `details`. `packed` may be overwritten.

        A classifier's options are further keyword-only parameters.
        """

    @abstractmethod
    def classify(self, sequences: Sequence[str]) -> Guess:
        """Classify upper-case, ungapped sequences."""

    def classify_with_ties(self, sequences: Sequence[str]) -> tuple[Guess, Ties]:
        """The same, and what fits each as well as its call does, if the classifier can tell."""
        return self.classify(sequences), {}

    def expect(self, novel_share: float | str, sample: Sequence[str]) -> None:
        """Take this share of the reads to be novel from now on. AUTO estimates it from their `sample`."""
        raise TaxbenchError("Only novelty takes a share of novel reads. Leave out --novel-share.")

    def save(self, folder: Path | str) -> None:
        """Write model.json, model.npz and a file for each large array into a folder."""
        folder = Path(folder)
        folder.mkdir(parents=True, exist_ok=True)
        large = {name: array for name, array in self.arrays.items() if array.nbytes > MAPPED_BYTES}
        small = {name: array for name, array in self.arrays.items() if name not in large}
        np.savez(folder / "model.npz", allow_pickle=False, **small)
        for name, array in large.items():
            np.save(folder / f"{name}.npy", array, allow_pickle=False)
        facts = {
            "format": FORMAT,
            "release": self.release,
            "model": type(self).__name__,
            "alphabet": self.alphabet,
            "ranks": self.ranks,
            "mapped": {name: array.shape for name, array in large.items()},
            "details": self.details,
        }
        (folder / "model.json").write_text(json.dumps(facts, indent=1))

    @classmethod
    def load(cls, folder: Path, threads: int) -> Self:
        try:
            facts = json.loads((folder / "model.json").read_text())
            if facts["format"] not in READABLE_FORMATS or facts["model"] != cls.__name__:
                raise ValueError("another classifier or a later release wrote it")
            model = cls(facts["alphabet"], threads, facts["ranks"])
            model.details, model.release = facts["details"], facts.get("release")
            with np.load(folder / "model.npz", allow_pickle=False) as arrays:
                model.arrays = dict(arrays)
            for name, shape in facts.get("mapped", {}).items():
                model.arrays[name] = _mapped(folder / f"{name}.npy", tuple(shape))
        except (OSError, ValueError, KeyError, TypeError, EOFError, BadZipFile) as error:
            raise InputError(folder, None, f"not a readable model ({error}).", "Train it again.") from error
        return model


class Baseline(Model):
    """A classifier that only names taxa, a batch of reads at a time."""

    batch_size: ClassVar[int] = 256

    @abstractmethod
    def classify_batch(self, sequences: Sequence[str]) -> Guess:
        """Classify at most `batch_size` sequences, each independently of the others."""

    def classify(self, sequences: Sequence[str]) -> Guess:
        guesses = in_batches(
            lambda rows: self.classify_batch(sequences[rows]), len(sequences), self.batch_size, self.threads
        )
        return Guess(
            np.concatenate([guess.taxa for guess in guesses], dtype=np.int32),
            np.concatenate([guess.confidence for guess in guesses], dtype=np.float64),
        )


def _mapped(file: Path, shape: tuple[int, ...]) -> np.ndarray:
    # Copy-on-write, since numba would compile everything a second time for read-only arrays.
    array = np.asarray(np.load(file, mmap_mode="c", allow_pickle=False))
    if array.shape != shape:
        raise ValueError(f"{file.name} belongs to another model")
    return array
