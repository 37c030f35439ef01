"""The `idtaxa` recipe against the study's published COI calls.

    python perf/idtaxa_agreement.py REFERENCE QUERIES PUBLISHED CALLS

The first two are FASTA files with the study's IDs and lineages, and PUBLISHED is its idtaxa_test_nt_40.tsv.
The recipe's calls for a sample of the queries are kept in CALLS. If that exists it is compared as it is, so
it can also be another of the study's runs.
"""

import sys
from pathlib import Path

import pandas as pd

from taxbench.classifiers.outside import run_recipe
from taxbench.ingest.predictions import read_predictions
from taxbench.ingest.predictions.convert import long_table
from taxbench.ingest.predictions.options import ReadOptions
from taxbench.ingest.references import read_library

RANKS = "class,order,family,subfamily,tribe,genus,species"
SAMPLE, THRESHOLD = 1000, 0.6


def calls(file: str, ids: pd.Series) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The names and confidences of some queries, with a column per rank."""
    found = read_predictions(file, options=ReadOptions(ranks=RANKS))
    names = plain(found.names).set_axis(found.ids)
    confidence = pd.DataFrame(found.scores["confidence"], found.ids, names.columns)
    return names.reindex(ids).fillna(""), confidence.reindex(ids).fillna(0)


def plain(names: pd.DataFrame) -> pd.DataFrame:
    return names.astype("str").replace("_", " ", regex=True).fillna("")


def main(reference: str, queries: str, published: str, kept: str) -> None:
    library = read_library(reference, ranks=RANKS)
    reads = read_library(queries, ranks=RANKS).records.sample(SAMPLE, random_state=1)
    if not Path(kept).exists():
        long_table(run_recipe("idtaxa", library, reads)).to_csv(kept, sep="\t", index=False)
    (ours, our_confidence), (theirs, their_confidence) = (calls(f, reads["id"]) for f in (kept, published))
    named, in_reference = theirs != "", theirs.isin(plain(library.names).to_dict("list"))
    sure, same = their_confidence >= THRESHOLD, ours == theirs
    same_answer = (sure == (our_confidence >= THRESHOLD)) & (same | ~sure)
    groups = {
        "All queries": pd.DataFrame(True, named.index, named.columns),
        "The published taxon is in the reference": named & in_reference,
        "The published species is in the reference": named.mul(in_reference["species"], axis=0),
    }
    for title, chosen in groups.items():
        table = {
            "queries": chosen.sum(),
            "same best guess, %": 100 * (same & chosen & named).sum() / (chosen & named).sum(),
            "same answer, %": 100 * (same_answer & chosen).sum() / chosen.sum(),
            "confidence differs by": (our_confidence - their_confidence).abs()[chosen].mean(),
        }
        print(title, pd.DataFrame(table).round(3).to_string(), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
