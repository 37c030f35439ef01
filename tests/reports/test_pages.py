"""What the pages and downloads say."""

import dataclasses
import html
import re
from io import StringIO
from urllib.parse import unquote, urldefrag
from xml.etree import ElementTree

import duckdb
import pandas as pd
import pytest
from support.lineage_files import add, submit

import taxbench
from taxbench.common.tables import write_table
from taxbench.registry.database import reading
from taxbench.registry.transaction import transaction
from taxbench.reports.site.caveats import across
from taxbench.reports.site.contents import Site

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
            assert not anchor or "=" in anchor or f'id="{anchor}"' in target.read_text("utf-8"), (
                page,
                address,
            )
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
    for page in set(board.out.rglob("*.html")) - {
        *board.out.glob("classifiers/*"),
        board.out / "overall.html",
    }:
        path, said = page.relative_to(board.out).as_posix(), text(page)
        assert ("Simulated data" in said) == (path.startswith(SIMULATED) or board.benchmark in said), path
        assert ("Leaked cross-validation." in said) == (
            path.startswith("benchmarks/leaky") or "leaky" in said
        ), path
    assert f"{board.benchmark} simulated" in text(board.out / "overall.html").split("Not counted")[1]
    assert "Simulated data" in text(board.out / "classifiers/quick.html")
    for path in ("index.html", "downloads.html", "classifiers/best.html"):
        assert "Simulated data" in text(board.out / path) and "Leaked" in text(board.out / path)


def test_caveats_are_marked_on_the_leaderboard(board):
    folder = board.out / SIMULATED / "full-nt"
    assert ">outside data<" in row(folder / "species-ar.html", "Quick")
    assert ">5 left out<" in row(folder / "species-ar.html", "Plain")
    assert ">arrived cut<" in row(folder / "species-fp.html", "Plain")
    assert ">arrived cut<" not in row(folder / "species-ar.html", "Plain")
    assert row(folder / "species-mp.html", "Best").count(" call") == 3
    assert ">few queries<" in row(folder / "species-mp.html", "Best")


def test_costs_are_compared_only_on_one_machine(board):
    assert "†" in row(board.out / SIMULATED / "full-nt/species-ar.html", "Elsewhere")
    cheapest = re.search(r"Cheapest near-leader (\w+).*? in (\S+ \w+)", text(board.out / "index.html"))
    assert cheapest.groups() == ("Quick", "9 s")  # Elsewhere took 1 s, and Plain is far behind


@pytest.mark.parametrize("name", ["genus-mp", "species-ar"])
def test_the_sql_behind_a_leaderboard_gives_its_csv_on_the_summary_database(board, name):
    page = board.out / SIMULATED / f"full-nt/{name}.html"
    sql = re.search(r'"tb-sql"><code>(.*?)</code>', page.read_text("utf-8"), re.S)[1]
    with duckdb.connect(board.out / "downloads/summary.duckdb", read_only=True) as summary:
        result = summary.execute(html.unescape(re.sub("</?span[^>]*>", "", sql)))
        write_table(
            [each[0] for each in result.description], result.fetchall(), "csv", expected := StringIO()
        )
    file = page.with_name(f"script-window-hacked-1-script_full-nt_{name}.csv")
    table = pd.read_csv(file)
    pd.testing.assert_frame_equal(table, pd.read_csv(StringIO(expected.getvalue())))
    assert "'=1+1" in set(table.classifier)
    assert table.set_index("classifier").wall_seconds.dropna().to_dict() == {
        "Best": 500,
        "Quick": 9,
        "Plain": 2,
    }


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


@pytest.mark.long
def test_a_single_run_without_confidences(tmp_path):
    add(tmp_path, REFERENCE, QUERIES)
    submit(tmp_path, CALLS)
    home = taxbench.build_site(tmp_path / "site", publish_truth=True)
    check_links(home.parent)
    assert "c is the only classifier so far. At species it has 66.7% accuracy (of only 3)" in text(home)
    assert "Humulus lupulusnot in the reference Ficus carica 1" in text(home.parent / "classifiers/c.html")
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


@pytest.mark.long
@pytest.mark.parametrize("benchmarks", [0, 1])
def test_a_registry_without_runs(tmp_path, db, benchmarks):
    with transaction(db, create=True):
        pass
    if benchmarks:
        add(tmp_path, REFERENCE, QUERIES)
    home = taxbench.build_site(tmp_path / "site")
    check_links(home.parent)
    assert "There are no results yet" in text(home)


@pytest.mark.long
def test_the_study(taxclass_db, tmp_path):
    out = taxbench.build_site(tmp_path / "site", taxclass_db).parent
    assert len(list(out.glob("benchmarks/*/*/*-ar.html"))) == 6 * 7
    assert max(page.stat().st_size for page in out.glob("benchmarks/*/*/*-??.html")) < 500_000
    # The rule book's own example, and the study's trace.
    assert "<b>15.5%</b>" in row(out / "benchmarks/taxclass-its/full-nt/species-fp.html", "SINTAX")
    assert "<b>34.2%</b>" in row(out / "benchmarks/taxclass-its/full-nt/species-ar.html", "SINTAX")
    assert 'data-value="430.57"' in row(out / "benchmarks/taxclass-coi/full-nt/species-ar.html", "SINTAX")
    assert "not in the folder that was imported" in text(out / "classifiers/bayesant.html")
    short = out / "benchmarks/taxclass-its/short-nt/species-ar.html"
    assert "<b>55.9%</b>" in row(short, "SINTAX")
    assert "cannot be trusted" in text(short) and "ran it only on COI" in text(short)
    assert "94.3%" in text(short) and "94.3%" in text(out / "benchmarks/taxclass-its/index.html")
    assert "94.3%." not in text(out / "benchmarks/taxclass-its/full-nt/species-ar.html")
    assert "Nucleotides against amino acids" in text(out / "benchmarks/taxclass-coi/reads.html")


@pytest.mark.long
def test_abundances_and_a_rank_that_no_query_reaches(tmp_path):
    add(tmp_path, REFERENCE, {"q1;size=9": "F1;Morus", "q2;size=1": "F2;Ficus"})
    submit(tmp_path, {"q1": "F1;Morus;Morus alba", "q2": "F1;Morus"})
    out = taxbench.build_site(tmp_path / "site").parent
    check_links(out)
    assert "At genus it has 50.0%" in text(out / "index.html")
    groups = (out / "benchmarks/b/full-nt/groups.html").read_text("utf-8")
    assert "each query once: c 50.0%; by abundance: c 90.0%" in groups


def test_a_leaderboard_worked_on_paper(board):
    # Shy: 20 of 40 known and all 80 novel queries are right. Bold: all 40 known, and no novel one.
    page = board.out / "benchmarks/mixed/full-nt/species-ar.html"
    assert re.search(
        r"1 ?1 Shy 75.0% .* 16.7% 66.7% 16.7% 0.0% .* 2 ?2 Bold 50.0% .* 33.3% 0.0% 0.0% 66.7%", text(page)
    )
    assert "tb-place" not in page.with_name("species-mp.html").read_text("utf-8")
    assert re.search("Bold .* Shy", text(page.with_name("species-mp.html")))
    home = text(board.out / "index.html")
    assert "Shy leads at species, with 75.0% balanced accuracy" in home
    assert "It gets 16.7% of all queries wrong: 0.0% have a wrong name, and 16.7% are wrongly unnamed" in home
    assert "15 of the site's classifiers were not submitted to this benchmark" in text(page)


def test_a_rank_that_cannot_be_trusted_is_named_with_one_that_can(tmp_path):
    genera = {f"q{number}": f"F{number};G{number}" for number in range(12)}
    truth = {id: f"{genus};G{id[1:]} alba" for id, genus in genera.items()}
    add(tmp_path, truth.values(), truth)
    submit(tmp_path, genera | dict(list(truth.items())[:4]), "few")
    submit(tmp_path, genera, "mute")
    out = taxbench.build_site(tmp_path / "site").parent
    for page in (out / "index.html", species := out / "benchmarks/b/full-nt/species-ar.html"):
        assert "This rank, species, cannot be trusted" in text(page)
        assert "The lowest rank that can be trusted is genus" in text(page)
        assert "too few known queries to weigh apart" in text(page)
    assert ">names nothing<" in row(species, "mute") and "Novel share" not in text(species)
    assert 'id="tb-distrust" hidden' in species.with_name("genus-ar.html").read_text("utf-8")


def test_a_caveat_of_one_read_set_is_not_shown_as_anothers(board):
    with reading(board.db) as connection:
        full, short = Site(connection, "", False).benchmarks[0].scored_read_sets
        short.runs["Plain"] = dataclasses.replace(full.runs["Plain"], queries_left_out=0)
        assert [each.label for each in across([full, short])["Plain"]] == ["full reads: 5 left out"]
        assert [each.label for each in across([full])["Plain"]] == ["5 left out"]


@pytest.mark.long
def test_a_classifiers_page_shows_its_losses_on_each_read_set(tmp_path):
    truth = {
        f"q{family}{number}": f"F{family};G{family};G{family} alba" for family in "ab" for number in range(30)
    }
    add(tmp_path, set(truth.values()), truth)
    submit(tmp_path, truth, "all")
    submit(tmp_path, {id: each for id, each in truth.items() if id[1] == "a" or int(id[2:]) < 15}, "half")
    out = taxbench.build_site(tmp_path / "site").parent
    assert re.search(
        r"On full reads, at species .* [FG]b\w+, 30 queries 50.0% 100.0%all",
        text(out / "classifiers/half.html"),
    )
    assert "In no clade of 30 queries or more is another classifier ahead" in text(
        out / "classifiers/all.html"
    )
