"""Search hits, and the methods that make calls of them."""

import pandas as pd
import pytest

import taxbench
from taxbench.cli import reading
from taxbench.ingest.predictions import read_predictions, votes
from taxbench.ingest.predictions.options import ReadOptions

FGS = "family,genus,species"


@pytest.fixture
def known(taxonomy):
    return taxonomy(FGS, "F;B;B x", "F;A;A x", "F;A;A y", "F;A;", "G;C;C x")


def hits(*rows, query="q"):
    """Each row is a reference's number, an identity, a bit score and optionally a length."""
    line = "{} | r{} | {} | {} | 0 | 0 | 1 | 9 | 1 | 9 | 1e-50 | {}\n"
    return "".join(
        line.format(query, ref, identity, [*length, 300][0], bits) for ref, identity, bits, *length in rows
    )


HITS = hits((0, 97.5, 500), (1, 97.5, 500), (2, 99, 495), (2, 96, 400), (4, 85, 300))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, ["family F 97.5 80", "genus B 97.5 20", "species B x 97.5 20"]),
        ({"method": "threshold", "identities": "90,97.5,98"}, ["family F 97.5 80", "genus B 97.5 20"]),
        ({"method": "threshold", "identities": "genus=98"}, None),
        ({"method": "threshold", "identities": [90, 98, 99]}, ["family F 97.5 80"]),
        ({"method": "threshold", "identities": "coi"}, ["family F 97.5 80", "genus B 97.5 20"]),
        ({"method": "lca"}, ["family F 97.5 100"]),
        ({"method": "lca", "near_best": 40}, None),
        ({"method": "top-hit"}, ["family F 97.5 80", "genus A 97.5 60", "species A x 97.5 20"]),
        ({"method": "top-hit-plus"}, ["family F 97.5 80", "genus A 97.5 60", "species A x 97.5 20"]),
        ({"method": "top-n"}, ["family F 97.5 80", "genus A 97.5 60", "species A y 99 40"]),
        (
            {"method": "top-n", "max_hits": 1},
            ["family F 97.5 100", "genus B 97.5 100", "species B x 97.5 100"],
        ),
        ({"method": "top-n-plus"}, ["family F 97.5 80", "genus A 97.5 75", "species A y 99 100"]),
    ],
)
def test_methods(calls, known, options, expected):
    assert calls(HITS, known, **options).get("q") == expected


def test_top_hit_plus_breaks_a_tie_by_votes(calls, known):
    text = hits((1, 99, 500), (0, 99, 500), (0, 90, 400))
    assert calls(text, known, method="top-hit")["q"][1] == "genus A 99 33.33"
    assert calls(text, known, method="top-hit-plus")["q"][1] == "genus B 99 66.67"


def test_top_n_plus_drops_short_hits_after_finding_the_best_identity(calls, known):
    text = hits((1, 98.5, 500), (0, 100, 100, 100))
    assert calls(text, known, method="top-n-plus") == {"q": ["family F 98.5 100", "genus A 98.5 100"]}


@pytest.mark.parametrize("method", ["top-hit-plus", "top-n", "top-n-plus"])
def test_nameless_hits_vote_as_one_group_and_lose_ties(calls, known, method):
    assert calls(hits((3, 99, 500), (1, 99, 500)), known, method=method)["q"][2] == "species A x 99 50"
    assert len(calls(hits((3, 99, 500), (1, 99, 500), (3, 99, 500)), known, method=method)["q"]) == 2


def test_homonyms_do_not_pool_their_votes(calls, taxonomy):
    known = taxonomy("family,genus", "F;Bacillus", "G;Bacillus", "H;Zea")
    text = hits((2, 99, 500), (2, 99, 500), (0, 99, 400), (0, 99, 400), (1, 99, 400))
    assert calls(text, known, method="top-n")["q"][1] == "genus Zea 99 40"


def test_vsearch_is_ranked_by_identity(calls):
    row = "{} | {} | {} | 300 | 0 | 0 | 1 | 9 | 1 | 9 | -1 | 0\n"
    text = (
        row.format("q", "r;tax=f:F,g:A;", 90.0)
        + row.format("q", "s;tax=f:F,g:B;", 99.0)
        + row.format("z", "*", 0.0)
    )
    assert calls(text, method="top-hit") == {"q": ["family F 99 100", "genus B 99 50"]}
    assert calls(text, method="lca") == {"q": ["family F 99 100", "genus B 99 100"]}


def test_other_layouts(calls, known):
    expected = {"q;size=2": ["family F 98.5 100", "genus A 98.5 100"]}
    assert calls("q;size=2;r;tax=f:F,g:A;98.500\n") == expected
    assert calls("q;size=2,r;tax=f:F,g:A,98.500\n") == expected
    assert calls("98.5 | q;size=2 | gb|r3|\n", known, columns="6 pident qseqid sseqid") == expected
    assert calls("sseqid | qseqid | pident\nr3 | q;size=2 | 98.5\n", known) == expected
    comments = "# BLASTN 2.12.0+\n# Query: z\n# 0 hits found\n# Fields: subject id, % identity, query id\n"
    assert calls(comments + "# 1 hits found\nr3 | 98.5 | q;size=2\n", known) == expected


def test_a_search_that_found_nothing_is_no_call(calls, known):
    assert calls("# BLASTN 2.12.0+\n# Query: z\n# 0 hits found\n# BLAST processed 1 queries\n", known) == {}
    assert calls("z | * | 0.0 | 0 | 0 | 0 | 0 | 0 | 0 | 0 | -1 | 0\n", known, method="top-n-plus") == {}


def test_the_reference_taxonomy_is_in_the_checksum(calls, write):
    file, sums = write(hits((0, 99, 500))), set()
    for genus in ("A", "B"):
        reference = write(f"id | order | family | genus\nr0 | O\t\t{genus}\n", "reference.tsv")
        assert calls(file, reference_taxonomy=reference) == {"q": ["order O 99 100", f"genus {genus} 99 100"]}
        sums.add(read_predictions(file, options=ReadOptions(reference_taxonomy=reference)).checksum)
    assert len(sums) == 2


def test_refusals(refusal, known):
    assert 'line 1: the subject "r0" has no lineage' in refusal(HITS)
    assert 'line 6: the subject "r9" is not in the benchmark' in refusal(HITS + hits((9, 80, 9)), known)
    assert 'line 7: query "q" also appears on line 1' in refusal(
        HITS + hits((0, 80, 9), query="z") + HITS, known
    )
    assert "line 6" in refusal(HITS + "q | r0 | 97.5 | 30", known)
    assert "line 6" in refusal(HITS + hits((0, 500, 9)), known)
    assert "5 of the last query's 6" in refusal("# BLASTN 2.12.0+\n# 6 hits found\n" + HITS, known)
    assert "is for search hits" in refusal("id,genus\na,A\n", method="lca")


@pytest.mark.parametrize(
    "options",
    [
        {"method": "best"},
        {"identities": "its"},
        {"method": "threshold", "identities": "90,95"},
        {"method": "threshold", "identities": "0.9,0.95,0.98"},
        {"method": "threshold", "identities": "gneus=95"},
        {"near_best": 2},
        {"methods": "lca"},
    ],
)
def test_bad_options(calls, known, options):
    with pytest.raises(taxbench.TaxbenchError, match="method|identities"):
        calls(HITS, known, **options)


def test_the_command_offers_every_method():
    assert set(reading.METHODS) == {"first-hit", "threshold", "lca", *votes.VOTES}


@pytest.mark.parametrize("method", ["TopHit", "TopHitPlus", "TopN", "TopNPlus"])
def test_the_pollen_studys_votes(shared, method):
    folder = shared / "data" / "plant-its2-rosales"
    option = method.replace("Top", "top-").replace("Plus", "-plus").lower()
    found = taxbench.convert(
        folder / "blast-hits.tsv.gz", reference_taxonomy=folder / "taxonomy.tsv", method=option
    )
    expected = pd.read_csv(folder / "votes-expected.tsv.gz", sep="\t").rename(columns={"query": "query_id"})
    expected = expected[expected["method"] == method].dropna()
    species = pd.read_csv(folder / "taxonomy.tsv", sep="\t", index_col="id")["species"]
    rows = pd.read_csv(folder / "blast-hits.tsv.gz", sep="\t", header=None)
    vague = rows[0][species[rows[1]].str.endswith(" sp.").to_numpy()]

    def compared(table):
        kept = table[(table["rank"] != "species") | ~table["query_id"].isin(vague)]
        return sorted(kept[["query_id", "rank", "taxon", "identity", "consensus"]].to_numpy().tolist())

    assert len(compared(expected)) > 2000
    assert compared(found) == compared(expected)
