"""Tools that assign by a common ancestor or a top hit, on rows in the layouts that their sources write."""

import pytest
from support import simulated_predictions as simulated

from taxbench.ingest.predictions import read_predictions

OBITAG = "id,obitag_bestid,obitag_rank,taxid"
CASES = [
    (
        "blca",
        "a | superkingdom:B;100.0;family:Not Available;9;genus:Aus;0.5;\nb | Unclassified\nc | Skipped\n",
        ["domain B 1", "genus Aus 0.005"],
    ),
    (
        "anacapa",
        "a | family:NA;genus:Aus; | family:100.0;genus:88.0; | X.1;Y.1\nb | Unclassified\n",
        ["genus Aus 0.88"],
    ),
    (
        "anacapa",
        "12S_seq_number | s1 | taxonomy | taxonomy_confidence | accessions\n"
        "a | 7 | genus:Aus; | genus:41.5; | X\nb | 2 | not_found\t\t\n",
        ["genus Aus 0.415"],
    ),
    (
        "megan",
        "a; ;d__E; 100;p__unknown; 100;k__K; 100;p__P; 90;s__Aus bus; 60;s__Aus bus cus; 20;\n"
        "b; ;\nc;size=2; ; No hits; 100;\n",
        ["domain E 100", "kingdom K 100", "phylum P 90", "species Aus bus 60"],
    ),
    (
        "mmseqs2",
        "a | 9 | tribe | T | -_cellular organisms;-_Eukaryota;-_Clade;f_F;-_T\n"
        "b | 0 | no rank | unclassified\n",
        ["domain Eukaryota", "family F"],
    ),
    (
        "mmseqs2",
        "a | 9 | genus | Aus | 5 | 1 | 1 | 1.000 | F;Aus;uc_Aus | f_F;g_Aus\n",
        ["family F", "genus Aus"],
    ),
    ("mmseqs2", "b | 1 | no rank | root\na | 9 | genus | Aus\n", ["genus Aus"]),
    ("basta", "a | Eukaryota;P;unknown;O;\nb | Unknown\n", ["domain Eukaryota", "phylum P", "order O"]),
    ("basta", "a | Bacteria;P; | Bacteria;P;C;O;F;Aus;Aus_bus;\n", ["domain Bacteria", "phylum P"]),
    ("basta", "a | Bacteria; (12)\nb | Unknown (0)\n", ["domain Bacteria"]),
    (
        "amptk",
        "#OTUID | taxonomy | USEARCH | SINTAX | UTAX\n"
        "a | GDL|98.1|X|SH1;k:K,g:Aus | k:K,g:Bus | k:K | No hit\n"
        "b | US|0.0000|None;No hit | No hit | No hit | No hit\n",
        ["kingdom K", "genus Aus"],
    ),
    ("amptk", "#OTU ID | s1 | Taxonomy\na | 7 | SINTAX;k:K\nb | 3 | No Hit\n", ["kingdom K"]),
    (
        "boldigger",
        "id,phylum,class,order,family,genus,species,pct_identity,status\n"
        f"a,P,,,,Aus,,96.5,public\nb,{'no-match,' * 6}0,\n",
        ["phylum P 96.5", "genus Aus 96.5"],
    ),
    (
        "boldigger",
        "ID,Phylum,Class,Order,Family,Genus,Species,Similarity,Status\n"
        f">a,,,,,Aus,bus,100,Published\n>b,{'No Match,' * 6}0,\n",
        ["genus Aus 100", "species Aus bus 100"],
    ),
    (
        "obitools",
        "id | best_identity:db | family | family_name | genus | genus_name\na | 0.97 | 9850 | F | -1 | ###\n",
        ["family F 97"],
    ),
    (
        "obitools",
        "id | best_identity:db | genus | genus_name | rank | scientific_name\n"
        "a | 0.8 | NA | NA | class | C\n",
        ["class C 80"],
    ),
    (
        "obitools",
        f"{OBITAG}\na,1,genus,taxon:9 [Aus]@genus\nb,0,no rank,taxon:1 [root]@no rank\n",
        ["genus Aus 100"],
    ),
    (
        "obitools",
        f"{OBITAG},taxonomic_path\na,0.9,clade,9,1@root@no rank|2@X@clade|3@F@family|9@Y@clade\n",
        ["family F 90"],
    ),
    ("wide", "id,genus,genus_name,family_taxid,family_name\na,9859,Aus,9850,F\n", ["family F", "genus Aus"]),
    ("wide", "id,genus_name,genus\na,Aus,9859\n", ["genus Aus"]),
    ("wide", "id,genus,genus_name\na,Aus,deer\n", ["genus Aus"]),
    ("wide", "id,genus,identity\na,Aus,0.985\n", ["genus Aus 98.5"]),
    (
        "long",
        "query_id,rank,call,taxon,identity,consensus\na,genus,named,Aus,0.985,1\n",
        ["genus Aus 98.5 100"],
    ),
]


@pytest.mark.parametrize(("format", "text", "expected"), CASES)
def test_calls(calls, write, format, text, expected):
    assert read_predictions(write(text)).format == format
    assert calls(text) == {"a": expected}


def test_mmseqs2_with_the_ranks_that_were_asked_for(calls):
    text = "a | 9 | genus | Aus | F;Aus;uc_Aus\n"
    assert calls(text, ranks="family,genus,species") == {"a": ["family F", "genus Aus"]}


def test_a_lone_name_at_another_rank_is_not_lost_in_silence(refusal, taxonomy):
    assert "--tax-lineage 1" in refusal("a | 9 | tribe | T\n", taxonomy("family,genus", "F;Aus"))


def test_taxids_in_place_of_names_are_refused(refusal):
    assert "taxids" in refusal("a; ;d__2; 100;p__976; 100;\n")
    assert "taxids" in refusal("id,family,genus\na,9850,9859\n")


def test_a_long_table_that_lacks_a_column_is_told_which(refusal):
    assert 'no column "taxon"' in refusal("query_id,rank,call\na,genus,named\n")


def test_a_long_table_names_one_classifier(refusal, write):
    text = "query_id,rank,call,taxon,classifier\na,genus,named,Aus,novelty\n"
    assert read_predictions(write(text)).written_by == "novelty"
    assert "line 3: the file holds calls of both" in refusal(text + "b,genus,named,Aus,top-hit\n")


@pytest.mark.parametrize(
    ("columns", "short", "long"),
    [
        ("qcovhsp", "79", "80"),
        ("qcov", "0.79", "0.8"),
        ("qlen qstart qend", "200 | 1 | 159", "200 | 170 | 11"),
    ],
)
def test_threshold_passes_over_hits_that_span_little_of_the_query(calls, taxonomy, columns, short, long):
    known, columns = taxonomy("genus", "Aus", "Bus"), f"qseqid sseqid pident {columns}"
    text = f"a | r0 | 100 | {short}\na | r1 | 99 | {long}\nb | r0 | 100 | {short}\n"
    assert calls(text, known, columns=columns, method="threshold") == {"a": ["genus Bus 99 100"]}
    assert calls(text.split("\n")[0], known, columns=columns, method="threshold") == {}
    assert calls(text, known, columns=columns)["b"] == ["genus Aus 100 100"]


def test_hits_with_identities_as_fractions(calls, taxonomy):
    text = "a | r0 | 0.985 | 200 | 3 | 0 | 1 | 200 | 1 | 200 | 1.2E-90 | 350\n"
    assert calls(text, taxonomy("genus", "Aus"), method="threshold") == {"a": ["genus Aus 98.5 100"]}


def test_a_very_long_name_is_refused(refusal):
    assert "line 2: a name is longer than 5,000" in refusal(f"id,genus\na,{'A' * 300_000}\n")
    assert "not recognised" in refusal(f"a | {'1' * 300_000}x\n")


@pytest.mark.parametrize(
    "row",
    ["a | genus:Aus;90.0;\n", "a; ;g__Aus; 90;\n", "a | g__Aus; 90;\n", "a | 9 | genus | Aus | g_Aus\n"],
)
def test_a_title_above_rows_that_have_no_header(calls, row):
    assert calls(f"Results of May\n\n{row}") == calls(row)
    assert calls(f"Results of May\t\n\t\n{row}" if "|" in row else f"Results of May;\n;\n{row}") == calls(row)
    assert calls(row)["a"][0].startswith("genus Aus")


def test_mmseqs2_taxids_are_looked_up(calls, tmp_path):
    simulated.write_reference(tmp_path, 1)
    found = calls(
        "a | 4 | class | X\nb | 0 | no rank | unclassified\n", reference_taxonomy=tmp_path / "taxonomy"
    )
    assert found == {"a": ["kingdom Fungi", "phylum Bamycota", "class Bamycetes"]}


def test_labels_that_contradict_the_header(calls, refusal):
    text = "id,genus\na,f__F\n"
    assert 'line 2: the rank "genus" holds names of another rank' in refusal(text)
    assert "another rank" in refusal("query_id,rank,call,taxon\na,genus,named,family:F\n")
    assert calls(text, ranks="family") == {"a": ["family F"]}


def test_a_long_table_with_taxids_beside_names(calls):
    assert calls("query_id,rank,call,taxon,taxon_name\na,genus,named,9859,Aus\n") == {"a": ["genus Aus"]}
