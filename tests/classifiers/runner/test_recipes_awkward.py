"""The recipes of QIIME 2, Kraken 2, MMseqs2 and IDTAXA, really run on simulated cases worked on paper."""

import random

import pytest
from Bio.Seq import reverse_complement
from support.installed import need

import taxbench

RANKS = ["supergroup", "family", "tribe", "my_group", "species"]
MULBERRY = ["Plants", "Moraceae", "Red Root", "Morus", "Morus alba"]
FIG = ["Plants", "Moraceae", "Ficeae", "Ficus", "Ficus × carica (Miller, 1768)"]
GANNET = ["Animals", "Sulidae", "Sulini", "Morus", "Morus bassanus"]
BOOBY = ["Animals", "Sulidae", "Sulini", "Sula", "Sula sula"]
OTHER_BOOBY = [*BOOBY[:-1], "Sula d'or; 5% |x|"]
SOME_GULL = ["Animals", "Laridae"]
OPTIONS = {"mmseqs2": {"k": 11}}  # Its default index takes 8 GB.
IDTAXA, QIIME_NB, QIIME_VSEARCH = (
    pytest.param(name, marks=pytest.mark.long) for name in ("idtaxa", "qiime2-nb", "qiime2-vsearch")
)


def drawn(seed, letters="ACGT"):
    return "".join(random.Random(seed).choices(letters, k=240))


def add(write, references, queries):
    """Both are lists of a lineage and a sequence."""
    files = {}
    for role, table, records in [
        ("reference", "reference_taxonomy", references),
        ("queries", "query_taxonomy", queries),
    ]:
        rows = [[f"{role}{i}", *lineage, *[""] * 5][:6] for i, (lineage, _) in enumerate(records)]
        fasta = "".join(f">{row[0]}\n{sequence}\n" for row, (_, sequence) in zip(rows, records, strict=True))
        files[role] = write(fasta, f"{role}.fasta")
        files[table] = write("".join("\t".join(row) + "\n" for row in [["id", *RANKS], *rows]), f"{role}.tsv")
    taxbench.add_benchmark("b", marker="ITS", ranks=RANKS, **files)


def named(count):
    """Each query's names that pass the threshold."""
    calls = taxbench.sql(
        "SELECT query_no, list(taxa.name ORDER BY calls.depth) AS names"
        " FROM store.calls JOIN store.taxa USING (taxon_id)"
        " WHERE coalesce(confidence >= (SELECT threshold FROM runs), true) GROUP BY ALL"
    )
    found = dict(zip(calls["query_no"], map(list, calls["names"]), strict=True))
    return [found.get(query, []) for query in range(count)]


@pytest.mark.parametrize("name", ["kraken2", "mmseqs2", IDTAXA, QIIME_NB, QIIME_VSEARCH])
def test_awkward_references_and_reversed_reads(write, tmp_path, name):
    need(name)
    mulberry, fig, gannet, booby, gull = map(drawn, range(5))
    references = [
        (MULBERRY, mulberry),
        (FIG, fig[:5] + "RYN" + fig[8:]),
        (FIG, "ACGTA"),
        (GANNET, gannet),
        (BOOBY, booby),
        (OTHER_BOOBY, booby),
        (SOME_GULL, gull),
    ]
    queries = [
        (MULBERRY, mulberry),
        (FIG, fig),
        (GANNET, gannet[:100] + "NKW" + gannet[103:]),
        (BOOBY, booby),
        ([*SOME_GULL, "Larini", "Larus", "Larus canus"], gull),
        (FIG, "ACG"),
        (FIG, "N" * 50),
    ]
    add(write, references, [(lineage, reverse_complement(read)) for lineage, read in queries])
    taxbench.run(name, benchmark="b", options=OPTIONS.get(name), work=tmp_path / "my work")
    # The boobies' species tie, the gull's lineage stops at its family, and the last two reads tell nothing.
    assert named(7) == [MULBERRY, FIG, GANNET, BOOBY[:-1], SOME_GULL, [], []]


@pytest.mark.parametrize("name", ["kraken2", "mmseqs2", IDTAXA, QIIME_VSEARCH])
def test_reads_of_another_marker_are_a_run_with_no_names(write, name):
    need(name)
    add(write, [(MULBERRY, drawn(0)), (GANNET, drawn(1))], [(MULBERRY, drawn(2)), (GANNET, "ACGTTGCA")])
    taxbench.run(name, benchmark="b", options=OPTIONS.get(name))
    assert named(2) == [[], []]


@pytest.mark.parametrize("name", ["mmseqs2", IDTAXA])
def test_amino_acids(write, name):
    need(name)
    lineages = [MULBERRY, FIG, GANNET]
    records = [(lineage, drawn(seed, "ACDEFGHIKLMNPQRSTVWY")) for seed, lineage in enumerate(lineages)]
    add(write, records, [(lineage, protein[:99] + "X" + protein[100:]) for lineage, protein in records])
    taxbench.run(name, benchmark="b", alphabet="aa")
    assert named(3) == lineages
