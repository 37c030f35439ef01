"""Marking a benchmark's truth as private, where its design can keep it so."""

import json
import re

from taxbench.common.errors import TaxbenchError
from taxbench.common.paths import PathLike
from taxbench.registry.lookup import find_benchmark, refuse_mock
from taxbench.registry.records import Benchmark
from taxbench.registry.transaction import Transaction, transaction

ADVICE = "For a blind test, split the library with one fold, as --design holdout does."
# The number of folds, and whether most queries are references too: in ID, lineage and any sequence.
EXPOSURE = """
WITH asked AS (FROM store.queries WHERE benchmark_id = ? AND query_set = 'main'),
copied AS (
    SELECT query_no
    FROM asked
    JOIN store.refs USING (benchmark_id, id, taxon_id)
    JOIN store.read_sets USING (benchmark_id)
    JOIN store.reads USING (read_set_id, query_no)
    GROUP BY query_no
    HAVING bool_or(in_reference) IS NOT false
)
SELECT count(DISTINCT fold), 2 * (SELECT count(*) FROM copied) > count(*) FROM asked
"""
NOVEL_NAMES = """
SELECT name FROM store.taxa WHERE benchmark_id = ? AND NOT in_reference AND NOT placeholder ORDER BY taxon_id
"""


def set_private_truth(
    name: str, *, private: bool = True, description: str | None = None, db: PathLike | None = None
) -> list[str]:
    """Keep a benchmark's truth off the site, or allow it there again. Gives the benchmarks that this is for.

    Those of one series share their queries, so they change together, and each gets any new `description`.
    """
    with transaction(db) as tx:
        series = _series(tx, name)
        for record in series:
            record.description = description or record.description
            record.private_truth = False
            tx.add(record)
        if private:
            keep_truth_private(tx, name)
        return [record.name for record in series]


def is_private(tx: Transaction, name: str) -> bool:
    """Whether a benchmark of this name is stored with private truth. One that replaces it stays private."""
    return any(record.private_truth for record in tx.find(Benchmark, name=name))


def keep_truth_private(tx: Transaction, name: str) -> None:
    """Mark a stored benchmark and the rest of its series as private. One that tells its truth is refused."""
    refuse_mock(tx.sql, name, "Private truth")
    for record in _series(tx, name):
        [(folds, in_reference)] = tx.sql.execute(EXPOSURE, [record.benchmark_id]).fetchall()
        check_design(record.name, record.design == "leaked" or in_reference, folds)
        _check_description(tx, record)
        # The held-out values of a column may be taxa. The maintainer still has them as query groups.
        if record.parameters and (parameters := json.loads(record.parameters)).pop("hold_out", None):
            record.parameters = json.dumps(parameters)
        record.private_truth = True
        tx.add(record)


def check_design(name: str, leaked: bool, folds: int) -> None:
    """Refuse a design whose references hold its queries with their names."""
    if leaked or folds > 1:
        where = (
            "its queries are in its reference"
            if leaked
            else "each fold's queries are in other folds' references"
        )
        raise TaxbenchError(f'The truth of "{name}" cannot be private: {where}, with their names.\n{ADVICE}')


def _series(tx: Transaction, name: str) -> list[Benchmark]:
    [record] = tx.find(Benchmark, benchmark_id=find_benchmark(tx.sql, name))
    return list(tx.find(Benchmark, series=record.series)) if record.series else [record]


def _check_description(tx: Transaction, record: Benchmark) -> None:
    text = _words(record.description or "")
    for (taxon,) in tx.sql.execute(NOVEL_NAMES, [record.benchmark_id]).fetchall():
        if len(taxon) > 2 and _words(taxon) in text:
            raise TaxbenchError(
                f'The description of "{record.name}" is public, and names {taxon}, which only queries have.\n'
                "Give it another --description."
            )


def _words(text: str) -> str:
    return " " + re.sub(r"[\W_]+", " ", text).strip() + " "
