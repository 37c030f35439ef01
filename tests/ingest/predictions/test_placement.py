"""Lineages with no rank names, or wrong ones."""

import pytest

from taxbench.ingest.predictions import read_predictions

COI = "class,order,family,subfamily,genus"


@pytest.fixture
def insects(taxonomy):
    return taxonomy(
        COI, "Insecta;Diptera;Culicidae;Culicinae;Culex", "Insecta;Phasmida;Bacillidae;Bacillinae;Bacillus"
    )


def test_a_lineage_may_start_above_or_below_the_top_rank(calls, insects):
    assert calls("a | Animalia;Arthropoda;Insecta;Diptera\n", insects) == {
        "a": ["class Insecta", "order Diptera"]
    }
    assert calls("a | Culicidae;Culicinae\n", insects) == {"a": ["family Culicidae", "subfamily Culicinae"]}


def test_unknown_names_take_the_rank_of_their_position(calls, insects):
    found = calls("a | Insecta;Wrong;Culicidae\nb | Nematoda;Worm\n", insects)
    assert found == {
        "a": ["class Insecta", "order Wrong", "family Culicidae"],
        "b": ["class Nematoda", "order Worm"],
    }


def test_extra_nodes_and_skipped_ranks_shift_nothing(calls, write, insects):
    text = "a | Insecta;Pterygota;Diptera;Culicidae\nb | Insecta;Pterygota\nc | Insecta;Culicidae;Culex\n"
    text += "d | Insecta;Phasmida;Bacillidae;Bacillinae;Bacillus\n"
    found = calls(text, insects)
    assert found["a"] == ["class Insecta", "order Diptera", "family Culicidae"]
    assert found["b"] == ["class Insecta"]
    assert found["c"] == ["class Insecta", "family Culicidae", "genus Culex"]
    assert "Pterygota" in " ".join(read_predictions(write(text), insects).notes)


def test_a_rank_that_the_whole_file_lacks_is_stepped_over(calls, insects):
    found = calls("a | Diptera;Culicidae;Culex\nb | Diptera;Culicidae;Aedes\n", insects)
    assert found["b"] == ["order Diptera", "family Culicidae", "genus Aedes"]


def test_one_name_at_two_ranks(calls, taxonomy):
    known = taxonomy("phylum,class,order", "Actinobacteria;Actinobacteria;O")
    assert calls("a | Bacteria;Actinobacteria;Actinobacteria\n", known) == {
        "a": ["phylum Actinobacteria", "class Actinobacteria"]
    }


def test_names_that_tell_nothing_need_ranks(calls, refusal, insects):
    assert "--ranks" in refusal("a | X;Y\n")
    assert "--ranks" in refusal("a | X;Y\n", insects)
    assert calls("a | X;Y\n", insects, ranks="phylum,class") == {"a": ["class Y"]}
    assert "line 2: the lineage has more names than the 2 ranks" in refusal(
        "a | X;Y\nb | X;Y;Z\n", ranks="family,genus"
    )


def test_endings_place_a_file_only_if_no_name_contradicts_them(calls, refusal):
    text = "".join(f"{name} | Fungi;Ascomycota;{name}omycetes\n" for name in "ABC")
    assert calls(text)["A"] == ["kingdom Fungi", "phylum Ascomycota", "class Aomycetes"]
    assert "line 4" in refusal(text + "D | Fungi;Ascomycota;Helotiales\n")


def test_root_nodes_may_be_counted_among_the_ranks(calls):
    text = "a | meta; root; F; Aus\n"
    assert calls(text, ranks="top,root,family,genus") == calls(text, ranks="family,genus")


def test_wrong_letters_are_placed_by_the_taxonomy_or_by_ranks(calls, write, insects):
    text = "a | k:Insecta(1.00),p:Diptera(0.90),c:Culicidae(0.80),o:Culicinae(0.70),f:Culex(0.60) | +\n"
    expected = ["class Insecta 1", "order Diptera 0.9", "family Culicidae 0.8", "subfamily Culicinae 0.7"]
    assert calls(text, insects) == calls(text, ranks=COI) == {"a": [*expected, "genus Culex 0.6"]}
    assert "kingdom as class" in read_predictions(write(text), insects).notes[0]


@pytest.mark.parametrize(
    "text",
    [
        ",id,phylum,class,order,family,genus,species\n0,{},Diptera,Culicidae,Culicinae,Culex,?,?\n",
        "ID,phylum,class,order,family,rank,score,cutoff\n{},Diptera,Culicidae,Culicinae,Culex,,1,1\n",
        ",Phylum,Class,Order,Family\n{},Diptera,Culicidae,Culicinae,Culex\n",
    ],
)
def test_a_tools_own_headings_are_placed_by_the_taxonomy(write, insects, text):
    found = read_predictions(write(text.format("ACGT" * 10)), insects)
    assert found.names.iloc[0, 1:].tolist() == ["Diptera", "Culicidae", "Culicinae", "Culex"]


def test_wrong_letters_that_cannot_all_be_placed_are_refused(refusal, insects):
    assert "--ranks" in refusal("a | k:Insecta(1.00),p:Diptera(0.90),c:Unknownidae(0.80) | +\n", insects)


def test_the_top_rank_is_called_domain_or_kingdom(calls, taxonomy):
    known = taxonomy("kingdom,phylum", "Fungi;Ascomycota")
    assert calls("a | d__Fungi;p__Ascomycota\n", known) == {"a": ["kingdom Fungi", "phylum Ascomycota"]}
    assert calls("a | d__Eukaryota;p__Ascomycota\n", known) == {"a": ["phylum Ascomycota"]}
    assert calls("a | d__Eukaryota;k__Fungi\n", known) == {"a": ["kingdom Fungi"]}


def test_ranks_can_pick_some(calls):
    assert calls("a | f__F;g__Aus;s__bus\n", ranks="genus,species") == {"a": ["genus Aus", "species Aus bus"]}
