"""Lineages whose ranks are not named, or are named wrongly."""

import pytest

from taxbench import InputError, TaxbenchError

VIBRIO = "Bacteria;Pseudomonadota;Gammaproteobacteria;Vibrionales;Vibrionaceae;Vibrio"
SIX = "domain,phylum,class,order,family,genus"


def taxonomy(*lineages):
    return "".join(f"r{number}\t{lineage};\n" for number, lineage in enumerate(lineages))


@pytest.mark.parametrize(
    ("lineage", "ranks"),
    [
        (VIBRIO, SIX),
        (f"{VIBRIO};harveyi", f"{SIX},species"),
        ("Bacteria;Firmicutes;Bacilli", "domain,phylum,class"),
        ("D_0__Bacteria;D_1__Firmicutes", "domain,phylum"),
        ("Eukaryota;Metazoa;Arthropoda;Insecta;Diptera", "domain,kingdom,phylum,class,order"),
        ("Insecta;Diptera;Culicidae;Aedes;Aedes vexans", "class,order,family,genus,species"),
        ("Rosaceae;Rosa;Rosa canina", "family,genus,species"),
        (
            "Eukaryota;Alveolata;Ciliophora;Spirotrichea;Euplotia;Euplotidae;Euplotes;Euplotes_vannus",
            "domain,supergroup,division,class,order,family,genus,species",
        ),
    ],
)
def test_ranks_are_told_from_the_names_and_reported(read, lineage, ranks):
    library = read(taxonomy(lineage))
    assert library.ranks == ranks.split(",")
    assert ranks.replace(",", ", ") in library.notes[0]


@pytest.mark.parametrize(
    "lineage",
    [
        "Aa;Bb;Cc",
        "Eukaryota;Amorphea;Obazoa",
        "Fungi;Dikarya;Ascomycota;Saccharomycetes",
        "Culicidae;Mosquitoes;Aedes",
    ],
)
def test_ranks_that_cannot_be_told_must_be_given(read, lineage):
    with pytest.raises(InputError, match="--ranks"):
        read(taxonomy(lineage))
    given = list("abcd"[: lineage.count(";") + 1])
    assert read(taxonomy(lineage), ranks=given).names.iloc[0].to_dict() == dict(
        zip(given, lineage.split(";"), strict=True)
    )


def test_given_ranks_pick_among_those_that_are_told(read, lineages):
    assert lineages(read(taxonomy(VIBRIO), ranks="family,genus")) == {"r0": "Vibrionaceae;Vibrio"}


@pytest.mark.parametrize("content", ["r0\tAa;Bb;", "r0\tk__Aa;p__Bb", "id,kingdom,phylum\nr0,Aa,Bb"])
def test_queries_may_stop_above_the_given_ranks(read, lineages, content):
    library = read(content, ranks="domain,phylum,class")
    assert (library.ranks, lineages(library)) == (["domain", "phylum", "class"], {"r0": "Aa;Bb"})


def test_short_lineages_that_start_lower_are_not_shifted(read):
    with pytest.raises(InputError, match="name 1 of the lineages looks like a family, not a domain"):
        read(taxonomy("Vibrionaceae;Vibrio"), ranks=SIX)


def test_a_lineage_longer_than_the_given_ranks_is_refused(read):
    with pytest.raises(InputError, match="line 2: the lineage has more names than the 2 ranks"):
        read(taxonomy("Aa;Bb", "Aa;Bb;Cc"), ranks="genus,species")


def test_a_skipped_rank_does_not_shift_the_rest(read, lineages):
    library = read(
        taxonomy(
            VIBRIO,
            VIBRIO + "na",
            "Bacteria;Pseudomonadota;Legionellales;Coxiellaceae;Coxiella",
            "Bacteria;Bacillota",
        )
    )
    assert lineages(library)["r2"] == "Bacteria;Pseudomonadota;;Legionellales;Coxiellaceae;Coxiella"
    assert lineages(library)["r3"] == "Bacteria;Bacillota"
    assert "skipped in 1 lineage, first on line 3" in library.notes[1]


RDP = (
    ">a\tRoot;Bacteria;Acti;Actia;Actidae;Actales;Coryineae;Nocaceae;Nocus\nAC\n"
    '>b\tRoot;Archaea;"Kor";Korus\nAC\n'
)
RDP_PLACED = {"a": "Bacteria;Acti;Actia;Actales;Nocaceae;Nocus", "b": "Archaea;Kor;;;;Korus"}


def test_rdp_lineages_with_optional_ranks(read, lineages):
    assert lineages(read(RDP)) == RDP_PLACED


def test_rdp_file_of_ranks(read, lineages):
    ranks = (
        "0*Root*-1*0*rootrank\n1*Bacteria*0*1*domain\n2*Acti*1*2*phylum\n3*Actia*2*3*class\n"
        "4*Actidae*3*4*subclass\n5*Actales*4*5*order\n6*Coryineae*5*6*suborder\n7*Nocaceae*6*7*family\n"
        '8*Nocus*7*8*genus\n9*Archaea*0*1*domain\n10*"Kor"*9*2*phylum\n11*Korus*10*3*genus\n'
    )
    assert lineages(read(RDP, ranks)) == RDP_PLACED
    assert lineages(read(RDP, ranks, ranks="suborder,genus"))["a"] == "Coryineae;Nocus"


def test_silva_file_of_ranks(read, lineages):
    ranks = (
        "Eukaryota;\t4\tdomain\t\t\nEukaryota;SAR;\t5\tmajor_clade\t\t\n"
        "Eukaryota;SAR;Ciliophora;\t6\tphylum\t\t\nEukaryota;SAR;Ciliophora;Euplotes;\t7\tgenus\t\t138\n"
    )
    library = read(">A.1.2 Eukaryota;SAR;Ciliophora;Euplotes;Euplotes vannus\nAC\n", ranks)
    assert lineages(library) == {"A.1.2": "Eukaryota;Ciliophora;Euplotes;Euplotes vannus"}
    with pytest.raises(InputError, match='"Amorphea" is not in the file of ranks'):
        read(">A.1.2 Eukaryota;Amorphea;uncultured fungus\nAC\n", ranks)


def test_superkingdom_is_domain(read):
    assert read("id,Superkingdom,genus\na,Bacteria,Vibrio\n").ranks == ["domain", "genus"]
    assert read("id,domain,genus\na,Bacteria,Vibrio\n", ranks="superkingdom").ranks == ["domain"]


@pytest.mark.parametrize(
    "content",
    [
        "id,phylum,class\na,Diptera,Culicidae\nb,Diptera,Muscidae\nc,Diptera,Phoridae\n",
        "a\tp__Diptera;c__Culicidae\nb\tp__Diptera;c__Muscidae\nc\tp__Diptera;c__Phoridae\n",
    ],
)
def test_rank_names_that_contradict_the_content(read, content):
    with pytest.raises(InputError, match='line 1: the rank "class" holds names of another rank'):
        read(content)
    assert read(content, ranks="order,family").names["family"][0] == "Culicidae"


def test_repeated_ranks_are_refused(read):
    with pytest.raises(TaxbenchError, match="different names"):
        read("a\tAa;Bb", ranks="genus,genus")
