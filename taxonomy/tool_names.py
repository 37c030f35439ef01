"""Taxon names that any tool can carry through its files, and that lead back to the same taxa."""

import hashlib
import re
import unicodedata

import pandas as pd

from taxbench.taxonomy.spelling import ROOTS

PLAIN = r"[A-Za-z0-9][A-Za-z0-9 _.-]*"


def tool_names(taxa: pd.DataFrame) -> pd.Series:
    """A name for each of a taxonomy's `taxa`: one word, and in the reference the only one at its rank."""
    names = taxa["name"].str.replace("[ _]+", "_", regex=True)
    tagged = tagged_names(taxa)
    names.loc[list(tagged)] = list(tagged.values())
    return names


def tagged_names(taxa: pd.DataFrame) -> dict[int, str]:
    """The names of the reference's homonyms, and of its taxa with awkward characters, by taxon id."""
    known = taxa[taxa["in_reference"]]
    awkward = ~known["name"].str.fullmatch(PLAIN) | known["key"].isin([*ROOTS, "meta"])
    chosen = known["name"][awkward | known.duplicated(["depth", "key"], keep=False)]
    if chosen.empty:
        return {}
    keys, parents = taxa["key"].tolist(), taxa["parent_id"].tolist()

    def path(taxon: int) -> str:
        return f"{path(parents[taxon])}\n{keys[taxon]}" if taxon >= 0 else ""

    return {taxon: _tagged(name, path(taxon)) for taxon, name in chosen.items()}


def _tagged(name: str, path: str) -> str:
    # The tag comes from the lineage, so that it is the same in every fold and sibling benchmark.
    letters = unicodedata.normalize("NFKD", name.replace("×", " x ")).encode("ascii", "ignore").decode()
    words = re.findall("[A-Za-z0-9]+", letters)
    # A word such as "unclassified" in front would make it no name.
    return "_".join(["t" + hashlib.sha256(path.encode()).hexdigest()[:8], *words])
