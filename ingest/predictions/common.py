"""What every prediction reader takes and gives."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from taxbench.common.errors import InputError
from taxbench.ingest.settings import ReadSettings, Scale
from taxbench.ingest.tables import WHOLE, parse_numbers
from taxbench.ingest.text.source import Source
from taxbench.taxonomy.ranks import parse_ranks
from taxbench.taxonomy.taxa import Taxonomy, build_taxonomy, lowest_taxon

SCORES = ("confidence", "identity", "consensus")
ROUNDING_NOISE = 1e-3


@dataclass
class Context:
    """What a reader may know beside its file. `taxonomy` is the benchmark's, if there is one."""

    options: ReadSettings
    taxonomy: Taxonomy | None = None
    checksums: list[str] = field(default_factory=list)  # of the other files that the calls depend on
    notes: list[str] = field(default_factory=list)  # about those files
    exported: bool = False  # taxbench exported these calls, so their names and scores are final

    @property
    def ranks(self) -> list[str]:
        """The ranks that the user gave, if any."""
        return parse_ranks(self.options.ranks)

    @cached_property
    def reference(self) -> Taxonomy | None:
        """The taxonomy of `--reference-taxonomy`."""
        if (file := self.options.reference_taxonomy) is None:
            return None
        # Most runs have no such file, and its readers import Biopython.
        from taxbench.ingest.references import read_library
        from taxbench.ingest.references.library import checksum

        library = read_library(file, ranks=self.ranks)
        self.notes += library.notes
        self.checksums.append(checksum(library.records[["id"]], library.names))
        return taxonomy_of(library.records["id"], library.names)

    @property
    def guide(self) -> Taxonomy | None:
        """The taxonomy that tells the rank of a name."""
        return self.taxonomy or self.reference


@dataclass
class RawCalls:
    """The common table, with text as the tool wrote it: one row per query and rank.

    The columns are `line`, `query_id`, `rank` and `taxon`, and optionally `novel` (boolean) and the `SCORES`.
    A query that the tool lists without an answer has a row with no taxon.
    """

    table: pd.DataFrame
    scale: Scale | None = None  # of the confidences, where the format fixes it
    cut: bool = False  # the tool has already removed the calls under its threshold
    notes: list[str] = field(default_factory=list)
    several_lines: bool = False  # one query's rows may come from different lines
    final_ranks: bool = False  # `--ranks` can pick among these ranks, but not rename them
    # A large file is read in parts. These steps change the calls in place, once the parts are joined.
    whole_file: list[Callable[["RawCalls"], None]] = field(default_factory=list)


Reader = Callable[[Source, Context], RawCalls]


def taxonomy_of(ids: pd.Series | pd.Index, names: pd.DataFrame) -> Taxonomy:
    """The taxonomy of references with these IDs and tidy names."""
    taxonomy, lineages = build_taxonomy(names)
    return replace(taxonomy, references=pd.Series(lowest_taxon(lineages), index=pd.Index(ids)))


def categorical(values: pd.Series) -> pd.Categorical:
    """Categories in order of appearance, which spares sorting them."""
    codes, distinct = pd.factorize(values)
    return pd.Categorical.from_codes(codes, pd.Index(distinct, dtype="str"), validate=False)


def probabilities(text: pd.Series, lines: np.ndarray, source: Source) -> np.ndarray:
    """Numbers that must be there, and from 0 to 1."""
    values = parse_numbers(text, lines, source, "probability")
    if (bad := ~((values >= 0) & (values <= 1 + ROUNDING_NOISE))).any():
        cause = f'the probability "{text.iloc[bad.argmax()]}" is not a number from 0 to 1.'
        raise source.error(lines[bad.argmax()], cause, WHOLE)
    return values


def refuse_repeats(source_name: str, lines: np.ndarray, keys: np.ndarray, ids: pd.Series, rule: str) -> None:
    """Refuse the first row whose key an earlier row has."""
    if not pd.Index(keys).has_duplicates:
        return
    order = np.argsort(lines, kind="stable")
    again = order[pd.Index(keys[order]).duplicated().argmax()]
    first = lines[keys == keys[again]].min()
    place = f"also appears on line {first}" if first != lines[again] else "has two calls at one rank"
    raise InputError(source_name, lines[again], f'query "{ids.iloc[again]}" {place}.', rule)


def refuse_scattered(source: Source, lines: np.ndarray, query: np.ndarray, ids: pd.Series) -> None:
    """Refuse a query whose rows do not stand together: the sign of one that was classified twice."""
    starts = np.flatnonzero(np.diff(query, prepend=-1))
    rule = "A query's rows must stand together. Remove the repeat, or sort the file: sort -s -k1,1"
    refuse_repeats(source.name, lines[starts], query[starts], ids.iloc[starts], rule)
