"""Faults planted in a simulated library are found, and nothing else is."""

import random

import pandas as pd
import pytest
from Bio.Seq import reverse_complement

import taxbench
from taxbench.ingest.references.checklist import read_checklist

pytestmark = pytest.mark.usefixtures("empty_registry")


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
        ("vague", [*far[:5], far[5].upper(), far[6]], other[:-4] + "NNRY"),
        ("alien", far, made.records(7)[0][2]),
        ("turned", far, reverse_complement(other)),
    ]


def test_a_file_is_audited_without_a_registry(made, faulty, db, tmp_path):
    db.unlink()
    (checklist := tmp_path / "flora.txt").write_text("Genaaus speca\nAbies alba\nGenaaus_speca\n")
    result = taxbench.audit(made.table(faulty), checklist=checklist)
    rows = result.findings
    assert rows["detail"].notna().all()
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
        "spelling": {"S72"},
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


def test_a_split_stores_its_checklists_coverage(made, write):
    records = made.records(even=True, families=2)
    checklist = write("Genaaus speca\nGenbaus specb\nAbies alba\n")
    taxbench.split_benchmark("b", marker="ITS", library=made.fasta(records), folds=3, checklist=checklist)
    assert taxbench.sql("FROM audits ORDER BY 1").to_numpy().tolist() == [["b", 3, 2], ["b-local", 3, 2]]
    flagged = (
        "SELECT flagged FROM audit_summary WHERE benchmark = 'b' AND finding IN ('mislabel', 'not-covered')"
    )
    assert taxbench.sql(f"{flagged} ORDER BY finding")["flagged"].fillna(-1).tolist() == [-1, 1]
    findings = taxbench.audit(benchmark="b").findings
    assert taxbench.sql(f"{flagged} ORDER BY finding")["flagged"].tolist() == [0, 1]
    assert findings.loc[findings["finding"] == "not-covered", "taxon"].tolist() == ["Abies alba"]


def test_tables_may_be_frames_or_open_files(made):
    records = made.records(even=True, families=2)
    table = pd.read_csv(made.table(records), sep="\t")
    assert "<table" in taxbench.audit(table, checklist=table[["species"]])._repr_html_()
    assert "3 folds" in repr(taxbench.split_benchmark("a", marker="ITS", library=table, folds=3))
    with made.fasta(records[:5]).open() as queries:
        assert taxbench.add_benchmark("b", marker="ITS", reference=table[5:], queries=queries).queries == 5
    with made.fasta(records[:3]).open("rb") as reads:
        assert taxbench.add_reads("b", reads="some", fasta=reads).queries == 3
