"""Importing a study's benchmarks."""

from taxbench.benchmarks.add import add_benchmark, drop_benchmark
from taxbench.benchmarks.mocks import add_mock
from taxbench.benchmarks.private_truth import keep_truth_private
from taxbench.benchmarks.query_sets import add_queries
from taxbench.benchmarks.reads import add_reads
from taxbench.common.errors import TaxbenchError
from taxbench.registry.records import Benchmark
from taxbench.studies import manifest
from taxbench.studies.exported import store_exported
from taxbench.studies.notes import store_notes
from taxbench.studies.progress import Import

ABOUT = set(manifest.AboutBenchmark.model_fields) - {"name", "marker"}
STATE = """
SELECT benchmarks.*, list(query_sets.checksum || read_sets.checksum ORDER BY read_set_id)
FROM store.benchmarks
JOIN store.query_sets USING (benchmark_id)
JOIN store.read_sets USING (benchmark_id)
WHERE benchmarks.name = ? AND query_sets.name = query_set
GROUP BY ALL
"""


def import_benchmarks(job: Import) -> None:
    seen: dict[str, manifest.AboutBenchmark] = {}
    # Its truthless copy in the same study says that the truth is kept apart.
    published_blind = {entry.benchmark for entry in job.study.of(manifest.PublicBenchmark)}
    for entry in job.study.of(manifest.AboutBenchmark):
        before = len(job.study.problems)
        with job.study.checking(entry):
            if (first := seen.setdefault(entry.name, entry)) is not entry:
                raise entry.error(
                    f'{first.place} also has a benchmark "{entry.name}".', "Give each its own name."
                )
            entry.private_truth |= entry.name in published_blind
            _import(job, entry)
        if len(job.study.problems) > before and first is entry:
            job.study.broken_benchmarks.add(entry.name)


def _import(job: Import, entry: manifest.AboutBenchmark) -> None:
    def state() -> list:
        return job.tx.sql.execute(STATE, [entry.name]).fetchall()

    if job.imported(entry.fingerprint(before := state())):
        return
    try:
        _store(job, entry)
    except TaxbenchError:
        if not (before and job.replace):
            raise
        drop_benchmark(job.tx, entry.name)
        _store(job, entry)
    _describe(job, entry, is_new=not before)
    if (after := state()) != before:
        job.report.changes.append(f"{'Changed' if before else 'Added'} the benchmark {entry.name}")
    job.remember(entry.fingerprint(after))


def _store(job: Import, entry: manifest.AboutBenchmark) -> None:
    if isinstance(entry, manifest.ExportedBenchmark):
        store_exported(job.tx, entry)
    elif isinstance(entry, manifest.MockEntry):
        add_mock(**entry.model_dump(exclude={*ABOUT, "read_set"}), db=job.tx.path)
    elif isinstance(entry, manifest.BenchmarkEntry):
        add_benchmark(**entry.model_dump(exclude={*ABOUT, "query_set", "read_set"}), db=job.tx.path)
        for queries in entry.query_set:
            add_queries(entry.name, **queries.model_dump(), db=job.tx.path)
    if isinstance(entry, manifest.BenchmarkFiles):
        for reads in entry.read_set:
            add_reads(entry.name, **reads.model_dump(), db=job.tx.path)


def _describe(job: Import, entry: manifest.AboutBenchmark, is_new: bool) -> None:
    [record] = job.tx.find(Benchmark, name=entry.name)
    given = entry.model_dump(include=ABOUT & entry.model_fields_set - {"note", "private_truth"})
    if not is_new and (changed := [key for key in given if getattr(record, key) not in (None, given[key])]):
        job.allow_change(entry, f'the benchmark "{entry.name}" exists, with another value of {changed[0]}.')
    job.tx.add(record.sqlmodel_update(given))
    if entry.private_truth:
        keep_truth_private(job.tx, entry.name)
    if entry.note:
        store_notes(job.tx, record.benchmark_id, entry.note)
