"""The lineages of the subjects of search hits."""

import numpy as np
import pandas as pd

from taxbench.ingest.ids import find_ids
from taxbench.ingest.predictions.common import Context, taxonomy_of
from taxbench.ingest.predictions.lineages import lineage_calls, plain_items, split_lineages
from taxbench.ingest.predictions.normalise import normalise
from taxbench.ingest.source import Source
from taxbench.ingest.taxonomy import Taxonomy

# A subject can be a whole header: `ID;tax=k:Fungi,…;` or UNITE's `Name|ID|SH|reps|k__Fungi;…`.
CARRIED = r"^.*?(?:;tax=([^;]*).*|(?:^|[|\s;])([dk]__[^|]*).*)$"
ACCESSION = r"^(?:gi\|[0-9]+\|)?(?:lcl|gb|emb|dbj|ref)\|([^|]+).*"


def subject_taxa(
    subjects: pd.Categorical, lines: np.ndarray, source: Source, context: Context
) -> tuple[Taxonomy, np.ndarray]:
    """A taxonomy, and the lowest taxon in it of each distinct subject."""
    written = subjects.categories
    unknown = np.ones(len(written), bool)
    if taxonomy := context.reference or context.taxonomy:
        found = find_ids(written, taxonomy.references.index)
        if (unknown := found < 0).any():
            accessions = written[unknown].str.replace(ACCESSION, r"\1", regex=True)
            found[unknown] = find_ids(accessions, taxonomy.references.index)
        if not (unknown := found < 0).any():
            return taxonomy, taxonomy.references.to_numpy()[found]
    first_lines = lines[~pd.Index(subjects.codes).duplicated()]
    carried = np.asarray(written.str.match(CARRIED))
    if len(written) and carried.all() and not context.reference:
        taxonomy = _carried(written, first_lines, source, context)
        return taxonomy, taxonomy.references.to_numpy()
    if not len(written):
        raise source.error(source.head[0][0], "the file has no hits.", "Check the search's database.")
    index = (unknown & ~carried if (unknown & ~carried).any() else unknown).argmax()
    where = context.options.get("reference_taxonomy") or "the benchmark's reference"
    cause = f"is not in {where}" if taxonomy else "carries no lineage"
    advice = "Give the lineages of the database that was searched with --reference-taxonomy."
    raise source.error(first_lines[index], f'the subject "{written[index]}" {cause}.', advice)


def _carried(subjects: pd.Index, lines: np.ndarray, source: Source, context: Context) -> Taxonomy:
    text = pd.Series(subjects.str.replace(CARRIED, r"\1\2", regex=True))
    raw = lineage_calls(source, context, lines, pd.Series(subjects), plain_items(*split_lineages(text)))
    placed = normalise(raw, context, source.name)
    context.notes += placed.notes
    return taxonomy_of(subjects, placed.names)
