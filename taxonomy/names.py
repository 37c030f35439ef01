"""When two taxon names are the same, and what counts as no name."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
import pandas as pd

PREFIX = re.compile(r"^(?:(?:sk|[dkpcofgst])(?:__|:)|D_\d+__)?(?:sub(?:__|:))?\s*", re.IGNORECASE)
NO_NAME = re.compile(
    r"|na|#?n/a|nan|none|null|[-?]|unknown|unassigned"
    r"|unclassified(?: .*)?|.* unclassified|unidentified \d+"
    # Followed by a taxon, as in `uncultured Protoventuria`, these two words are part of a name.
    r"|(?:unidentified|uncultured)(?: (?:.* )?(?:\w*bacterium|archaeon|fungus|\w*karyote|\w*organism|sp\.?))?"
    r"|(?:.* )?incertae sedis|(?:\S+ )?spp?\.?"
)
EPITHET = re.compile(
    r"[^\W\d_]+(?:-[^\W\d_]+)*(?: (?:subsp|ssp|var|f)\. .*)?|(?:[x×] |(?:sp|cf|aff|nr)\.).*|×.*"
)
TAXID = re.compile(r"(?<=[^_])_[0-9]+$")
RANK_WORD = re.compile(
    r"(?:super|sub)?(?:domain|kingdom|phylum|class|order|family|tribe|genus|species)", re.I
)
SAMPLE = 300


@lru_cache(maxsize=1 << 17)
def shown_name(text: str) -> str:
    """The name as written, without its rank prefix and outer blanks."""
    return PREFIX.sub("", " ".join(unicodedata.normalize("NFC", text).split()))


@lru_cache(maxsize=1 << 17)
def name_key(text: str) -> str:
    """What a name is compared by. Empty when the text is no name."""
    key = " ".join(unicodedata.normalize("NFKC", shown_name(text)).casefold().replace("_", " ").split())
    return "" if NO_NAME.fullmatch(key) else key


def tidy_column(names: pd.Series) -> pd.Categorical:
    """One category per name, in its first spelling, with no name missing."""
    codes, written = pd.factorize(names)
    first: dict[str, tuple[int, str]] = {"": (-1, "")}
    recode = [first.setdefault(name_key(text), (len(first) - 1, text))[0] for text in written.tolist()]
    shown = [shown_name(text) for code, text in first.values() if code >= 0]
    return pd.Categorical.from_codes(np.array([*recode, -1])[codes], pd.Index(shown, dtype="str"))


def tidy_names(names: pd.DataFrame) -> pd.DataFrame:
    """Tidy a table that has a column per rank: drop taxid suffixes, and join bare epithets to their genus."""
    tidy = pd.DataFrame({rank: tidy_column(names[rank]) for rank in names}, index=names.index)
    if have_taxids(name for rank in tidy for name in tidy[rank].cat.categories[:SAMPLE].tolist()):
        tidy = pd.DataFrame({rank: _without_taxids(tidy[rank]) for rank in tidy}, index=tidy.index)
    if "genus" in tidy and "species" in tidy:
        tidy["species"] = _with_genus(tidy["species"], tidy["genus"])
        tidy["species"] = _without_bare_sp(tidy["species"], tidy["genus"])
    return tidy


def column_keys(names: pd.Series) -> list[str]:
    """The key of each category of a tidy column."""
    return [name_key(name) for name in names.cat.categories.tolist()]


def have_taxids(names: Iterable[str]) -> bool:
    """Whether distinct names end in taxids, as in `Vitis_3603`, and are not numbered, as `genus_12` is."""
    named = {name for name in names if name_key(name) and not name.startswith("undef")}
    parts = [name.rpartition("_") for name in named if TAXID.search(name)]
    stems = {stem for stem, _, _ in parts if len(stem) > 3 and not RANK_WORD.fullmatch(stem)}
    return len(stems) >= max(2, 0.7 * len(named)) and any(len(taxid) > 3 for _, _, taxid in parts)


def _without_taxids(names: pd.Series) -> pd.Categorical:
    plain = tidy_column(
        pd.Series([TAXID.sub("", name) for name in names.cat.categories.tolist()], dtype="str")
    )
    return plain.take(names.cat.codes.to_numpy(), allow_fill=True)


def _without_bare_sp(species: pd.Series, genus: pd.Series) -> pd.Series | pd.Categorical:
    """`Genus sp.` is no name when the genus has several words too, as PR2's `Ciliophora_XX_sp.` has."""
    genera = {key for key in column_keys(genus) if " " in key}
    bare = (
        [key.rstrip(".").removesuffix(" sp") in genera and key not in genera for key in column_keys(species)]
        if genera
        else []
    )
    return species.cat.set_categories(species.cat.categories[~np.array(bare)]) if any(bare) else species


def _with_genus(species: pd.Series, genus: pd.Series) -> pd.Series | pd.Categorical:
    is_epithet = np.array([*(bool(EPITHET.fullmatch(key)) for key in column_keys(species)), False])
    bare = is_epithet[species.cat.codes] & genus.notna()
    if not bare.any():
        return species
    text = species.astype("str")
    return tidy_column(text.mask(bare, genus.astype("str") + " " + text))
