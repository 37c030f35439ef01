"""The classifiers that need nothing more installed. Each is imported only when it is used."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from taxbench.classifiers.builtin.model import AUTO, NO_CALL, NOVEL, Guess, Model, Ties
from taxbench.common.errors import TaxbenchError

if TYPE_CHECKING:
    from taxbench.sequences.kmers import Packed

__all__ = [
    "AUTO",
    "BUILTINS",
    "NOVEL",
    "NO_CALL",
    "Builtin",
    "Guess",
    "Model",
    "Ties",
    "check_options",
    "load",
    "options",
    "train",
]


@dataclass(frozen=True)
class Builtin:
    """What is known of a classifier without importing it. `source` is "module:class" in this package."""

    source: str
    category: str
    description: str
    says_novel: bool = False
    threshold: float | None = None
    version: str = "0.1.0"  # the release that last changed its calls: a name on a board has one version


BUILTINS = {
    "novelty": Builtin(
        "novelty.classifier:Novelty",
        "probabilistic",
        "Aligns the nearest references, and learns from the reference itself when a taxon is new.",
        says_novel=True,
        version="0.3.0",
    ),
    "kmer-top-hit": Builtin(
        "top_hit:TopHit", "similarity", "The lineage of the reference with the most similar set of 8-mers."
    ),
    "naive-bayes": Builtin(
        "naive_bayes:NaiveBayes", "composition", "Multinomial naive Bayes on 8-mer counts."
    ),
    "random-forest": Builtin("random_forest:RandomForest", "composition", "Random forests on 8-mer counts."),
    "majority": Builtin(
        "majority:Majority", "baseline", "The commonest lineage, whatever the query: a floor."
    ),
}


def train(
    name: str,
    sequences: "Sequence[str] | Packed",
    lineages: np.ndarray,
    *,
    alphabet: str = "nt",
    threads: int = 1,
    ranks: Sequence[str] = (),
    **options: Any,
) -> Model:
    """Train a classifier on upper-case, ungapped sequences. Packed ones are overwritten.

    `lineages` is references x ranks, top rank first. It holds taxon ids that are unique over all ranks,
    and -1 below a lineage's last name. `ranks` names its columns; without it, the last is species.
    """
    from taxbench.sequences.kmers import Packed, pack

    check_options(name, options)
    packed = sequences if isinstance(sequences, Packed) else pack(sequences, alphabet)
    lineages, lengths = np.asarray(lineages, np.int32), packed.lengths()
    if len(lengths) != len(lineages):
        raise ValueError(f"{len(lengths)} sequences, but {len(lineages)} lineages")
    usable = np.flatnonzero((lengths > 0) & (lineages[:, 0] >= 0))
    if not len(usable):
        raise TaxbenchError(f"{name} cannot be trained: no reference has both a sequence and a name.")
    trained = _model_class(name)(alphabet, threads, ranks)
    trained.fit(packed.keep(usable), lineages[usable], **options)
    return trained


def load(name: str, folder: Path | str, *, threads: int = 1) -> Model:
    """Read a model that `Model.save` wrote."""
    return _model_class(name).load(Path(folder), threads)


def options(name: str) -> dict[str, Any]:
    """A classifier's options, with their defaults."""
    parameters = inspect.signature(_model_class(name).fit).parameters.values()
    return {each.name: each.default for each in parameters if each.kind is each.KEYWORD_ONLY}


def check_options(name: str, given: dict[str, Any]) -> None:
    """Refuse an unknown classifier, an option that it lacks, or a value of the wrong kind."""
    known = options(name)
    for option, value in given.items():
        if option not in known:
            raise TaxbenchError(
                f'{name} has no option "{option}". Its options: {", ".join(known) or "none"}.'
            )
        default, least = known[option], 0 if option == "seed" else 1
        if option == "novel_share":
            valid = value in (None, AUTO) or isinstance(value, int | float) and 0 <= value <= 1
            wanted = f"{AUTO}, or a number from 0 to 1, such as 0.2"
        elif isinstance(default, bool):
            valid, wanted = value in (True, False), "true or false"
        elif isinstance(default, float):
            valid, wanted = isinstance(value, int | float) and 0 < value < np.inf, "a number above 0"
        else:
            valid = value is default or isinstance(value, int) and least <= value < 2**31
            wanted = f"a whole number from {least} up"
        if not valid:
            raise TaxbenchError(f'The option {option} of {name} must be {wanted}, not "{value}".')


def _model_class(name: str) -> type[Model]:
    if name not in BUILTINS:
        raise TaxbenchError(f'There is no built-in classifier "{name}". Choose from: {", ".join(BUILTINS)}.')
    module, model = BUILTINS[name].source.split(":")
    return getattr(import_module(f"{__name__}.{module}"), model)
