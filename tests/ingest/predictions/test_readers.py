"""Each format's own traps, on small files worked by hand."""

import zipfile

import pytest

from taxbench import InputError
from taxbench.ingest.predictions import read_predictions
from taxbench.ingest.predictions.options import ReadOptions

FGS = "family,genus,species"


def test_sintax_goes_by_the_letter_and_the_last_bracket(calls):
    text = (
        "a one, two | d:Bacteria(1.00),g:Clostridium sensu stricto 2(0.8000) | + | d:Bacteria\n"
        "b | d:Eukaryota(0.90),s:Nitzschia alba (marine diatom)(0.42) | - | \n"
        "c | s:Asterina gibbosa (Pennant, 1777)(0.99) | + | \n"
        "d\t\t\t\n"
    )
    assert calls(text) == {
        "a one, two": ["domain Bacteria 1", "genus Clostridium sensu stricto 2 0.8"],
        "b": ["domain Eukaryota 0.9", "species Nitzschia alba (marine diatom) 0.42"],
        "c": ["species Asterina gibbosa (Pennant, 1777) 0.99"],
    }


def test_sintax_with_no_answer_at_all(calls, taxonomy):
    assert calls("a\t\t\nb\t\t\n") == {}
    assert calls("a\t\t\nb\t\t\n", taxonomy("genus", "Aus"), format="sintax") == {}


def test_rdp_allrank_drops_quotes_and_skips_absent_ranks(calls):
    text = (
        'a;x | - | Root | rootrank | 1.0 | "Acidobacteria" | phylum | 0.56 | Gp5 | genus | 0.38\n'
        "b\t\tRoot | rootrank | 1.0 | Firmicutes | phylum | 1.0 | Bacilli | class | 0.9 | Aus | genus | 0.1\n"
    )
    assert calls(text) == {
        "a;x": ["phylum Acidobacteria 0.56", "genus Gp5 0.38"],
        "b": ["phylum Firmicutes 1", "class Bacilli 0.9", "genus Aus 0.1"],
    }


def test_rdp_fixrank_fillers_are_not_calls(calls, taxonomy):
    text = "a\t\tThermotogae | domain | 1.0 | Thermotogae | phylum | 1.0 | Thermotogae | class | 1.0"
    text += " | Gp5 | family | 0.4 | Gp5 | genus | 0.4\n"
    assert calls(text) == {"a": ["phylum Thermotogae 1", "class Thermotogae 1", "genus Gp5 0.4"]}
    known = taxonomy("kingdom,phylum,class,family,genus", "Bacteria;Thermotogota;Thermotogae;F;Gp5")
    assert calls(text, known) == {"a": ["class Thermotogae 1", "genus Gp5 0.4"]}


@pytest.mark.parametrize(
    "layout", ["x\na | {}\n", '"x"\n"a" "{}"\n', '"","x"\n"a","{}"\n', '"id" | "x"\n"1" | "a" | "{}"\n']
)
def test_idtaxa_however_r_wrote_it(calls, write, layout):
    lineage = "Root [rootrank, 100.0%]; Fungi [kingdom, 57.3%]; unclassified_Fungi [phylum, 57.3%]"
    assert calls(layout.format(lineage)) == {"a": ["kingdom Fungi 0.573"]}
    assert read_predictions(write(layout.format(lineage))).cut


def test_idtaxa_without_rank_names(calls):
    text = "a | Root [100%]; [Aceae] [99.1%]; Aus [0.9%]\nb | Root [0%]; unclassified_Root [0%]\n"
    assert calls(text, ranks=FGS) == {"a": ["family [Aceae] 0.991", "genus Aus 0.009"]}


def test_protaxa_takes_the_best_under_the_call_above(calls):
    text = (
        "distances: 0.000005 seconds\n"
        "a F 0.9 F,B 0.4 F,B,B_x 0.39 F,A 0.5 F,A,A_x 0.2 F,A,A_y 0.3 \n"
        "b unk 0.7 F 0.3 F,A 0.3\nc\nd F 1 F,dummy_F 0.9 F,dummy_F,C_x 0.8\n"
    )
    assert calls(text, ranks=FGS) == {
        "a": ["family F 0.9", "genus A 0.5", "species A_y 0.3"],
        "b": ["family * 0.7", "genus * 0.7", "species * 0.7"],
        "d": ["family F 1", "species C_x 0.8"],
    }


def test_protax_reads_every_level(calls, write, tmp_path):
    second = write("a | F,A | 0.5 | F,B | 0.4\nb | F,unk | 0.8 | F,A | 0.1\n", "query2.nameprob")
    third = write("a | F,B,B_x | 0.4 | F,A,unk | 0.3\nb\n", "query3.nameprob")
    expected = {
        "a": ["family F 0.9", "genus A 0.5", "species * 0.3"],
        "b": ["family F 0.9", "genus * 0.8", "species * 0.8"],
    }
    assert calls(second, ranks=FGS) == calls(third, ranks=FGS) == calls(tmp_path, ranks=FGS) == expected
    before = {
        read_predictions(each, options=ReadOptions(ranks=FGS)).checksum for each in (second, third, tmp_path)
    }
    write("a | F,A,unk | 0.3\nb\n", "query3.nameprob")
    assert len(before) == 1
    assert read_predictions(second, options=ReadOptions(ranks=FGS)).checksum not in before


def test_protax_levels_must_belong_together(refusal, write):
    second = write("a | F,A | 0.5\nb | F,A | 0.1\n", "query2.nameprob")
    write("a | F,A,A_x,y | 0.4\n", "query4.nameprob")
    assert "query3.nameprob is missing" in refusal(second, ranks=FGS)
    write("a | F,A,A_x | 0.4\n", "query3.nameprob")
    assert 'line 2: query "b" is not in' in refusal(second, ranks=FGS)


GAPPA = "name | LWR | fract | aLWR | afract | taxopath\n"


def gappa(*rows):
    return GAPPA + "".join(f"{name} | 9 | {own} | 9 | {whole} | {path}\n" for name, own, whole, path in rows)


def test_gappa_weight_on_a_parent_is_novel_only_above_its_best_child(calls):
    text = gappa(
        *[("a", 0.4, 1, "F"), ("a", 0.25, 0.25, "F;B"), ("a", 0.35, 0.35, "F;A")],
        *[("b", 0.5, 1, "F"), ("b", 0, 0.5, "F;A"), ("b", 0.5, 0.5, "F;A;A_x")],
        *[("c", 0.3, 0.3, "F"), ("c", 0.7, 0.7, "DISTANT")],
        *[("d", 0.6, 0.6, "F"), ("d", "4e-01", 0.4, "DISTANT")],
    )
    assert calls(text, ranks=FGS) == {
        "a": ["family F 1", "genus * 0.4", "species * 0.4"],
        "b": ["family F 1", "genus A 0.5", "species A_x 0.5"],
        "c": ["family * 0.7", "genus * 0.7", "species * 0.7"],
        "d": ["family F 0.6", "genus * 0.6", "species * 0.6"],
    }


def test_gappa_novelty_above_the_benchmarks_top_rank(calls, taxonomy):
    text = gappa(("a", 1, 1, "DISTANT"), ("b", 0, 1, "P"), ("b", 0, 1, "P;F"), ("b", 1, 1, "P;F;A"))
    expected = {"a": ["family * 1", "genus * 1"], "b": ["family F 1", "genus A 1"]}
    known = taxonomy("family,genus", "F;A")
    assert calls(text, known) == calls(text, known, ranks="phylum,family,genus") == expected


def test_gappa_profile_and_repeats_are_refused(refusal):
    assert "--per-query-results" in refusal("LWR | fract | aLWR | afract | taxopath\n1 | 1 | 1 | 1 | F\n")
    assert 'line 3: query "a" also appears on line 2' in refusal(
        gappa(("a", 0.7, 0.7, "F"), ("a", 0.8, 0.8, "G"))
    )


def test_raxtax_in_both_layouts(calls):
    out = "a | f:F,g:B,s:B_x | 0.99,0.40,0.40 | 0.1 | 0.2\na | f:F,g:A,s:A_x | 0.99,0.59,0.30 | 0.1 | 0.2\n"
    tsv = "".join(
        f"a | F | 0.99 | {rest} | 0.1 | 0.2 | ACGT\n" for rest in ("B | 0.40", "A | 0.59 | A_x | 0.30")
    )
    assert calls(out) == calls(tsv, ranks=FGS) == {"a": ["family F 0.99", "genus A 0.59", "species A_x 0.3"]}


@pytest.mark.parametrize("levels", [["Level1", "Level2", "Level3"], ["Family", "Genus", "Species"]])
def test_bayesant_new_is_novel(calls, taxonomy, levels):
    header = " ".join(f'"{prefix}{level}"' for prefix in ("", "Prob_") for level in levels)
    new, top = f'"F_{levels[1]}_new"', f'"{levels[0]}_new"'
    text = f'{header}\n"a" "F" {new} {new} 0.9 0.5 0.5\n"b" {top} {top} {top} 1e-04 1e-04 1e-04\n'
    assert calls(text, taxonomy(FGS, "F;A;A x")) == {
        "a": ["family F 0.9", "genus * 0.5", "species * 0.5"],
        "b": ["family * 0.0001", "genus * 0.0001", "species * 0.0001"],
    }


def test_mycoai_rows_need_not_be_lineages(calls):
    text = ",id,phylum,class,order,family,genus,species,P(genus),P(species)\n"
    text += '0,"a, b",?,?,?,?,Aus,Bus_x,0.1,0.2\n'
    assert calls(text, format="mycoai") == {"a, b": ["genus Aus 0.1", "species Bus_x 0.2"]}


def test_crest4_drops_its_root_nodes(calls):
    text = "a | root; Main genome; F (family); Meta\nb | No hits\nc | meta; root; F\nd | root\n"
    assert calls(text, ranks=FGS) == {"a": ["family F", "genus Meta"], "c": ["family F"]}


def test_dnabarcoder_scores_are_identities(calls):
    classified = (
        "ID | Given label | Full classification | Cut-off | Confidence | BLAST score | BLAST sim\n"
        "a\t\tg__Aus;s__unidentified | 0.97 | 0.73 | 0.984 | 1.0\n"
        "b\t\tg__unidentified | N/A | N/A | 0.0 | 0\n"
    )
    table = "ID | ReferenceID | genus | species | rank | score | cutoff | confidence\n"
    table += "a | r | Aus | unidentified | genus | 0.984 | 0.97 | 0.73\n"
    assert calls(classified) == calls(table) == {"a": ["genus Aus 98.4"]}


def test_qiime2(calls, tmp_path):
    text = (
        "Feature ID | Taxon | Confidence\n#q2:types | categorical | numeric\n"
        "a | f__F; g__Aus; s__bus | 1.000000000000005\n"
        "b | f__[F];g__;s__ | -1\nc | Unassigned | 0.4\n"
    )
    expected = {"a": ["family F 1", "genus Aus 1", "species Aus bus 1"], "b": ["family [F]"]}
    with zipfile.ZipFile(artifact := tmp_path / "taxonomy.qza", "w") as archive:
        archive.writestr("uuid/metadata.yaml", "type: FeatureData[Taxonomy]")
        archive.writestr("uuid/data/taxonomy.tsv", text.replace(" | ", "\t"))
    assert calls(text) == calls(artifact) == expected


def test_qiime2_consensus_is_no_probability(write):
    found = read_predictions(write("Feature ID | Taxon | Consensus\na | g__Aus | 0.6\n"))
    assert {name: values.tolist() for name, values in found.scores.items()} == {"consensus": [[60]]}


def test_dada2_bootstraps_are_percent_even_when_low(calls):
    sequence = "ACGT" * 10
    text = f'"","tax.Genus","tax.Species","boot.Genus","boot.Species"\n"{sequence}","g__Aus",NA,1,1\n'
    assert calls(text) == {sequence: ["genus Aus 0.01"]}
    text = f'"Genus" "Species"\n"{sequence}" "g__Aus" "s__bus"\n'
    assert calls(text, format="dada2") == {sequence: ["genus Aus", "species Aus bus"]}


def test_mothur_padding_is_no_call(calls):
    text = (
        'a | "F"(100);A (x)(1);A_unclassified(1);\nb | unknown;unknown_unclassified;unknown_unclassified;\n'
    )
    assert calls(text, ranks=FGS) == {"a": ["family F 1", "genus A (x) 0.01"]}
    assert calls("a | F;A;\n", ranks=FGS, format="mothur") == {"a": ["family F", "genus A"]}


def test_kraken2(calls, refusal, write, tmp_path):
    text = "C | a | Aus (x) (taxid 4) | 9|9 | 4:1 |:| 4:1\nC | b | 2 | 9 | 2:Q\nU | c | 0 | 9 | 0:1\n"
    assert "--reference-taxonomy" in refusal(text)
    (tmp_path / "db").mkdir()
    nodes = [(1, 1, "no rank", "root"), (2, 1, "family", "F"), (3, 2, "genus", "Aus"), (4, 3, "no rank", "x")]
    write("".join("{}\t|\t{}\t|\t{}\t|\n".format(*node) for node in nodes), "db/nodes.dmp")
    write(
        "".join("{0}\t|\t{3}\t|\t\t|\tscientific name\t|\n".format(*node) for node in nodes), "db/names.dmp"
    )
    assert calls(text, reference_taxonomy=tmp_path / "db") == {
        "a": ["family F", "genus Aus"],
        "b": ["family F"],
    }
    assert "line 2: the taxid 7" in refusal(
        text.replace("b | 2", "b | 7"), reference_taxonomy=tmp_path / "db"
    )


@pytest.mark.parametrize(
    "text",
    [
        "a | f__F;g__Aus\n",
        "a | f:F,g:Aus\n",
        "a | tax=f:F,g:Aus;\n",
        "a | f__F|g__Aus\n",
        "a,Root; f__F; g__Aus\n",
        'a;"f__F;g__Aus"\n',
        "Taxonomy,OTU ID\nf__F;g__Aus,a\n",
    ],
)
def test_an_id_with_a_lineage(calls, text):
    assert calls(text) == {"a": ["family F", "genus Aus"]}


def test_a_prefix_may_spell_its_rank_out(calls):
    assert calls("a | f__F; tribe__T; g__Aus\n") == {"a": ["family F", "tribe T", "genus Aus"]}


def test_a_lineage_parted_by_commas(calls):
    assert calls("a | F, Aus\n", ranks=FGS) == {"a": ["family F", "genus Aus"]}
    assert calls("a | F,Aus,Aus bus (L., 1758)\n", ranks=FGS)["a"][2] == "species Aus bus (L., 1758)"


def test_a_file_in_which_nothing_was_assigned(calls):
    assert calls("Feature ID | Taxon | Confidence\na | Unassigned | 0.4\n") == {}
    assert calls("a | No hits\n") == calls("a | unknown(100);unknown_unclassified(100);\n") == {}


def test_a_lineage_with_scores(calls):
    assert calls("a | F(0.9);unk(0.5)\n", ranks=FGS) == {
        "a": ["family F 0.9", "genus * 0.5", "species * 0.5"]
    }
    assert calls("a | g__Aus;s__Aus bus (1777) | 0.9\n") == {
        "a": ["genus Aus 0.9", "species Aus bus (1777) 0.9"]
    }


def test_long_rows_come_in_any_order(calls):
    text = "taxon,CALL,rank,query_id\n,novel,Genus,a\nO,named,order,a\n"
    text += "Aus bus,Named,species,a\nF,named,family,a\n"
    assert calls(text) == {"a": ["order O", "family F", "genus *", "species *"]}


@pytest.mark.parametrize(
    ("row", "cause"),
    [("a,genus,maybe,Aus", "neither"), ("a,genus,named,", "no taxon"), ("a,gneus,named,Aus", "not one of")],
)
def test_bad_long_rows(refusal, taxonomy, row, cause):
    message = refusal(f"query_id,rank,call,taxon\n{row}\n", taxonomy("genus", "Aus"))
    assert "line 2" in message
    assert cause in message


def test_wide(calls):
    text = "id,family,genus,genus_confidence,note\na,F,novel,0.5,x\nb,F\n"
    assert calls(text) == {"a": ["family F", "genus * 0.5"], "b": ["family F"]}
    assert calls('"id" "genus" "confidence"\n"1" "a" "Aus" 0.5\n') == {"a": ["genus Aus 0.5"]}


def test_two_fitting_formats_are_both_named(calls, write):
    file = write("id | genus | taxonomy\na | Aus | o__O;f__F;g__Bus\n")
    with pytest.raises(InputError, match="(?s)wide and lineage.*--format"):
        calls(file)
    assert calls(file, format="wide") == {"a": ["genus Aus"]}
    assert calls(file, format="lineage") == {"a": ["order O", "family F", "genus Bus"]}


def test_tables_with_numbers_are_not_taken_for_search_hits(calls):
    expected = {"a": ["genus Aus 0.975"]}
    assert calls("id | genus | Prob_genus\na | Aus | 97.5\n", scale="percent") == expected
    assert calls("a | g__Aus | 97.5\n", scale="percent") == expected
    assert calls(f"otu,{','.join('ABCDEFGHIJ')},genus\na,{'7,' * 10}Aus\n") == {"a": ["genus Aus"]}
