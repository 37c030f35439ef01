"""Names as the taxonomy tables that QIIME 2 and phyloseq read, less their column of IDs."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from taxbench.taxonomy.ranks import MAIN


def phyloseq_table(names: pd.DataFrame) -> pd.DataFrame:
    return names.rename(columns=str.capitalize)


def qiime2_table(names: pd.DataFrame, confidence: np.ndarray | None) -> pd.DataFrame:
    """Each row's lineage as one text, with any `confidence` of its last name."""
    lineage = names.groupby(list(names), dropna=False, observed=True, sort=False).ngroup().to_numpy()
    distinct = names.iloc[np.unique(lineage, return_index=True)[1]].astype("str")
    prefixes = [f"{rank[0] if rank in MAIN else rank}__" for rank in names]
    texts = [_lineage(prefixes, row) for row in distinct.fillna("").to_numpy().tolist()]
    table = pd.DataFrame({"Taxon": pd.array(texts, dtype="str").take(lineage)})
    return table if confidence is None else table.assign(Confidence=confidence)


def _lineage(prefixes: Sequence[str], names: list[str]) -> str:
    while names and not names[-1]:
        names.pop()
    parts = (prefix + name.replace(";", ",") for prefix, name in zip(prefixes, names, strict=False))
    return "; ".join(parts) or "Unassigned"
