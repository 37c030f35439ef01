"""What is stripped from a name, and what is no name."""

import pandas as pd
import pytest

from taxbench.taxonomy.names import tidy_names
from taxbench.taxonomy.spelling import name_key, shown_name, stored_key
from taxbench.taxonomy.taxa import build_taxonomy


@pytest.mark.parametrize(
    "text",
    [
        *("g__Morus", "G__Morus", "g:Morus", "g_Morus", "ge__Morus", "gen:Morus", "genus__Morus"),
        *("Genus: Morus", "sgr__Morus", "sh__Morus", "D_5__Morus", "g__g__Morus", "species group__Morus"),
        *('"Morus"', "'Morus'", "“Morus”", 'g__"Morus"', '"g__Morus"'),
        *("Morus(Viridiplantae)", "Morus <angiosperms>", "Morus (genus)", "Morus (in: eudicots)"),
        *("Morus(RS_GCF_000000001.1)", "Morus (AB016721)", "Morus [NR_044761.1]"),
        *("Morus_SH0000001.10FU", "[G] Morus", "L6__Morus", "subfam__Morus", "Morus."),
    ],
)
def test_the_bare_name(text):
    assert shown_name(text) == "Morus"


@pytest.mark.parametrize(
    "name",
    [
        *(
            "[Ruminococcus]",
            "SAR324_clade(Marine_group_B)",
            "Aedes (Stegomyia)",
            "Nitzschia alba (marine diatom)",
        ),
        *("Loricaria sp. 'Branco'", "BOLD:AAA7067", "Navicula:plas", "genus_12", "C_elegans", "<script>"),
    ],
)
def test_names_that_stay_whole(name):
    assert shown_name(name) == name
    assert name_key(name)


@pytest.mark.parametrize(
    "text",
    [
        *("no-match", "No hit", "No blast hit", "dropped", "Unknown", "unknown genus", "Not Available", '""'),
        *("Multi-affiliation", "IncompleteTaxonomy", "s__Ambiguous_taxa", "gut_metagenome", "metagenome"),
        *("Navicula_sp.:plas", "Bacillus sp. (in: firmicutes)", "Rozellomycota.cl.incertae_sedis"),
    ],
)
def test_no_name(text):
    assert name_key(text) == ""


def species(*rows):
    names = pd.DataFrame([row.split(";") for row in rows], columns=["phylum", "genus", "species"])
    return tidy_names(names)["species"].astype("str").fillna("").tolist()


@pytest.mark.parametrize(
    "filler",
    [
        *("human_gut", "uncultured_rumen", "marine_gamma", "Lachnospiraceae_bacterium"),
        *("uncultured_Blautia", "uncultured_Firmicutes", "uncultured_Clostridiales"),
        *("obeum/wexlerae", "obeum, wexlerae", "Blautia obeum/Blautia faecis", "Blautia obeum or B. faecis"),
    ],
)
def test_a_filler_is_no_species(filler):
    assert species(f"Firmicutes;Blautia;{filler}", "Firmicutes;Blautia;obeum") == ["", "Blautia obeum"]


def test_species_that_only_look_like_fillers():
    assert species("Chordata;Vulpes;vulpes", "X;Aus;marina") == ["Vulpes vulpes", "Aus marina"]
    assert species("Chordata;Vulpes;Vulpes", "Chordata;Canis;Lupus") == ["Vulpes Vulpes", "Canis Lupus"]
    assert species("X;Heterocapsa;Heterocapsa_nei/rotundata") == ["Heterocapsa_nei/rotundata"]


def test_a_binomial_takes_no_mark_or_subgenus():
    rows = ["X;Aedes(Metazoa);vexans", "X;Aedes (Stegomyia);aegypti", "X;Aedes;Aedes (Stegomyia) albopictus"]
    assert species(*rows) == ["Aedes vexans", "Aedes aegypti", "Aedes albopictus"]


def test_a_bare_sp_in_an_organelle():
    assert species("X;Aus_XX:plas;Aus_XX_sp.:plas") == [""]


def test_stored_names_keep_the_keys_of_earlier_releases():
    stored = ['"Proteobacteria"', "Blautia metagenome", "k__Fungi", "sgr__TSAR", "Aus_bus(AB016721)"]
    keys = ['"proteobacteria"', "blautia metagenome", "fungi", "sgr tsar", "aus bus(ab016721)"]
    assert list(map(stored_key, stored)) == keys


def test_calls_find_a_name_that_was_stored_with_its_quotes():
    taxonomy, _ = build_taxonomy(pd.DataFrame({"phylum": pd.Categorical(["Firmicutes", '"Proteobacteria"'])}))
    calls = tidy_names(pd.DataFrame({"phylum": ['"Proteobacteria"', "Proteobacteria"]}))
    assert taxonomy.find(calls).tolist() == [[1], [1]]
