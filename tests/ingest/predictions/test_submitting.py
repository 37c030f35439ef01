"""What only shows once predictions meet a benchmark."""

import pytest

import taxbench

REFERENCE = "id,family,genus\nr1,Bacillaceae,Bacillus\nr2,Bacillidae,Bacillus\nr3,Bacillidae,=1+1\n"
QUERIES = "id,family,genus\n007,Bacillidae,Bacillus\n-b,Bacillaceae,Bacillus\nNA,Bacillidae,=1+1\n"
SEQUENCES = {"007": "ACGT" * 9, "-b": "AACC" * 9, "NA": "GGTA" * 9}


@pytest.fixture
def correct(write):
    """Submit a file, and give the number of genus calls that are right and of queries left out."""
    fasta = write("".join(f">{id}\n{sequence}\n" for id, sequence in SEQUENCES.items()), "queries.fasta")
    taxbench.add_benchmark(
        "b",
        marker="16S",
        reference=write(REFERENCE, "r.csv"),
        queries=fasta,
        query_taxonomy=write(QUERIES, "q.csv"),
    )

    def correct(text):
        done = taxbench.submit(write(text), benchmark="b", classifier="c", replace=True)
        right = "rank = 'genus' AND setting = 'MP' AND partition = 'all' AND metric = 'recall'"
        return taxbench.sql(f"SELECT numerator FROM metrics WHERE {right}").iloc[
            0, 0
        ], done.run.queries_left_out

    return correct


def test_homonyms_headers_and_left_out_queries(correct):
    lineage = "f:Bacillidae(0.9),g:Bacillus(0.9) | +\n"
    assert correct(f"007;size=42 | {lineage}-b a description | {lineage}") == (1, 1)


def test_dada2s_sequences_as_ids(correct):
    assert correct(f",Family,Genus\n{SEQUENCES['007'].lower()},Bacillidae,Bacillus\n") == (1, 2)


def test_hits_need_no_other_file(correct):
    assert correct("007 | r2 | 99.000\n-b | r1 | 99.000\nNA | r1 | 99.000\n") == (2, 0)


def test_convert_then_submit(correct, cli, write):
    file = write("-b | Bacillaceae;Bacillus\nNA | Bacillidae;=1+1\n", "lineages.txt")
    assert correct(cli("convert", file, "--ranks", "family,genus").out) == (2, 1)


def test_an_id_that_the_benchmark_lacks_stores_nothing(correct):
    with pytest.raises(taxbench.InputError, match='line 2: "7" is not a query'):
        correct("NA | g__Bacillus\n7 | g__Bacillus\n")
    assert taxbench.sql("SELECT * FROM runs").empty
