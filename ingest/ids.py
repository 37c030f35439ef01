"""Sequence IDs, which tools pass on with more or less of the FASTA header."""

import numpy as np
import pandas as pd


def bare_ids(headers: pd.Index) -> pd.Index:
    """IDs without a description or annotations such as `;size=42`."""
    return headers.str.replace(r"^>|(\s|;\w+=).*|;$", "", regex=True)


def weights(headers: pd.Index) -> np.ndarray:
    """The abundance in `;size=`, or 1."""
    sizes = np.ones(len(headers))
    if (sized := headers.str.contains(r";size=[0-9]")).any():
        sizes[sized] = headers[sized].str.replace(r".*;size=([0-9]+).*", r"\1", regex=True).astype(float)
    return sizes


def find_ids(written: pd.Index, known: pd.Index) -> np.ndarray:
    """The position of each written ID among the known ones, or -1."""
    found = known.get_indexer(written)
    if (missing := found < 0).any():
        found[missing] = known.get_indexer(bare_ids(written[missing]))
    return found
