"""A list of the species of an area: one name a line, or a table with a column of them."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from taxbench.common.errors import InputError
from taxbench.ingest.references.library import Library
from taxbench.ingest.tables import Table, find_header, headerless_table
from taxbench.ingest.text.source import Source, TableLike
from taxbench.taxonomy.names import column_keys
from taxbench.taxonomy.spelling import name_key, shown_name

COLUMNS = (
    "species", "species_name", "scientific_name", "scientificname", "canonicalname", "latin_name", "binomial",
    "taxon", "taxon_name", "name",
)  # fmt: skip
# The genus and the epithet, without a subgenus between them, or authors and varieties after them.
BINOMIAL = re.compile(r"((?:[x×] )?\S+ )(?:\(\S+\) )?((?:[x×] )?[^\s.]+)(?: |$)")
QUALIFIERS = ("sp", "spp", "cf", "aff", "nr")


@dataclass
class Checklist:
    file: str
    species: dict[str, str]  # as written, by binomial

    @property
    def name(self) -> str:
        return Path(self.file).name

    def marks(self, library: Library) -> np.ndarray:
        """Whether each record's species is listed."""
        listed = np.array([*(key in self.species for key in _binomials(library)), False])
        marks = listed[library.names["species"].cat.codes]
        if not marks.any():
            cause = f'the library has none of its species, such as "{next(iter(self.species.values()))}".'
            raise InputError(self.file, None, cause, "Give one species a line, as genus and epithet.")
        return marks

    def missing(self, library: Library) -> list[str]:
        """The listed species that the library lacks."""
        present = set(_binomials(library))
        return [name for key, name in self.species.items() if key not in present]


def read_checklist(file: TableLike) -> Checklist:
    names = _names(source := Source(file)).tolist()
    species = {_binomial(key): shown_name(name) for name in names if " " in (key := name_key(name))}
    if not species:
        raise source.error(
            None, "it lists no species.", "Give one a line, or a table with a column `species`."
        )
    return Checklist(source.name, species)


def _names(source: Source) -> pd.Series:
    if header := find_header(source, lambda keys: not set(keys).isdisjoint(COLUMNS)):
        table = Table(source, header)
        names = table.rows.column(table.position(*COLUMNS))
        if (genus := table.find("genus")) is not None:
            names = names.where(names.str.contains("^$|[ _]"), table.rows.column(genus) + " " + names)
        return names
    table = headerless_table(source)
    columns = (table.rows.column(i) for i in range(table.rows.widths.max()))
    names = max(columns, key=lambda column: column.str.match(r"\pL+[ _\xa0]+\pL").sum())
    return names[~names.str.startswith("#")]


def _binomial(key: str) -> str:
    match = BINOMIAL.match(re.sub(" ?× ?", " x ", key).strip())
    return match[1] + match[2] if match and match[2] not in QUALIFIERS else key


def _binomials(library: Library) -> list[str]:
    if "species" not in library.ranks:
        cause = f"a checklist needs the rank species, and the library has {', '.join(library.ranks)}."
        raise InputError(library.file, None, cause, "Leave out --checklist.")
    return [_binomial(key) for key in column_keys(library.names["species"])]
