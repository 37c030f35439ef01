"""The species that a read cannot tell apart."""

import numpy as np

from taxbench.classifiers.builtin.model import NO_CALL, Ties
from taxbench.classifiers.builtin.novelty.references import Matches, References
from taxbench.sequences.kmers import Packed

ROUNDING = 1e-6


def find_ties(references: References, queries: Packed, matches: Matches, taxa: np.ndarray) -> Ties:
    """The other taxa of the last rank that fit at least as well as the one that is called.

    For a read that is novel at just that rank, those that fit best, if there are several.
    """
    called = taxa[:, -1]
    placed = (taxa[:, :-1] >= 0).all(axis=1) & (called != NO_CALL) & ~matches.by_chance()
    species = _tied(references, matches.reference, matches.similarity, called)
    some = species.max(axis=1, keepdims=True)
    several = ((species >= 0) & (species != some)).any(axis=1)
    rows = np.flatnonzero(placed & several)
    # The quotas of the first search keep most of a large group out of its candidates.
    wider = _tied(references, *references.one_of_each(queries.take(rows)), called[rows])
    ties = {}
    for row, first, more in zip(rows.tolist(), species[rows].tolist(), wider.tolist(), strict=True):
        others = sorted({*first, *more} - {NO_CALL, called[row]})
        ties[row] = others if NO_CALL in more else [*others, NO_CALL]
    return ties


def _tied(
    references: References, found: np.ndarray, similarity: np.ndarray, called: np.ndarray
) -> np.ndarray:
    """Each candidate's taxon, or NO_CALL if it fits worse than the called one, or else than the best."""
    species = np.where(found >= 0, references.lineages[found, -1], NO_CALL)
    is_called = species == called[:, None]
    mark = np.where(is_called.any(axis=1), (similarity * is_called).max(axis=1), similarity.max(axis=1))
    return np.where(similarity >= mark[:, None] - ROUNDING, species, NO_CALL)
