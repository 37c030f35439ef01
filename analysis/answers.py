"""A read set's queries and its runs' answers, as arrays. What is correct comes from `store.verdicts`."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from duckdb import DuckDBPyConnection

from taxbench.analysis.conditions import Scores, describe_scores
from taxbench.common.errors import TaxbenchError
from taxbench.registry.lookup import ReadSetKey, one_of, refuse_mock
from taxbench.registry.quoting import literal
from taxbench.registry.scoring.units import unit_depths

HELD_OUT = 1 / 3
SCORES = ("confidence", "identity", "consensus")

QUERIES = """
SELECT query_no, queries.id, coalesce(query_group, '') AS query_group, named_ranks, observed_ranks,
    dense_rank() OVER (ORDER BY unit.key, unit.taxon_id) - 1 AS genus, unit.key AS genus_name
FROM store.reads
JOIN store.queries USING (query_no)
JOIN store.taxa AS lowest USING (benchmark_id, taxon_id)
JOIN store.taxa AS unit
    ON unit.benchmark_id = queries.benchmark_id
    AND unit.taxon_id = coalesce(lowest.lineage[{unit} + 1], lowest.taxon_id)
WHERE read_set_id = {read_set.read_set_id} AND queries.benchmark_id = {read_set.benchmark_id} AND {within}
ORDER BY query_no
"""
CLADES = """
SELECT taxon_id, array_to_string(names, ';')
FROM store.taxa JOIN store.lineages USING (benchmark_id, taxon_id)
WHERE benchmark_id = {benchmark_id} AND suffix(';' || {lineage}, ';' || {clade})
ORDER BY taxon_id
"""
RUNS = """
SELECT run_id, classifier, score, threshold, calls_checksum, arrived_cut, derived_from, details, format, (
    SELECT list({{'classifier': parent.classifier, 'format': parent.format}} ORDER BY step)
    FROM store.run_parents JOIN store.runs AS parent ON parent.run_id = parent_id
    WHERE run_parents.run_id = runs.run_id
)
FROM store.runs
WHERE read_set_id = {read_set_id} AND status = 'active'
ORDER BY classifier
"""
VERDICTS = """
SELECT run_id, pattern_id,
    bit_or(1 << depth) FILTER (setting = 'FP' AND call = 'named' AND correct) AS right_names,
    bit_or(1 << depth) FILTER (setting = 'AR' AND correct) AS as_recommended
FROM store.verdicts
WHERE run_id IN ({runs})
GROUP BY ALL
"""


@dataclass
class RunFacts:
    run_id: int
    classifier: str
    score: str | None
    threshold: float | None
    calls_checksum: str
    arrived_cut: bool
    derived_from: dict[str, Any]
    read: dict[str, Any]  # the options that turned its file into calls
    format: str | None = None
    parents: Sequence[dict[str, Any]] = ()  # of a derived run: each step's classifier and format
    scores: str | None = field(default=None, compare=False)  # described, once its answers are loaded

    def scored(self) -> "RunFacts":
        if not self.score:
            raise TaxbenchError(
                f'"{self.classifier}" has no scores: no confidence or identity tells its calls apart.\n'
                "Choose another classifier, or submit output that has scores."
            )
        return self


@dataclass
class Queries:
    """The queries that have a true name, with an entry each. `genus` numbers their true genera from 0."""

    read_set: ReadSetKey
    query_no: np.ndarray
    id: np.ndarray
    query_group: np.ndarray
    named_ranks: np.ndarray
    observed_ranks: np.ndarray
    genus: np.ndarray
    genus_name: np.ndarray

    def scored(self, depth: int) -> np.ndarray:
        return depth < self.named_ranks

    def novel(self, depth: int) -> np.ndarray:
        return depth >= self.observed_ranks

    def held_out(self, seed: int) -> np.ndarray:
        """Whether each query's genus is held out. Only its name and the seed decide, whatever is asked."""
        if seed < 0:
            raise TaxbenchError("The seed must be 0 or more.")
        names = self.genus_name[np.unique(self.genus, return_index=True)[1]]
        digests = b"".join(hashlib.sha256(f"{seed} {name}".encode()).digest()[:4] for name in names)
        return (np.frombuffer(digests, ">u4") < HELD_OUT * 2**32)[self.genus]

    def genera(self, chosen: np.ndarray) -> int:
        return int(np.count_nonzero(np.bincount(self.genus[chosen])))


@dataclass
class Answers:
    """One run's calls, with a row per rank and a column per query."""

    run: RunFacts
    named: np.ndarray
    right: np.ndarray  # named, and correct
    as_recommended: np.ndarray  # correct under AR
    scores: Scores


def load_queries(connection: DuckDBPyConnection, read_set: ReadSetKey, clade: str | None = None) -> Queries:
    refuse_mock(connection, read_set.benchmark, "Choosing or combining calls by their accuracy")
    within = f"list_contains(lowest.lineage, {_find_clade(connection, read_set, clade)})" if clade else "true"
    query = QUERIES.format(read_set=read_set, unit=unit_depths(read_set.ranks)[-1], within=within)
    return Queries(read_set, **connection.sql(query).fetchnumpy())


def load_runs(
    connection: DuckDBPyConnection, read_set: ReadSetKey, names: Sequence[str] = ()
) -> list[RunFacts]:
    """The runs of these classifiers, or all that are active."""
    refuse_mock(connection, read_set.benchmark, "Choosing or combining calls by their accuracy")
    rows = connection.execute(RUNS.format(read_set_id=read_set.read_set_id)).fetchall()
    runs = {run.classifier: run for run in map(_run_facts, rows)}
    return [
        runs[one_of(name, list(runs), f"classifier on {read_set}")] for name in dict.fromkeys(names or runs)
    ]


def _run_facts(row: tuple) -> RunFacts:
    run_id, classifier, score, threshold, checksum, cut, derived, details, format, parents = row
    origin, read = json.loads(derived or "{}"), json.loads(details or "{}").get("read", {})
    return RunFacts(run_id, classifier, score, threshold, checksum, cut, origin, read, format, parents or ())


def load_answers(
    connection: DuckDBPyConnection, queries: Queries, runs: Sequence[RunFacts]
) -> Iterator[Answers]:
    """Each run in turn, so that only one is in memory."""
    listed = ", ".join(str(run.run_id) for run in runs) or "NULL"
    verdicts = connection.sql(VERDICTS.format(runs=listed)).fetchnumpy()
    depths = np.arange(len(queries.read_set.ranks))[:, None]
    for run in runs:
        of_run = f"WHERE run_id = {run.run_id}"
        answers = connection.sql(f"SELECT query_no, pattern_id FROM store.answers {of_run}").fetchnumpy()
        size = answers["query_no"].max() + 1
        pattern = np.zeros(size, int)
        pattern[answers["query_no"]] = answers["pattern_id"]
        rows = np.flatnonzero(verdicts["run_id"] == run.run_id)
        rows = rows[verdicts["pattern_id"][rows].argsort()][pattern[queries.query_no] - 1]
        right, as_recommended = (
            np.ma.filled(verdicts[bits], 0)[rows] >> depths & 1 == 1
            for bits in ("right_names", "as_recommended")
        )
        named, scores = _names_given(connection, run, queries, size)
        yield Answers(replace(run, scores=describe_scores(scores)), named, right, as_recommended, scores)


def _names_given(
    connection: DuckDBPyConnection, run: RunFacts, queries: Queries, size: int
) -> tuple[np.ndarray, Scores]:
    calls = connection.sql(
        f"SELECT depth::BIGINT * {size} + query_no AS cell, {', '.join(SCORES)} FROM store.calls"
        f" WHERE run_id = {run.run_id} AND NOT novel"
    ).fetchnumpy()

    def grid(values: np.ndarray | bool, absent: float) -> np.ndarray:
        cells = np.full(len(queries.read_set.ranks) * size, absent)
        cells[calls["cell"]] = np.ma.filled(values, absent)
        return cells.reshape(-1, size).take(queries.query_no, axis=1)

    return grid(True, False), {
        each: grid(calls[each], np.nan) for each in SCORES if each == run.score or np.ma.count(calls[each])
    }


def _find_clade(connection: DuckDBPyConnection, read_set: ReadSetKey, clade: str) -> int:
    """The taxon of this name. A homonym needs names above it, as in `Moraceae;Morus`."""
    plain = "lower(replace({}, '_', ' '))".format
    typed = ";".join(name.strip() for name in clade.split(";"))
    query = CLADES.format(
        benchmark_id=read_set.benchmark_id,
        lineage=plain("array_to_string(names, ';')"),
        clade=plain(literal(typed)),
    )
    found = connection.execute(query).fetchall()
    if not found:
        raise TaxbenchError(f'{read_set.benchmark} has no taxon named "{clade}".\nCheck its spelling.')
    if not all(lineage.startswith(f"{found[0][1]};") for _, lineage in found[1:]):
        listed = ", ".join(lineage for _, lineage in found)
        raise TaxbenchError(f'Several taxa are named "{clade}".\nGive one of: {listed}.')
    return found[0][0]
