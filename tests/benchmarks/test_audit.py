"""Faults planted in a simulated library are found, and nothing else is."""

import random

import edlib
import numpy as np
import pandas as pd
import pytest
from Bio.Seq import reverse_complement

import taxbench
from taxbench.ingest.references.checklist import read_checklist
from taxbench.sequences import neighbours


@pytest.fixture
def faulty(made):
    records = made.records(even=True, families=3)
    (_, names, letters), (_, far, other) = records[0], records[-1]
    return [
        *records,
        records[30],
        ("S31", far, other[2:]),
        ("twin", records[3][1], letters),
        ("wrong", far, made.mutate(records[9][2], 0.01, random.Random(1))),
        ("moved", [*names[:3], "Otherales", *names[4:6]], letters[1:]),
        (
            "gap",
            [*far[:3], "", "Soloaceae", "Solus", "Solus cf. unus"],
            made.mutate(other, 0.12, random.Random(1)),
        ),
        ("short", far, other[:150]),
        ("vague", far, other[:-4] + "NNRY"),
        ("alien", far, made.records(7)[0][2]),
        ("turned", far, reverse_complement(other)),
    ]


def test_a_file_is_audited_without_a_registry(made, faulty, db, tmp_path):
    (checklist := tmp_path / "flora.txt").write_text("Genaaus speca\nAbies alba\nGenaaus_speca\n")
    result = taxbench.audit(made.table(faulty), checklist=checklist)
    rows = result.findings
    found = rows["id"].fillna(rows["taxon"]).groupby(rows["finding"]).agg(set).to_dict()
    twins = {id for id, _, letters in faulty if len({tuple(n) for _, n, s in faulty if s == letters}) > 1}
    assert "twin" in twins
    assert found == {
        "repeated-id": {"S30", "S31"},
        "same-sequence": twins,
        "mislabel": {"wrong"},
        "two-parents": {"Famaaceae"} | {"Genaaus"},
        "short-lineage": {"moved"},
        "placeholder": {"Magnoliopsida_order_Incertae_sedis_Soloaceae"},
        "imprecise-name": {"gap"},
        "length": {"short"},
        "ambiguous": {"vague"},
        "off-target": {"alien"},
        "not-covered": {"Abies alba"},
    }
    assert (result.checklist_species, result.checklist_covered) == (2, 1)
    species = result.ranks.set_index("rank").loc["species"]
    assert species[["named_references", "taxa", "singletons"]].tolist() == [len(faulty) - 1, 28, 1]
    assert result.summary.set_index("finding")["flagged"].to_dict() == {k: len(v) for k, v in found.items()}
    assert not db.exists()


def test_a_benchmarks_audit_is_stored_once(made, faulty, cli):
    unique = [record for record in faulty if record[0] not in ("S30", "S31")]
    taxbench.add_benchmark("b", marker="ITS", reference=made.table(unique), queries=made.fasta(faulty[:2]))
    flagged = "SELECT flagged FROM audit_summary WHERE finding IN ('length', 'mislabel') ORDER BY finding"
    assert taxbench.sql(flagged)["flagged"].fillna(-1).tolist() == [1, -1]
    for _ in range(2):
        result = cli("audit", "--benchmark", "b", "--output", "tsv")
        assert result.out.count("mislabel\twrong\t") == 1
    assert taxbench.sql(flagged)["flagged"].tolist() == [1, 1]
    assert "singletons" in cli("audit", "--benchmark", "b").out
    assert cli("audit").status == 2


def test_the_bavarian_library_has_its_known_repeats(shared):
    result = taxbench.audit(shared / "data/plant-its2-bavaria/viridiplantae_bavaria_2015.fa.gz")
    assert result.records == 9043
    assert result.summary.set_index("finding").at["repeated-id", "flagged"] == 22


@pytest.mark.parametrize(
    "text",
    [
        "Abies alba\nRosa canina\n",
        "\ufeffabies_alba\r\n\r\nRosa\u00a0canina\r\n",
        "# My flora\nAbies alba Mill.\nRosa canina (L.) var. dumalis\n",
        "Abies alba\nRosa canina Smith, 1801\n",
        "Abies alba Miller, 1768\nRosa canina\n",
        '"Family"\t"Name"\n"Pinaceae"\t"Abies alba"\n"Rosaceae"\t"Rosa canina"\n"Rosaceae"\t"Rosa sp."\n',
        "Flora of here\nGenus;Species\nAbies;alba\nRosa;canina\n",
        "1,Abies alba\n2,Rosa canina\n",
    ],
)
def test_checklists_as_people_write_them(tmp_path, text):
    (file := tmp_path / "flora.txt").write_text(text, "utf-8", newline="")
    assert list(read_checklist(file).species) == ["abies alba", "rosa canina"]


@pytest.mark.parametrize("indexed_letters", [10**9, 20_000])
def test_neighbours_agree_with_aligning_every_pair(made, monkeypatch, indexed_letters):
    monkeypatch.setattr(neighbours, "INDEXED_LETTERS", indexed_letters)
    sequences = [letters for _, _, letters in made.records(1, families=10)]
    reads = pd.Series([each[20:220] for each in sequences[::4]])
    hidden = np.arange(len(sequences)) % 4 == 0
    best = [
        min(edlib.align(read, other, "HW")["editDistance"] for other in np.array(sequences)[~hidden].tolist())
        for read in reads
    ]
    index = neighbours.Neighbours(pd.Series(sequences), "nt")
    for strand in (reads, reads.map(reverse_complement)):
        gaps = 100 - np.array(best) / 2 - index.nearest(strand, hidden)
        assert gaps.min() >= 0 and np.mean(gaps) < 0.2
