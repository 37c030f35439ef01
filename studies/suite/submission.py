"""A classifier's runs on the suite, as the folder that a board takes: calls and costs, and no score."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import tomli_w
from duckdb import DuckDBPyConnection
from xopen import xopen

from taxbench.benchmarks.stored import Target, load_target
from taxbench.common.errors import TaxbenchError
from taxbench.common.frames import write_tsv
from taxbench.common.outputs import writing_folder
from taxbench.common.paths import PathLike, registry_path
from taxbench.common.printable import Printable
from taxbench.common.slugs import slugs
from taxbench.common.wording import counted
from taxbench.ingest.predictions.common import SCORES
from taxbench.registry.database import reading
from taxbench.registry.lookup import find_read_set, one_of
from taxbench.registry.records import ClassifierFacts
from taxbench.studies import manifest
from taxbench.studies.exporting import CALLS, Keys, entry_keys, query_rows
from taxbench.studies.runs import read_entry
from taxbench.studies.suite.manifest import load_manifests
from taxbench.studies.suite.pull_request import by_hand, proposing
from taxbench.studies.suite.stored import stored_suite
from taxbench.taxonomy.tool_names import tagged_names

# A failure is sent only where it is the last word.
RUNS = """
SELECT runs.*, arrived_cut AS cut, benchmark_id, benchmark, reads, alphabet
FROM store.runs JOIN store.run_names USING (run_id)
WHERE runs.status = 'active' OR runs.status = 'failed' AND NOT cleared
QUALIFY run_id = first(run_id) OVER (
    PARTITION BY runs.read_set_id, runs.classifier ORDER BY runs.status, run_id DESC
)
ORDER BY benchmark, alphabet DESC, reads
"""
TRACES = """
SELECT traces.*, models.bytes AS model_bytes
FROM store.traces
LEFT JOIN store.models ON NOT models.withdrawn
    AND (models.benchmark_id, models.classifier, models.alphabet, models.cores, models.gpu, models.hardware)
    IS NOT DISTINCT FROM
    (traces.benchmark_id, traces.classifier, traces.alphabet, traces.cores, traces.gpu, traces.hardware)
WHERE NOT traces.withdrawn
ORDER BY trace_id
"""
KEPT = ("benchmark", "reads", "alphabet", "classifier", "status", "threshold", "parameters", "details", "cut")


@dataclass
class SuiteSubmission(Printable):
    folder: Path  # within the board
    runs: int
    lacking: list[str]  # the suite's benchmarks on which it has no result
    pull_request: str | None  # its address, if one was opened
    next_steps: str

    def __str__(self) -> str:
        lines = [f"Wrote {counted(self.runs, 'run')} to {self.folder}."]
        if self.lacking:
            lines.append(
                f"It has no result on {', '.join(self.lacking)}. A missing result counts as 0 overall."
            )
        return "\n".join(
            [*lines, f"The pull request is {self.pull_request}" if self.pull_request else self.next_steps]
        )


def submit_suite(
    classifier: str,
    *,
    out: PathLike = ".",
    tuned_on: str | Sequence[str] = (),
    pull_request: bool = False,
    overwrite: bool = False,
    db: PathLike | None = None,
) -> SuiteSubmission:
    """Write a classifier's runs on the suite into `submissions/` of `out`, which is a clone of a board.

    `tuned_on` names the benchmarks on whose libraries its defaults were chosen. With `pull_request`, they go
    onto a branch of their own instead, which is pushed and proposed with `git` and `gh`.
    """
    added, shipped = stored_suite(db), [each.name for each in load_manifests()]
    named = [tuned_on] if isinstance(tuned_on, str) else tuned_on
    tuned = [one_of(each, sorted({*added, *shipped}), "suite benchmark") for each in named]
    with reading(db) as connection:
        runs = [row for row in query_rows(connection, RUNS) if row["benchmark"] in added]
        runs = _runs_of(classifier, runs)
        place, address = Path("submissions", slugs([classifier])[classifier]), None

        def write(board: Path) -> None:
            inputs = [registry_path(db)]
            with writing_folder(board / place, "submission", overwrite=overwrite, inputs=inputs) as draft:
                _write(connection, runs, tuned, draft)

        if pull_request:
            address = proposing(Path(out), place, classifier, write)
        else:
            write(Path(out))
    scored = {row["benchmark"] for row in runs if row["status"] == "active"}
    lacking = [name for name in shipped if name not in scored]
    folder = place if pull_request else Path(out, place)
    return SuiteSubmission(folder, len(runs), lacking, address, by_hand(Path(out), place, classifier))


def _runs_of(classifier: str, runs: list[Keys]) -> list[Keys]:
    if not runs:
        raise TaxbenchError(
            "The registry has no run on the suite.\nRun `taxbench suite run CLASSIFIER` first."
        )
    one_of(classifier, sorted({row["classifier"] for row in runs}), "classifier with runs on the suite")
    runs = [row for row in runs if row["classifier"] == classifier]
    if any(row["derived_from"] for row in runs):
        raise TaxbenchError(
            f'"{classifier}" was made from other runs, which a board cannot verify.\n'
            "Make it a recipe or a function, and run that."
        )
    return runs


def _write(connection: DuckDBPyConnection, runs: list[Keys], tuned: list[str], folder: Path) -> None:
    name = runs[0]["classifier"]
    [about] = (row for row in query_rows(connection, "FROM classifiers") if row["classifier"] == name)
    traces = [row for row in query_rows(connection, TRACES) if row["classifier"] == name]
    stems = slugs(" ".join(row[key] for key in ("benchmark", "reads", "alphabet")) for row in runs)
    entries = []
    for row, stem in zip(runs, stems.values(), strict=True):
        target = load_target(
            connection, find_read_set(connection, row["benchmark"], row["reads"], row["alphabet"])
        )
        entry = _entry(row, tuned) | {"benchmark_checksum": target.checksum}
        if row["status"] == "active":
            entry |= _write_calls(connection, row, target, folder / f"{stem}.tsv.gz")
            _check_calls(entry, row, target, folder)
            entry["trace"] = [
                entry_keys(each, manifest.RunTrace) for each in traces if _is_cost_of(each, row)
            ]
        entries.append(entry)
    facts = entry_keys(about | {"outside_information": None}, ClassifierFacts)  # That belongs to each run.
    tables = {"classifier": [{"name": name} | facts], "run": entries}
    (folder / "submission.toml").write_text(tomli_w.dumps(tables), "utf-8", newline="\n")


def _entry(row: Keys, tuned: list[str]) -> Keys:
    """A failure's log stays here: it is full of this machine's paths."""
    kept = {key: row[key] for key in (*KEPT, "outside_information", "outside_taxonomy")}
    if tuned:
        details = json.loads(row["details"] or "{}")
        kept["details"] = json.dumps(details | {"tuned_on": sorted({*tuned, *details.get("tuned_on", [])})})
    return entry_keys(kept, manifest.RunEntry)


def _is_cost_of(trace: Keys, run: Keys) -> bool:
    same = all(trace[key] == run[key] for key in ("benchmark_id", "alphabet"))
    return same and trace["reads"] in (None, run["reads"])


def _write_calls(connection: DuckDBPyConnection, row: Keys, target: Target, file: Path) -> Keys:
    query = CALLS.format(scores="".join(f"{score}, " for score in SCORES))
    keys = {key: row[key] for key in ("benchmark_id", "run_id")}
    calls = connection.sql(query, params=keys).to_arrow_table().to_pandas()
    # A name alone would not tell homonyms apart. A nameless call is a gap, which reading fills again.
    calls["taxon"] = calls.pop("taxon_id").map(tagged_names(target.taxonomy.taxa)).fillna(calls["taxon"])
    calls = calls[calls["taxon"].notna() | (calls["call"] == "novel")]
    calls = calls.drop(columns=[score for score in SCORES if calls[score].isna().all()])
    ranks, format = target.read_set.ranks, "long"
    if calls.empty:  # With no rows, the file would look cut short.
        calls, format = pd.DataFrame({"id": target.queries.index} | dict.fromkeys(ranks, "")), "wide"
    with xopen(file, "wb", threads=0) as stream:
        write_tsv(calls.astype({"taxon": "str"}) if format == "long" else calls, stream)
    return {"file": file.name, "format": format, "ranks": ranks}


def _check_calls(entry: Keys, row: Keys, target: Target, folder: Path) -> None:
    """Read the file as the board will."""
    run, _ = read_entry(manifest.RunEntry.model_validate(entry, context=folder), target)  # type: ignore[arg-type]
    if run.calls_checksum != row["calls_checksum"]:
        raise TaxbenchError(
            f"The calls of {row['classifier']} on {target.read_set} do not read back as they are stored.\n"
            "Nothing was written. Send the classifier's own output in a manifest, and please report this."
        )
