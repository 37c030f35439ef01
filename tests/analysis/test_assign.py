import shutil
from types import SimpleNamespace

import pandas as pd
import pytest
from Bio.Seq import reverse_complement

import taxbench
from taxbench.analysis.assignment import reuse
from taxbench.analysis.assignment.primers_on import refuse_common_primers
from taxbench.cli.demo.simulate import simulate
from taxbench.common.errors import TaxbenchError
from taxbench.ingest.references import read_library
from taxbench.sequences.neighbours import Neighbours

FORWARD, REVERSE = "GGTCAACAAATCATAAAGATATTGG", "TAAACTTCAGGGTGACCAAAAAATCA"
NO_RELATIVE = "ACGTTGCAAGGCTTAACCGGATATCGCGATTACAGGCATGCAAGCTTGGCACTGGCCGTCGTTTTACAACGTCGTGACTGGGAAAACCC"


def records(text):
    lines = text.splitlines()
    return list(zip(lines[::2], lines[1::2], strict=True))


def fasta(pairs):
    return "".join(f"{header}\n{sequence}\n" for header, sequence in pairs)


@pytest.fixture(scope="module")
def made(made_once):
    """Simulated reads of 200 bases, and a library in which two species share a sequence."""

    def make(folder):
        files = simulate("COI", 0)
        library = [(header, sequence[-200:]) for header, sequence in records(files["reference.fasta"])]
        header, shared = library[0]
        genus = header.split(";")[1].rsplit(",", 1)[0]
        library = [each for each in library if not each[0].endswith(header.split(",")[-1])]
        library += [
            (f">t{name}{i};tax={genus[4:]},s:Twinus_{name}", shared)
            for name in ("alba", "nigra")
            for i in "123"
        ]
        vague = library[5][0].rsplit("_", 1)[0].replace("simulated", "vague") + "_sp._BD-2002"
        library += [(vague, library[5][1])]
        (folder / "library.fasta").write_text(fasta(library))
        (folder / "truth.fasta").write_text(files["queries-short.fasta"])
        reads = [(header.split(";")[0], read) for header, read in records(files["queries-short.fasta"])]
        reads += [
            (">twin", shared),
            (">copy", library[5][1]),
            (">stray", NO_RELATIVE),
            (">unreadable", "N" * 50),
        ]
        (folder / "reads.fasta").write_text(fasta(reads))
        taxbench.assign(folder / "reads.fasta", folder / "library.fasta", out=folder / "out")

    folder = made_once("assign", make)
    return SimpleNamespace(
        reads=folder / "reads.fasta",
        library=folder / "library.fasta",
        truth=folder / "truth.fasta",
        out=folder / "out",
    )


@pytest.fixture
def write(tmp_path):
    def write(text):
        (file := tmp_path / "given.fasta").write_text(text)
        return file

    return write


@pytest.fixture
def quick(monkeypatch):
    """Leave out the tables and the report."""
    monkeypatch.setattr("taxbench.studies.assign.write_outputs", lambda *_, **__: None)


@pytest.fixture
def no_practice(monkeypatch):
    monkeypatch.setattr(reuse, "hide_and_classify", None)


@pytest.fixture
def assignment(made, tmp_path, quick, no_practice):
    return taxbench.assign(made.reads, made.out, out=tmp_path / "again")


def true_error(assignment, made, rank):
    truth = read_library(made.truth)
    answers = truth.names[rank].astype("str").set_axis(truth.records["id"])
    names = assignment.names[rank].reindex(answers.index).dropna()
    return (names != answers[names.index]).mean()


def test_the_true_error_is_within_the_target(assignment, made):
    for row in assignment.summary.itertuples():
        assert row.low <= row.expected_error <= min(row.high, 0.05)
        assert true_error(assignment, made, row.rank) <= 0.065  # the target and two standard errors
    assert assignment.kept["genus"].mean() > 0.4
    assert assignment.kept.astype(int).diff(axis=1).max().max() <= 0


def test_each_read_says_why_it_stops(assignment):
    reads = assignment.reads
    assert reads["stop"][["twin", "stray", "unreadable"]].tolist() == ["several species", *["off-target"] * 2]
    assert sorted(reads["alternatives"]["twin"]) == ["Twinus_alba", "Twinus_nigra"]
    assert (reads["stop_rank"]["twin"], reads["identity"]["twin"]) == ("species", 100)
    assert reads["alternatives"]["copy"] == () and assignment.probability["species"]["copy"] > 0.8
    assert (reads["stop"].isna() == assignment.kept["species"]).all()
    assert {"novel", "too uncertain"} <= set(reads["stop"])


def test_it_prints_and_says_which_ranks_cannot_be_named(made, tmp_path, quick):
    strict = taxbench.assign(made.reads, made.out, out=tmp_path / "out", max_error=0.0001)
    assert "No sequence can be named to species within 0.01% error" in repr(strict)
    assert "<th>expected_error</th>" in strict._repr_html_()


def test_the_other_strand_gets_the_same_names(assignment, made, write, tmp_path):
    turned = fasta((header, reverse_complement(read)) for header, read in records(made.reads.read_text()))
    found = taxbench.assign(write(turned), made.out, out=tmp_path / "turned")
    assert found.names.equals(assignment.names)


def test_flanks_that_the_library_lacks_are_ignored(assignment, made, write, tmp_path):
    before, after = NO_RELATIVE[:24], NO_RELATIVE[-20:]
    flanked = [(header, before + read + after) for header, read in records(made.reads.read_text())]
    flanked[::2] = [(header, reverse_complement(read)) for header, read in flanked[::2]]
    found = taxbench.assign(write(fasta(flanked)), made.out, out=tmp_path / "flanked")
    assert "of about 44 letters" in found.trimming and not assignment.trimming
    assert found.reads["sequence"].tolist() == [read for _, read in flanked]
    assert (found.kept == assignment.kept).mean().min() > 0.98


def test_a_second_run_into_the_folder_learns_nothing_and_gives_the_same(made, tmp_path, cli, no_practice):
    out = shutil.copytree(made.out, tmp_path / "out")
    result = cli("assign", made.reads, "--reference", made.library, "--out", out)
    assert (
        result.status == 0
        and result.out.split()[:6] == "rank sequences named expected_error low high".split()
    )
    for name in ("calls.tsv", "summary.tsv", "practice.duckdb"):
        assert (out / name).read_bytes() == (made.out / name).read_bytes()


def test_the_practice_is_a_scored_benchmark(made):
    query = (
        "SELECT classifier, accuracy, novel_accuracy FROM leaderboard WHERE rank = 'genus' AND setting = 'AR'"
    )
    [(classifier, accuracy, novel)] = taxbench.sql(query, db=made.out / "practice.duckdb").itertuples(
        index=False
    )
    assert classifier == "novelty" and 0.5 < accuracy < 1 and 0 < novel < 1


@pytest.mark.long
@pytest.mark.parametrize("classifiers", [["kmer-top-hit"], ["novelty", "kmer-top-hit", "naive-bayes"]])
def test_other_classifiers_are_calibrated_and_combined(made, tmp_path, classifiers):
    out = shutil.copytree(made.out, tmp_path / "out")
    found = taxbench.assign(made.reads, made.library, out=out, classifiers=classifiers, max_error=0.1)
    assert list(found.by_classifier) == (classifiers if classifiers[1:] else [])
    assert found.kept["genus"].mean() > 0.4 and true_error(found, made, "genus") < 0.13
    runs = taxbench.sql("SELECT classifier FROM runs", db=out / "practice.duckdb")
    assert set(runs["classifier"]) == {"novelty", *classifiers}
    again = taxbench.assign(made.reads, out, out=tmp_path / "again", max_error=0.1)
    pd.testing.assert_frame_equal(again.probability, found.probability)


def refused(tmp_path, *arguments, **options):
    with pytest.raises(TaxbenchError) as error:
        taxbench.assign(*arguments, out=tmp_path / "new" / "out", **options)
    assert not [each for each in tmp_path.iterdir() if each.is_dir()]
    return str(error.value)


@pytest.mark.parametrize("reference", ["library", "out"])
def test_another_marker_is_refused(made, write, tmp_path, reference):
    reads = write(simulate("ITS", 0)["queries-short.fasta"])
    assert "another marker" in refused(tmp_path, reads, getattr(made, reference))


def test_primers_left_on_are_refused(made, write, tmp_path):
    reads = write(fasta((header, FORWARD + read) for header, read in records(made.reads.read_text())))
    assert "still have a primer" in refused(tmp_path, reads, made.library, primers=f"{FORWARD},{REVERSE}")


@pytest.mark.parametrize("reference", ["library", "out"])
def test_common_primers_are_refused_without_being_named(made, write, tmp_path, reference):
    reads = write(
        fasta(
            (header, reverse_complement(FORWARD + read)) for header, read in records(made.reads.read_text())
        )
    )
    assert "still have a primer on (LCO1490)" in refused(tmp_path, reads, getattr(made, reference))


def test_a_primers_site_that_the_references_share_is_no_reason_to_refuse(made, write):
    library = read_library(
        write(fasta((each, FORWARD + read) for each, read in records(made.library.read_text())))
    )
    reads = library.records["sequence"].tolist()[:50]
    nearest = Neighbours(library.records["sequence"], "nt").search(reads, places=1)
    refuse_common_primers(reads, nearest, library)
    with pytest.raises(TaxbenchError, match="LCO1490"):
        refuse_common_primers([read[:8] + "G" + read[9:] for read in reads], nearest, library)


def test_a_common_sequence_with_an_unsure_name_does_not_break_the_target(assignment, made, tmp_path):
    unsure = assignment.probability["genus"].where(assignment.kept["genus"]).idxmin()
    counts = pd.DataFrame({"id": assignment.ids, "pond": 1 + 10_000 * (assignment.ids == unsure)})
    found = taxbench.assign(made.reads, made.out, out=tmp_path / "out", counts=counts)
    assert assignment.error("genus", counts["pond"]).expected_error > 0.05
    assert found.error("genus", counts["pond"]).expected_error <= 0.05
    assert not found.kept["genus"][unsure] and found.kept["genus"].mean() > 0.4


def test_a_strict_target_still_names_and_says_what_it_rests_on(made, tmp_path, quick):
    strict = taxbench.assign(made.reads, made.out, out=tmp_path / "out", max_error=0.01)
    assert strict.kept["genus"].any() and "labels are right" in str(strict)


def test_a_small_library_is_refused(made, write, tmp_path):
    library = write(fasta(records(made.library.read_text())[:12]))
    assert "too small to learn from: it has 12 usable" in refused(tmp_path, made.reads, library)


def test_what_was_learned_is_not_used_for_another_region(made, write, tmp_path):
    reads = write(fasta((header, read[:100]) for header, read in records(made.reads.read_text())))
    assert "about 100 letters against 200" in refused(tmp_path, reads, made.out)


def test_a_percentage_and_a_strange_folder_are_refused(made, tmp_path):
    assert "Give 5% as 0.05" in refused(tmp_path, made.reads, made.library, max_error=5)
    assert "not written by assign" in refused(tmp_path, made.reads, made.out / "learned")


def test_one_read_beside_an_empty_one_is_named(made, write, tmp_path):
    reads = write(f">empty\n\n>copy;size=7\n{records(made.library.read_text())[5][1]}\n")
    found = taxbench.assign(reads, made.library, out=shutil.copytree(made.out, tmp_path / "out"))
    assert found.kept["genus"].to_dict() == {"empty": False, "copy": True}


@pytest.mark.long
def test_the_practice_builds_a_site(made, tmp_path, cli):
    result = cli("site", "build", "--db", made.out / "practice.duckdb", "--out", tmp_path / "site")
    assert result.status == 0 and "novelty" in (tmp_path / "site" / "index.html").read_text()
