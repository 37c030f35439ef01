"""The read sets of one benchmark that are to be classified, and what a classifier may see of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from duckdb import DuckDBPyConnection

from taxbench.benchmarks.export.materials import Materials, load_materials
from taxbench.benchmarks.stored import Target, load_target
from taxbench.ingest.references.library import checksum
from taxbench.registry.lookup import ReadSetKey, find_read_set
from taxbench.taxonomy.taxa import Taxonomy


@dataclass
class Task:
    """The read sets to classify. Queries are masked and shuffled, since IDs and order can tell a lineage."""

    targets: list[Target]
    materials: dict[str, Materials]  # by read set
    checksum: str  # of all that training depends on

    @property
    def read_set(self) -> ReadSetKey:
        return self.targets[0].read_set

    @property
    def training(self) -> Materials:
        return self.materials[self.read_set.reads]

    @cached_property
    def folds(self) -> list[int]:
        return sorted({fold for each in self.materials.values() for fold in each.folds})

    @cached_property
    def taxonomy(self) -> Taxonomy:
        """With the references under the IDs that tools know them by."""
        taxonomy = self.training.taxonomy
        return replace(taxonomy, references=taxonomy.references.set_axis(self.training.references["id"]))


def load_task(
    connection: DuckDBPyConnection, benchmark: str, reads: str | Sequence[str] | None, alphabet: str | None
) -> Task:
    read_sets = _read_sets(
        connection, benchmark, [reads] if isinstance(reads, str) else reads or [], alphabet
    )
    materials = {read_set.reads: load_materials(connection, read_set) for read_set in read_sets}
    first = materials[read_sets[0].reads]
    # Search tools read meaning into IDs such as `gi|12|x`.
    references = first.references.assign(id="r" + first.references.index.astype("str"))
    for each in materials.values():
        each.references = references
        each.reference(each.folds[0]), each.queries(each.folds[0])  # These refuse a lack of sequences.
    [(lineages,)] = connection.execute(
        "SELECT checksum FROM store.benchmarks WHERE name = ?", [benchmark]
    ).fetchall()
    targets = [load_target(connection, read_set) for read_set in read_sets]
    return Task(targets, materials, lineages + checksum(references[["sequence"]]))


def _read_sets(
    connection: DuckDBPyConnection, benchmark: str, reads: Sequence[str], alphabet: str | None
) -> list[ReadSetKey]:
    """The read sets that are named, or else all that have sequences."""
    first = find_read_set(connection, benchmark, reads[0] if reads else None, alphabet)
    usable = connection.execute(
        "SELECT reads FROM store.read_sets WHERE benchmark_id = ? AND alphabet = ? AND read_set_id IN"
        " (SELECT read_set_id FROM store.reads WHERE sequence IS NOT NULL) ORDER BY read_set_id",
        [first.benchmark_id, first.alphabet],
    ).fetchall()
    names = dict.fromkeys(reads or [name for (name,) in usable] or [first.reads])
    return [find_read_set(connection, benchmark, name, first.alphabet) for name in names]
