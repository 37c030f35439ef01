"""Exports hold no truth, and what a tool says in their words comes back as the same taxa."""

import re
import tomllib

import pandas as pd
import pytest

import taxbench
from taxbench import TaxbenchError
from taxbench.benchmarks.export.dialects import DIALECTS

pytestmark = pytest.mark.usefixtures("empty_registry")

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
        case "taxdump":
            assert all(hit.endswith(f"|{taxid}") for hit, taxid in table("reference.map").items())
            return [f"C\t{id}\t{hit.rpartition('|')[2]}\t300\t0:266" for id, hit in hits.items()]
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


@pytest.mark.parametrize(
    "scheme",
    ["linnean", *(pytest.param(each, marks=pytest.mark.long) for each in ("tribes", "nine", "three"))],
)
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
        taxids = {"reference_taxonomy": tmp_path / dialect} if dialect == "taxdump" else {}
        result = taxbench.submit(calls, benchmark="b", classifier=dialect, **taxids)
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


def test_folds_say_what_they_give_away(made, cli, tmp_path):
    records = made.records()
    taxbench.split_benchmark("b", marker="ITS", library=made.fasta(records), folds=3)
    taxbench.export_benchmark("b", out=tmp_path / "out")
    taxbench.add_reads("b", reads="../Short", length=50)
    for _ in range(2):
        assert (
            "together hold the truth"
            in cli("benchmark", "export", "b", "--out", out := tmp_path / "out", "--keep-ids").err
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
    with pytest.raises(TaxbenchError, match="not as taxbench wrote it"):
        taxbench.export_benchmark("b", out=tmp_path)
    assert queries.read_text() == before


def test_neither_ids_nor_their_order_tell_the_truth(made, tmp_path):
    """The library is sorted by taxon and numbered in that order, as a batch of accessions is."""
    records = [
        (f"KY{100_000 + i}", names, letters) for i, (_, names, letters) in enumerate(made.records(even=True))
    ]
    taxbench.split_benchmark("b", marker="ITS", library=made.fasta(records), design="holdout", share=0.5)
    taxbench.export_benchmark("b", out=tmp_path / "out")
    ids = fasta(tmp_path / "out" / "queries.fasta")
    assert not {id for id, _, _ in records} & set(ids.values())
    place = {letters: i for i, (_, _, letters) in enumerate(records)}
    for order in (list(ids), sorted(ids, key=ids.get)):
        assert abs(pd.Series([place[each] for each in order]).corr(pd.Series(range(len(order))))) < 0.35


@pytest.mark.parametrize("options", [[], ["--mask-ids"], ["--keep-ids"]])
def test_submit_takes_masked_and_real_ids(cli, write, tmp_path, options):
    table = write("id\tfamily\tgenus\nMT 123.1\tRosaceae\tRosa\n")
    taxbench.add_benchmark("b", marker="ITS", reference=table, queries=table)
    said = cli("benchmark", "export", "b", "--out", out := tmp_path / "out", *options).err
    [id] = (out / "queries.txt").read_text().split()
    assert (id == "MT_123.1") == (options == ["--keep-ids"]) == ("real IDs" in said)
    taxbench.submit(write(f"id\tfamily\tgenus\n{id}\tRosaceae\tRosa\n"), benchmark="b", classifier="c")
    assert taxbench.sql("SELECT queries_matched FROM runs")["queries_matched"].tolist() == [1]


def test_only_files_that_were_written_are_reported(write, tmp_path):
    table = write("id\tfamily\tgenus\na\tRosaceae\tRosa\n")
    taxbench.add_benchmark("b", marker="ITS", reference=table, queries=table)
    export = taxbench.export_benchmark("b", out=tmp_path / "out")
    assert (
        export.files == ["queries.txt", "reference.tsv"]
        and "fasta" not in str(export).lower().split(": ", 1)[1]
    )
    with pytest.raises(TaxbenchError, match="no reference sequences"):
        taxbench.export_benchmark("b", out=tmp_path / "other", dialect="sintax")
    assert not (tmp_path / "other").exists()


def test_qiime2_gets_lineages_of_one_depth(made, tmp_path):
    file = made.table([(f"r{i}", names, made.records(i)[0][2]) for i, names in enumerate(AWKWARD)])
    taxbench.add_benchmark("b", marker="ITS", reference=file, queries=file)
    taxbench.export_benchmark("b", out=tmp_path / "out", dialect="qiime2")
    for lineage in pd.read_csv(tmp_path / "out" / "reference.tsv", sep="\t")["Taxon"]:
        assert "".join(name[0] for name in lineage.split("; ")) == "kpcofgs"


def test_an_export_replaces_only_an_earlier_export(made, tmp_path):
    taxbench.split_benchmark("b", marker="ITS", library=made.fasta(made.records()), design="holdout")
    taxbench.export_benchmark("b", out=(out := tmp_path / "out"), dialect="mothur")
    (out / "notes.txt").write_text("mine")
    taxbench.export_benchmark("b", out=out, dialect="sintax")
    assert (out / "notes.txt").exists() and not (out / "reference.taxonomy").exists()
    (out / "queries.fasta").write_text(">edited\nACGT\n")
    with pytest.raises(TaxbenchError, match="--overwrite"):
        taxbench.export_benchmark("b", out=out)
    taxbench.export_benchmark("b", out=out, overwrite=True)
    assert "edited" not in (out / "queries.fasta").read_text()


def test_a_registry_is_never_exported_over(made, tmp_path):
    db = tmp_path / "reference.tsv"
    taxbench.split_benchmark("b", marker="ITS", library=made.fasta(made.records()), design="holdout", db=db)
    before = db.read_bytes()
    with pytest.raises(TaxbenchError, match="Nothing was changed"):
        taxbench.export_benchmark("b", out=tmp_path, overwrite=True, db=db)
    assert db.read_bytes() == before
