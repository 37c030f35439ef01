"""Files, names and IDs as users really have them."""

import bz2
import gzip
import io
import lzma
import zipfile

import openpyxl
import pandas as pd
import pytest

from taxbench import InputError
from taxbench.ingest.references import read_library
from taxbench.ingest.text.ids import find_ids
from taxbench.taxonomy.names import name_key
from taxbench.taxonomy.taxa import build_taxonomy

FASTA = ">a;tax=g:Epichloë,s:Epichloë typhina\nACGT\n>b;tax=g:Rosa,s:Rosa × alba\nGG\nCC\n"
TABLE = "id\tgenus\tspecies\na\tEpichloë\tEpichloë typhina\nb\tRosa\tRosa × alba\n"
CLEAN = {"a": "Epichloë;Epichloë typhina", "b": "Rosa;Rosa × alba"}


def zipped(data):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("library.txt", data)
        archive.writestr("__MACOSX/._library.txt", "x")
    return packed.getvalue()


SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "bom from joining": lambda text: b"".join(line.encode("utf-8-sig") for line in text.splitlines(True)),
    "utf-16": lambda text: text.encode("utf-16"),
    "windows": lambda text: text.encode("cp1252"),
    "byte 215 in utf-8": lambda text: text.encode().replace("×".encode(), b"\xd7"),
    "decomposed": lambda text: text.replace("ë", "e\u0308").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "bzip2": lambda text: bz2.compress(text.encode()),
    "xz": lambda text: lzma.compress(text.encode()),
    "zip": zipped,
    "no final newline": lambda text: text.rstrip().encode(),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n \n")).encode(),
}


@pytest.mark.parametrize("text", [FASTA, TABLE], ids=["fasta", "table"])
@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_the_way_of_saving_changes_nothing(read, lineages, text, save):
    library = read(save(text))
    assert lineages(library) == CLEAN
    assert library.records["sequence"].equals(read(text).records["sequence"])


def test_a_files_name_does_not_matter(write, lineages):
    for name in ("unpacked by a browser.fa.gz", "x[1].xlsx", "*.tar"):
        assert lineages(read_library(write(FASTA, name))) == CLEAN


def test_a_spreadsheet(tmp_path, lineages):
    book = openpyxl.Workbook()
    book.active.append(["Notes on the next sheet"])
    sheet = book.create_sheet()
    for row in [
        [],
        [None, "My fungi"],
        [None, "Genus", "ID", "Note"],
        [None, "Aus", 12, 'a "b"\tc'],
        [None, "Bus", "007"],
    ]:
        sheet.append(row)
    book.save(tmp_path / "x.xlsx")
    library = read_library(tmp_path / "x.xlsx")
    assert lineages(library) == {"12": "Aus", "007": "Bus"}
    assert library.records["line"].tolist() == [4, 5]
    assert library.metadata["note"][0] == 'a "b"\tc'


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "the file is empty"),
        (b"\n \n", "the file is empty"),
        (gzip.compress(FASTA.encode())[:-9], "cut short"),
        (lzma.compress(FASTA.encode())[:-9], "cut short"),
        (bz2.compress(FASTA.encode())[:-9], "cut short"),
        (zipped(FASTA)[:-30], "cut short"),
        (b"\x89PNG\0\0", "not a text file"),
        (b"id,genus\n", "no rows"),
        (b"Dear colleague\n", "not recognised"),
    ],
    ids=range(9),
)
def test_a_file_that_cannot_be_read_is_refused(read, content, cause):
    with pytest.raises(InputError, match=f"file.txt.*{cause}"):
        read(content)


def test_a_missing_file_and_a_folder(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        read_library(tmp_path / "x")
    with pytest.raises(InputError, match="is a directory"):
        read_library(tmp_path)


def test_a_refused_library_stores_nothing(cli, write, db):
    bad = write(gzip.compress(FASTA.encode())[:-9], "bad.gz")
    result = cli("benchmark", "add", "b", "--marker", "ITS", "--reference", write(FASTA), "--queries", bad)
    assert (result.status, db.exists()) == (1, False)
    assert "bad.gz: the compressed file is cut short" in result.err


@pytest.mark.parametrize(
    "text",
    [
        "",
        "g__",
        "NA",
        "unidentified",
        "Unclassified",
        "uncultured",
        "unclassified_Aus",
        "Aus_unclassified",
        "Aus_fam_Incertae_sedis",
        "Aus sp.",
        "s__Aus_sp",
    ],
)
def test_no_name(text):
    assert name_key(text) == ""


@pytest.mark.parametrize("text", ["Aus sp. AO-2009b", "Aus_dummy_tribe", "X_fam_Incertae_sedis_Aus", "Nanus"])
def test_ordinary_names(text):
    assert name_key(text)


def test_a_subrank_that_stands_in_loses_its_prefix():
    assert {name_key(text) for text in ["c__sub__rosids", "c:sub:rosids", "sub__rosids"]} == {"rosids"}


def test_spellings_of_one_name_give_the_first(read):
    library = read("id,species\na,Aus bus\nb, s__AUS_BUS \nc,s:aus\xa0bus\n")
    assert library.names["species"].tolist() == ["Aus bus"] * 3


def test_ways_to_write_no_name_in_one_file(read, lineages):
    library = read("id,family,genus\na,Aidae,g__\nb,Aidae,NA\nc,Aidae,\n")
    assert set(lineages(library).values()) == {"Aidae"}


def test_a_bare_sp_under_a_genus_of_several_words(read, lineages):
    library = read("id,genus,species\na,Aus_XX,Aus_XX_sp.\nb,Aus_XX,Aus_XX_sp._1\nc,Bus,cus\n")
    assert lineages(library) == {"a": "Aus_XX", "b": "Aus_XX;Aus_XX_sp._1", "c": "Bus;Bus cus"}


@pytest.mark.parametrize(
    "names", ["family_1404,genus_8689", "Fam_1,Gen_2", "Clostridiaceae_1,Clostridium_12"]
)
def test_numbers_that_are_not_taxids_stay(read, lineages, names):
    assert lineages(read(f"id,family,genus\na,{names}\n")) == {"a": names.replace(",", ";")}


def test_homonyms_are_two_taxa(read):
    library = read(">a;tax=f:Bacillaceae,g:Bacillus\nAC\n>b;tax=f:Bacillidae,g:Bacillus\nAC\n")
    _, taxa = build_taxonomy(library.names)
    assert taxa[0, 1] != taxa[1, 1]


@pytest.mark.parametrize("name", ["<script>", "a|b", "=1+1", "../x", "{{ x }}", "'; --"])
def test_a_name_stays_text(read, name):
    assert read(f"id\tgenus\na\t{name}\n").names["genus"][0] == name


def test_ids_stay_as_typed(read):
    ids = ["1e5", "007", "NA", "TRUE", "1.50"]
    table = "id,genus\n" + "".join(f"{id},Aus\n" for id in ids)
    assert read(table).records["id"].tolist() == ids
    assert read("".join(f">{id}\nAC\n" for id in ids), table).records["id"].tolist() == ids


@pytest.mark.parametrize(
    ("written", "known"),
    [
        ("q1;size=42;", "q1"),
        ("q1 a description, with a comma", "q1"),
        ("q1;tax=g:Aus bus;", "q1"),
        ("Aus_bus|q1|SH1.10FU|reps|k__Fungi;s__Aus_bus", "q1"),
        ("q1|k__Fungi;s__Aus|SH1.10FU", "q1"),
        ("q1;k__Fungi;s__Aus", "q1"),
        ("q1###root_1;Eukaryota_2759", "q1"),
        ("q1;sample=a and more", "q1;sample=a"),
        ("sample 1;size=2", "sample 1"),
        ("sample_1", "sample 1"),
        ("q1", "q1 whole header"),
    ],
)
def test_ids_are_found_as_tools_pass_them_on(written, known):
    assert find_ids(pd.Index([written, "q2"]), pd.Index(["q10", known])).tolist() == [1, -1]


def test_a_cut_id_that_fits_two_is_not_found():
    assert find_ids(pd.Index(["sample"]), pd.Index(["sample 1", "sample 2"])).tolist() == [-1]


def test_exact_repeats_are_dropped_and_counted(read, lineages):
    library = read(FASTA + FASTA.replace("ACGT", "acgu"))
    assert lineages(library) == CLEAN
    assert "dropped 2 exact repeats" in library.notes[0]
    assert len(read(FASTA * 2, keep_repeats=True)) == 4


def test_an_id_with_two_lineages_is_refused(read):
    with pytest.raises(InputError, match=r'line 6: an ID has more than one lineage: "a" \(lines 1, 6\)'):
        read(FASTA + ">a;tax=g:Rosa\nACGT\n")


def test_an_id_with_two_sequences_of_one_taxon_keeps_both_and_is_listed(read):
    library = read(">a;tax=g:A\nAC\n>a;tax=g:A\nGT\n>a_2;tax=g:A\nCC\n>a;tax=g:A\nAC\n")
    assert library.records["sequence"].tolist() == ["AC", "GT", "CC"]
    assert library.records["id"].is_unique
    assert library.records["id"][[0, 2]].tolist() == ["a", "a_2"]
    assert '"a" (lines 1, 3)' in library.notes[1]
