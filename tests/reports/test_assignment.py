"""The outputs of `assign`, from a result that is small enough to work out on paper."""

import shutil
import subprocess
from dataclasses import replace
from io import StringIO

import numpy as np
import pandas as pd
import pytest

from taxbench.analysis.assignment.result import Assignment, Software
from taxbench.benchmarks.prepare.library import PreparedLibrary
from taxbench.ingest.counts import read_counts
from taxbench.ingest.predictions import read_predictions
from taxbench.ingest.references import read_library
from taxbench.ingest.references.checklist import read_checklist
from taxbench.reports.assignment.outputs import write_outputs
from taxbench.reports.assignment.tables import AssignmentTables

ODD = "Salmo <script>{{x}}'s#1"
IDS = pd.Index(["perch", "007", "trout", "new", "junk"], name="id")
RANKS = ["family", "genus", "species"]
PERCH, TROUT = ["Percidae", "Perca", "Perca flavescens"], ["Salmonidae", "Salmo", "Salmo trutta"]
COUNTS = 'id,genus,"a ""b""",blank\nperch,90,0,0\n007,10,10,0\ntrout,0,30,0\nnew,0,5,0\njunk,0,5,0\n'


def small_assignment():
    random = np.random.default_rng(0)
    lineages = [PERCH, TROUT, [*TROUT[:2], ODD]]
    library = pd.DataFrame(lineages, pd.Index(["r1", "r2", "r3"], name="id"), RANKS)
    library["sequence"] = ["".join(random.choice(list("ACGT"), 90)) for _ in lineages]
    library.loc["r2", "sequence"] = library.loc["r3", "sequence"]
    reads = {
        "sequence": "ACGT",
        "stop": [None, None, "several species", "novel", "off-target"],
        "stop_rank": [None, None, "species", "species", "family"],
        "novel_probability": [np.nan, np.nan, 0.0, 0.9, np.nan],
        "alternatives": [(), (), (TROUT[2], ODD), (), ()],
        "nearest": ["r1", "r1", "r2", "r1", None],
        "nearest_name": [PERCH[2], PERCH[2], TROUT[2], PERCH[2], None],
        "identity": [100, 98, 100, 93, np.nan],
    }
    probability = [[1, 1, 0.99], [1, 1, 0.93], [1, 1, 0.5], [1, 0.96, 0.1], [np.nan] * 3]
    probability = pd.DataFrame(probability, IDS, RANKS)
    candidates = pd.DataFrame([PERCH, PERCH, TROUT, PERCH, [None] * 3], IDS, RANKS)
    return Assignment(
        max_error=0.05,
        reads=pd.DataFrame(reads, IDS),
        candidates=candidates,
        probability=probability,
        kept=probability > 0.9,
        prepared=PreparedLibrary(read_library(library), pd.DataFrame(columns=["id", "reason"]), "Not cut."),
        classifiers=["novelty", "other"],
        by_classifier={"novelty": candidates, "other": candidates.replace({TROUT[2]: ODD})},
        software=[Software("other", "1.2", "A citation.")],
    )


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    checklist = read_checklist(StringIO("Perca fluviatilis\nSalmo trutta\n"))
    counts, folder = read_counts(StringIO(COUNTS), IDS), tmp_path_factory.mktemp("assigned")
    write_outputs(small_assignment(), folder, counts=counts, checklist=checklist, reads_name="/home/me/a.fa")
    return folder


def table(folder, name):
    return pd.read_csv(folder / name, sep="\t", index_col=0)


def test_taxonomy_has_every_read_and_only_kept_names(out):
    assert (out / "taxonomy.tsv").read_text().splitlines() == [
        "Feature ID\tTaxon\tConfidence",
        "perch\tf__Percidae; g__Perca; s__Perca flavescens\t0.99",
        "007\tf__Percidae; g__Perca; s__Perca flavescens\t0.93",
        "trout\tf__Salmonidae; g__Salmo\t1",
        "new\tf__Percidae; g__Perca\t0.96",
        "junk\tUnassigned\t",
    ]


def test_calls_are_read_back_as_predictions(out):
    calls = read_predictions(out / "calls.tsv")
    assert list(calls.ids) == list(IDS[:4]) and calls.names.count().tolist() == [4, 4, 2]
    assert calls.scores["confidence"][1].tolist() == pytest.approx([1, 1, 0.93])


def test_errors_by_sequences_reads_and_samples(out):
    summary = table(out, "summary.tsv")
    assert list(summary) == ["sequences", "named", "expected_error", "low", "high"]
    assert summary.loc["species"].tolist()[:3] == pytest.approx([5, 2, (0.01 + 0.07) / 2])
    by_reads = table(out, "summary_by_reads.tsv").loc["species"]
    assert by_reads.tolist()[:3] == pytest.approx([150, 110, (0.9 + 1.4) / 110], abs=1e-6)
    samples = table(out, "summary_by_sample.tsv").query("rank == 'species'")
    assert samples[["sequences", "named", "reads", "reads_named"]].T.to_dict("list") == {
        "genus": [2, 2, 100, 100],
        'a "b"': [4, 1, 50, 10],
        "blank": [0, 0, 0, 0],
    }
    assert samples["expected_error"].tolist() == pytest.approx([0.04, 0.07, np.nan], nan_ok=True)
    assert samples["reads_expected_error"].tolist() == pytest.approx([0.016, 0.07, np.nan], nan_ok=True)


def test_taxa_by_samples_loses_no_read(out):
    assert (out / "taxa_by_samples.tsv").read_text().splitlines() == [
        'family\tgenus\tspecies\tgenus\t"a ""b"""\tblank',
        "Percidae\tPerca\tPerca flavescens\t100\t10\t0",
        "Salmonidae\tSalmo\t\t0\t30\t0",
        "Percidae\tPerca\t\t0\t5\t0",
        "\t\t\t0\t5\t0",
    ]


def test_each_read_says_why_it_stops_and_whether_it_is_listed(out):
    reads = table(out, "sequences.tsv").astype("str").fillna("")
    assert reads["stop"].tolist() == ["", "", "several species", "novel", "off-target"]
    assert reads["likeliest"].tolist() == ["", "", TROUT[2], PERCH[2], ""]
    assert reads["on_checklist"].tolist() == ["no", "no", "yes", "yes", ""]
    assert reads.loc["trout", "alternatives"] == f"{ODD}; Salmo trutta"
    assert reads.loc["trout", "alternatives_on_checklist"] == "Salmo trutta"


def test_lists_of_work_for_the_library(out):
    to_add = table(out, "references_to_add.tsv")
    assert to_add[["example", "listed_without_reference"]].T.to_dict("list") == {
        "Perca": ["new", "Perca fluviatilis"]
    }
    assert table(out, "references_to_check.tsv")["reads"].to_dict() == {"r1": 110}
    assert table(out, "inseparable.tsv")["reads"].tolist() == [30]
    assert table(out, "disagreements.tsv")["other"].to_dict() == {"trout": ODD}


def test_an_imprecise_reference_that_blocks_a_species_is_listed():
    assignment, vague = small_assignment(), "Salmo sp. 3"
    names = assignment.prepared.library.names
    names["species"] = pd.Categorical([PERCH[2], TROUT[2], vague])
    assignment.reads["alternatives"] = [(), (), (TROUT[2], vague), (), ()]
    found = AssignmentTables(assignment, None, None).files["references_to_check.tsv"]
    assert found[["id", "finding"]].to_numpy().tolist() == [
        ["r1", "only-reference"],
        ["r3", "imprecise-name"],
    ]


def test_report_is_one_file_that_keeps_text_as_text(out):
    page = (out / "report.html").read_text()
    assert "40% of the sequences are named to species</strong> (73% of the reads)" in page
    assert "&lt;script&gt;{{x}}" in page and "[2] A citation." in page
    assert not any(text in page for text in ("<script", "http", "/home/me", "nan", "None"))
    assert page.count("src=") == page.count('src="data:') == 5
    starts = sorted(file.read_bytes()[:4] for file in (out / "figures").iterdir())
    assert starts == [b"%PDF"] * 3 + [b"\x89PNG"] * 3


@pytest.mark.parametrize(
    ("ranks", "sentence"),
    [
        (["species"], "No sequence can be named to species"),
        (RANKS, "No sequence can be named within 5% error"),
    ],
)
def test_ranks_that_cannot_be_named(tmp_path, ranks, sentence):
    assignment = replace(small_assignment(), by_classifier={})
    assignment.kept[ranks] = False
    write_outputs(assignment, tmp_path, reads_name="a.fa")
    assert sentence in (tmp_path / "report.html").read_text()
    assert table(tmp_path, "summary.tsv").loc["species"].isna().tolist() == [False, False, True, True, True]
    assert not (tmp_path / "taxa_by_samples.tsv").exists()


@pytest.mark.parametrize("read", ["perch", "trout", "junk"])
def test_a_single_read_with_one_rank(tmp_path, read):
    whole = small_assignment()
    library = replace(whole.prepared.library, names=whole.prepared.library.names[["genus"]])
    parts = {
        name: getattr(whole, name).loc[[read], ["genus"]] for name in ("candidates", "probability", "kept")
    }
    prepared = replace(whole.prepared, library=library)
    assignment = replace(whole, reads=whole.reads.loc[[read]], by_classifier={}, prepared=prepared, **parts)
    counts = read_counts(StringIO(f"id,x\n{read},0.5\n"), assignment.ids)
    write_outputs(assignment, tmp_path, counts=counts, reads_name="a.fa")
    assert table(tmp_path, "taxa_by_samples.tsv")["x"].tolist() == [0.5]
    assert "1 sequence in 1 sample" in (tmp_path / "report.html").read_text()


def printed(program, option, probe, script, folder):
    """What another program prints. The test is skipped if its `probe` fails."""
    if not shutil.which(program) or subprocess.run([program, option, probe], capture_output=True).returncode:
        pytest.skip(f"needs {program} with {probe}")
    done = subprocess.run([program, option, script], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@pytest.mark.long
def test_phyloseq_loads_the_tables(out):
    script = """
        load <- function(f) as.matrix(read.delim(f, row.names = 1, check.names = FALSE, na.strings = ""))
        library(phyloseq)
        ps <- phyloseq(otu_table(load("counts.tsv"), taxa_are_rows = TRUE), tax_table(load("phyloseq.tsv")))
        cat(ntaxa(ps), rank_names(ps), sample_sums(ps), sort(taxa_sums(tax_glom(ps, "Genus"))))
    """
    probe = 'stopifnot(nzchar(system.file(package = "phyloseq")))'
    assert printed("Rscript", "-e", probe, script, out) == "5 Family Genus Species 100 50 0 30 115"


@pytest.mark.long
def test_qiime2_imports_the_taxonomy(out):
    script = (
        "import pandas, qiime2\n"
        "artifact = qiime2.Artifact.import_data('FeatureData[Taxonomy]', 'taxonomy.tsv')\n"
        "artifact.validate()\n"
        "print(artifact.view(pandas.Series)['007'], artifact.view(qiime2.Metadata).id_count)"
    )
    found = printed("/usr/bin/python3", "-c", "import qiime2, q2_types", script, out)
    assert found == "f__Percidae; g__Perca; s__Perca flavescens 5"
