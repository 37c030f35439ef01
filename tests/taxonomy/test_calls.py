"""Calls from tools whose ranks or scores are not quite those of the library."""

import pandas as pd
import pytest

from taxbench import InputError
from taxbench.ingest.predictions import read_predictions
from taxbench.ingest.predictions.options import ReadOptions
from taxbench.ingest.references import read_library
from taxbench.taxonomy.names import tidy_names
from taxbench.taxonomy.taxa import build_taxonomy


def rows(predictions):
    return [";".join(row) for row in predictions.names.astype("str").fillna("").to_numpy()]


def test_pr2_letters_in_the_order_that_vsearch_prints(write):
    library = read_library(write(">a;tax=k:Eukaryota,d:TSAR,p:Alveolata-Ciliophora,g:Euplotes\nAC\n"))
    file = write("a\td:TSAR(0.9),k:Eukaryota(1.0),p:Alveolata-Ciliophora(0.8),g:Euplotes(0.7)\t+\n", "calls")
    for taxonomy in (None, build_taxonomy(library.names)[0]):
        found = read_predictions(file, taxonomy)
        assert list(found.names) == ["domain", "supergroup", "division", "genus"]
        assert rows(found) == ["Eukaryota;TSAR;Alveolata-Ciliophora;Euplotes"]
        assert found.scores["confidence"].tolist() == [[1, 0.9, 0.8, 0.7]]


def test_the_benchmarks_top_rank_is_found_query_by_query(write, tmp_path):
    names = pd.DataFrame({"kingdom": ["Bacteria", "Fungi"], "genus": ["Bacillus", "Amanita"]})
    taxonomy, _ = build_taxonomy(tidy_names(names))
    nodes = [
        *[(1, 1, "no rank", "root"), (2, 1, "domain", "Bacteria"), (3, 2, "kingdom", "Bacillati")],
        *[(4, 3, "genus", "Bacillus"), (5, 1, "domain", "Eukaryota"), (6, 5, "kingdom", "Fungi")],
    ]
    write("".join(f"{id}\t|\t{parent}\t|\t{rank}\t|\n" for id, parent, rank, _ in nodes), "nodes.dmp")
    write("".join(f"{id}\t|\t{name}\t|\t\t|\tscientific name\t|\n" for id, _, _, name in nodes), "names.dmp")
    kraken = write("C\ta\t4\t80\t4:46\nC\tb\t6\t80\t6:46\n", "kraken.out")
    labelled = write("a\td__Bacteria;k__Bacillati;g__Bacillus\nb\td__Eukaryota;k__Fungi\n")
    expected = ["Bacteria;Bacillus", "Fungi;"]
    assert rows(read_predictions(kraken, taxonomy, ReadOptions(reference_taxonomy=tmp_path))) == expected
    assert rows(read_predictions(labelled, taxonomy)) == expected


def test_mothur_scores_with_a_decimal_are_percent(write):
    found = read_predictions(write("a\tBacteria(100);Bacillota(99.7);Bacilli(0.9);\n"))
    assert (found.format, found.scores["confidence"].tolist()) == ("mothur", [[1, 0.997, 0.009]])


def test_a_skipped_rank_shifts_no_call(write):
    text = "a\tBacteria;Bacillota;Bacilli;Bacillales;Bacillaceae;Bacillus\nb\tBacteria;Bacillota;Bacilli;"
    found = read_predictions(write(text + "Ausaceae;Aus\n"))
    assert rows(found)[1] == "Bacteria;Bacillota;Bacilli;;Ausaceae;Aus"
    with pytest.raises(InputError, match='line 3: .*"Ausaceae"'):
        read_predictions(write("c" + text[1:].split("\n")[0] + "a\n" + text + "Ausaceae;Aus;Aus bus\n"))
