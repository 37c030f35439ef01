"""Checking runs against a benchmark whose truth is private, from the files that contributors are given."""

from pathlib import Path

import numpy as np
import pandas as pd

from taxbench.benchmarks.stored import Target, read_set_checksum
from taxbench.ingest.predictions.common import taxonomy_of
from taxbench.ingest.references import read_library
from taxbench.ingest.text.source import Source
from taxbench.registry.lookup import ReadSetKey, find_read_set
from taxbench.registry.records import Benchmark
from taxbench.studies import manifest
from taxbench.studies.costs import measurements
from taxbench.studies.files import inside
from taxbench.studies.progress import Import
from taxbench.studies.runs import check_made_for, read_entry
from taxbench.taxonomy.names import tidy_names


def check_public_benchmarks(job: Import) -> set[str]:
    """Check each against the registry, or else check its runs. Gives those whose truth the registry lacks."""
    targets: dict[str, list[Target]] = {}
    for entry in job.study.of(manifest.PublicBenchmark):
        with job.study.checking(entry):
            if entry.benchmark in job.study.broken_benchmarks:
                continue
            if job.tx.find(Benchmark, name=entry.benchmark):
                _check_current(job, entry)
                continue
            read_sets = targets.setdefault(entry.benchmark, [])
            if not job.report.dry_run:
                raise entry.error(
                    f'the truth of "{entry.benchmark}" is not here, so its runs cannot be scored.',
                    "Check them with --dry-run. The maintainer imports the folder with the truth as well.",
                )
            read_sets += _targets(entry)
    _check_runs(job, targets)
    return set(targets)


def _check_current(job: Import, entry: manifest.PublicBenchmark) -> None:
    for each in entry.read_sets:
        read_set = find_read_set(job.tx.sql, entry.benchmark, each.reads, each.alphabet)
        if read_set_checksum(job.tx.sql, read_set) != each.checksum:
            raise entry.error(
                f"these files are of another version of {read_set}.", "Export the benchmark again."
            )


def _check_runs(job: Import, targets: dict[str, list[Target]]) -> None:
    places: dict[str, manifest.RunEntry] = {}
    for entry in job.study.entries:
        if not isinstance(entry, manifest.Owned) or not targets.get(entry.benchmark):
            continue
        with job.study.checking(entry):
            target = _choose(entry, targets[entry.benchmark])
            if isinstance(entry, manifest.TraceEntry):
                measurements(entry)
            if isinstance(entry, manifest.RunEntry):
                name = f"{entry.classifier} on {target.read_set}"
                check_made_for(entry, target.read_set, target.checksum)
                if entry.status == "active" and (first := places.setdefault(name, entry)) is not entry:
                    raise entry.error(f"{first.place} has another run of {name}.", "Give each its own name.")
                if not entry.record:  # An exported run's taxon ids need the truth.
                    read_entry(entry, target)
                job.report.unscored.append(name)


def _choose(entry: manifest.Owned, targets: list[Target]) -> Target:
    for target in sorted(
        targets, key=lambda each: (each.read_set.alphabet != "nt", each.read_set.reads != "full")
    ):
        read_set = target.read_set
        if getattr(entry, "reads", None) in (None, read_set.reads) and entry.alphabet in (
            None,
            read_set.alphabet,
        ):
            return target
    listed = ", ".join(str(each.read_set) for each in targets)
    raise entry.error("the benchmark has no such read set.", f"It has: {listed}.")


def _targets(entry: manifest.PublicBenchmark) -> list[Target]:
    libraries = [read_library(file, ranks=entry.ranks) for file in _files(entry, "reference.tsv")]
    ids = pd.concat([each.records["id"] for each in libraries], ignore_index=True)
    names = pd.concat([each.names.astype("str") for each in libraries], ignore_index=True)
    taxonomy = taxonomy_of(ids[first := ~ids.duplicated()], tidy_names(names[first].reset_index(drop=True)))
    known = np.array([np.arange(len(taxonomy.lineages)) < len(taxonomy.taxa)] * 2)
    targets = []
    for each in entry.read_sets:
        listed = [line for file in _files(entry, each.ids) for _, line in Source(file).lines()]
        queries = pd.DataFrame({"fold": 1, "sequence": None}, index=pd.Index(listed, dtype="str").unique())
        read_set = ReadSetKey(0, 0, entry.benchmark, each.reads, each.alphabet, entry.ranks)
        targets.append(
            Target(read_set, taxonomy, queries.assign(query_no=range(len(queries))), known, each.checksum)
        )
    return targets


def _files(entry: manifest.PublicBenchmark, name: str) -> list[Path]:
    try:
        return [inside(entry._manifest.parent, f"{folder}/{name}") for folder in entry.folders]
    except ValueError as error:
        raise entry.error(f"{error}.", "Export the benchmark again, in the default dialect.") from error
