"""A benchmark as files for the author of a method."""

import re
import tomllib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomli_w
from duckdb import DuckDBPyConnection

from taxbench.benchmarks.export.dialects import DIALECTS, write_lines
from taxbench.benchmarks.export.materials import Materials, load_materials
from taxbench.benchmarks.stored import read_set_checksum
from taxbench.common.errors import TaxbenchError
from taxbench.common.paths import PathLike
from taxbench.registry.database import reading
from taxbench.registry.lookup import ReadSetKey, find_read_set, one_of

__all__ = ["DIALECTS", "Export", "Materials", "export_benchmark", "load_materials"]

FOLDS_TELL = (
    "One fold's queries are in other folds' references, with their names, so the folders together hold the "
    "truth. Show a classifier one folder at a time, and do not publish them as a blind test."
)
LEAKED_TELLS = "This is leaked cross-validation: every query is in its own reference, with its name."


@dataclass
class Export:
    """`manifest` is the content of benchmark.toml."""

    folder: Path
    manifest: dict[str, Any]

    def __str__(self) -> str:
        facts = self.manifest
        reads = ", ".join(f"{each['queries']:,} queries ({each['reads']})" for each in facts["read_sets"])
        folds = f", in {len(facts['folders'])} folds" if len(facts["folders"]) > 1 else ""
        lines = [
            f"Wrote {facts['benchmark']} to {self.folder}: a {facts['dialect']} reference and {reads}{folds}."
        ]
        if any(each["masked_ids"] for each in facts["read_sets"]):
            lines.append("The query IDs are masked. `taxbench submit` reads them as they are.")
        return "\n".join([*lines, facts.get("gives_away", "")]).strip()


def export_benchmark(
    name: str,
    *,
    out: PathLike,
    dialect: str = "fasta",
    reads: str | None = None,
    alphabet: str | None = None,
    mask_ids: bool = False,
    db: PathLike | None = None,
) -> Export:
    """Write each fold's reference in a tool's dialect, and its queries with no truth, into a new folder.

    All read sets of one alphabet are written, unless `reads` names one.
    """
    one_of(dialect, list(DIALECTS), "dialect")
    with reading(db) as connection:
        chosen = _read_sets(connection, name, reads, alphabet)
        sets = [load_materials(connection, read_set, mask_ids=mask_ids) for read_set in chosen]
        manifest = _manifest(connection, sets, dialect)
    folds = sorted({fold for materials in sets for fold in materials.folds})
    manifest["folders"] = [f"fold-{fold}" for fold in folds] if len(folds) > 1 else ["."]
    if manifest["design"] == "leaked" or len(folds) > 1:
        manifest["gives_away"] = LEAKED_TELLS if manifest["design"] == "leaked" else FOLDS_TELL
    _refuse_other_files(out := Path(out), manifest)
    if dialect != "fasta":
        sets[0].reference(folds[0])  # refuses one without sequences
    out.mkdir(parents=True, exist_ok=True)
    # First, so that an interrupted export can be repeated.
    (out / "benchmark.toml").write_text(tomli_w.dumps(manifest), "utf-8")
    for fold, folder in zip(folds, manifest["folders"], strict=True):
        sets[0].write_reference(out / folder, dialect, fold)
        for materials, files in zip(sets, manifest["read_sets"], strict=True):
            if fold in materials.folds:
                write_lines(out / folder / files["ids"], materials.ids(fold))
                if "fasta" in files:
                    materials.write_queries(out / folder / files["fasta"], fold)
    return Export(out, manifest)


def _read_sets(
    connection: DuckDBPyConnection, name: str, reads: str | None, alphabet: str | None
) -> list[ReadSetKey]:
    first = find_read_set(connection, name, reads, alphabet)
    others = connection.execute(
        "SELECT reads FROM store.read_sets WHERE benchmark_id = ? AND alphabet = ? AND reads <> ?"
        " ORDER BY read_set_id",
        [first.benchmark_id, first.alphabet, first.reads],
    ).fetchall()
    return [
        first,
        *(find_read_set(connection, name, each, first.alphabet) for (each,) in others if not reads),
    ]


def _manifest(connection: DuckDBPyConnection, sets: list[Materials], dialect: str) -> dict[str, Any]:
    read_set = sets[0].read_set
    [(marker, design)] = connection.execute(
        "SELECT marker, design FROM store.benchmarks WHERE benchmark_id = ?", [read_set.benchmark_id]
    ).fetchall()
    read_sets, stems = [], set[str]()
    for materials in sets:
        stem = (
            "-".join(["queries", *re.findall("[a-z0-9]+", materials.read_set.reads.lower())])
            if stems
            else "queries"
        )
        stems.add(stem := f"{stem}_{len(stems)}" if stem in stems else stem)
        facts = {
            "reads": materials.read_set.reads,
            "alphabet": read_set.alphabet,
            "queries": len(materials.reads),
            "checksum": read_set_checksum(connection, materials.read_set),
            "masked_ids": materials.masked,
            "ids": f"{stem}.txt",
        }
        read_sets.append(
            facts | ({"fasta": f"{stem}.fasta"} if materials.reads["sequence"].notna().any() else {})
        )
    return {
        "benchmark": read_set.benchmark,
        "marker": marker,
        "ranks": read_set.ranks,
        "design": design,
        "alphabet": read_set.alphabet,
        "dialect": dialect,
        "read_sets": read_sets,
    }


def _refuse_other_files(out: Path, manifest: dict[str, Any]) -> None:
    """Users' own files are often named reference.fasta and queries.fasta, and hold the truth."""
    patterns = ["benchmark.toml", "reference.*", "queries*.fasta", "queries*.txt", "fold-*"]
    if (earlier := _earlier_read_sets(out / "benchmark.toml", manifest)) is not None:
        patterns = [
            each["ids"].replace(".txt", ".*") for each in manifest["read_sets"] if each not in earlier
        ]
    if found := sorted(path for pattern in patterns for path in out.glob(pattern)):
        raise TaxbenchError(
            f"{found[0]} exists, and is not from this export.\nName another folder with --out."
        )


def _earlier_read_sets(file: Path, manifest: dict[str, Any]) -> list[dict[str, Any]] | None:
    """Those of the same export, made when the benchmark may have had fewer. None if there is no such."""
    with suppress(OSError, ValueError):
        earlier = tomllib.loads(file.read_text("utf-8"))
        read_sets = earlier.get("read_sets", [])
        if earlier == manifest | {"read_sets": manifest["read_sets"][: len(read_sets)]}:
            return read_sets
    return None
