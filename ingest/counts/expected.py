"""What a mock community should hold, with each taxon's names at the reference's ranks."""

import io
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import pandas as pd

from taxbench.common.errors import InputError
from taxbench.common.labels import column_key
from taxbench.ingest.counts.compositions import biom_composition, read_composition
from taxbench.ingest.counts.delimited import TOTALS
from taxbench.ingest.counts.opening import open_features
from taxbench.ingest.references.checklist import BINOMIAL, QUALIFIERS
from taxbench.ingest.references.library import Library, Request
from taxbench.ingest.references.lineages import parse_lineages
from taxbench.ingest.text.source import Source, TableLike, name_of
from taxbench.taxonomy.labels import split_label
from taxbench.taxonomy.names import column_keys, tidy_names
from taxbench.taxonomy.ranks import match_ranks
from taxbench.taxonomy.spelling import name_key, shown_name


@dataclass
class Expected:
    """`entries` has `sample`, `taxon` as written, `line` and `share`, and `names` has the same rows.

    A share is on any scale, and NaN if only presence is known. A bare name has no names above it.
    """

    file: str
    entries: pd.DataFrame
    names: pd.DataFrame


class KnownNames:
    """The names that a reference has at each rank."""

    def __init__(self, reference: Library) -> None:
        self.keys = {rank: set(column_keys(reference.names[rank])) for rank in reference.ranks}

    def is_taxon(self, text: str) -> bool:
        """Whether a cell is a lineage or a name, and so no sample or heading."""
        return _is_lineage(text) or any(
            name_key(name) in self.keys.get(rank, ()) for rank, name in self.placed(text).items()
        )

    def placed(self, text: str) -> dict[str, str]:
        """A bare name by its rank: the lowest at which the reference has it, or else as a species."""
        for rank, keys in reversed(self.keys.items()):
            if name_key(text) in keys:
                return {rank: text}
        name = shown_name(text).replace("_", " ")
        if not (match := BINOMIAL.match(name)):
            return {"genus": name.partition(" ")[0], "species": name if " " in name else ""}
        species = name if match[2] in QUALIFIERS else match[1] + match[2]
        return {"genus": match[1].strip(), "species": species}


def read_expected(
    file: TableLike, reference: Library, share_column: str | None = None, samples: Sequence[str] = ()
) -> Expected:
    """Read the taxa of each sample from a table, a list, BIOM or a .qza. `samples` are those with counts."""
    name, known = name_of(file), KnownNames(reference)
    if isinstance(table := open_features(file), Source):
        entries = read_composition(table, known.is_taxon, share_column, samples)
    else:
        entries = biom_composition(table, name, known.is_taxon)
    totals = [taxon for taxon in entries["taxon"].unique() if column_key(taxon) in TOTALS]
    entries = entries[~entries["taxon"].isin(totals)]
    present = entries[entries["share"] != 0].reset_index(drop=True)
    if present.empty:
        raise InputError(name, None, "it expects no taxa.", "Give the taxa that each sample was made of.")
    if len(empty := entries["sample"][~entries["sample"].isin(present["sample"])]):
        cause = f'it expects nothing in the sample "{empty.iloc[0]}".'
        raise InputError(name, None, cause, "Give its taxa, or remove it.")
    names = _names(present.drop_duplicates("taxon"), known, name)
    names = names.iloc[pd.factorize(present["taxon"])[0]].reset_index(drop=True)
    if len(nameless := present[names.isna().all(axis=1)]):
        cause = f'"{nameless["taxon"].iloc[0]}" names no taxon at the ranks {", ".join(reference.ranks)}.'
        raise InputError(name, nameless["line"].iloc[0], cause, "Name it, or remove it.")
    return Expected(name, present, names)


def _is_lineage(text: str) -> bool:
    return ";" in text or "|" in text or bool(split_label(text)[0])


def _names(entries: pd.DataFrame, known: KnownNames, file: str) -> pd.DataFrame:
    ranks, whole = list(known.keys), entries["taxon"].map(_is_lineage).astype(bool)
    bare = entries["taxon"][~whole]
    parts = [pd.DataFrame(list(map(known.placed, bare)), bare.index, ranks, dtype="str")]
    if whole.any():
        parts.append(_lineages(entries[whole], ranks, file).astype("str").set_axis(entries.index[whole]))
    names = pd.concat(parts).reindex(index=entries.index, columns=ranks).astype("str")
    # Greengenes puts contested names in brackets, which cleaned editions of it have lost.
    if not any(key.startswith("[") for keys in known.keys.values() for key in keys):
        names = names.apply(lambda column: column.str.replace(r"^\[([^]]+)\]", r"\1", regex=True))
    return tidy_names(names)


def _lineages(entries: pd.DataFrame, ranks: list[str], file: str) -> pd.DataFrame:
    """By their own ranks if they tell them, and else by the reference's."""
    text = io.StringIO("\n".join(entries["taxon"]))
    text.name = file
    written = (entries["taxon"], entries["line"].to_numpy(), Source(text))
    labelled = entries["taxon"].map(lambda lineage: bool(split_label(lineage)[0])).any()
    with suppress(InputError):
        names = parse_lineages(*written, Request())
        matched = match_ranks(list(names), ranks)
        if labelled or ranks[0] in matched.values():
            return names[list(matched)].rename(columns=matched)
    return parse_lineages(*written, Request(ranks))
