"""A seeded property test: a simulated library's lineages, sent back as calls, are all right."""

import random

import numpy as np
import pytest

from taxbench.ingest.predictions import read_predictions
from taxbench.ingest.references import read_library
from taxbench.taxonomy.taxa import build_taxonomy

RANKS = ["domain", "phylum", "class", "order", "family", "genus", "species"]
ENDINGS = ["ota", "ia", "ales", "aceae", "us"]


def simulate(rng):
    """Lineages that may stop early or skip the order, with homonyms, and with names written in many ways."""
    lineages = []
    for number in range(30):
        stems = [rng.choice(["Bacill", "Vibri", "Nocard"]) for _ in ENDINGS]
        names = ["Bacteria", *(stem + ending for stem, ending in zip(stems, ENDINGS, strict=True))]
        epithet = rng.choice(["alba", "nigra", "sp. AO-2009b"])
        names.append(rng.choice([epithet, f"{names[-1]} {epithet}", f"{names[-1]}_{epithet}(AB{number:06})"]))
        names[1] = rng.choice(["{}", '"{}"', "{} (phylum)"]).format(names[1])
        if number % 5 == 4:
            names[3] = ""
        if number % 7 == 6:
            names[-1] = rng.choice(["metagenome", "uncultured_bacterium", "NA"])
        lineages.append(names[: rng.randint(2, 6)] if number % 4 == 3 else names)
    return lineages


def written(label, separator, start="", end="", score=""):
    def write(names):
        items = [label(rank) + name + score for rank, name in zip(RANKS, names, strict=False) if name]
        return start + separator.join(items) + end

    return write


def plain(rank):
    return ""


def letter(mark):
    return lambda rank: rank[0] + mark


DIALECTS = {
    "qiime": written(letter("__"), "; "),
    "metaphlan": written(letter("__"), "|"),
    "capitals": written(lambda rank: rank[0].upper() + "__", ";", start="ROOT;"),
    "two letters": written(lambda rank: rank[:2] + "__", ";"),
    "words": written(lambda rank: rank + "__", ";"),
    "words and colons": written(lambda rank: rank.replace("domain", "superkingdom") + ":", ";", end=";"),
    "megan": written(lambda rank: f"[{rank[0].upper()}] ", "; ", end=";"),
    "mmseqs2": written(letter("_"), ";", start="-_cellular organisms;"),
    "sintax": written(letter(":"), ","),
    "amptk": written(letter(":"), ",", start="GS|99.1|AB000001;"),
    "unite": written(letter("__"), ";", end=";sh__SH0000001.10FU"),
    "silva 132": written(lambda rank: f"D_{RANKS.index(rank)}__", ";"),
    "mothur": written(plain, ";", end=";"),
    "ncbi": written(plain, "; ", start="root; cellular organisms; "),
    "bars": written(plain, "|"),
}
SCORED = {
    "scored sintax": lambda names: written(letter(":"), ",", score="(0.97)")(names) + "\t+",
    "scored mothur": written(plain, ";", end=";", score="(99.7)"),
    "idtaxa": written(plain, "; ", start="Root [100%]; ", score=" [99.1%]"),
}


def text(lineages, dialect):
    return "".join(f"r{number}\t{dialect(names)}\n" for number, names in enumerate(lineages))


@pytest.mark.parametrize("in_all", [False, pytest.param(True, marks=pytest.mark.long)])
@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_library_is_its_own_right_answer(write, dialect, in_all):
    """The calls come in every dialect, or for speed in the library's and one that has scores."""
    lineages = simulate(random.Random(dialect))
    library = read_library(write(text(lineages, DIALECTS[dialect])))
    assert library.ranks == RANKS
    assert library.names["family"].dropna().tolist() == [names[4] for names in lineages if names[4:]]
    taxonomy, truth = build_taxonomy(library.names)
    named = library.names.notna().to_numpy()
    answers = DIALECTS | SCORED
    for name in answers if in_all else (dialect, random.Random(dialect).choice(list(SCORED))):
        calls = read_predictions(write(text(lineages, answers[name]), "calls.txt"), taxonomy).names
        assert (calls.notna().to_numpy() == named).all(), name
        assert np.array_equal(taxonomy.find(calls)[named], truth[named]), name


def test_labels_in_full_score_everything(cli, write):
    truth = write("a\tfamily__Moraceae;genus__Morus\nb\tfamily__Rosaceae;genus__Rosa\n")
    cli("benchmark", "add", "b", "--marker", "ITS", "--reference", truth, "--queries", truth)
    cli("submit", truth, "--benchmark", "b", "--classifier", "c")
    query = "SELECT count(*) FILTER (correct), count(*) FROM outcomes WHERE setting = 'FP'"
    assert cli("sql", query, "--output", "tsv").out.splitlines()[1] == "4\t4"
