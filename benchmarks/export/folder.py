"""Writing a benchmark's folder: each fold's reference, its queries without their truth, and a manifest."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomli_w
from duckdb import DuckDBPyConnection

from taxbench.benchmarks.export.dialects import DIALECTS, write_fasta, write_lines
from taxbench.benchmarks.export.materials import Materials, load_materials
from taxbench.benchmarks.stored import read_set_checksum
from taxbench.common.errors import TaxbenchError
from taxbench.common.outputs import writing_folder
from taxbench.common.paths import PathLike, registry_path
from taxbench.common.printable import Printable
from taxbench.common.slugs import new_slug
from taxbench.common.wording import counted
from taxbench.registry.database import reading
from taxbench.registry.lookup import ReadSetKey, find_read_set, one_of

FOLDS_TELL = (
    "One fold's queries are in other folds' references, with their names, so the folders together hold the "
    "truth. Show a classifier one folder at a time, and do not publish them as a blind test."
)
LEAKED_TELLS = "This is leaked cross-validation: every query is in its own reference, with its name."
MASKED = "The query IDs are masked. `taxbench submit` reads them as they are."
KEPT = "The queries have their real IDs, which can tell their truth."


@dataclass
class Export(Printable):
    """An exported benchmark. `manifest` is its benchmark.toml, and `files` are in each fold's folder."""

    folder: Path
    manifest: dict[str, Any]
    files: list[str]

    def __str__(self) -> str:
        facts, read_sets = self.manifest, self.manifest["read_sets"]
        reads = ", ".join(
            f"{counted(each['queries'], 'query', 'queries')} ({each['reads']})" for each in read_sets
        )
        folds = f", in {len(facts['folders'])} folds" if len(facts["folders"]) > 1 else ""
        lines = [
            f"Wrote {facts['benchmark']} to {self.folder}: {reads}{folds}.",
            f"Files: {', '.join(self.files)}.",
        ]
        if "reference.fasta" not in self.files:
            lines.append("The reference has no sequences, so only its lineages are written.")
        if bare := [each["reads"] for each in read_sets if "fasta" not in each]:
            lines.append(
                f"The queries have no sequences in {', '.join(bare)}, so only their IDs are written."
            )
        lines.append(MASKED if read_sets[0]["masked_ids"] else KEPT)
        return "\n".join([*lines, facts.get("gives_away", "")]).strip()


def export_benchmark(
    name: str,
    *,
    out: PathLike,
    dialect: str = "fasta",
    reads: str | None = None,
    alphabet: str | None = None,
    mask_ids: bool = True,
    overwrite: bool = False,
    db: PathLike | None = None,
) -> Export:
    """Write each fold's reference in a tool's dialect, and its queries shuffled and with no truth.

    All read sets of one alphabet are written, unless `reads` names one. An earlier export in `out` is
    replaced, and other files there stay.
    """
    one_of(dialect, list(DIALECTS), "dialect")
    with reading(db) as connection:
        chosen = _read_sets(connection, name, reads, alphabet)
        sets = [load_materials(connection, read_set, mask_ids=mask_ids) for read_set in chosen]
        folds = sorted({fold for materials in sets for fold in materials.folds})
        manifest = _manifest(connection, sets, folds, dialect, mask_ids)
    with writing_folder(out, "benchmark", overwrite=overwrite, inputs=[registry_path(db)]) as draft:
        for fold, folder in zip(folds, manifest["folders"], strict=True):
            sets[0].write_reference(draft / folder, dialect, fold)
            for materials, names in zip(sets, manifest["read_sets"], strict=True):
                _write_queries(materials, fold, draft / folder, names)
        files = sorted(each.name for each in (draft / manifest["folders"][0]).iterdir())
        (draft / "benchmark.toml").write_text(tomli_w.dumps(manifest), "utf-8")
    return Export(Path(out), manifest, files)


def _write_queries(materials: Materials, fold: int, folder: Path, names: dict[str, Any]) -> None:
    """Write the files that the manifest names. They are empty if the fold has none of these reads."""
    write_lines(folder / names["ids"], materials.ids(fold))
    if "fasta" in names:
        queries = materials.queries(fold)
        write_fasta(folder / names["fasta"], queries["id"], queries["sequence"])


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


def _manifest(
    connection: DuckDBPyConnection, sets: list[Materials], folds: list[int], dialect: str, masked: bool
) -> dict[str, Any]:
    read_set = sets[0].read_set
    [(marker, design, private)] = connection.execute(
        "SELECT marker, design, private_truth FROM store.benchmarks WHERE name = ?",
        [read_set.benchmark],
    ).fetchall()
    if private and not masked:
        raise TaxbenchError(
            f'The truth of "{read_set.benchmark}" is private, and real IDs tell it.\nLeave out --keep-ids.'
        )
    taken = set[str]()
    stems = ["queries", *(f"queries-{new_slug(each.read_set.reads, taken)}" for each in sets[1:])]
    manifest = {
        "benchmark": read_set.benchmark,
        "marker": marker,
        "ranks": read_set.ranks,
        "design": design,
        "alphabet": read_set.alphabet,
        "dialect": dialect,
        "folders": [f"fold-{fold}" for fold in folds] if len(folds) > 1 else ["."],
        "read_sets": [_describe(connection, *each, masked) for each in zip(sets, stems, strict=True)],
    }
    if design == "leaked" or len(folds) > 1:
        manifest["gives_away"] = LEAKED_TELLS if design == "leaked" else FOLDS_TELL
    return manifest


def _describe(
    connection: DuckDBPyConnection, materials: Materials, stem: str, masked: bool
) -> dict[str, Any]:
    facts = {
        "reads": materials.read_set.reads,
        "alphabet": materials.read_set.alphabet,
        "queries": len(materials.reads),
        "checksum": read_set_checksum(connection, materials.read_set),
        "masked_ids": masked,
        "ids": f"{stem}.txt",
    }
    return facts | {"fasta": f"{stem}.fasta"} if materials.has_sequences else facts
