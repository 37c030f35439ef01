"""A contributor tries to recover a private truth from a built site and their own calls."""

import random
import re

import duckdb
import pandas as pd
import pytest
from support.lineage_files import RANKS, add, submit, submit_long, write_lineages, write_table

import taxbench

GENERA = 40


def build(folder, novel):
    """A site whose queries numbered in `novel` are of novel species. Each call has its own confidence."""
    folder.mkdir()
    db = folder / "taxbench.duckdb"
    reference = [f"F{g};G{g};G{g} alba" for g in range(GENERA)]
    truth = {f"hidden{g}": f"F{g};G{g};G{g} {'secreta' if g in novel else 'alba'}" for g in range(GENERA)}
    add(folder, reference, truth, private_truth=True, db=db)
    rows = [
        (f"hidden{g}", rank, name, (2 * g + 10) / 100)
        for g in range(GENERA)
        for rank, name in zip(RANKS, reference[g].split(";"), strict=True)
    ]
    submit_long(folder, rows, "probe", db=db)
    submit(folder, {"hidden0": reference[0]}, "single", db=db)
    taxbench.build_site(folder / "site", db=db, publish_truth=True)
    return folder / "site"


def tables(site):
    with duckdb.connect(site / "downloads/summary.duckdb", read_only=True) as summary:
        names = summary.sql(
            "SELECT table_schema || '.' || table_name FROM information_schema.tables"
        ).fetchall()
        return {name: summary.sql(f"FROM {name} ORDER BY ALL").df() for (name,) in names}


def assert_untold(site, secret):
    for file in site.rglob("*"):
        if file.suffix == ".parquet":
            assert not re.search(secret, pd.read_parquet(file).to_csv()), file
        elif file.is_file() and file.parent.name not in ("javascripts", "min", "workers", "lunr"):
            assert not re.search(secret.encode(), file.read_bytes()), file
    for name, table in tables(site).items():
        assert not re.search(secret, table.to_csv()), name


@pytest.fixture(scope="module")
def sites(made_once):
    """Two truths with the same totals, which differ in 38 of 40 queries."""

    def make(folder):
        build(folder / "a", range(1, 20))
        build(folder / "b", range(21, 40))

    folder = made_once("private-sites", make)
    return folder / "a/site", folder / "b/site"


@pytest.mark.long
def test_two_truths_with_the_same_totals_give_the_same_site(sites):
    """Only intervals may differ, by the chance of the resamples. They are sums over all taxa."""

    def steady(table):
        return table.drop(columns=table.filter(regex="low$|high$|standard_error|submitted_at").columns)

    def blurred(file):
        has_intervals = re.fullmatch(r".*-(ar|fp|mp)|accuracy|advice|index|probe|single", file.stem)
        return (
            re.sub(rb"figures/\w+\.\w+|\d+(\.\d+)?", b"", file.read_bytes())
            if has_intervals
            else file.read_bytes()
        )

    a, b = map(tables, sites)
    for name in a:
        pd.testing.assert_frame_equal(steady(a[name]), steady(b[name]), obj=name)
    for file in sites[0].rglob("*.csv"):
        if (other := sites[1] / file.relative_to(sites[0])).exists():
            x, y = (steady(pd.read_csv(each)) for each in (file, other))
            pd.testing.assert_frame_equal(x, y, obj=str(file))
    for file in [*sites[0].rglob("*.html"), *(sites[0] / "benchmarks").rglob("*.js")]:
        assert blurred(file) == blurred(sites[1] / file.relative_to(sites[0])), file


@pytest.mark.long
def test_no_file_names_a_query_or_a_true_taxon(sites):
    assert_untold(sites[0], r"hidden\d|secreta|G\d+ alba")


@pytest.mark.long
def test_only_pooled_counts_are_published(sites):
    found = tables(sites[0])
    for name in (
        "store.tallies",
        "store.score_tallies",
        "store.resamples",
        "main.calibration",
        "main.novelty_ranks",
    ):
        assert found[name].empty
    metrics = found["main.metrics"]
    assert not metrics["denominator"].between(1, 4).any()
    pooled = metrics.query(
        "classifier == 'probe' and setting == 'AR' and rank == 'species' and partition == 'all'"
    )
    assert pooled[["numerator", "denominator"]].to_numpy().tolist() == [[21, 40]]
    for name in ("main.intervals", "main.leaderboard", "store.mixes"):
        ends = found[name].filter(regex="low$|high$|standard_error")
        pd.testing.assert_frame_equal(ends, ends.round(3), check_exact=True)
    single = found["main.leaderboard"].query("classifier == 'single' and setting == 'MP'")
    assert single[["accuracy", "observed_accuracy", "balanced_accuracy", "low"]].isna().all(axis=None)


@pytest.mark.long
def test_a_split_by_a_taxon_column_does_not_publish_its_groups(tmp_path):
    chance = random.Random(0)
    lineages = {f"r{g}x{s}": f"F{g % 4};Genus{g};Genus{g} sp{'abc'[s]}a" for g in range(12) for s in range(3)}
    library = tmp_path / "library.fasta"
    library.write_text("".join(f">{id}\n{''.join(chance.choices('ACGT', k=200))}\n" for id in lineages))
    genera = ([id, lineage.split(";")[1]] for id, lineage in lineages.items())
    taxbench.split_benchmark(
        "b",
        marker="ITS",
        library=library,
        taxonomy=write_lineages(tmp_path / "taxonomy.tsv", lineages),
        design="column",
        metadata=write_table(tmp_path / "metadata.tsv", ["id", "clade"], genera),
        column="clade",
        hold_out=["Genus10", "Genus11"],
        seed=987654321,
        private_truth=True,
    )
    queries = taxbench.sql("SELECT id FROM sequences WHERE role = 'query'")["id"]
    submit(tmp_path, dict.fromkeys(queries, "F2;Genus2"))
    taxbench.build_site(tmp_path / "site", publish_truth=True)
    assert_untold(tmp_path / "site", r"Genus1[01]|r1[01]x\d|987654321")
