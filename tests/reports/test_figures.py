"""Figures: their data, their captions, their files for a paper, and what private truth withholds."""

import csv
import random
import re
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.image import imread
from support.lineage_files import add, submit, submit_long, write_lineages, write_table

import taxbench
from taxbench.reports.figures.drawing import paragraph, text_width

AWKWARD = "$x^$ <b>&"
LINEAGES = [f"Fam{at // 8};Gen{at // 2};Gen{at // 2} sp{'ab'[at % 2]}a" for at in range(24)]
LOCAL = LINEAGES[:8]
COPIES = 3


def words(file):
    return " ".join(re.sub(r"<[^>]*>", " ", file.read_text("utf-8")).split())


def records(file):
    return list(csv.DictReader(file.read_text("utf-8").splitlines()))


def build(folder):
    """A simulated library split with a checklist. Of its 72 records, 24 are of local species.

    Against the world reference, the classifier misnames one copy of each local species. Against the local
    one it gets those right, and gives the foreign queries a local name.
    """
    chance = random.Random(0)
    truth = {f"r{at}x{copy}": each for at, each in enumerate(LINEAGES) for copy in range(COPIES)}
    sequences = {id: "".join(chance.choices("ACGT", k=120)) for id in truth}
    sequences["r20x0"] = sequences["r20x0"][:100] + "N" * 20
    (folder / "library.fasta").write_text("".join(f">{id}\n{each}\n" for id, each in sequences.items()))
    (folder / "checklist.txt").write_text(
        "\n".join([*(each.split(";")[-1] for each in LOCAL), "Rosa absens"])
    )
    db = folder / "taxbench.duckdb"
    library = {"library": folder / "library.fasta", "taxonomy": write_lineages(folder / "names.tsv", truth)}
    taxbench.split_benchmark(
        "b", marker="ITS", checklist=folder / "checklist.txt", folds=3, simulated=True, db=db, **library
    )
    world = {id: LINEAGES[-1] if each in LOCAL and id.endswith("0") else each for id, each in truth.items()}
    local = {id: each if each in LOCAL else LOCAL[0] for id, each in truth.items()}
    for name, calls in (("b", world), ("b-local", local)):
        taxbench.submit(
            write_lineages(folder / "calls.tsv", calls), benchmark=name, classifier=AWKWARD, db=db
        )
    taxbench.build_site(folder / "site", db)


@pytest.fixture(scope="module")
def folder(made_once):
    return made_once("series", build)


@pytest.fixture
def ask(folder):
    return {"benchmark": "b", "db": folder / "taxbench.duckdb"}


def test_the_series_compares_references_on_the_same_local_and_foreign_queries(folder):
    pages = folder / "site/benchmarks/b"
    assert "24 local queries and 48 foreign ones" in words(pages / "series.html")
    found = {
        (row["panel"], row["reference"]): (int(row["numerator"]), int(row["denominator"]))
        for row in records(pages / "b-the-series-side-by-side.csv")
        if row["rank"] == "family"
    }
    assert found == {
        ("Local species given the right name", "world"): (16, 24),
        ("Local species given the right name", "local"): (24, 24),
        ("Local species given a wrong name", "world"): (8, 24),
        ("Local species given a wrong name", "local"): (0, 24),
        ("Foreign species given the right name", "world"): (48, 48),
        ("Foreign species given the right name", "local"): (0, 48),
        ("Foreign species given a wrong name", "world"): (0, 48),
        ("Foreign species given a wrong name", "local"): (48, 48),
    }


def test_the_library_lists_records_with_reasons_and_the_checklists_gaps(folder):
    page = words(folder / "site/benchmarks/b/library.html")
    assert "8 of the 9 species on the checklist" in page and "Rosa absens" in page
    assert "r20x0 Gen10 spaa 20 of 120 letters" in page
    assert "r20x0" not in words(folder / "site/benchmarks/b-local/library.html")  # only ever a query there


def test_every_chart_has_its_values_and_every_figure_its_data(folder):
    figures = 0
    for page in (folder / "site/benchmarks/b").rglob("*.html"):
        for section in page.read_text("utf-8").split('<section class="tb-figure')[1:]:
            assert section.count("<img") == section.count("<summary>Values"), page
            assert records(page.parent / re.search(r'class="tb-data" href="([^"]+)"', section)[1]), page
            figures += 1
    assert figures > 20
    for chart in (folder / "site/figures").iterdir():
        assert ElementTree.parse(chart).find(".//{*}path") is not None


@pytest.mark.long
def test_every_listed_figure_can_be_written_with_its_legend(ask, tmp_path):
    names = taxbench.figure(**ask)["figure"].tolist()
    assert len(set(names)) == len(names) > 12
    for name in names:
        data = taxbench.figure(name, file := tmp_path / f"{name}.svg", caption=False, **ask)
        texts = [each.text for each in ElementTree.parse(file).iterfind(".//{*}text")]
        assert len(data) and "Simulated data." in texts
        if name not in ("overlap-of-reference-and-queries", "where-the-novelty-is-placed"):
            assert any(AWKWARD in (text or "") for text in texts), name


@pytest.mark.parametrize(
    "ending, start", [("pdf", b"%PDF"), ("png", b"\x89PNG"), ("svg", b"<?xml"), ("csv", b"setting")]
)
def test_a_file_is_the_same_each_time_and_is_not_replaced_once_edited(ask, tmp_path, cli, ending, start):
    file = tmp_path / f"figure.{ending}"
    command = ["figure", "marginal-recall", "--benchmark", "b", "--db", ask["db"], "--out", file]
    assert cli(*command).status == 0
    first = file.read_bytes()
    assert first.startswith(start)
    if ending == "png":
        assert imread(file).shape[1] == pytest.approx(180 / 25.4 * 600, abs=2)
    assert cli(*command).status == 0 and file.read_bytes() == first
    file.write_bytes(first + b"\n")
    assert "--overwrite" in cli(*command).err and file.read_bytes() == first + b"\n"
    assert cli(*command, "--overwrite").status == 0 and file.read_bytes() == first


@pytest.mark.parametrize(
    "name, choices, message",
    [
        ("nothing", {}, "Choose from: overlap"),
        ("marginal-recall", {"rank": "genus"}, "no choice of rank"),
        ("marginal-recall", {"setting": "MP"}, "Choose from: As recommended"),
        ("leaderboard", {"rank": "tribe"}, "family, genus, species"),
        ("leaderboard", {"view": "x"}, "only one view"),
        ("leaderboard", {"out": "figure.jpg"}, "End its name in"),
    ],
)
def test_a_choice_that_a_figure_lacks_is_refused(ask, tmp_path, monkeypatch, name, choices, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(taxbench.TaxbenchError, match=message):
        taxbench.figure(name, **{"out": "figure.pdf"} | choices, **ask)
    assert not list(tmp_path.glob("figure.*"))


def test_private_truth_leaves_no_name_no_group_and_no_step_of_one_query(tmp_path):
    truth = {f"q{at}": each for at, each in enumerate(LINEAGES * 2)}
    rows = [[id, *each.split(";"), each.split(";")[1]] for id, each in truth.items()]
    queries = write_table(tmp_path / "grouped.tsv", ["id", "family", "genus", "species", "group"], rows)
    reference = write_lineages(
        tmp_path / "reference.tsv", {f"r{at}": each for at, each in enumerate(LINEAGES[:15])}
    )
    taxbench.add_benchmark("b", marker="ITS", reference=reference, queries=queries, private_truth=True)
    calls = [
        (id, rank, name, (at + 1) / 50)
        for at, id in enumerate(truth)
        for rank, name in zip(("family", "genus", "species"), LINEAGES[at % 15].split(";"), strict=True)
    ]
    submit_long(tmp_path, calls, threshold=0.5)
    submit(tmp_path, dict.fromkeys(truth, LINEAGES[0]), "plain")
    site = taxbench.build_site(tmp_path / "site").parent
    files = [each for each in site.rglob("*") if each.is_file()]
    assert not [each for each in files if re.search(rb"Gen\d|Fam\d", each.read_bytes())]
    assert not [
        each for each in files if re.search("my-taxon.html|groups|calibration|is-placed|two-steps", each.name)
    ]
    (coverage,) = site.rglob("b-full-nt-accuracy-against-coverage.csv")
    assert {row["shown_as"] for row in records(coverage)} == {"marker"}


@pytest.mark.long
def test_only_the_read_sets_in_a_figure_lend_it_their_caveats(tmp_path):
    truth = {f"q{at}": each for at, each in enumerate(LINEAGES)}
    add(tmp_path, LINEAGES, truth)
    for reads, alphabet in (("full", "nt"), ("short", "nt"), ("full", "aa")):
        if (reads, alphabet) != ("full", "nt"):
            letters = "ACGT" if alphabet == "nt" else "MELF"
            (fasta := tmp_path / "reads.fasta").write_text("".join(f">{id}\n{letters * 9}\n" for id in truth))
            taxbench.add_reads("b", fasta=fasta, reads=reads, alphabet=alphabet)
        calls = dict(list(truth.items())[2:]) if alphabet == "aa" else truth
        submit(tmp_path, calls, reads=reads, alphabet=alphabet)
    page = taxbench.build_site(tmp_path / "site").parent / "benchmarks/b/reads.html"
    _, cuts, alphabets = page.read_text("utf-8").split('<section class="tb-figure')
    assert "left out" not in cuts and "amino acids: 2 left out" in alphabets


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.text("aW é", min_size=1, max_size=8), max_size=30))
def test_a_paragraph_keeps_its_words_within_its_width(pieces):
    lines = [label.text for label in paragraph(" ".join(pieces), 120).elements]
    assert " ".join(lines).split() == " ".join(pieces).split()
    assert all(text_width(line) <= 120 for line in lines)
