import gzip
import io
import json
import shutil
from itertools import product

import numpy as np
import pandas as pd
import pytest

import taxbench
from taxbench.classifiers import builtin
from taxbench.classifiers import classify as module


def test_the_table_has_the_models_calls(saved, novelty, library):
    table = saved[1]
    taxa = novelty.classify(library.queries).taxa.ravel()
    assert list(table) == ["query_id", "rank", "call", "taxon", "confidence", "alternatives", "classifier"]
    assert table["query_id"].tolist()[:5] == ["q0"] * 4 + ["q1"]
    assert table["call"].tolist() == ["novel" if id < 0 else "named" for id in taxa]
    assert table["taxon"].dropna().tolist() == [f"Taxon{id}" for id in taxa if id >= 0]


def test_batches_and_a_saved_model_print_the_same_table(cli, files, saved, monkeypatch):
    monkeypatch.setattr(module, "READS_PER_THREAD", 25)
    result = cli("classify", files.reads, "--model", saved[0], "--threads", 2)
    pd.testing.assert_frame_equal(
        pd.read_csv(io.StringIO(result.out), sep="\t", dtype={"alternatives": "str"}), saved[1]
    )


def test_the_table_reads_back(cli, files, saved, tmp_path):
    (tmp_path / "calls.tsv").write_text(cli("classify", files.reads, "--model", saved[0]).out)
    pd.testing.assert_frame_equal(taxbench.convert(tmp_path / "calls.tsv"), saved[1].loc[:, :"confidence"])


def test_reads_as_people_save_them(files, saved, tmp_path):
    lines = files.reads.read_text().splitlines()
    lines = [
        f"{line};size=3 sample" if line[0] == ">" else f"-{line.lower().replace('t', 'u')}" for line in lines
    ]
    (tmp_path / "reads.gz").write_bytes(gzip.compress("\r\n".join(lines).encode("utf-16")))
    pd.testing.assert_frame_equal(taxbench.classify(tmp_path / "reads.gz", model=saved[0]), saved[1])


def test_another_classifier_with_options_and_ranks(cli, files, tmp_path):
    (tmp_path / "reads.fasta").write_text(files.reference.read_text().split(">r1;")[0] + ">blank\nNNNN\n")
    options = ["--classifier", "kmer-top-hit", "--option", "k=6", "--ranks", "order,family"]
    result = cli("classify", tmp_path / "reads.fasta", "--reference", files.reference, *options)
    assert result.out.splitlines()[1:] == [
        "r0\torder\tnamed\tTaxon0\t\t\tkmer-top-hit",
        "r0\tfamily\tnamed\tTaxon1001\t\t\tkmer-top-hit",
    ]
    assert "1 have no call" in result.err


@pytest.mark.parametrize(
    ("reads", "more", "message"),
    [
        (">a\nMEFLPQ\n", [], "amino acids"),
        ("@a\nACGT\n+\nIIII\n", [], "FASTQ"),
        ("", [], "empty"),
        (">ASV 1\nACGT\n>b\nACGT\n>ASV 2\nACGA\n", [], 'line 5: the read "ASV 2" has the same ID'),
        (">a\nACGT\n", ["--classifier", "majority"], "this model is novelty"),
        (">a\nACGT\n", ["--option", "seed=2"], "already trained"),
    ],
)
def test_refusals(cli, saved, tmp_path, reads, more, message):
    (tmp_path / "reads").write_text(reads)
    result = cli("classify", tmp_path / "reads", "--model", saved[0], *more)
    assert (result.status, result.out) == (1, "")
    assert message in result.err


@pytest.mark.parametrize("broken", ["taxa.json", "model.json", "model.npz"])
def test_a_cut_model_is_refused(cli, files, saved, tmp_path, broken):
    for file in saved[0].iterdir():
        content = file.read_bytes()
        (tmp_path / file.name).write_bytes(content[: len(content) // 2] if file.name == broken else content)
    result = cli("classify", files.reads, "--model", tmp_path)
    assert result.status == 1
    assert "not a readable model" in result.err


def test_a_model_of_another_release_says_so(cli, files, saved, tmp_path):
    assert "was trained by" not in cli("classify", files.reads, "--model", saved[0]).err
    facts = shutil.copytree(saved[0], tmp_path / "older") / "model.json"
    facts.write_text(json.dumps(json.loads(facts.read_text()) | {"release": "0.0.7"}))
    assert "was trained by taxbench 0.0.7" in cli("classify", files.reads, "--model", facts.parent).err


def test_saving_replaces_only_its_own_files(cli, files, tmp_path):
    (tmp_path / "model.json").write_text("mine")
    command = ["classify", files.reads, "--reference", files.reference, "--classifier", "majority"]
    assert cli(*command, "--save-model", tmp_path).status == 1
    assert (tmp_path / "model.json").read_text() == "mine"
    assert cli(*command, "--save-model", tmp_path, "--overwrite").status == 0
    assert cli(*command, "--save-model", tmp_path).status == 0


@pytest.mark.parametrize("size", [2, 12, 40])
def test_species_that_share_a_sequence_are_listed(cli, files, library, tmp_path, size):
    shared = library.queries[0]
    group = {f"Gus s{letter}{other}" for letter, other in list(product("abcdefgh", "abcde"))[:size]}
    records = "".join(f">{name[4:]};tax=o:Taxon0,f:Fa,g:Gus,s:{name}\n{shared}\n" for name in sorted(group))
    (tmp_path / "reference.fasta").write_text(files.reference.read_text() + records)
    (tmp_path / "reads.fasta").write_text(f">blank\nNNN\n>tied\n{shared}\n>clear\n{library.references[9]}\n")
    calls = taxbench.classify(tmp_path / "reads.fasta", tmp_path / "reference.fasta")
    (row,) = calls.dropna(subset="alternatives").itertuples()
    assert (row.query_id, row.rank) == ("tied", "species")
    listed = [*row.alternatives.split("; "), *([row.taxon] if row.call == "named" else [])]
    if size > 32:
        assert set(listed) - group == {"and maybe more"}
    else:
        assert sorted(listed) == sorted(group)


def test_a_large_array_is_mapped_and_checked(novelty, library, tmp_path, monkeypatch):
    monkeypatch.setattr("taxbench.classifiers.builtin.model.MAPPED_BYTES", 1000)
    novelty.save(tmp_path)
    model = builtin.load("novelty", tmp_path)
    assert isinstance(model.arrays["holders"].base, np.memmap)
    np.testing.assert_equal(tuple(model.classify(library.queries)), tuple(novelty.classify(library.queries)))
    del model
    (tmp_path / "codes.npy").write_bytes((tmp_path / "codes.npy").read_bytes()[:-1])
    with pytest.raises(taxbench.TaxbenchError, match="not a readable model"):
        builtin.load("novelty", tmp_path)


def test_a_reference_is_needed_and_needs_sequences(cli, files, tmp_path):
    assert cli("classify", files.reads).status == 2
    (tmp_path / "lineages.tsv").write_text("id\tgenus\tspecies\nr1\tMorus\tMorus alba\n")
    assert "no sequences" in cli("classify", files.reads, "--reference", tmp_path / "lineages.tsv").err
