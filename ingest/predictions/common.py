"""What every prediction reader takes and gives."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import pandas as pd

from taxbench.ingest.predictions.options import ReadOptions, Scale
from taxbench.ingest.text.source import Source
from taxbench.taxonomy.ranks import parse_ranks
from taxbench.taxonomy.taxa import Taxonomy, build_taxonomy, lowest_taxon

SCORES = ("confidence", "identity", "consensus")


@dataclass
class Context:
    """What a reader may know beside its file. `taxonomy` is the benchmark's, if there is one."""

    options: ReadOptions
    taxonomy: Taxonomy | None = None
    checksums: list[str] = field(default_factory=list)  # of the other files that the calls depend on
    notes: list[str] = field(default_factory=list)  # about those files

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


Reader = Callable[[Source, Context], RawCalls]


def taxonomy_of(ids: pd.Series | pd.Index, names: pd.DataFrame) -> Taxonomy:
    """The taxonomy of references with these IDs and tidy names."""
    taxonomy, lineages = build_taxonomy(names)
    return replace(taxonomy, references=pd.Series(lowest_taxon(lineages), index=pd.Index(ids)))


def categorical(values: pd.Series) -> pd.Categorical:
    """Categories in order of appearance, which spares sorting them."""
    codes, distinct = pd.factorize(values)
    return pd.Categorical.from_codes(codes, pd.Index(distinct, dtype="str"), validate=False)
