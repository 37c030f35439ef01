"""Preparing a library. All sequences are simulated, so each one's true amplicon is known."""

import random
import shutil
from types import SimpleNamespace

import pandas as pd
import pytest
from Bio import SeqIO
from Bio.Seq import reverse_complement

import taxbench
from taxbench.benchmarks.export.dialects import DIALECTS
from taxbench.classifiers.outside import run_recipe
from taxbench.ingest.references import read_library

FORWARD, REVERSE = "GGTCAACAAATCATAAAGAT", "TAAACTTCAGGGTGACCAAA"
PRIMERS = f"{FORWARD},{REVERSE}"


def bases(chance, length):
    return "".join(chance.choices("ACGT", k=length))


def mutated(chance, sequence, rate):
    """The ends stay, so that there is one right place to cut."""
    middle = "".join(chance.choice("ACGT") if chance.random() < rate else base for base in sequence[5:-5])
    return sequence[:5] + middle + sequence[-5:]


@pytest.fixture
def made(write):
    """Six genera of four species. In each, one lacks a primer site and one is on the other strand."""
    chance, records, amplicons = random.Random(0), {}, {}
    ancestor = bases(chance, 200)
    for genus in range(6):
        founder = mutated(chance, ancestor, 0.12)
        for species in range(4):
            amplicons[id := f"r{genus}-{species}"] = amplicon = mutated(chance, founder, 0.03)
            opening = "" if species == 1 else bases(chance, 150) + FORWARD
            whole = opening + amplicon + reverse_complement(REVERSE) + bases(chance, 150)
            lineage = f"f:Fam,g:Gen{genus},s:Gen{genus} {'abcd'[species]}us"
            records[f"{id};tax={lineage}"] = reverse_complement(whole) if species == 2 else whole
    records["copy;tax=f:Fam,g:Gen0,s:Gen0 aus"] = FORWARD + amplicons["r0-0"] + reverse_complement(REVERSE)
    records["elsewhere;tax=f:Fam,g:Gen0,s:Gen0 eus"] = bases(chance, 500)
    file = write("".join(f">{header}\n{sequence}\n" for header, sequence in records.items()), "library.fasta")
    return SimpleNamespace(file=file, amplicons=amplicons, chance=chance)


def fasta(write, sequences):
    return write("".join(f">q{number}\n{each}\n" for number, each in enumerate(sequences)), "reads.fasta")


def written(folder):
    return {each.id: str(each.seq) for each in SeqIO.parse(folder / "reference.fasta", "fasta")}


def test_primers_cut_every_reference_that_covers_the_region(made, cli, tmp_path):
    assert cli("prepare", made.file, "--primers", PRIMERS, "--out", out := tmp_path / "out").status == 0
    assert written(out) == made.amplicons
    assert pd.read_csv(out / "left_out.tsv", sep="\t").to_numpy().tolist() == [
        ["elsewhere", "does not cover the region"],
        ["copy", "same sequence and lineage as another"],
    ]


@pytest.mark.parametrize("strand", [str, reverse_complement])
def test_reads_on_either_strand_show_the_region(made, write, tmp_path, strand):
    reads = fasta(write, [strand(made.amplicons[id]) for id in ("r0-0", "r0-3", "r3-0", "r3-1")])
    taxbench.prepare(made.file, reads=reads, out=tmp_path / "out")
    cut = written(tmp_path / "out")
    assert len(cut.pop("elsewhere")) == 500
    assert cut == made.amplicons


def test_reads_from_all_over_cut_nothing(made, write, tmp_path):
    whole = read_library(made.file).records["sequence"][:24]
    reads = fasta(
        write, [each[(start := made.chance.randrange(len(each) - 120)) : start + 120] for each in whole]
    )
    prepared = taxbench.prepare(made.file, reads=reads, out=tmp_path / "out")
    assert prepared.library.records["sequence"][:24].tolist() == whole.tolist()


@pytest.mark.parametrize("fault", ["another marker", "still have a primer on"])
def test_unfit_reads_are_refused_by_their_cause(made, write, cli, tmp_path, fault):
    reads = [
        bases(made.chance, 200) if fault == "another marker" else FORWARD + each
        for each in made.amplicons.values()
    ]
    result = cli(
        "prepare", made.file, "--reads", fasta(write, reads), "--primers", PRIMERS, "--out", tmp_path / "out"
    )
    assert result.status == 1 and fault in result.err
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_checklist_limits_the_library_in_each_dialect(made, write, tmp_path, dialect):
    checklist = write("Gen1 bus\nGen4 cus\nAbsent here\n", "checklist.txt")
    taxbench.prepare(made.file, primers=PRIMERS, checklist=checklist, dialect=dialect, out=tmp_path / "out")
    assert list(written(tmp_path / "out").values()) == [made.amplicons["r1-1"], made.amplicons["r4-2"]]


def test_an_audit_with_primers_finds_species_that_share_an_amplicon(made, write):
    twin = (
        f">twin;tax=f:Fam,g:Gen5,s:Gen5 zus\n{FORWARD}{made.amplicons['r5-0']}{reverse_complement(REVERSE)}\n"
    )
    file = write(made.file.read_text() + twin, "twins.fasta")
    whole, cut = (taxbench.audit(file, primers=each).findings for each in (None, PRIMERS))
    assert "twin" not in whole.to_numpy() and "twin" in cut.to_numpy()


@pytest.mark.skipif(not shutil.which("blastn"), reason="needs BLAST")
def test_a_recipe_names_unlabelled_reads_as_the_library_does(made):
    reads = pd.DataFrame(
        {"id": ["a b", "gi|1|x"], "sequence": [made.amplicons["r2-1"], made.amplicons["r4-3"]]}
    )
    calls = run_recipe("blast", read_library(made.file), reads)
    assert dict(zip(calls.ids, calls.names["species"], strict=True)) == {
        "a b": "Gen2 bus",
        "gi|1|x": "Gen4 dus",
    }


@pytest.mark.parametrize("classifier", ["kmer-top-hit", "sintax"])
def test_classify_cuts_the_reference_and_takes_a_recipe(made, write, cli, classifier):
    if classifier == "sintax" and not shutil.which("vsearch"):
        pytest.skip("needs vsearch")
    reads = fasta(write, [made.amplicons["r2-1"], made.amplicons["r4-3"]])
    result = cli(
        "classify", reads, "--reference", made.file, "--primers", PRIMERS, "--classifier", classifier
    )
    assert "6 that lack a primer site" in result.err
    rules = write(f'[about]\nclassifier = "{classifier}"\n[keep]\nspecies = "always"\n', "rules.toml")
    table = taxbench.apply(rules, write(result.out), layout="phyloseq").set_index("Feature ID")
    assert table["Species"].to_dict() == {"q0": "Gen2 bus", "q1": "Gen4 dus"}
