import random
import shutil

import pytest
from Bio.Seq import reverse_complement

from taxbench import TaxbenchError
from taxbench.classifiers.aligned.alignment import (
    Aligner,
    Unalignable,
    choose_seeds,
    profile_columns,
    shared_letters,
)

needs_aligners = pytest.mark.skipif(
    not (shutil.which("mafft") and shutil.which("hmmsearch")), reason="needs mafft and hmmer"
)
GENE = "".join(random.Random(0).choices("ACGT", k=200))


def changed(seed, count=10):
    chance, letters = random.Random(seed), list(GENE)
    for place in chance.sample(range(10, 190), count):
        letters[place] = chance.choice("ACGT")
    return "".join(letters)


def trained(folder, sequences):
    aligner = Aligner(folder, "nt")
    return aligner, aligner.train(sequences, {name: (name,) for name in sequences})


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_hits_lose_their_insertions_and_the_best_is_kept():
    stockholm = """# STOCKHOLM 1.0
#=GS a/forward/1-7 DE [subseq from] a/forward

a/forward/1-7          ACggT-AC
#=GR a/forward/1-7 PP  99999.99
b/reverse/1-2          AC..----
b/reverse/9-11         --..-GAC
b/forward/1-6          AC..TGAC
#=GC RF                xx..xxxx
//
"""
    assert profile_columns(stockholm) == {"a": "ACT-AC", "b": "---GAC"}


def test_gaps_inside_count_against_an_alignment_and_ragged_ends_do_not():
    assert shared_letters(["ACGT", "-CG-", "AC--"]) == 1
    assert shared_letters(["AGGC", "A--C", "A--C"]) == 6 / 8


def test_seeds_are_of_usual_length_and_span_the_taxonomy():
    sequences = {f"r{i}": "A" * 600 for i in range(1000)} | {"genome": "A" * 16000, "scrap": "A" * 50}
    lineages = {name: (f"family{i % 50}",) for i, name in enumerate(sequences)}
    seeds = choose_seeds(sequences, lineages)
    assert len(seeds) == 100 and {len(each) for each in seeds.values()} == {600}
    assert len({lineages[name] for name in seeds}) == 50


@needs_aligners
def test_queries_of_every_kind_get_the_reference_s_columns(tmp_path):
    references = {f"r{i}": changed(i) for i in range(8)}
    aligner, aligned = trained(tmp_path, references | {"turned": reverse_complement(GENE)})
    assert aligned == references | {"turned": GENE}
    lone = next(i for i in range(90, 150) if len({*GENE[i - 1 : i + 2]}) == 3)  # Its gap has one place.
    queries = {
        "short": GENE[50:110],
        "reverse": reverse_complement(GENE[100:]),
        "flanked": changed(1)[::-1] + GENE + "T" * 30,
        "insertion": GENE[:100] + "CCCCCC" + GENE[100:],
        "deletion": GENE[:lone] + GENE[lone + 1 :],
        "codes": GENE[:80] + "RN" + GENE[82:],
        "again": GENE[50:110],
        "foreign": GENE[::-1],
        "unknown": "N" * 100,
        "scrap": "ACG",
    }
    assert aligner.align(queries) == {
        "short": "-" * 50 + GENE[50:110] + "-" * 90,
        "reverse": "-" * 100 + GENE[100:],
        "flanked": GENE,
        "insertion": GENE,
        "deletion": GENE[:lone] + "-" + GENE[lone + 1 :],
        "codes": queries["codes"],
        "again": "-" * 50 + GENE[50:110] + "-" * 90,
    }
    assert aligner.align({"short": GENE[50:110]}) == {"short": "-" * 50 + GENE[50:110] + "-" * 90}


@needs_aligners
def test_queries_of_another_marker_are_refused(tmp_path):
    aligner, _ = trained(tmp_path, {f"r{i}": changed(i) for i in range(4)})
    (tmp_path / "queries").write_text(f">q\n{GENE[::-1]}\n")
    with pytest.raises(TaxbenchError, match="No query aligns"):
        aligner.align_queries("queries", "out")


@needs_aligners
def test_a_marker_of_unsteady_length_is_refused(tmp_path):
    chance = random.Random(1)
    spacers = ("".join(chance.choices("ACGT", k=chance.randrange(60, 300))) for _ in range(30))
    with pytest.raises(Unalignable, match="choose another classifier"):
        trained(tmp_path, {f"r{i}": GENE[:30] + each + GENE[-30:] for i, each in enumerate(spacers)})
