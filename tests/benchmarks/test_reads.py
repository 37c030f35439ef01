"""Read sets and further queries."""

import random

import pandas as pd
import pytest
from Bio.Seq import reverse_complement, translate

import taxbench
from taxbench import TaxbenchError
from taxbench.ingest.references import read_library
from taxbench.sequences.primers import parse_primers

pytestmark = pytest.mark.usefixtures("empty_registry")


@pytest.fixture
def add(made):
    def add(references, queries):
        files = {"reference": made.fasta(references, "r.fasta"), "queries": made.fasta(queries, "q.fasta")}
        taxbench.add_benchmark("b", marker="ITS", **files)

    return add


def stored(reads, alphabet="nt"):
    query = "SELECT id, sequence FROM sequences WHERE reads = ? AND alphabet = ?"
    return dict(taxbench.sql(query, [reads, alphabet]).to_numpy())


def test_primers_with_iupac_codes_and_mismatches_on_both_strands(made, add):
    first = made.records()[0]
    insert, opening, closing = first[2], "GTGCCAGCAGCCGCGGTAA", "ATTAGATACCCTGGTAGTCC"
    cases = {
        "plain": f"TT{opening}{insert}{closing}AA",
        "other-codes": f"GTGTCAGCCGCCGCGGTAA{insert}ATTAGAAACCCGAGTAGTCC",
        "turned": reverse_complement(f"TT{opening}{insert}{closing}AA"),
        "two-wrong": f"A{opening[1:-1]}C{insert}{closing}",
        "three-wrong": f"AA{opening[2:-1]}C{insert}{closing}",
        "unknown": f"{'N' * 19}{insert}{closing}",
        "no-reverse": f"{opening}{insert}",
        "swapped": f"{closing}{insert}{opening}",
    }
    add([first], [(id, first[1], letters) for id, letters in cases.items()])
    primers = "GTGYCAGCMGCCGCGGTAA,GGACTACNVGGGTWTCTAAT"
    result = taxbench.add_reads("b", reads="v4", primers=primers)
    assert stored("v4") == dict.fromkeys(["plain", "other-codes", "turned", "two-wrong"], insert)
    assert result.lost == 4 and "4 queries have no read" in str(result) and result.share_in_reference == 1
    taxbench.add_reads("b", reads="open", primers=primers, open_ends=True)
    assert stored("open")["no-reverse"] == insert


def test_rbcl_amplicons_have_the_length_that_the_pollen_study_reports(shared):
    library = read_library(shared / "data/plant-ohio/rbcL_Training.fasta.gz")
    primers = parse_primers("ATGTCACCACAAACAGAGACTAAAGC,AGGGGACGACCATACTTGTTCA", 2, False)
    assert primers.cut(library.records["sequence"], "nt").str.len().median() == 458


def test_positions_follow_the_alignment(made, add, tmp_path):
    _, names, anchor = made.records()[0]
    cases = {
        "longer": "ACGTTGCA" * 3 + anchor + "TTGA",
        "gapped": anchor[:40] + anchor[49:150] + anchor[153:],
        "turned": reverse_complement(anchor[20:]),
        "early": anchor[:120],
        "alien": made.records(5)[0][2],
    }
    add([("anchor", names, anchor)], [(id, names, letters) for id, letters in cases.items()])
    taxbench.add_reads("b", reads="cut", positions="101-200")
    region = anchor[100:200]
    assert stored("cut") == {"longer": region, "turned": region, "gapped": region[:50] + region[53:]}
    (aligned := tmp_path / "aligned.fasta").write_text(">longer\nAC-GT.A\n>early\nA-----A\n>alien\n..AGGTA\n")
    taxbench.add_reads("b", reads="columns", fasta=aligned, positions="2-5")
    assert stored("columns") == {"longer": "CGT", "alien": "AGG"}


def test_translation_finds_strand_and_frame(made, add):
    rng = random.Random(1)
    codons = [a + b + c for a in "ACGT" for b in "ACGT" for c in "ACGT" if a + b + c not in ("TAA", "TAG")]
    gene, names = "".join(rng.choices(codons, k=200)), made.records()[0][1]
    protein = translate(gene, 5)
    assert "*" in translate(gene, 1)
    cases = {
        "shifted": gene[1:],
        "turned": reverse_complement(gene),
        "stopped": gene[:30] + "TAA" + gene[33:],
    }
    short = {f"short{i}": gene[3 * i + 1 : 3 * i + 33] for i in range(0, 100, 5)}
    add([("r", names, gene)], [(id, names, letters) for id, letters in (cases | short).items()])
    with pytest.raises(TaxbenchError, match="no genetic code"):
        taxbench.add_reads("b", reads="full", translate=7)
    taxbench.add_reads("b", reads="full", translate=5)
    expected = {"shifted": protein[1:], "turned": protein, "stopped": protein[:10] + "X" + protein[11:]}
    assert stored("full", "aa") == expected | {f"short{i}": protein[i + 1 : i + 11] for i in range(0, 100, 5)}
    assert (
        taxbench.sql("SELECT sequence FROM sequences WHERE role = 'reference' AND alphabet = 'aa'").iat[0, 0]
        == protein
    )
    with pytest.raises(TaxbenchError, match="code 5"):
        taxbench.add_reads("b", reads="other", translate=4)


def test_a_read_set_is_declared_then_filled_then_frozen(made, add, cli, tmp_path):
    records = made.records()
    add(records[3:], records[:3])
    file = tmp_path / "short.fasta"

    def from_file(text):
        file.write_text(text)
        return cli("benchmark", "reads", "b", "--reads", "short", "--from", file)

    assert "3 queries, with no sequences" in cli("benchmark", "reads", "b", "--reads", "short").err
    assert "line 3" in from_file(">S0\nACGT\n>S9\nACGT\n").err
    assert "also appears on line 1" in from_file(">S0\nACGT\n>S0;size=2\nACGG\n").err
    for _ in range(2):
        assert from_file(">S2 x\nacgu\n>S1\nAAAA\n>S0\nCC\n").status == 0
    assert "other reads" in from_file(">S2\nACGT\n").err
    assert stored("short") == {"S0": "CC", "S1": "AAAA", "S2": "ACGT"}
    taxbench.add_reads("b", reads="three", source="short", length=3)
    assert stored("three") == {"S0": "CC", "S1": "AAA", "S2": "ACG"}


def submit(tmp_path, made, calls, **options):
    rows = pd.DataFrame([[id, *names] for id, names in calls.items()], columns=["id", *made.ranks])
    rows.to_csv(file := tmp_path / "calls.tsv", sep="\t", index=False)
    taxbench.submit(file, benchmark="b", classifier="c", **options)


def test_metrics_by_identity_and_by_length(made, add, tmp_path):
    (_, names, letters), (_, wrong, _) = made.records()[0], made.records()[-1]
    shares = {"same": 0, "near": 0.02, "also": 0.02, "far": 0.08}
    add(
        [("r", names, letters)],
        [(id, names, made.mutate(letters, x, random.Random(1))) for id, x in shares.items()],
    )
    calls = {"same": names, "near": names, "also": wrong, "far": wrong}
    submit(tmp_path, made, calls)
    taxbench.audit(benchmark="b")
    cut = taxbench.add_reads("b", reads="100", length=100)
    assert (cut.share_in_reference, cut.share_identical) == (0, 0.25)
    submit(tmp_path, made, calls | {"near": wrong}, reads="100")
    recall = "WHERE metric = 'recall' AND rank = 'species'"
    bands = taxbench.sql(
        f"SELECT identity_band, numerator, denominator FROM identity_metrics {recall} AND reads = 'full'"
    )
    assert sorted(bands.to_numpy().tolist()) == [["100", 1, 1], ["90-95", 0, 1], ["97-99", 1, 2]]
    lengths = taxbench.sql(f"SELECT median_length, value FROM length_metrics {recall} ORDER BY 1")
    assert lengths.to_numpy().tolist() == [[100, 0.25], [300, 0.5]]
    pooled = "SELECT reads, setting, rank, partition, metric, sum(numerator), sum(denominator)"
    pooled += " FROM {} GROUP BY ALL ORDER BY ALL"
    assert taxbench.sql(pooled.format("identity_metrics")).equals(taxbench.sql(pooled.format("metrics")))


def test_further_queries_with_off_target_sequences(made, tmp_path, cli):
    records = made.records(even=True, families=2)
    taxbench.split_benchmark("b", marker="ITS", library=made.fasta(records), folds=2)
    names = records[0][1]
    new = made.fasta([("new", names, records[0][2])], "new.fasta")
    alien = made.fasta(
        [("18S", [], made.records(3)[0][2]), ("ITS", [], made.records(4)[0][2])], "alien.fasta"
    )
    for _ in range(2):
        assert (
            cli(
                "benchmark", "queries", "b", "--reads", "check", "--queries", new, "--off-target", alien
            ).status
            == 0
        )
    submit(tmp_path, made, {"new": names, "18S": names}, reads="check")
    accuracy = taxbench.sql(
        "SELECT query_group, numerator, denominator FROM group_metrics WHERE metric = 'accuracy'"
        " AND setting = 'AR' AND partition = 'all' AND rank = 'species' ORDER BY 1"
    )
    assert accuracy.to_numpy().tolist() == [["off-target", 1, 2], ["on-target", 1, 1]]
    assert len(stored("full")) == len(records)
    for name in ("full", "main"):
        assert "is taken" in cli("benchmark", "queries", "b", "--reads", name, "--queries", new).err
    assert taxbench.add_reads("b", reads="check-50", source="check", length=50).queries == 3
