"""A registry as a study that `import` reads back. It holds calls and truth, and no score."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import tomli_w
from duckdb import DuckDBPyConnection
from pyarrow import csv
from pydantic import BaseModel
from tqdm import tqdm
from xopen import xopen

from taxbench.benchmarks.stored import read_set_checksum
from taxbench.common.outputs import new_folder
from taxbench.common.paths import PathLike
from taxbench.common.printable import Printable
from taxbench.common.slugs import new_slug
from taxbench.common.wording import counted
from taxbench.ingest.predictions.common import SCORES
from taxbench.registry.database import reading
from taxbench.registry.lookup import find_read_set
from taxbench.registry.records import ClassifierFacts
from taxbench.studies import manifest
from taxbench.studies.notes import Note

Keys = dict[str, Any]  # a table of a manifest, or the row that it is made from

LINEAGES = """
WITH members AS (
    SELECT taxon_id AS lowest, unnest(lineage) AS taxon_id FROM store.taxa WHERE benchmark_id = $benchmark_id
),
lineages AS (
    SELECT lowest AS taxon_id, {names},
        string_agg(depth, ',' ORDER BY depth) FILTER (placeholder) AS placeholders
    FROM members JOIN store.taxa USING (taxon_id)
    WHERE benchmark_id = $benchmark_id
    GROUP BY lowest
)
"""
REFERENCE = """
SELECT id, lineages.* EXCLUDE (taxon_id), held_out_in, nt.sequence AS nt, aa.sequence AS aa
FROM store.refs
LEFT JOIN lineages USING (taxon_id)
LEFT JOIN (
    SELECT benchmark_id, ref_no, string_agg(fold, ',' ORDER BY fold) AS held_out_in
    FROM store.held_out
    GROUP BY ALL
) USING (benchmark_id, ref_no)
LEFT JOIN (FROM store.ref_sequences WHERE alphabet = 'nt') AS nt USING (benchmark_id, ref_no)
LEFT JOIN (FROM store.ref_sequences WHERE alphabet = 'aa') AS aa USING (benchmark_id, ref_no)
WHERE benchmark_id = $benchmark_id
ORDER BY ref_no
"""
QUERIES = """
SELECT id, lineages.* EXCLUDE (taxon_id), fold, query_group, weight
FROM store.queries LEFT JOIN lineages USING (taxon_id)
WHERE benchmark_id = $benchmark_id AND query_set = $name
ORDER BY query_no
"""
QUERY_SETS = """
SELECT query_set AS name FROM store.queries WHERE benchmark_id = {benchmark_id}
GROUP BY 1 ORDER BY min(query_no)
"""
SAMPLE_COUNTS = """
SELECT samples.name AS sample, id, count
FROM store.sample_counts
JOIN store.samples USING (benchmark_id, sample_no)
JOIN store.queries USING (benchmark_id, query_no)
WHERE benchmark_id = $benchmark_id
ORDER BY sample_no, query_no
"""
EXPECTED = """
SELECT row_number() OVER (ORDER BY sample_no, taxon_id) AS id, samples.name AS sample,
    lineages.* EXCLUDE (taxon_id), share
FROM store.expected_taxa JOIN store.samples USING (benchmark_id, sample_no) JOIN lineages USING (taxon_id)
WHERE benchmark_id = $benchmark_id
ORDER BY id
"""
READS = """
SELECT id, sequence, nearest_identity FROM store.reads JOIN store.queries USING (query_no)
WHERE benchmark_id = ? AND read_set_id = ?
ORDER BY query_no
"""
CALLS = """
SELECT queries.id AS query_id, ranks.name AS rank, if(novel, 'novel', 'named') AS call,
    coalesce(taxa.name, calls.name) AS taxon, {scores}calls.taxon_id
FROM store.calls
JOIN (FROM store.queries WHERE benchmark_id = $benchmark_id) AS queries USING (query_no)
JOIN (FROM store.ranks WHERE benchmark_id = $benchmark_id) AS ranks USING (depth)
LEFT JOIN (FROM store.taxa WHERE benchmark_id = $benchmark_id) AS taxa
    ON taxa.taxon_id = calls.taxon_id
WHERE run_id = $run_id
ORDER BY query_no, calls.depth
"""
SCORES_GIVEN = "SELECT count(confidence), count(identity), count(consensus) FROM store.calls WHERE run_id = ?"
RUNS = """
SELECT runs.*, run_id AS number, arrived_cut AS cut, benchmark_id, benchmark, reads, alphabet
FROM store.runs JOIN store.run_names USING (run_id)
ORDER BY run_id
"""
COSTS = """
SELECT costs.*, name AS benchmark FROM store.{kind}s AS costs JOIN store.benchmarks USING (benchmark_id)
ORDER BY {kind}_id
"""


@dataclass
class ExportReport(Printable):
    folder: Path
    benchmarks: int
    runs: int
    private: list[str]  # the benchmarks whose private truth the folder holds

    def __str__(self) -> str:
        warnings = [f"It holds the private truth of {name}: do not publish it." for name in self.private]
        written = f"{counted(self.benchmarks, 'benchmark')} and {counted(self.runs, 'run')}"
        return "\n".join([f"Wrote {written} to {self.folder}.", *warnings])


def export_study(out: PathLike, *, db: PathLike | None = None) -> ExportReport:
    """Write the whole registry, truth included, into a new folder. Importing that gives the same views."""
    with reading(db) as connection, new_folder(Path(out)) as draft:
        benchmarks, taken = query_rows(connection, "FROM store.benchmarks ORDER BY benchmark_id"), set[str]()
        for row in benchmarks:
            _export_benchmark(connection, row, draft / "benchmarks" / new_slug(row["name"], taken))
        runs = _export_classifiers(connection, draft / "classifiers")
    return ExportReport(
        Path(out), len(benchmarks), runs, [row["name"] for row in benchmarks if row["private_truth"]]
    )


def _export_benchmark(connection: DuckDBPyConnection, row: Keys, folder: Path) -> None:
    benchmark_id, taken = row["benchmark_id"], set[str]()

    def write(stem: str, query: str, parameters: list | dict) -> str:
        return _write_table(connection, query, parameters, folder, new_slug(stem, taken))

    ranks = find_read_set(connection, row["name"]).ranks
    names = (
        f'any_value(name) FILTER (depth = {i}) AS "rank_{rank.replace(chr(34), "")}"'
        for i, rank in enumerate(ranks)
    )
    lineages = LINEAGES.format(names=", ".join(names))
    entry = entry_keys(row, manifest.ExportedBenchmark) | {"ranks": ranks}
    entry["reference"] = write("reference", lineages + REFERENCE, {"benchmark_id": benchmark_id})
    for audit in query_rows(connection, f"FROM store.audits WHERE benchmark_id = {benchmark_id}"):
        file = write(
            "findings",
            "SELECT finding, ref_no, detail FROM store.findings WHERE benchmark_id = ?",
            [benchmark_id],
        )
        entry["audit"] = entry_keys(audit | {"file": file}, manifest.ExportedAudit)
    if notes := query_rows(
        connection, f"FROM store.notes WHERE benchmark_id = {benchmark_id} ORDER BY note_no"
    ):
        entry["note"] = [entry_keys(each, Note) for each in notes]
    if samples := query_rows(
        connection, f"FROM store.samples WHERE benchmark_id = {benchmark_id} ORDER BY sample_no"
    ):
        entry["samples"] = {
            "names": [each["name"] for each in samples],
            "counts": write("counts", SAMPLE_COUNTS, {"benchmark_id": benchmark_id}),
            "expected": write("expected", lineages + EXPECTED, {"benchmark_id": benchmark_id}),
        }
    query_sets = QUERY_SETS.format(benchmark_id=benchmark_id)
    entry["query_set"] = [
        each
        | {"file": write(f"truth {each['name']}", lineages + QUERIES, each | {"benchmark_id": benchmark_id})}
        for each in query_rows(connection, query_sets)
    ]
    entry["read_set"] = read_sets = list[Keys]()
    for each in query_rows(
        connection, f"FROM store.read_sets WHERE benchmark_id = {benchmark_id} ORDER BY read_set_id"
    ):
        each["file"] = write(
            f"reads {each['reads']} {each['alphabet']}", READS, [benchmark_id, each["read_set_id"]]
        )
        read_set = find_read_set(connection, row["name"], each["reads"], each["alphabet"])
        each["benchmark_checksum"] = read_set_checksum(connection, read_set)
        read_sets.append(entry_keys(each, manifest.ExportedReads))
    _write_manifest(folder / "benchmark.toml", {"exported_benchmark": [entry]})


def _export_classifiers(connection: DuckDBPyConnection, root: Path) -> int:
    """A folder for each classifier, with its runs and costs. Gives the number of runs."""
    tables: dict[str, dict[str, list[Keys]]] = defaultdict(lambda: defaultdict(list))
    folders, taken = {}, set[str]()
    for row in query_rows(connection, "FROM store.classifiers ORDER BY name"):
        folders[row["name"]] = root / new_slug(row["name"], taken)
        tables[row["name"]]["classifier"].append(entry_keys(row, manifest.ClassifierEntry))
    files: dict[str, set[str]] = defaultdict(set)
    for row in (runs := tqdm(query_rows(connection, RUNS), "Exporting", unit="run", disable=None)):
        name = row["classifier"]
        tables[name]["run"].append(_export_run(connection, row, folders[name], files[name]))
    for kind, model in (("trace", manifest.TraceEntry), ("model", manifest.ModelEntry)):
        for row in query_rows(connection, COSTS.format(kind=kind)):
            tables[row["classifier"]][kind].append(entry_keys(row, model))
    for name, folder in folders.items():
        _write_manifest(folder / "classifier.toml", tables[name])
    return len(runs)


def _export_run(connection: DuckDBPyConnection, row: Keys, folder: Path, taken: set[str]) -> Keys:
    read_set = find_read_set(connection, row["benchmark"], row["reads"], row["alphabet"])
    now = {"file": None, "format": None, "benchmark_checksum": read_set_checksum(connection, read_set)}
    if row["status"] in ("active", "withdrawn"):
        name = new_slug(f"{read_set.benchmark[:36]} {read_set.reads[:18]} {read_set.alphabet}", taken)
        [given] = connection.execute(SCORES_GIVEN, [row["run_id"]]).fetchall()
        scores = "".join(f"{score}, " for score, calls in zip(SCORES, given, strict=True) if calls)
        now["file"] = _write_table(
            connection,
            CALLS.format(scores=scores),
            {"benchmark_id": read_set.benchmark_id, "run_id": row["run_id"]},
            folder,
            name,
        )
    record = entry_keys(row | {"declared": entry_keys(row, ClassifierFacts)}, manifest.RunRecord)
    return entry_keys(row | now | dict.fromkeys(ClassifierFacts.model_fields), manifest.RunEntry) | {
        "record": record
    }


def query_rows(connection: DuckDBPyConnection, query: str) -> list[Keys]:
    return connection.sql(query).to_arrow_table().to_pylist()


def entry_keys(row: Keys, model: type[BaseModel]) -> Keys:
    """The row's values that the model has a key for, less its defaults."""
    return {
        key: row[key]
        for key, field in model.model_fields.items()
        if row.get(key) is not None and row[key] != field.default
    }


def _write_table(
    connection: DuckDBPyConnection, query: str, parameters: list | dict, folder: Path, name: str
) -> str:
    folder.mkdir(parents=True, exist_ok=True)
    table = connection.sql(query, params=parameters).to_arrow_table()
    # Arrow's own writer is the quickest. It quotes all text or none, and quotes are slow to read.
    texts = (pc.unique(column) for column in table.columns if column.type == pa.string())
    awkward = any(pc.any(pc.match_substring_regex(each, '["\t\n\r]')).as_py() for each in texts)
    quoting = "needed" if awkward else "none"
    options = csv.WriteOptions(
        delimiter="\t", batch_size=1 << 15, quoting_style=quoting, quoting_header="none"
    )
    with xopen(file := folder / f"{name}.tsv.gz", "wb", compresslevel=2, threads=0) as stream:
        csv.write_csv(table, stream, options)
    return file.name


def _write_manifest(file: Path, tables: dict[str, list[Keys]]) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(tomli_w.dumps(tables), "utf-8", newline="\n")
