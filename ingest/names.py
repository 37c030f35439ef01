"""When two taxon names are the same, and what counts as no name."""

import re
import unicodedata
from functools import lru_cache

import numpy as np
import pandas as pd

PREFIX = re.compile(r"^(?:(?:sk|[dkpcofgst])(?:__|:)|D_\d+__)\s*", re.IGNORECASE)
NO_NAME = re.compile(
    r"|na|#?n/a|nan|none|null|[-?]|unknown|unassigned"
    r"|(?:unidentified|unclassified|uncultured)(?: .*)?|.* unclassified"
    r"|(?:.* )?incertae sedis|(?:\S+ )?spp?\.?"
)
EPITHET = re.compile(
    r"[^\W\d_]+(?:-[^\W\d_]+)*(?: (?:subsp|ssp|var|f)\. .*)?|(?:[x×] |(?:sp|cf|aff|nr)\.).*|×.*"
)


@lru_cache(maxsize=1 << 18)
def shown_name(text: str) -> str:
    """The name as written, without its rank prefix and outer blanks."""
    return PREFIX.sub("", " ".join(unicodedata.normalize("NFC", text).split()))


@lru_cache(maxsize=1 << 18)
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
    """Tidy a table that has a column per rank, and join bare epithets to their genus."""
    tidy = pd.DataFrame({rank: tidy_column(names[rank]) for rank in names}, index=names.index)
    if "genus" in tidy and "species" in tidy:
        tidy["species"] = _with_genus(tidy["species"], tidy["genus"])
    return tidy


def column_keys(names: pd.Series) -> list[str]:
    """The key of each category of a tidy column."""
    return [name_key(name) for name in names.cat.categories.tolist()]


def _with_genus(species: pd.Series, genus: pd.Series) -> pd.Series | pd.Categorical:
    is_epithet = np.array([*(bool(EPITHET.fullmatch(key)) for key in column_keys(species)), False])
    bare = is_epithet[species.cat.codes] & genus.notna()
    if not bare.any():
        return species
    text = species.astype("str")
    return tidy_column(text.mask(bare, genus.astype("str") + " " + text))
