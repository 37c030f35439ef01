"""Exports hold no truth, and what a tool says in their words comes back as the same taxa."""

import re
import tomllib

import pandas as pd
import pytest

import taxbench
from taxbench import TaxbenchError
from taxbench.benchmarks.export import DIALECTS

ABOVE = ["Plantae", "Tracheophyta", "Magnoliopsida", "Rosales"]
AWKWARD = [
    [*ABOVE, "Moraceae", "Morus", "Morus alba"],
    [*ABOVE, "Urticaceae", "Morus", "Morus alba"],
    [*ABOVE, "Moraceae", "Epichloë", "Epichloë × typhina"],
    [*ABOVE, "Moraceae", "Epichloe", "Epichloe gibbosa (Pennant, 1777)"],
    [*ABOVE, "Moraceae", "a|b;c*d:e", "a|b;c*d:e '; -- <b>"],
    [*ABOVE, "Moraceae", "Ficus"],
    [*ABOVE, "", "Urtica", "Urtica dioica"],
    [*ABOVE, "Moraceae"],
]
RANKS = {
    "linnean": ["kingdom", "phylum", "class", "order", "family", "genus", "species"],
    "tribes": ["class", "order", "family", "subfamily", "tribe", "genus", "species"],
    "nine": ["domain", "supergroup", "kingdom", "phylum", "class", "order", "family", "genus", "species"],
    "three": ["family", "genus", "species"],
}


def fasta(path):
    lines = path.read_text("utf-8").splitlines()
    return dict(zip(lines[1::2], (line[1:] for line in lines[::2]), strict=True))


def answers(dialect, folder):
    """What the tool would write if it gave each query the lineage of the reference with its sequence."""
    headers = fasta(folder / "reference.fasta")
    hits = {id: headers[sequence] for sequence, id in fasta(folder / "queries.fasta").items()}

    def table(name, separator="\t"):
        return dict(line.split(separator, 1) for line in (folder / name).read_text().splitlines())

    match dialect:
        case "fasta":
            return [f"{id}\t{hit}\t100\t300\t0\t0\t1\t300\t1\t300\t0\t555" for id, hit in hits.items()]
        case "sintax":
            return [
                f"{id}\t{hit.split('=')[1][:-1].replace(',', '(1.00),')}(1.00)\t+" for id, hit in hits.items()
            ]
        case "rdp":
            ranks = list(
                dict.fromkeys(
                    line.split("*")[4] for line in (folder / "reference.taxonomy").read_text().split()
                )
            )
            return [
                f"{id}\t"
                + "".join(f"\t{n}\t{r}\t1.0" for n, r in zip(hit.split()[1].split(";"), ranks, strict=True))
                for id, hit in hits.items()
            ]
        case "mothur":
            return [
                f"{id}\t{table('reference.taxonomy')[hit].replace(';', '(100);')}" for id, hit in hits.items()
            ]
        case "dada2":
            return ["Feature ID\tTaxon\tConfidence", *(f"{id}\t{hit[:-1]}\t1" for id, hit in hits.items())]
        case "qiime2":
            return [
                "Feature ID\tTaxon\tConfidence",
                *(f"{id}\t{table('reference.tsv')[hit]}\t1" for id, hit in hits.items()),
            ]
        case "unite":
            rows = (
                f"0,{id}," + ",".join(name[3:] for name in hit.split("|")[1].split(";")[1:])
                for id, hit in hits.items()
            )
            return [",id,phylum,class,order,family,genus,species", *rows]
        case "dnabarcoder":
            rows = table("reference.tsv")
            lineages = {
                id: ";".join(map("{}__{}".format, "kpcofgs", rows[hit].split("\t")))
                for id, hit in hits.items()
            }
            return [
                "ID\tFull classification\tBLAST score",
                *(f"{id}\t{each}\t1" for id, each in lineages.items()),
            ]
        case "crest4":
            nodes = {id: node for node, id in table("reference.map", ",").items()}
            names, stack, paths = table("reference.names", ","), [], {}
            for token in reversed(re.findall(r"\)\d+|\d+|\(", (folder / "reference.tre").read_text())):
                if token == "(":
                    stack.pop()
                    continue
                paths[token.lstrip(")")] = path = [*stack, names[token.lstrip(")")].split(",")[0]]
                stack = path if token[0] == ")" else stack
            return [f"{id}\t{'; '.join(paths[nodes[hit]])}" for id, hit in hits.items()]


@pytest.mark.parametrize("scheme", RANKS)
def test_every_dialect_maps_back_to_the_same_taxa(made, tmp_path, scheme):
    ranks = RANKS[scheme]
    lineages = [(["Eukaryota", "Archaeplastida", *names])[9 - len(ranks) :] for names in AWKWARD]
    if scheme == "tribes":
        lineages = [
            ["Insecta", "Diptera", "Muscidae", "Muscinae", names[4].replace("aceae", "ini"), *names[5:]]
            for names in AWKWARD
        ]
    records = [(f"id {i}|x", names, made.records(i)[0][2]) for i, names in enumerate(lineages)]
    file = made.table(records, ranks=ranks)
    taxbench.add_benchmark("b", marker="ITS", reference=file, queries=file)
    for dialect in DIALECTS:
        taxbench.export_benchmark("b", out=tmp_path / dialect, dialect=dialect)
        (calls := tmp_path / "calls.txt").write_text("\n".join(answers(dialect, tmp_path / dialect)) + "\n")
        result = taxbench.submit(calls, benchmark="b", classifier=dialect)
        assert result.unknown_names == [], dialect
    recall = taxbench.sql("SELECT classifier, min(value) FROM metrics WHERE metric = 'recall' GROUP BY 1")
    assert dict(recall.to_numpy()) == dict.fromkeys(DIALECTS, 1)


def test_no_file_holds_the_truth(made, tmp_path):
    records = made.records(even=True)
    named = [(f"{names[6].replace(' ', '_')}_{id}", names, letters) for id, names, letters in records]
    taxbench.add_benchmark(
        "b", marker="ITS", reference=made.fasta(records[:81], "r.fasta"), queries=made.fasta(named[81:])
    )
    for dialect in DIALECTS:
        taxbench.export_benchmark("b", out=(out := tmp_path / dialect), dialect=dialect)
        assert not re.search(
            "(?i)(fam|gen)[def]", "".join(path.read_text() for path in out.glob("*.*")).replace("genus", "")
        )
    families = pd.Series(list(fasta(out / "queries.fasta"))).map({s: names[4] for _, names, s in records})
    assert (families != families.shift()).mean() > 0.5


def test_plain_ids_are_kept_and_folds_say_what_they_give_away(made, cli, tmp_path):
    records = made.records()
    taxbench.split_benchmark("b", marker="ITS", library=made.fasta(records), folds=3)
    taxbench.export_benchmark("b", out=tmp_path / "out")
    taxbench.add_reads("b", reads="../Short", length=50)
    for _ in range(2):
        assert (
            "together hold the truth" in cli("benchmark", "export", "b", "--out", out := tmp_path / "out").err
        )
    manifest = tomllib.loads((out / "benchmark.toml").read_text())
    assert manifest["ranks"] == made.ranks and "truth" in manifest["gives_away"]
    assert [each["fasta"] for each in manifest["read_sets"]] == ["queries.fasta", "queries-short.fasta"]
    asked = []
    for folder in manifest["folders"]:
        asked += (ids := (out / folder / "queries.txt").read_text().split())
        assert not set(ids) & set(pd.read_csv(out / folder / "reference.tsv", sep="\t")["id"])
    assert sorted(asked) == sorted(id for id, _, _ in records)


def test_a_users_own_files_are_not_overwritten(made, tmp_path):
    records = made.records()
    reference, queries = made.fasta(records[5:], "reference.fasta"), made.fasta(records[:5], "queries.fasta")
    before = queries.read_text()
    taxbench.add_benchmark("b", marker="ITS", reference=reference, queries=queries)
    with pytest.raises(TaxbenchError, match="another folder"):
        taxbench.export_benchmark("b", out=tmp_path)
    assert queries.read_text() == before


def test_only_ids_that_tell_are_masked(tmp_path):
    ids = {
        "MT123456.1": False,
        "rosette7": False,
        "G120_1": False,
        "G12_1": True,
        "rosa_1": True,
        "xCanina2": True,
    }
    for number, (id, masked) in enumerate(ids.items()):
        (table := tmp_path / "names.tsv").write_text(
            f"id\tfamily\tgenus\tspecies\n{id}\tG12\tRosa\tRosa canina\n"
        )
        taxbench.add_benchmark(id, marker="ITS", reference=table, queries=table)
        taxbench.export_benchmark(id, out=(out := tmp_path / str(number)))
        assert ((out / "queries.txt").read_text() != f"{id}\n") == masked, id
