"""FASTA with lineages in its headers."""

import numpy as np
import pandas as pd
import pytest

from taxbench import InputError
from taxbench.ingest.references import FORMATS, names_in_headers
from taxbench.ingest.references.fasta import read_fasta, stream_fasta
from taxbench.ingest.text.source import Source

SEVEN = "kingdom phylum class order family genus species"
DOMAIN = SEVEN.replace("kingdom", "domain")
AMANITA = "Fungi;Basidiomycota;Agaricomycetes;Agaricales;Amanitaceae;Amanita;Amanita_muscaria"
K_AMANITA = ";".join(f"{letter}__{name}" for letter, name in zip("kpcofgs", AMANITA.split(";"), strict=True))
VIBRIO = "Bacteria;Pseudomonadota;Gammaproteobacteria;Vibrionales;Vibrionaceae;Vibrio"
PR2 = "Eukaryota;TSAR;Alveolata;Ciliophora;Spirotrichea;Euplotia;Euplotidae;Euplotes;Euplotes_vannus"
COD = "Eukaryota;Chordata;Actinopteri;Gadiformes;Gadidae;Gadus;Gadus morhua"
COD_TAXIDS = (
    "Eukaryota_2759;Chordata_7711;Actinopteri_186623;Gadiformes_8043;Gadidae_8045;"
    "Gadus_8048;Gadus morhua_8049"
)
COD_RAW = (
    "norank_cellular_organisms_131567;superkingdom_Eukaryota_2759;clade_Bilateria_33213;phylum_Chordata_7711;"
    "clade_Vertebrata_7742;order_Gadiformes_8043;suborder_Gadoidei_1489845;genus_Gadus_8048"
)
HEADERS = [
    ("unite", f"Amanita_muscaria|AB1|SH1.10FU|refs|{K_AMANITA}", "AB1", SEVEN, AMANITA),
    ("unite", f"AB1|{K_AMANITA}|SH1.10FU", "AB1", SEVEN, AMANITA),
    ("sintax", "B:1|x;size=3;tax=d:Bacteria,g:Vibrio;", "B:1|x", "domain genus", "Bacteria;Vibrio"),
    (
        "sintax",
        "a;tax=k:Eukaryota,d:TSAR,p:Alveolata",
        "a",
        "domain supergroup division",
        "Eukaryota;TSAR;Alveolata",
    ),
    ("sintax", "a;tax=c:sub:rosids_71275,g:Vitis_3603;", "a", "class genus", "rosids;Vitis"),
    ("rdp", f"a|S1\tRoot;{VIBRIO}", "a|S1", DOMAIN.removesuffix(" species"), VIBRIO),
    ("rdp", f"a\tRoot;{K_AMANITA};", "a", SEVEN, AMANITA),
    (
        "rdp",
        "S1 x; y\tLineage=Root;rootrank;Bacteria;domain;Vibrio;genus",
        "S1",
        "domain genus",
        "Bacteria;Vibrio",
    ),
    ("silva", f"A.1.9 {VIBRIO};Vibrio harveyi ATCC 1", "A.1.9", DOMAIN, f"{VIBRIO};Vibrio harveyi"),
    ("silva", f"A.1.9 {VIBRIO};Gadus morhua (cod)", "A.1.9", DOMAIN, VIBRIO),
    (
        "silva",
        "A.1.9 Eukaryota;Amorphea;Fungi;Agaricales;Amanita;Amanita sp.",
        "A.1.9",
        DOMAIN,
        "Eukaryota;;;Agaricales;;Amanita",
    ),
    (
        "pr2",
        f"A_U|18S_rRNA|nucleus||{PR2.replace(';', '|')}",
        "A_U",
        "domain supergroup division subdivision class order family genus species",
        PR2,
    ),
    ("midori2", f"A.<1.>6###root_1;{COD_TAXIDS}", "A.<1.>6", DOMAIN, COD),
    (
        "midori2",
        f"A.<1.>6\troot_1;{COD_RAW}",
        "A.<1.>6",
        "domain phylum order genus",
        "Eukaryota;Chordata;Gadiformes;Gadus",
    ),
    (
        "gtdb",
        "G~c d__Bacteria;g__Bacillus_A;s__Bacillus_A cereus [ssu_len=9] [x=1]",
        "G~c",
        "domain genus species",
        "Bacteria;Bacillus_A;Bacillus_A cereus",
    ),
    ("dada2", f"{VIBRIO};", "seq1_a30e9ff2", DOMAIN.removesuffix(" species"), VIBRIO),
    ("dada2-species", "S1 Vibrio harveyi", "S1", "genus species", "Vibrio;Vibrio harveyi"),
    ("lineage-fasta", f"17;{K_AMANITA};", "17", SEVEN, AMANITA),
    ("lineage-fasta", f"17;{AMANITA}", "17", SEVEN, AMANITA),
    ("lineage-fasta", "a order_4|genus_8689", "a", "order genus", "order_4;genus_8689"),
    (
        "lineage-fasta",
        "a Culicidae|Culicinae|Aedini|Aedes|Aedes_vexans",
        "a",
        "family subfamily tribe genus species",
        "Culicidae;Culicinae;Aedini;Aedes;Aedes_vexans",
    ),
]


def fasta(*headers):
    return "".join(f">{header}\nACGT\n" for header in headers)


@pytest.mark.parametrize(("format", "header", "id", "ranks", "lineage"), HEADERS)
def test_each_dialect_is_recognised_and_read(read, lineages, format, header, id, ranks, lineage):
    for library in (read(fasta(header)), read(fasta(header), format=format)):
        assert lineages(library) == {id: lineage}
        assert library.ranks == ranks.split()


def test_every_format_is_described():
    assert all(each.description.endswith(".") for each in FORMATS)


def test_another_format_than_the_one_named_is_refused(read):
    with pytest.raises(
        InputError, match='line 1: the file is not in the format "unite".\nIt looks like sintax'
    ):
        read(fasta("a;tax=g:Aus"), format="unite")


def test_a_header_without_a_lineage_is_refused(read):
    with pytest.raises(InputError, match='line 5: "c" has no lineage'):
        read(fasta("a;tax=g:Aus", "b;tax=g:Aus", "c"))
    with pytest.raises(InputError, match="the headers hold no lineage"):
        read(fasta("MK1.1 Rosa canina ITS1, partial sequence; 5.8S gene, complete sequence"))


def test_names_with_blanks_commas_and_brackets_stay_whole(read, lineages):
    library = read(
        fasta("a;tax=g:Clostridium sensu stricto 2", "b;tax=g:Asterina,s:Asterina gibbosa (Pennant, 1777);")
    )
    assert lineages(library) == {
        "a": "Clostridium sensu stricto 2",
        "b": "Asterina;Asterina gibbosa (Pennant, 1777)",
    }


def test_a_skipped_label_leaves_a_gap(read, lineages):
    assert lineages(read(fasta("a;tax=p:P,o:O,g:G", "b;tax=p:P,g:H"))) == {"a": "P;O;G", "b": "P;;H"}


@pytest.mark.parametrize(
    ("header", "cause"), [("k__A;k__B", '"kingdom" twice'), ("k__A;p__B;C", '"C" has no rank')]
)
def test_a_stray_name_is_refused(read, header, cause):
    with pytest.raises(InputError, match=f"line 3: .*{cause}"):
        read(fasta("a k__A;p__B;c__C", f"b {header}"))


def test_lineages_in_the_subjects_of_hits(write):
    source, lines = Source(write("x")), np.arange(2)
    names = names_in_headers(pd.Series(["a;tax=g:Aus,s:bus;", "b;tax=g:Cus"]), lines, source)
    assert names["species"].tolist() == ["Aus bus", np.nan]
    assert names_in_headers(pd.Series(["a", "gi|12|gb|AB1.1|"]), lines, source) is None


def test_case_u_iupac_codes_and_gaps_give_one_sequence(read):
    library = read(">a;tax=g:A\nACGTRYN\n>b;tax=g:A\n..ac-gu\nr y?--\n--\n")
    assert library.records["sequence"].tolist() == ["ACGTRYN"] * 2
    assert library.alphabet == "nt"


def test_gaps_can_be_kept(read):
    assert read(">a;tax=g:A\n..ac-gu\n", keep_gaps=True).records["sequence"].tolist() == ["--AC-GT"]


def test_amino_acids_keep_their_letters(read):
    library = read(">a;tax=g:A\ntlyfu-ilx*\n")
    assert (library.alphabet, library.records["sequence"][0]) == ("aa", "TLYFUILX*")


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        (">b;tax=g:A\nAC1T\n", 'holds "1"'),
        (">b;tax=g:A\nACGT>c\nAA", 'holds ">"'),
        (">b;tax=g:A\nACéT\n", 'holds "é"'),
        (">b;tax=g:A\nTLYF\n", "not a nucleotide"),
        (">b;tax=g:A\n", "no sequence"),
        (">\nACGT\n", "header is empty"),
        (">;tax=g:A\nACGT\n", "no ID"),
    ],
)
def test_a_bad_record_is_refused_with_its_line(read, second, cause):
    with pytest.raises(InputError, match=f"line 5: .*{cause}"):
        read(f">a;tax=g:A\nAC\n\nGT\n{second}")


def test_abundance_is_the_weight(read):
    assert read(fasta("a;size=42;tax=g:A", "b;tax=g:A")).records["weight"].tolist() == [42, 1]


def test_streaming_gives_the_same_records_in_batches(write):
    source = Source(
        write("# made by hand\n" + "".join(f">q{n};size=2 x\n{'acgu' * 3000}\n" for n in range(250)))
    )
    batches = [batch for batch, _ in stream_fasta(source, 100)]
    whole = pd.concat(batches, ignore_index=True)
    assert [len(batch) for batch in batches] == [100, 100, 50]
    assert whole["id"].tolist() == [f"q{n}" for n in range(250)]
    assert whole["line"].tolist() == list(range(2, 502, 2))
    assert set(whole["sequence"]) == {"ACGT" * 3000}
    assert read_fasta(source)[0].equals(whole.drop(columns="id"))
