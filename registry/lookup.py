"""Finding a benchmark, read set or rank by name, with a message that lists the choices."""

from collections.abc import Sequence
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from taxbench.common.errors import TaxbenchError
from taxbench.registry.quoting import literal

SETTINGS = ("AR", "FP", "MP")
MOCK = "mock"  # the design of a mock community
COMMUNITY_METRICS = (
    "taxon_accuracy, taxon_detection, bray_curtis, richness_ratio, name_accuracy, unnamed_share"
)


class ReadSetKey(NamedTuple):
    """One read set of a benchmark: what a run is made for."""

    benchmark_id: int
    read_set_id: int
    benchmark: str
    reads: str
    alphabet: str
    ranks: list[str]

    def __str__(self) -> str:
        return f"{self.benchmark} ({self.reads}, {self.alphabet})"

    @property
    def where(self) -> str:
        """The SQL condition that picks it from a public view."""
        return (
            f"benchmark = {literal(self.benchmark)} AND reads = {literal(self.reads)}"
            f" AND alphabet = {literal(self.alphabet)}"
        )

    def rank(self, name: str | None) -> str:
        """The rank of that name, or the lowest."""
        return (
            one_of(name.strip().lower(), self.ranks, f"rank of {self.benchmark}") if name else self.ranks[-1]
        )


def one_of(name: str, choices: Sequence[str], what: str) -> str:
    if name not in choices:
        listed = f"Choose from: {', '.join(choices)}." if choices else "There are none yet."
        raise TaxbenchError(f'There is no {what} named "{name}".\n{listed}')
    return name


def find_benchmark(connection: DuckDBPyConnection, name: str) -> int:
    ids = dict(connection.execute("SELECT name, benchmark_id FROM store.benchmarks ORDER BY name").fetchall())
    return ids[one_of(name, list(ids), "benchmark")]


def is_mock(connection: DuckDBPyConnection, benchmark: str) -> bool:
    query = f"SELECT 1 FROM store.benchmarks WHERE name = {literal(benchmark)} AND design = '{MOCK}'"
    return bool(connection.execute(query).fetchall())


def with_expected_ranks(connection: DuckDBPyConnection, mock: ReadSetKey) -> ReadSetKey:
    """A mock's read set, without the lowest ranks if nothing is expected at them."""
    query = f"SELECT DISTINCT rank FROM community_means WHERE {mock.where}"
    scored = connection.execute(query).fetchall()
    return mock._replace(ranks=[rank for rank in mock.ranks if (rank,) in scored] or mock.ranks)


def refuse_mock(connection: DuckDBPyConnection, benchmark: str, job: str) -> None:
    """Stop a `job`, such as "Choosing a threshold", that needs each query's true lineage."""
    if is_mock(connection, benchmark):
        raise TaxbenchError(
            f'{job} needs labelled queries, and "{benchmark}" is a mock community, which has none.\n'
            "Use another benchmark. This one's results are in `taxbench leaderboard` and on the site."
        )


def find_read_set(
    connection: DuckDBPyConnection, benchmark: str, reads: str | None = None, alphabet: str | None = None
) -> ReadSetKey:
    """The first read set that has the given name and alphabet, `full` and nucleotides before others."""
    # Values are inlined here: passing parameters makes duckdb import pandas.
    where = f"WHERE benchmark_id = {(benchmark_id := find_benchmark(connection, benchmark))}"
    ranks = [
        name
        for (name,) in connection.execute(f"SELECT name FROM store.ranks {where} ORDER BY depth").fetchall()
    ]
    read_sets = connection.execute(
        f"SELECT read_set_id, reads, alphabet FROM store.read_sets {where}"
        " ORDER BY alphabet DESC, reads <> 'full', 1"
    ).fetchall()
    for read_set_id, name, letters in read_sets:
        if reads in (None, name) and alphabet in (None, letters):
            return ReadSetKey(benchmark_id, read_set_id, benchmark, name, letters, ranks)
    listed = ", ".join(f"{name} ({letters})" for _, name, letters in read_sets)
    raise TaxbenchError(
        f'{benchmark} has no read set "{reads or "full"}" ({alphabet or "nt"}). It has: {listed}.\n'
        "Choose one with --reads and --alphabet, or add it with `taxbench benchmark reads`."
    )
