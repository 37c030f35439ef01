"""The reads' true names in the library's taxonomy, for pairs whose sides were named in different years.

Only the two sides' names and sequences are used, never a classifier's calls.
"""

import pandas as pd

from taxbench.benchmarks.prepare.region import find_region

SAME, SHORTEST = 0.99, 150  # an identity, over at least so many letters
ENDING = r"(?:us|um|is|a|e|ii|i)$"  # An epithet follows the gender of its genus.


def spelled(names: pd.DataFrame) -> pd.DataFrame:
    return names.apply(lambda rank: rank.astype("str").str.lower().str.replace("_", " "))


def reconciled(truth: pd.DataFrame, reads: pd.Series, names: pd.DataFrame, references: pd.Series):
    """`truth` and the library's `names` have the same two ranks, lowest last.

    1. A species that the library lacks is one of its species, if they share an epithet and a sequence.
    2. A taxon that the library has takes the library's parent, if it has only one.
    3. A parent that the library lacks takes the name that 1 and 2 gave all its children that they renamed.
    """
    parent, last = truth.columns
    found = truth.copy()
    if last == "species":
        found[last] = truth[last].replace(_synonyms(truth[last], reads, names[last], references))
    found[parent] = found[last].map(_only(names[parent], names[last])).fillna(truth[parent])
    renamed = (found[parent] != truth[parent]) & ~truth[parent].isin(names[parent])
    found[parent] = found[parent].replace(_only(found[parent][renamed], truth[parent][renamed]))
    return found.where(truth.notna())


def _only(values: pd.Series, keys: pd.Series) -> dict[str, str]:
    groups = values.groupby(keys)
    return groups.first()[groups.nunique() == 1].to_dict()


def _synonyms(
    truth: pd.Series, reads: pd.Series, species: pd.Series, references: pd.Series
) -> dict[str, str]:
    def table(names: pd.Series, sequences: pd.Series) -> pd.DataFrame:
        epithet = names.str.extract(r"^\S+ ([a-z-]{4,})$")[0].str.replace(ENDING, "", regex=True)
        long = sequences.where(sequences.str.len() >= SHORTEST)
        return pd.DataFrame({"name": names, "epithet": epithet, "sequence": long}).dropna()

    pairs = table(truth[~truth.isin(species)], reads).merge(table(species, references), on="epithet")
    found = (
        find_region(*sorted(two, key=len))
        for two in zip(pairs["sequence_x"], pairs["sequence_y"], strict=True)
    )
    same = pairs.loc[[each is not None and each.identity >= SAME for each in found]]
    return _only(same["name_y"], same["name_x"])
