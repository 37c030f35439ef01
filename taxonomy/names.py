"""Columns of names, made tidy: one spelling for each name, no fillers, and species as binomials."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache

import numpy as np
import pandas as pd

from taxbench.taxonomy.labels import WORDS
from taxbench.taxonomy.signs import sign
from taxbench.taxonomy.spelling import name_key, shown_name, stored_key

EPITHET = re.compile(
    r"[^\W\d_]+(?:-[^\W\d_]+)*(?: (?:subsp|ssp|var|f)\. .*)?|(?:[x×] |(?:sp|cf|aff|nr)\.).*|×.*"
)
TAXID = re.compile(r"(?<=[^_])_[0-9]+$")
SAMPLE = 300
# What stands where a species should: the source of a sample, a kind of organism, or a list of candidates.
SOURCES = (
    "gut|rumen|human|mouse|soil|marine|sediment|[a-z]*water|sludge|compost|clone|culture|enrichment|synthetic"
    "|[a-z]*symbiont|[a-z]*bacterium|archaeon|eukaryote"
)
NO_SPECIES = (
    rf"(?:[a-z-]+[ _])*(?:{SOURCES})(?:[ _][a-z-]+)*|[A-Z][a-z]+[ _](?:bacterium|archaeon)"
    r"|(?:uncultured|unidentified)[ _][a-z-]+"
    r"|[a-z-]+(?: ?[/|,] ?[a-z-]+)+"
    r"|[A-Z][a-z]+[ _][a-z-]+(?:(?: ?[/|,] ?| or )[A-Z][a-z]*\.?[ _][a-z-]+)+"
)

Spellings = dict[str, list[str]]


def tidy_column(names: pd.Series, merged: Spellings | None = None) -> pd.Categorical:
    """One category per name, in its first spelling, with no name missing.

    `merged` gains the spellings that differ from the first one in their letters, such as in case.
    """
    codes, distinct = pd.factorize(names)
    written = np.array(distinct, object)
    keys = np.array(list(map(name_key, written)), object)
    keys[keys == ""] = None
    recode, _ = pd.factorize(keys)
    is_first = recode > np.maximum.accumulate(np.append(-1, recode))[:-1]
    shown = list(map(shown_name, written[is_first]))
    if merged is not None:
        for index in np.flatnonzero(~is_first & (recode >= 0)):
            if _words(other := shown_name(written[index])) != _words(kept := shown[recode[index]]):
                merged.setdefault(kept, []).append(other)
    codes = np.append(recode, -1).astype(np.int32)[codes]
    return pd.Categorical.from_codes(codes, pd.Index(shown, dtype="str"), validate=False)


def tidy_names(names: pd.DataFrame, merged: Spellings | None = None) -> pd.DataFrame:
    """Tidy a table that has a column per rank: drop taxids and fillers, and join epithets to their genus."""
    tidy = pd.DataFrame({rank: tidy_column(names[rank], merged) for rank in names}, index=names.index)
    if _have_taxids(name for rank in tidy for name in tidy[rank].cat.categories[:SAMPLE].tolist()):
        for rank in tidy:
            tidy[rank] = _rewritten(tidy[rank], lambda name: TAXID.sub("", name))
    if "genus" in tidy and tidy["genus"].cat.categories.str.endswith(")").any():
        tidy["genus"] = _rewritten(
            tidy["genus"], lambda name: re.sub(r"(?<=[a-z])[ _]\(", "(", name, count=1)
        )
    if "species" in tidy:
        tidy["species"] = _without(tidy["species"], _fillers(tidy))
    if "genus" in tidy and "species" in tidy:
        tidy["species"] = _with_genus(tidy["species"], tidy["genus"])
        tidy["species"] = _without(tidy["species"], _bare_sp(tidy["species"], tidy["genus"]))
    return tidy


def column_keys(names: pd.Series) -> list[str]:
    """The key of each category of a tidy column."""
    return list(map(stored_key, names.cat.categories.tolist()))


def _words(name: str) -> list[str]:
    return name.replace("_", " ").split()


def _have_taxids(names: Iterable[str]) -> bool:
    """Whether distinct names end in taxids, as in `Vitis_3603`, and are not numbered, as `genus_12` is."""
    named = {name for name in names if not name.startswith("undef")}
    parts = [name.rpartition("_") for name in named if TAXID.search(name)]
    stems = {stem for stem, _, _ in parts if len(stem) > 3 and not re.fullmatch(WORDS, stem.lower())}
    return len(stems) >= max(2, 0.7 * len(named)) and any(len(taxid) > 3 for _, _, taxid in parts)


def _rewritten(names: pd.Series, rewrite: Callable[[str], str]) -> pd.Categorical:
    written = pd.Series([rewrite(name) for name in names.cat.categories.tolist()], dtype="str")
    return tidy_column(written).take(names.cat.codes.to_numpy(), allow_fill=True)


def _rows(names: pd.Series, chosen: Iterable[bool]) -> np.ndarray:
    """Whether each row has one of the chosen categories."""
    return np.array([*chosen, False])[names.cat.codes]


def _without(names: pd.Series, rows: np.ndarray) -> pd.Series:
    return names.mask(rows).cat.remove_unused_categories() if rows.any() else names


def _fillers(tidy: pd.DataFrame) -> np.ndarray:
    """The rows whose species is a filler, or only repeats a higher name, as `uncultured Blautia` does."""
    species, written = tidy["species"], tidy["species"].cat.categories
    fillers = _rows(species, written.str.fullmatch(NO_SPECIES))
    rows = _rows(species, written.str.fullmatch("(?:uncultured[ _])?[A-Z][a-z]+"))
    if rows.any():
        text = species[rows].astype("str")
        taxa = text.str.replace("^uncultured[ _]", "", regex=True)
        above = tidy.loc[rows].drop(columns="species").astype("str")
        copied = above.eq(taxa, axis=0).any(axis=1)
        is_higher = taxa.isin([name for name in taxa.unique() if sign(name)])
        fillers[rows] = np.where(text == taxa, copied & is_higher, copied | is_higher)
    return fillers


def _bare_sp(species: pd.Series, genus: pd.Series) -> np.ndarray:
    """The rows with `Genus sp.` for a genus of several words, such as PR2's `Ciliophora_XX_sp.:plas`."""
    genera = {key.partition(":")[0] for key in column_keys(genus) if " " in key}
    keys = [key.partition(":")[0] for key in column_keys(species)] if genera else []
    bare = [key.rstrip(".").removesuffix(" sp") in genera and key not in genera for key in keys]
    return _rows(species, bare) if bare else np.zeros(len(species), bool)


@lru_cache(maxsize=1 << 17)
def _is_epithet(name: str) -> bool:
    return bool(EPITHET.fullmatch(stored_key(name)))


def _with_genus(species: pd.Series, genus: pd.Series) -> pd.Series | pd.Categorical:
    bare = _rows(species, map(_is_epithet, species.cat.categories.tolist())) & genus.notna()
    if not bare.any():
        return species
    text = species.astype("str")
    return tidy_column(text.mask(bare, genus.astype("str") + " " + text))
