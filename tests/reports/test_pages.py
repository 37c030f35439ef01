"""What the pages and downloads say."""

import csv
import html
import re
from urllib.parse import unquote, urldefrag
from xml.etree import ElementTree

import duckdb
import pandas as pd
import pytest
from support.lineage_files import add, submit

import taxbench
from taxbench.registry.transaction import transaction

SIMULATED = "benchmarks/script-window-hacked-1-script"


def text(file):
    article = re.search(r"<article.*</article>", file.read_text("utf-8"), re.S)[0]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", article)).split())


def row(file, classifier):
    [found] = re.findall(
        rf'<th scope="row" data-value="{classifier}">.*?</tr>', file.read_text("utf-8"), re.S
    )
    return found


def check_links(out):
    for page in out.rglob("*.html"):
        source = page.read_text("utf-8")
        for address in set(re.findall(r'<(?:a|link|img|script)\b[^>]*? (?:href|src)="([^"]*)"', source)):
            path, anchor = urldefrag(html.unescape(address))
            target = (page.parent / unquote(path)).resolve() if path else page
            assert target.is_file() and target.is_relative_to(out), (page, address)
            assert not anchor or "=" in anchor or f'id="{anchor}"' in target.read_text("utf-8"), (page, address)
        assert all(re.search(r' alt="[^"]{20}', tag) for tag in re.findall("<img[^>]*>", source)), page
        assert not re.search(r"\b(None|nan|Undefined)\b", text(page)), page


def test_every_link_stays_inside_and_leads_somewhere(board):
    check_links(board.out)


def test_figures_are_well_formed_and_hold_names_as_text(board):
    trees = [ElementTree.parse(file) for file in board.out.glob("figures/*.svg")]
    assert not {each.tag.split("}")[1] for tree in trees for each in tree.iter()} & {"script", "img"}
    assert {"{{ x }}", "<script>window.hacked=1…"} < {each.text for tree in trees for each in tree.iter()}


def test_names_that_look_alike_get_pages_of_their_own(board):
    titles = {text(page).split(" Simulated data")[0] for page in board.out.glob("classifiers/*.html")}
    assert set(board.awkward) < titles


def test_simulated_and_leaked_data_is_labelled_wherever_it_shows(board):
    for page in set(board.out.rglob("*.html")) - set(board.out.glob("classifiers/*")):
        path, said = page.relative_to(board.out).as_posix(), text(page)
        assert ("Simulated data" in said) == (path.startswith(SIMULATED) or board.benchmark in said), path
        assert ("Leaked cross-validation." in said) == (
            path.startswith("benchmarks/leaky") or "leaky" in said
        ), path
    assert "Simulated data" in text(board.out / "classifiers/quick.html")
    for path in ("index.html", "downloads.html", "classifiers/best.html"):
        assert "Simulated data" in text(board.out / path) and "Leaked" in text(board.out / path)


def test_caveats_are_marked_on_the_leaderboard(board):
    folder = board.out / SIMULATED / "full-nt"
    assert ">outside data<" in row(folder / "species-ar.html", "Quick")
    assert ">5 left out<" in row(folder / "species-ar.html", "Plain")
    assert ">arrived cut<" in row(folder / "species-fp.html", "Plain")
    assert ">arrived cut<" not in row(folder / "species-ar.html", "Plain")
    assert row(folder / "species-mp.html", "Best").count("coverage") == 3
    assert ">few queries<" in row(folder / "species-mp.html", "Best")


def test_costs_are_compared_only_on_one_machine(board):
    assert "†" in row(board.out / SIMULATED / "full-nt/species-ar.html", "Elsewhere")
    cheapest = re.findall(r"Cheapest near-leader (\w+).*? in (\S+ \w+)", text(board.out / "index.html"))
    assert cheapest[2] == ("Quick", "9 s")  # at species; Elsewhere took 1 s, and Plain is far behind


def test_the_sql_behind_a_board_gives_its_csv_on_the_summary_database(board):
    page = board.out / SIMULATED / "full-nt/genus-mp.html"
    sql = html.unescape(re.search(r'"tb-sql"><code>(.*?)</code>', page.read_text("utf-8"), re.S)[1])
    with duckdb.connect(board.out / "downloads/summary.duckdb", read_only=True) as summary:
        found = summary.execute(sql).fetchall()
    with page.with_suffix(".csv").open(encoding="utf-8") as file:
        _, *rows = csv.reader(file)
    assert [[str(each[0]), each[1].replace("=1+1", "'=1+1"), str(each[2])] for each in found] == [
        each[:3] for each in rows
    ]


def test_the_summary_views_give_what_the_registry_gives(board):
    summary = board.out / "downloads/summary.duckdb"
    views = list(taxbench.sql("SHOW TABLES", db=summary).name)
    assert {"metrics", "leaderboard", "calibration", "coverage_curve", "resources", "runs"} < set(views)
    for view in views:
        copy, whole = (taxbench.sql(f"FROM {view} ORDER BY ALL", db=db) for db in (summary, board.db))
        pd.testing.assert_frame_equal(copy, whole, obj=view)
    metrics = taxbench.sql("FROM metrics ORDER BY ALL", db=board.db)
    pd.testing.assert_frame_equal(pd.read_parquet(board.out / "downloads/metrics.parquet"), metrics)


def test_no_query_is_published_unless_asked_for(board):
    assert not [file for file in board.out.rglob("*") if file.is_file() and b"secret" in file.read_bytes()]
    for table in ("queries", "taxa", "reads", "refs", "calls", "answers"):
        assert taxbench.sql(f"FROM store.{table}", db=board.out / "downloads/summary.duckdb").empty


def test_split_benchmarks_show_their_groups_identities_and_siblings(board):
    groups = text(board.out / "benchmarks/folds/full-nt/groups.html")
    assert "By group of queries" in groups and "By identity to the nearest reference" in groups
    assert "The series side by side" in text(board.out / "benchmarks/folds-local/series.html")
    assert "exact sequence of 100.0%" in text(board.out / "benchmarks/leaky/full-nt/species-ar.html")
    assert "Accuracy against read length" in text(board.out / SIMULATED / "reads.html")


REFERENCE = ["F1;Morus;Morus alba", "F1;Morus;Morus nigra", "F2;Ficus;Ficus carica"]
QUERIES = {"q1": "F1;Morus;Morus alba", "q2": "F1;Morus;Morus rubra", "q3": "F3;Humulus;Humulus lupulus"}
CALLS = {"q1": "F1;Morus;Morus alba", "q2": "F1;Morus", "q3": "F2;Ficus;Ficus carica"}


def test_a_single_run_without_confidences(tmp_path):
    add(tmp_path, REFERENCE, QUERIES)
    submit(tmp_path, CALLS)
    home = taxbench.build_site(tmp_path / "site", publish_truth=True)
    check_links(home.parent)
    assert (
        "c is the only classifier so far. At species it gets 66.7% (of only 3) of the queries right"
        in text(home)
    )
    assert "Humulus lupulusnovel Ficus carica 1" in text(home.parent / "classifiers/c.html")
    assert "q3,F3;Humulus;Humulus lupulus,family" in (home.parent / "downloads/truth.csv").read_text()
    overlap = taxbench.sql("SELECT * EXCLUDE (benchmark, rank) FROM overlap WHERE rank = 'genus'")
    assert overlap.iloc[0].to_dict() == {
        **{"shared_taxa": 1, "query_only_taxa": 1, "reference_only_taxa": 1, "queries": 3, "observed": 2},
        **{"first_novel": 0, "shared_references": 2, "unshared_references": 1},
    }


def test_private_truth_is_never_published(tmp_path, db):
    add(tmp_path, REFERENCE, QUERIES)
    submit(tmp_path, CALLS)
    with duckdb.connect(db) as connection:
        connection.execute("UPDATE store.benchmarks SET private_truth = true")
    out = taxbench.build_site(tmp_path / "site", publish_truth=True).parent
    assert not [
        file for file in out.rglob("*") if file.is_file() and re.search(b"Humulus|rubra", file.read_bytes())
    ]


@pytest.mark.parametrize("benchmarks", [0, 1])
def test_a_registry_without_runs(tmp_path, db, benchmarks):
    with transaction(db, create=True):
        pass
    if benchmarks:
        add(tmp_path, REFERENCE, QUERIES)
    home = taxbench.build_site(tmp_path / "site")
    check_links(home.parent)
    assert "There are no results yet" in text(home)


def test_the_study(taxclass_db, tmp_path):
    out = taxbench.build_site(tmp_path / "site", taxclass_db).parent
    assert len(list(out.glob("benchmarks/*/*/*-ar.html"))) == 6 * 7
    assert max(page.stat().st_size for page in out.glob("benchmarks/*/*/*-??.html")) < 500_000
    # The rule book's own example, and the study's trace.
    assert "<b>15.5%</b>" in row(out / "benchmarks/taxclass-its/full-nt/species-fp.html", "SINTAX")
    assert "<b>34.2%</b>" in row(out / "benchmarks/taxclass-its/full-nt/species-ar.html", "SINTAX")
    assert 'data-value="430.57"' in row(out / "benchmarks/taxclass-coi/full-nt/species-ar.html", "SINTAX")
    assert "none of its predictions" in text(out / "classifiers/bayesant.html")
    assert "Nucleotides against amino acids" in text(out / "benchmarks/taxclass-coi/reads.html")


def test_abundances_and_a_rank_that_no_query_reaches(tmp_path):
    add(tmp_path, REFERENCE, {"q1;size=9": "F1;Morus", "q2;size=1": "F2;Ficus"})
    submit(tmp_path, {"q1": "F1;Morus;Morus alba", "q2": "F1;Morus"})
    out = taxbench.build_site(tmp_path / "site").parent
    check_links(out)
    assert "At genus it gets 50.0%" in text(out / "index.html")
    groups = (out / "benchmarks/b/full-nt/groups.html").read_text("utf-8")
    assert "each query once: c 50.0%; by abundance: c 90.0%" in groups
