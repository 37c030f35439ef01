"""Taxonomy tables, alone or beside a FASTA, and BOLD's and NCBI's files."""

import io
import tarfile
import zipfile

import numpy as np
import pytest

from taxbench import InputError
from taxbench.ingest import tables
from taxbench.ingest.references import read_library
from taxbench.ingest.references.taxdump import read_taxdump
from taxbench.ingest.text.source import Source

FASTA = ">b2;size=4 a description\nAC\n>a1\nGT\n"
EXPECTED = {"a1": "Rosaceae;Rosa;Rosa canina", "b2": "Rosaceae;Rubus"}
TAXONOMIES = {
    "table": "id\tfamily\tgenus\tspecies\na1\tRosaceae\tRosa\tRosa canina\nb2\tRosaceae\tRubus\n",
    "by hand": "My plants, 2024\n\nSpecies;GENUS;Family;Sample\n"
    "canina;Rosa;Rosaceae;a1\n;;;\nNA;Rubus;Rosaceae;b2\n",
    "from R": '"family","genus","species"\n'
    '"a1","Rosaceae","Rosa","Rosa canina"\n"b2","Rosaceae","Rubus",NA\n',
    "qiime2": "Feature ID\tTaxon\n#q2:types\tcategorical\n"
    "a1\tf__Rosaceae; g__Rosa; s__canina\nb2\tf__Rosaceae; g__Rubus; s__\n",
    "mothur": "a1\tRosaceae;Rosa;Rosa canina;\nb2\tRosaceae;Rubus;Rubus_unclassified;\n",
    "mothur with scores": "a1\tRosaceae;Rosa;Rosa canina\t0.9\nb2\tRosaceae;Rubus\t1\n",
    "mothur with commas": "a1,Rosaceae;Rosa;Rosa canina\nb2,Rosaceae;Rubus\n",
    "mothur with a blank": "a1 Rosaceae;Rosa;Rosa canina;\nb2 Rosaceae;Rubus;\n",
    "unknown header": "name\tpath\na1\tRosaceae;Rosa;Rosa canina\nb2\tRosaceae;Rubus\n",
    "headerless": '" 7","a1","7","Rosaceae","Rosa","Rosa canina"\n"12","b2","12","Rosaceae","Rubus",NA\n',
}


@pytest.mark.parametrize("taxonomy", TAXONOMIES.values(), ids=TAXONOMIES)
def test_a_taxonomy_alone_and_with_its_fasta(read, lineages, taxonomy):
    alone, joined = read(taxonomy), read(FASTA, taxonomy)
    assert lineages(alone) == lineages(joined) == EXPECTED
    assert alone.ranks == joined.ranks == ["family", "genus", "species"]
    assert alone.records["sequence"].isna().all()
    assert joined.records.to_numpy().tolist() == [["b2", 1, 4, "AC"], ["a1", 3, 1, "GT"]]


def test_a_sequence_without_a_lineage_is_refused(read):
    with pytest.raises(InputError, match='line 5: "c3" has no row in .*taxonomy.txt'):
        read(FASTA + ">c3 x\nAA\n", TAXONOMIES["table"])


def test_lineages_without_a_sequence_are_counted(read):
    assert "left out 1 lineages" in read(">a1\nAC\n", TAXONOMIES["table"]).notes[0]


def test_other_columns_are_metadata_and_sequences(read):
    library = read('id,realm,genus,strain,Country,sequence\na,Palearctic,Aus,CBS 1,"Korea, South",ac-gu\n')
    assert library.ranks == ["genus"]
    assert library.metadata.iloc[0].to_dict() == {
        "realm": "Palearctic",
        "strain": "CBS 1",
        "country": "Korea, South",
    }
    assert library.records["sequence"][0] == "ACGT"


def test_ranks_of_the_users_own(read):
    assert read("id,clade,group\na,X,Y\n").ranks == ["clade", "group"]
    assert len(read("name,clade,group\na,X,Y\n", ranks="clade,group")) == 1


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("b,Rosaceae,Rosa,extra\n", "has 4 cells"),
        (",Rosaceae,Rosa\n", "no ID"),
        ("Source: my notes\n", "only one cell"),
        ("b,Rosac", "cut short"),
        ('b,"Rosaceae,Rosa\nc,Rosaceae,Rosa\n', "double quote"),
    ],
)
def test_a_bad_row_is_refused_with_its_line(read, rows, cause):
    with pytest.raises(InputError, match=f"line 3: .*{cause}"):
        read(f"id,family,genus\na,Rosaceae,Rosa\n{rows}")


def test_between_tabs_a_quote_may_open_a_name(read, lineages):
    assert lineages(read('id\tgenus\na\t"Candidatus" Aus\nb\t"Bus"\n')) == {
        "a": '"Candidatus" Aus',
        "b": "Bus",
    }


def test_batches_do_not_change_rows_or_their_lines(read, lineages, monkeypatch):
    rows = [f'r{n},"Aus",x\n\n' if n != 30 else 'r30,"Bus","two\nlines, ""quoted"""\n' for n in range(50)]
    monkeypatch.setattr(tables, "BATCH_BYTES", 64)
    monkeypatch.setattr(tables, "BATCH_ROWS", 7)
    library = read("id,genus,note\n" + "".join(rows))
    assert lineages(library) == {f"r{n}": "Bus" if n == 30 else "Aus" for n in range(50)}
    assert library.records["line"].tolist() == list(range(2, 102, 2))
    assert library.metadata["note"][30] == 'two\nlines, "quoted"'


def test_qiime2_artifacts(tmp_path, lineages):
    for name, member, text in [
        ("s", "dna-sequences.fasta", FASTA),
        ("t", "taxonomy.tsv", TAXONOMIES["qiime2"]),
    ]:
        with zipfile.ZipFile(tmp_path / f"{name}.qza", "w") as archive:
            for other in ("metadata.yaml", "provenance/metadata.yaml", "provenance/artifacts/2/data/x.tsv"):
                archive.writestr(f"0f1/{other}", "type: x")
            archive.writestr(f"0f1/data/{member}", text)
    assert lineages(read_library(tmp_path / "s.qza", tmp_path / "t.qza")) == EXPECTED


BOLD = (
    "processid\tnotes\tfamily_name\tgenus_name\tspecies_name\tcountry\tmarkercode\tnucleotides\n"
    'P1\t"5 inch\tApidae\tApis\tApis cerana\tNepal\tCOI-5P\t--ACGT\r\n'
    'P1\t"5 inch\tApidae\tApis\tApis cerana\tNepal\t28S\tGGCC\r\n'
    "P2\t\tApidae\t \tNone\tNone\tCOI-5P\tACCT\r\n"
    "P3\t\tApidae\t\t\t\t\t\r\n"
)


def test_bold_reads_one_marker(read, lineages):
    library = read(BOLD)
    assert lineages(library) == {"P1": "Apidae;Apis;Apis cerana", "P2": "Apidae"}
    assert library.records["sequence"].tolist() == ["ACGT", "ACCT"]
    assert library.metadata["country"].tolist() == ["Nepal", ""]
    assert "1 with no sequence and 1 of other markers" in library.notes[0]
    assert len(read(BOLD, marker="COI")) == 2
    assert read(BOLD, marker="COI", bold_marker="28s").records["sequence"].tolist() == ["GGCC"]


@pytest.mark.parametrize("options", [{"marker": "rbcL"}, {"bold_marker": "ITS"}])
def test_bold_does_not_guess_another_marker(read, options):
    with pytest.raises(InputError, match=r"COI-5P \(2\), 28S \(1\).\nChoose one with --bold-marker"):
        read(BOLD, **options)


NODES = [
    (1, 1, "no rank", "root"),
    (2, 1, "superkingdom", "Bacteria"),
    (5, 2, "clade", "Terrabacteria"),
    (6, 5, "genus", "Bacillus"),
    (7, 6, "species", "Bacillus subtilis"),
    (8, 7, "strain", "Bacillus subtilis 168"),
]
DUMP = {
    "nodes.dmp": "".join(f"{id}\t|\t{parent}\t|\t{rank}\t|\t\t|\n" for id, parent, rank, _ in NODES),
    "names.dmp": "".join(
        f'{id}\t|\t"old\t|\t\t|\tsynonym\t|\n{id}\t|\t{name}\t|\t\t|\tscientific name\t|\n'
        for id, _, _, name in NODES
    ),
    "merged.dmp": "99\t|\t6\t|\n",
}
BY_TAXID = {"a": "Bacteria;Bacillus;Bacillus subtilis", "b": "Bacteria;Bacillus"}


@pytest.fixture
def taxdump(write, tmp_path):
    (tmp_path / "dump").mkdir()
    for name, text in DUMP.items():
        write(text, f"dump/{name}")
    return tmp_path / "dump"


@pytest.mark.parametrize(
    "files",
    [
        (">a taxid=8; count=2\nAC\n>b taxid=99;\nGT\n",),
        (">a\nAC\n>b\nGT\n", "a\t8\nb\t99\n"),
        (">a\nAC\n>b\nGT\n", "accession\taccession.version\ttaxid\tgi\nx\ta\t8\t1\ny\tb\t99\t2\n"),
        ("id,taxid\na,8\nb,99\n",),
    ],
)
def test_taxids_with_a_taxdump(read, lineages, taxdump, files):
    library = read(*files, taxdump=taxdump)
    assert (library.ranks, lineages(library)) == (["domain", "genus", "species"], BY_TAXID)
    with pytest.raises(InputError, match="Give --taxdump"):
        read(*files)


def test_a_taxdump_in_an_archive_or_given_as_the_taxonomy(write, tmp_path, lineages, taxdump):
    with (
        zipfile.ZipFile(tmp_path / "d.zip", "w") as zipped,
        tarfile.open(tmp_path / "d.tar.gz", "w:gz") as tar,
    ):
        for name, text in DUMP.items():
            zipped.writestr(name, text)
            entry = tarfile.TarInfo(name)
            entry.size = len(text)
            tar.addfile(entry, io.BytesIO(text.encode()))
    for place in (tmp_path / "d.zip", tmp_path / "d.tar.gz", taxdump, taxdump / "nodes.dmp"):
        assert lineages(read_library(write("a\t8\nb\t99\n"), place)) == BY_TAXID


def test_taxdump_lineages_at_chosen_ranks(write, taxdump):
    names = read_taxdump(taxdump).lineages(
        np.array([8, 0]), np.arange(2), Source(write("x")), ["kingdom", "family", "strain"]
    )
    assert names.astype("str").fillna("").to_numpy().tolist() == [
        ["Bacteria", "", "Bacillus subtilis 168"],
        [""] * 3,
    ]


def test_an_unknown_taxid_is_refused_with_its_line(read, taxdump):
    with pytest.raises(InputError, match="line 2: the taxid 4 is not in"):
        read("a\t8\nb\t4\n", taxdump=taxdump)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("2\t|\t1\t", "2\t|\t6\t", "own ancestor"),
        ("2\t|\t1\t", "2\t|\t3\t", "lacks its parent"),
        ("strain\t|\t\t|\n", "", "not a whole"),
    ],
)
def test_a_damaged_taxdump_is_refused(read, write, taxdump, old, new, cause):
    write(DUMP["nodes.dmp"].replace(old, new), "dump/nodes.dmp")
    with pytest.raises(InputError, match=cause):
        read("a\t8\n", taxdump=taxdump)
