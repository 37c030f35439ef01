"""What PROTAX, IQ-TREE, EPA-ng and gappa are given, against cases worked on paper."""

import random
import sys

import pytest

from taxbench import TaxbenchError
from taxbench.classifiers.aligned import epa_ng, trees
from taxbench.classifiers.aligned.outside_taxa import outside_lineages
from taxbench.classifiers.aligned.protax import write_references
from taxbench.classifiers.aligned.protax_taxonomy import can_learn, novel_priors, taxa_by_depth, taxonomy_file
from taxbench.classifiers.aligned.steps import Original, read_lineages, unpadded

LINEAGES = {
    "r0": ("F", "G", "a"),
    "r1": ("F", "G", "a"),
    "r2": ("F", "G", "b"),
    "r3": ("F", "H"),
    "r4": ("E",),
    "r5": ("D", "t1_G", "c"),
}
NAMES = {"F": "Fidae", "G": "Gus", "H": "Hus", "E": "Eidae", "D": "Didae", "t1_G": "Gus"}
ORIGINALS = {
    name: Original(f"ID {name[1]}", [NAMES.get(each, f"Gus {each}") for each in lineage])
    for name, lineage in LINEAGES.items()
}
RANKS = ["family", "genus", "species"]


def test_padding_is_told_from_names(write):
    lineage = read_lineages(write("r0\tF;unclassified_F;unclassified_unclassified_F;\n"))["r0"]
    assert len(lineage) == 3 and unpadded(lineage) == ("F",)


def test_protax_s_taxonomy():
    taxa = taxa_by_depth(list(LINEAGES.values())[:5], 3)
    assert taxonomy_file(taxa).splitlines() == [
        "0 0 0 root",
        *("1 0 1 unk", "2 0 1 E", "3 0 1 F"),
        *("4 2 2 E,unk", "5 2 2 E,unnamed", "6 3 2 F,unk", "7 3 2 F,G", "8 3 2 F,H"),
        *("9 5 3 E,unnamed,unk", "10 7 3 F,G,unk", "11 7 3 F,G,a", "12 7 3 F,G,b", "13 8 3 F,H,unk"),
    ]
    assert novel_priors(taxa) == pytest.approx([0.1, 0.1 / 2, 0.1 / 3])


def test_protax_passes_a_rank_with_no_choice_and_refuses_one_with_no_examples():
    def learns(depth, *lineages):
        return can_learn(depth, taxa_by_depth(lineages, 2), lineages, "species")

    assert not learns(1, ("G", "a"), ("G", "a"), ("G", "b"))
    assert learns(2, ("G", "a"), ("G", "a"), ("G", "b"))
    for lineages in ([("G", "a"), ("G", "b")], [("G", "a"), ("G", "a"), ("H", "b")]):
        with pytest.raises(TaxbenchError, match="cannot learn the rank species"):
            learns(2, *lineages)


def test_protax_s_references(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_references({"r3": "AC-", "r0": "ACG"}, LINEAGES)
    assert (tmp_path / "references").read_text() == ">r3 F,H\nAC-\n>r0 F,G,a\nACG\n"
    assert (tmp_path / "lineages").read_text() == "r3\t2\tF,H\nr0\t3\tF,G,a\n"
    with pytest.raises(TaxbenchError, match="1,022 columns"):
        write_references({"r0": "A" * 1022}, LINEAGES)


def outside(write, *rows):
    file = write("\n".join(rows) + "\n", "full.tsv")
    found = outside_lineages(str(file), RANKS, LINEAGES, ORIGINALS)
    return sorted(tuple("+" if name[0] == "+" else name for name in lineage) for lineage in found)


def test_a_fuller_taxonomy_joins_the_reference_s(write):
    rows = ["1\tFidae\tGus\tGus_a", "2\tDidae\tGus\tGus, new", "3\tFidae\tKus\t", "4\tZidae\t\t"]
    assert outside(write, "id\tfamily\tgenus\tspecies", *rows) == [
        ("D", "t1_G", "+"),
        ("F", "+"),
        ("F", "G", "a"),
    ]


def test_a_fuller_taxonomy_without_rank_names(write):
    assert outside(write, "X1\tFidae;Gus;Gus_z;", "X2\tFidae;Hus;") == [("F", "G", "+"), ("F", "H")]


def test_a_fuller_taxonomy_of_other_taxa_is_refused(write):
    with pytest.raises(TaxbenchError, match="shares no lineage"):
        outside(write, "id\tfamily\tgenus\tspecies", "1\tZidae\tGus\tGus a")


def test_the_taxonomy_as_a_constraint():
    assert trees.newick(trees.taxonomy_tree(LINEAGES)) == "((((r0,r1),r2),r3),r4,r5)"
    assert trees.constrains([["a", "b"], "c", "d"])
    assert not trees.constrains([["a", "b", "c"], "d"])


def own(write, text):
    return trees.newick(trees.users_tree(str(write(text, "own.nwk")), LINEAGES, ORIGINALS))


def test_a_user_s_tree_of_ids_or_taxa(write):
    assert own(write, "((ID_0:1,'ID 4')90,(query,ID_5)x,(Hus,other));") == "((r0,r4),r5,r3)"
    assert own(write, "((Fidae,Didae),\n(Eidae,Gus_b));\n") == "((((r0,r1),r3),r5),(r4,r2))"


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("(Gus,Hus,Eidae);", "could mean several taxa"),
        ("(Fidae,(Eidae,Fidae));", "in the tree twice"),
        ("(x,y,(Eidae,z));", "only 1 of the references"),
        ("((Fidae,Eidae);", "not one tree"),
        ("(Fidae,Eidae);\n(Fidae,Didae);\n", "not one tree"),
        (">r0\nACGT\n", "not one tree"),
        ("", "not one tree"),
    ],
)
def test_a_user_s_tree_is_checked(write, text, fault):
    with pytest.raises(TaxbenchError, match=fault):
        own(write, text)


def test_the_root_parts_the_highest_taxa():
    lineages = {name: ("Animalia", name[0]) for name in ["i1", "i2", "i3", "i4", "a1", "a2"]}
    assert trees.outgroup(["i1", "i2", ["i3", ["i4", ["a1", "a2"]]]], lineages) == ["a1", "a2"]
    assert trees.outgroup(["a1", "i1", ["a2", ["i2", ["i3", "i4"]]]], lineages) in (
        ["i2", "i3", "i4"],
        ["a1", "a2", "i1"],
    )


@pytest.mark.parametrize("seed", range(20))
def test_every_taxon_is_a_clade_of_the_constraint(seed):
    chance = random.Random(seed)
    lineages = {f"r{i}": tuple(chance.choices("ab", k=chance.randint(1, 3))) for i in range(12)}
    nodes = [trees.taxonomy_tree(lineages)]
    for node in nodes:
        nodes += [] if isinstance(node, str) else node
    clades = [sorted(trees.tips(node)) for node in nodes]
    for taxon in {lineage[:depth] for lineage in lineages.values() for depth in (0, 1, 2, 3)}:
        assert sorted(name for name, each in lineages.items() if each[: len(taxon)] == taxon) in clades


def test_iqtree_s_model_is_spelled_for_epa_ng():
    report = """Rate parameter R:
  A-C: 0.8153\n  A-G: 10.5050\n  A-T: 8.4223\n  C-G: 3.2068\n  C-T: 29.1834\n  G-T: 1.0000
  pi(A) = 0.299\n  pi(C) = 0.1538\n  pi(G) = 0.1653\n  pi(T) = 0.382
Gamma shape alpha: 0.3594
"""
    assert epa_ng.fitted_model(report, "GTR") == (
        "GTR{0.8153/10.5050/8.4223/3.2068/29.1834/1.0000}+FU{0.299/0.1538/0.1653/0.382}+G4{0.3594}"
    )
    assert epa_ng.fitted_model(report, "mtART") == "mtART+G4{0.3594}"


def test_the_other_gappa_is_told_apart(tmp_path, monkeypatch):
    (gappa := tmp_path / "gappa").write_text(f"#!{sys.executable}\nprint('Usage: gappa [OPTIONS] [FILE]')\n")
    gappa.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(TaxbenchError, match="unrelated program"):
        epa_ng.version()
