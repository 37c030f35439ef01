"""The three recipes, run on a simulated benchmark. Each test is skipped without its tool."""

import random
import subprocess

import pytest
from Bio.Seq import reverse_complement
from support.installed import need

import taxbench
from taxbench.classifiers.aligned.protax import SAMPLER, find_scripts
from taxbench.classifiers.recipe import SHIPPED
from taxbench.sequences.alphabets import LETTERS

pytestmark = pytest.mark.long

# One class, a homonym, and names that the tools would misread.
SPECIES = [
    ("Moraceae", "Morus", "Morus alba"),
    ("Moraceae", "Morus", "Morus new"),
    ("Moraceae", "Ficus", "Ficus × carica (Miller, 1768)"),
    ("Moraceae", "Ficus", "Ficus o'hara: 1"),
    ("Sulidae", "Morus", "Morus bassanus"),
    ("Sulidae", "Morus", "Morus capensis"),
    ("Sulidae", "Sula", "Sula sula"),
    ("Sulidae", "Sula", "Sula granti"),
]
QUICK = {"protax": {"samples": 500}}


def evolved(path, letters):
    """Each name of the path changes some sites of its parent's sequence."""
    sequence = random.Random(0).choices(letters, k=300)
    for depth, count in zip(range(1, 5), (40, 30, 20, 2), strict=True):
        chance = random.Random(repr(path[:depth]))
        for place in chance.sample(range(300), count):
            sequence[place] = chance.choice(letters)
    return "".join(sequence)


def add(write, alphabet="nt"):
    def table(name, records):
        rows = [f"{name}{i}\tLife\t" + "\t".join(each) for i, each in enumerate(records)]
        return write("\n".join(["id\tclass\tfamily\tgenus\tspecies\tsequence", *rows]) + "\n", f"{name}.tsv")

    letters = LETTERS[alphabet]
    references = [(*each, evolved((*each, copy), letters)) for each in SPECIES for copy in range(3)]
    for partial in [("Sulidae", "Papasula", ""), ("Rosaceae", "", "")]:
        references.append((*partial, evolved((*partial, 0), letters)))
    reads = [evolved((*each, "query"), letters) for each in SPECIES]
    if alphabet == "nt":
        reads[:3] = reverse_complement(reads[0]), reads[1][100:250], reads[2][:50] + "RYN" + reads[2][53:]
    else:
        reads[0] = reads[0][:50] + "X*" + reads[0][52:]
    queries = [(*each, read) for each, read in zip(SPECIES, reads, strict=True)]
    queries.append((*SPECIES[0], reads[-1][::-1]))  # It does not align.
    taxbench.add_benchmark("b", marker="COI", reference=table("r", references), queries=table("q", queries))


def outcome():
    """Species named rightly, queries left out, unknown names, and what the run was given."""
    return tuple(
        taxbench.sql(
            "SELECT numerator, queries_left_out, names_not_in_reference, outside_taxonomy,"
            " coalesce(outside_information, '') FROM metrics, runs"
            " WHERE setting = 'MP' AND partition = 'all' AND metric = 'recall' AND rank = 'species'"
        ).iloc[0]
    )


@pytest.mark.parametrize(
    ("name", "alphabet"),
    [("bayesant", "nt"), ("bayesant", "aa"), ("protax", "nt"), ("epa-ng", "nt"), ("epa-ng", "aa")],
)
def test_each_query_that_aligns_gets_its_species(write, name, alphabet):
    need(name)
    add(write, alphabet)
    taxbench.run(name, benchmark="b", options=QUICK.get(name))
    assert outcome() == (8, 1, 0, False, "")


def test_bayesant_without_an_alignment(write):
    need("bayesant")
    add(write)
    taxbench.run("bayesant", benchmark="b", options={"align": False})
    right, left_out, unknown, *_ = outcome()
    assert right >= 6 and left_out == unknown == 0


@pytest.mark.parametrize(("tree", "given"), [("free", ""), ("own.nwk", "A phylogeny (own.nwk)")])
def test_epa_ng_on_other_trees(write, tmp_path, monkeypatch, tree, given):
    need("epa-ng")
    add(write)
    write("((r0,r1),Ficus,(Sulidae,(Rosaceae,elsewhere)));", "own.nwk")
    monkeypatch.chdir(tmp_path)
    taxbench.run("epa-ng", benchmark="b", options={"tree": tree})
    assert outcome() == (8, 1, 0, False, given)


def test_protax_with_a_fuller_taxonomy(write):
    need("protax")
    add(write)
    rows = ["Life\tSulidae\tSula\tSula nebouxii", "Life\tLaridae\tLarus\tLarus canus", "Other\tA\tB\t"]
    file = write(
        "\n".join(["id\tclass\tfamily\tgenus\tspecies", *map("{}\t{}".format, "123", rows)]), "all.tsv"
    )
    taxbench.run("protax", benchmark="b", options=QUICK["protax"] | {"full_taxonomy": str(file)})
    assert outcome() == (8, 1, 0, True, "A fuller taxonomy (all.tsv)")


def test_the_quick_likelihood_gives_protax_s_own_coefficients(write):
    need("protax")
    chance, lines = random.Random(1), []
    for _ in range(12):
        taxa = [f"0,1,{chance.gauss(0, 1):.6f},{chance.gauss(0, 1):.6f}" for _ in range(chance.randint(0, 3))]
        rows = ["0,0,0,0", "1,0,0,0", *taxa]
        line = f"1\t{chance.random():.6f}\t1,{chance.randint(1, len(rows))},{len(rows)},4,{','.join(rows)}\n"
        lines += [line] * chance.randint(1, 2)
    arguments = [find_scripts() / SAMPLER, write("".join(lines)), "1"]
    theirs = """a <- commandArgs(TRUE); source(a[1])
        p <- adaptiveMCMC(read.xdata(a[2]), 5, 10000, 2000, 1000)
        cat(p$params[1000 + which.max(p$postli[1001:2000]), 2:5])"""
    ours, expected = (
        [*map(float, subprocess.check_output(["Rscript", *script, *arguments]).split())]
        for script in ([SHIPPED / "fit_protax.R"], [write(theirs, "theirs.R")])
    )
    assert len(ours) == 4 and ours == pytest.approx(expected, rel=1e-4)
