"""Reference libraries and labelled queries."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from taxbench.ingest.ids import bare_ids, find_ids, weights
from taxbench.ingest.ranks import parse_ranks
from taxbench.ingest.references.fasta import is_fasta, read_fasta
from taxbench.ingest.references.library import Library, without_repeats
from taxbench.ingest.references.table import read_lineage_table
from taxbench.ingest.source import Source
from taxbench.registry.paths import PathLike


def read_library(
    file: PathLike, taxonomy: PathLike | None = None, *, ranks: str | Sequence[str] | None = None
) -> Library:
    """Read a FASTA with its taxonomy file, or a lineage table alone."""
    source = Source(file)
    if taxonomy is None:
        if is_fasta(source):
            raise source.error(
                source.head[0][0], "the headers hold no lineage.", "Give a taxonomy file as well."
            )
        return without_repeats(read_lineage_table(source, parse_ranks(ranks)))
    lineages = without_repeats(read_lineage_table(Source(taxonomy), parse_ranks(ranks)))
    fasta, alphabet = read_fasta(source)
    headers = pd.Index(fasta["header"])
    rows = find_ids(headers, pd.Index(lineages.records["id"]))
    if (missing := rows < 0).any():
        cause = f'"{bare_ids(headers[missing])[0]}" has no row in {taxonomy}.'
        raise source.error(fasta["line"][missing].iloc[0], cause, "Add its lineage, or remove the sequence.")
    library = lineages.take(rows)
    records = library.records.assign(line=fasta["line"], weight=weights(headers), sequence=fasta["sequence"])
    return without_repeats(replace(library, file=source.name, records=records, alphabet=alphabet))
