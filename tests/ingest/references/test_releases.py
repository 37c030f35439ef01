"""Libraries as their makers release them. The records are made up, in each release's layout."""

import pandas as pd
import pytest

from taxbench import InputError
from taxbench.ingest.references import read_library
from taxbench.ingest.references.sequences import MAX_SEQUENCE_LENGTH

SEVEN = "domain phylum class order family genus species"
ORCA = "Eukaryota;Chordata;Mammalia;Artiodactyla;Delphinidae;Orcinus;Orcinus_orca"
CELLS = ORCA.replace(";", "\t")
EARLY = "\t".join(f"{rank},1,{name}" for rank, name in zip(SEVEN.split(), ORCA.split(";"), strict=True))
BASES = "ACGTTGCA" * 4
AEDES = "Animalia,Arthropoda,Insecta,Diptera,Culicidae"
BACILLUS = "Bacillota;Bacilli;Bacillales;Bacillaceae;Bacillus"


def fasta(*headers):
    return "".join(f">{header}\n{BASES}\n" for header in headers)


@pytest.mark.parametrize(
    "text",
    [
        f"A1\t9733\t{CELLS}\t{BASES}\n",
        f"A1\t9733\t{EARLY}\t{BASES}\n",
        "\t".join(["seqID", "taxid", "superkingdom", *SEVEN.split()[1:], "sequence"])
        + f"\nA1\t9733\t{CELLS}\t{BASES}\n",
        f"A1\tOrcinus orca\t9733\t{CELLS}\t{BASES}\n",
        f"A1,Orcinus orca,9733,{ORCA.replace(';', ',')},{BASES}\n",
        f"A1,{ORCA.replace(';', ',')},{BASES}\n",
        fasta(f"A1\troot;{ORCA}"),
        fasta(f"A1;Root;{ORCA}"),
        fasta(f"A1 ROOT;cellular organisms;{ORCA}"),
    ],
    ids=range(9),
)
def test_crabs_tables_and_exports(read, lineages, text):
    library = read(text)
    assert (library.ranks, lineages(library)) == (SEVEN.split(), {"A1": ORCA})
    assert library.records["sequence"].tolist() == [BASES]


def test_crabs_names_that_tell_no_rank_and_its_gaps(read, lineages):
    library = read(f"A1\tx\t1\tEukaryota\tNA\tnan\tNA\tNA\tBodo\tBodo saltans\t{BASES}\n")
    assert lineages(library) == {"A1": "Eukaryota;;;;;Bodo;Bodo saltans"}


def test_crabs_species_for_dada2(read, lineages):
    assert lineages(read(fasta("A1 Orcinus Orcinus_orca"))) == {"A1": "Orcinus;Orcinus_orca"}


def test_emu(read, lineages):
    header = "tax_id\tspecies\tgenus\tclade\tsuperkingdom\tsubspecies\tspecies subgroup\tspecies group\n"
    taxonomy = (
        header + "1396\tBacillus cereus\tBacillus\tTerrabacteria\tBacteria\t\t\tBacillus cereus group\n"
    )
    library = read(fasta("1396:emu_db:1 ['NR_1.1 Bacillus cereus']", "1396:emu_db:2"), taxonomy)
    assert lineages(library) == {f"1396:emu_db:{n}": "Bacteria;Bacillus;Bacillus cereus" for n in (1, 2)}


@pytest.mark.parametrize("tribe", ["", "Aedini"])
def test_bold_package(read, lineages, tribe):
    start = f"{AEDES},Culicinae,{tribe}".rstrip(",")
    library = read(
        fasta(
            f"A1-21|COI-5P|Costa Rica|{start},Aedes,Aedes vexans,Aedes vexans nipponii",
            f"A1-21|28S|Costa Rica|{start},Aedes,Aedes vexans,None",
            f"A2-21|COI-5P|None|{start},Aedes,Aedes sp. 1, 2,None",
            f"A3-21|COI-5P|Korea, South|{start},None,None,None",
        )
    )
    above = start.replace(",", ";")
    assert lineages(library) == {
        "A1-21": f"{above};Aedes;Aedes vexans",
        "A2-21": f"{above};Aedes;Aedes sp. 1, 2",
        "A3-21": above,
    }
    assert library.ranks[-2:] == ["genus", "species"]
    assert library.metadata["country"].tolist() == ["Costa Rica", "", "Korea, South"]


@pytest.mark.parametrize("ending", ["", "\tmarkercode\tnucleotides"])
def test_bold_download_without_sequences(read, lineages, ending):
    rows = ["A1-21\tx\t7\tAedes\tAedes vexans", "A2-21\ty\t8\tCulex\t"]
    specimens = f"processid\tsampleid\tgenus_taxID\tgenus_name\tspecies_name{ending}\n"
    specimens += "".join(row + "\t" * ending.count("\t") + "\n" for row in rows)
    expected = {"A1-21": "Aedes;Aedes vexans", "A2-21": "Culex"}
    assert lineages(read(specimens)) == expected
    sequences = fasta("A1-21|Aedes vexans|COI-5P|AB1", "A2-21|Culex|COI-5P") + ">A1-21|Aedes vexans|28S\nAC\n"
    library = read(sequences, specimens, marker="COI")
    assert (lineages(library), library.records["sequence"].tolist()) == (expected, [BASES] * 2)


def test_eukaryome(read, lineages):
    above = "Straminipila;Oomycota;Peronosporomycetes;Pythiales;Pythiaceae"
    library = read(fasta(f"EUK1;{above};Pythium(Straminipila);ultimum"))
    assert lineages(library) == {"EUK1": f"{above};Pythium;Pythium ultimum"}


def test_unite_for_qiime(read, lineages):
    taxonomy = "Feature ID\tTaxon\nSH1.10FU_A1_refs\tk__Fungi;g__Amanita;s__Amanita_sp;sh__SH1.10FU\n"
    library = read(fasta("SH1.10FU_A1_refs"), taxonomy)
    assert library.ranks == ["kingdom", "genus", "species"]
    assert lineages(library) == {"SH1.10FU_A1_refs": "Fungi;Amanita"}


@pytest.mark.parametrize(
    ("lineage", "expected"),
    [
        (
            "d__Eukaryota; sgr__TSAR; dv__Alveolata; dvs__Ciliophora",
            "domain supergroup division subdivision",
        ),
        (
            "d__Eukaryota; sk__Holozoa; k__Animalia; sp__Bilateria; p__Chordata",
            "domain kingdom superphylum phylum",
        ),
        ("sk__Eukaryota; k__Metazoa; g__Aus; sp__bus", "domain kingdom genus species"),
        ("d:TSAR,k:Eukaryota,p:Alveolata-Ciliophora", "domain supergroup division"),
    ],
)
def test_labels_of_pr2_silva_and_ncbi(read, lineage, expected):
    names = read(f"a\t{lineage}\n").names
    assert (list(names), names["domain"][0]) == (expected.split(), "Eukaryota")


@pytest.mark.parametrize(
    ("lineage", "expected"),
    [
        ("Bacteria;Bacillota;Bacilli;Ausaceae;Aus;x", "Bacteria;Bacillota;Bacilli;;Ausaceae;Aus"),
        (f"Bacteria;Bacillati;{BACILLUS};Bacillus cereus", f"Bacteria;Bacillati;{BACILLUS};Bacillus cereus"),
        ("Bacteria;Bacillota;Bacilli;Aus;Aus bus", "Bacteria;Bacillota;Bacilli;;;Aus;Aus bus"),
        (f"Bacteria;{BACILLUS};Bacillus phage X1", f"Bacteria;{BACILLUS}"),
        (f"Bacteria;{BACILLUS}-Aus;Aus bus K-12", f"Bacteria;{BACILLUS}-Aus;Aus bus"),
    ],
)
def test_silva(read, lineages, lineage, expected):
    assert lineages(read(fasta(f"A.1.9 {lineage}"))) == {"A.1.9": expected}


def test_silvas_superkingdom_is_not_its_domain(read, lineages):
    ranks = "Eukaryota;\t1\tdomain\nEukaryota;Holozoa;\t2\tsuperkingdom\nEukaryota;Holozoa;Aus;\t3\tgenus\n"
    library = read(fasta("A.1.9 Eukaryota;Holozoa;Aus;Aus bus"), ranks)
    assert lineages(library) == {"A.1.9": "Eukaryota;Aus;Aus bus"}


def test_a_taxonomy_that_kept_the_marks_of_fasta(read, lineages):
    assert lineages(read(fasta("a", "b"), ">a\tf__F;g__Aus\n>b\tf__F\n")) == {"a": "F;Aus", "b": "F"}


def test_spellings_in_another_case_are_merged_and_listed(read):
    library = read(fasta("a;tax=g:Claviceps,s:Aus_bus", "b;tax=g:claviceps,s:Aus bus"))
    assert library.spellings == {"Claviceps": ["claviceps"]}
    assert "claviceps as Claviceps" in library.notes[0]


def test_headings_that_two_columns_contradict(read):
    row = "Eukaryota,TSAR,Alveolata,Dinoflagellata,Dinophyceae,Gonyaulacales,Ceratiaceae"
    with pytest.raises(InputError, match="holds names of another rank"):
        read(f"id,kingdom,phylum,class,order,family,genus,species\na,{row}\n")


def test_names_copied_down_contradict_nothing(read, lineages):
    assert lineages(read("a\to__Ausales;f__Ausales;g__Ausales;s__Ausales\n")) == {
        "a": "Ausales;Ausales;Ausales"
    }


def test_a_frame_or_an_open_file_is_a_library(write, lineages, tmp_path):
    frame = pd.DataFrame({"id": ["a"], "family": ["F"], "genus": ["Aus"]})
    frame.to_parquet(tmp_path / "x.parquet")
    with write(fasta("a")).open() as sequences:
        libraries = [
            read_library(frame),
            read_library(sequences, frame),
            read_library(tmp_path / "x.parquet"),
        ]
    assert [lineages(library) for library in libraries] == [{"a": "F;Aus"}] * 3


def test_the_limit_on_a_sequences_length(read):
    text = ">a;tax=g:A\nAC\n>b;tax=g:A\n" + "A" * MAX_SEQUENCE_LENGTH
    assert len(read(text)) == 2
    with pytest.raises(InputError, match="line 3: the sequence has 1,000,001 letters"):
        read(text + "C")
