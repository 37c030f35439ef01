import pandas as pd
import pytest

import taxbench

COLUMNS = "true_taxa, known_taxa, named_taxa, found_taxa, false_taxa, missed_taxa, missed_known_taxa"


def table(prefix, *lineages):
    rows = [[f"{prefix}{i}", *each.split(";"), ""][:3] for i, each in enumerate(lineages)]
    return pd.DataFrame(rows, columns=["id", "genus", "species"])


@pytest.fixture
def scored():
    reference = table("r", "Aus;Aus alba", "Aus;Aus nigra", "Aus;Aus rubra", "Bus;Bus minor", "Bus;Bus major")
    queries = table("q", "Aus;Aus alba", "Aus;Aus alba", "Aus;Aus nova", "Bus;Bus minor", "Bus")
    calls = table("q", "Aus;Aus alba", "Aus;Aus nigra", "Aus;Aus outsider", "Bus", "Bus;Bus major")
    for name in ("open", "blind"):
        taxbench.add_benchmark(
            name, marker="x", reference=reference, queries=queries, private_truth=name == "blind"
        )
        taxbench.submit(calls, benchmark=name, classifier="c")


def test_a_case_worked_on_paper(scored):
    # The last query has no true species, so Bus major is not held against the run.
    found = taxbench.sql(
        f"SELECT {COLUMNS}, richness_ratio FROM richness WHERE benchmark = 'open' ORDER BY rank"
    )
    assert found.to_numpy().tolist() == [[2, 2, 2, 2, 0, 0, 0, 1], [3, 2, 3, 1, 2, 2, 1, 1]]


def test_the_site_has_it_only_where_the_truth_is_open(scored, tmp_path):
    taxbench.build_site(site := tmp_path / "site")
    [page] = site.rglob("richness.html")
    assert page.parts[-3] == "open" and "<b>3 taxa are</b> truly there" in page.read_text()
    published = taxbench.sql("SELECT DISTINCT benchmark FROM richness", db=site / "downloads/summary.duckdb")
    assert published["benchmark"].tolist() == ["open"]
