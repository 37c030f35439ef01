"""The lineages of the subjects of search hits."""

import numpy as np
import pandas as pd

from taxbench.ingest.predictions.common import Context, taxonomy_of
from taxbench.ingest.text.ids import find_ids
from taxbench.ingest.text.source import Source, name_of
from taxbench.taxonomy.taxa import Taxonomy

# With -parse_seqids, BLAST writes `gb|KY105930.1|` for `KY105930.1`.
WRAPPED = r"^(?:gi\|[0-9]+\|)?(?:lcl|gb|emb|dbj|ref)\|([^|]+).*"


def subject_taxa(
    subjects: pd.Categorical, lines: np.ndarray, source: Source, context: Context
) -> tuple[Taxonomy, np.ndarray]:
    """A taxonomy, and the lowest taxon in it of each distinct subject."""
    written = subjects.categories
    found = np.full(len(written), -1)
    if taxonomy := context.reference or context.taxonomy:
        found = find_ids(written, taxonomy.references.index)
        if (unknown := found < 0).any():
            accessions = written[unknown].str.replace(WRAPPED, r"\1", regex=True)
            found[unknown] = find_ids(accessions, taxonomy.references.index)
        if (found >= 0).all():
            return taxonomy, taxonomy.references.to_numpy()[found]
    from taxbench.ingest.references import names_in_headers

    lines = lines[~pd.Index(subjects.codes).duplicated()]
    names = None if context.reference else names_in_headers(pd.Series(written), lines, source, context.ranks)
    if names is None:
        given = context.options.reference_taxonomy
        where = "the benchmark's reference" if given is None else name_of(given)
        fault = f"is not in {where}" if taxonomy else "has no lineage"
        cause = f'the subject "{written[found.argmin()]}" {fault}.'
        advice = "Give the lineages of the database that was searched with --reference-taxonomy."
        raise source.error(lines[found.argmin()], cause, advice)
    taxonomy = taxonomy_of(written, names)
    return taxonomy, taxonomy.references.to_numpy()
