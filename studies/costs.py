"""Importing a study's traces and model sizes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace

from taxbench.ingest.traces import TraceOptions, read_traces
from taxbench.ingest.traces.measurement import Measurement
from taxbench.registry.lookup import find_benchmark, find_read_set
from taxbench.registry.records import Allocation, ClassifierFacts, ModelSize, Run, Trace
from taxbench.runs.costs import (
    add_model_sizes,
    add_traces,
    allocation,
    as_traces,
    by_stage,
    figures,
    model_sizes,
    store_model_sizes,
    store_traces,
)
from taxbench.runs.facts import store_classifier
from taxbench.runs.folds import refuse_partial_traces
from taxbench.studies import manifest
from taxbench.studies.progress import Import
from taxbench.studies.runs import Imported

HAS_RUN = """
SELECT 1 FROM store.run_names
WHERE status = 'active' AND benchmark_id = $benchmark_id AND classifier = $classifier AND alphabet = $alphabet
    AND reads = coalesce($reads, reads)
"""
# Training serves every read set, and so is asked to cover no more folds than the least of them has.
FOLDS = """
SELECT coalesce(min(folds), 1) FROM (
    SELECT count(DISTINCT fold) AS folds
    FROM store.read_sets JOIN store.queries USING (benchmark_id, query_set)
    SEMI JOIN store.reads AS members USING (read_set_id, query_no)
    WHERE benchmark_id = $benchmark_id AND alphabet = $alphabet
        AND if($reads IS NULL, query_set = 'main', reads = $reads)
    GROUP BY read_set_id
)
"""


@dataclass
class Costs:
    """What a run, or one manifest, says that a classifier cost on a benchmark. Its commands add up."""

    entry: manifest.Owned
    traces: list[Trace] = field(default_factory=list)
    sizes: list[ModelSize] = field(default_factory=list)
    from_files: list[Trace] = field(default_factory=list)  # which may be those of a single fold

    def add(
        self,
        part: manifest.RunTrace,
        owner: Allocation,
        reads: str | None,
        withdrawn: bool,
        estimated: bool = False,
    ) -> None:
        traces = as_traces(owner, reads, measurements(part))
        self.traces += [
            each.sqlmodel_update({"withdrawn": withdrawn, "estimated": estimated}) for each in traces
        ]
        if part.file and not part.all_folds and not withdrawn:
            self.from_files += traces
        if part.model_bytes is not None and not withdrawn:
            self.sizes += model_sizes(traces, part.model_bytes)


def import_costs(job: Import, runs: list[Imported], skipped_benchmarks: set[str]) -> None:
    said: dict[tuple, tuple[object, manifest.Entry]] = {}
    for costs in (*_of_runs(job, runs), *_without_runs(job, skipped_benchmarks)):
        with job.study.checking(costs.entry):
            _refuse_conflicts(costs, said)
            for stage in by_stage(costs.from_files).values():
                keys = stage[0].model_dump(include={"benchmark_id", "alphabet", "reads"})
                refuse_partial_traces(stage, job.tx.sql.execute(FOLDS, keys).fetchall()[0][0])
            store_classifier(job.tx, costs.entry.classifier, ClassifierFacts())
            if any([_store_traces(job, costs), _store_sizes(job, costs)]):
                job.report.changes.append(
                    f"Stored costs of {costs.entry.classifier} on {costs.entry.benchmark}"
                )


def measurements(part: manifest.RunTrace) -> list[Measurement]:
    if not part.file:
        return [Measurement(**part.model_dump(include={each.name for each in fields(Measurement)}))]
    options = part.model_dump(include={"train_command", "classify_command", "cores", "gpu", "hardware"})
    if part.stage and not (part.train_command or part.classify_command):
        options[f"{part.stage}_command"] = "*"
    found = read_traces(part.file, TraceOptions(trace_format=part.format, **options))
    return [replace(each, stage=part.stage or each.stage) for each in found]


def _of_runs(job: Import, runs: list[Imported]) -> list[Costs]:
    found = []
    for entry, read_set, run in runs:
        owner = Allocation(
            benchmark_id=read_set.benchmark_id, classifier=entry.classifier, alphabet=read_set.alphabet
        )
        costs = Costs(entry)
        for part in entry.trace:
            with job.study.checking(entry):
                costs.add(part, owner, read_set.reads, run.status != "active")
        found += [costs] if costs.traces else []
    stored = {id(entry) for entry, _, _ in runs}
    for entry in job.study.of(manifest.RunEntry):
        for part in entry.trace if id(entry) not in stored else []:
            with job.study.checking(entry):
                measurements(part)  # The run could not be stored, but its traces may have problems too.
    return found


def _without_runs(job: Import, skipped_benchmarks: set[str]) -> list[Costs]:
    found: dict[tuple, Costs] = {}
    derived = {run.classifier for run in job.tx.find(Run) if run.derived_from}
    read_sets: dict[tuple, tuple[int, str, str | None]] = {}
    for entry in job.study.entries:
        if (
            isinstance(entry, manifest.TraceEntry | manifest.ModelEntry)
            and entry.benchmark not in skipped_benchmarks
        ):
            with job.study.checking(entry):
                classifies = isinstance(entry, manifest.TraceEntry) and entry.stage != "train"
                key = (entry.benchmark, getattr(entry, "reads", None), entry.alphabet, classifies)
                benchmark_id, alphabet, reads = read_sets[key] = read_sets.get(key) or _measured_on(job, *key)
                owner = Allocation(benchmark_id=benchmark_id, classifier=entry.classifier, alphabet=alphabet)
                costs = found.setdefault((entry._manifest, entry.benchmark, entry.classifier), Costs(entry))
                if isinstance(entry, manifest.TraceEntry):
                    estimated = entry.classifier in derived if entry.estimated is None else entry.estimated
                    costs.add(entry, owner, reads, entry.withdrawn, estimated)
                else:
                    size = entry.model_dump(include={"cores", "gpu", "hardware", "bytes", "withdrawn"})
                    costs.sizes.append(ModelSize(**owner.model_dump() | size))
    return list(found.values())


def _measured_on(
    job: Import, benchmark: str, reads: str | None, alphabet: str | None, classifies: bool
) -> tuple[int, str, str | None]:
    if alphabet and not classifies:
        return find_benchmark(job.tx.sql, benchmark), alphabet, None
    read_set = find_read_set(job.tx.sql, benchmark, reads, alphabet)
    return read_set.benchmark_id, read_set.alphabet, read_set.reads


def _refuse_conflicts(costs: Costs, said: dict[tuple, tuple[object, manifest.Entry]]) -> None:
    """Of two entries that disagree, whichever came last would otherwise win."""
    entry = costs.entry
    live = by_stage([each for each in costs.traces if not each.withdrawn])
    claims = [(f"{each[0].stage} trace", stage, figures(each)) for stage, each in live.items()]
    for what, key, value in (
        *claims,
        *(("model size", allocation(each), each.bytes) for each in costs.sizes if not each.withdrawn),
    ):
        first, other = said.setdefault((entry.benchmark, entry.classifier, key), (value, entry))
        if first != value:
            cause = f'{other.place} gives "{entry.classifier}" another {what} on the same hardware.'
            raise entry.error(cause, "Keep one, or say how they differ with cores, gpu or hardware.")


def _store_traces(job: Import, costs: Costs) -> bool:
    if not costs.traces:
        return False
    stored = job.tx.find(Trace, **costs.traces[0].model_dump(include={"benchmark_id", "classifier"}))
    live, retired = (
        by_stage([each for each in stored if each.withdrawn == state]) for state in (False, True)
    )
    wanted = [
        trace
        for stage, traces in by_stage([each for each in costs.traces if not each.withdrawn]).items()
        if live[stage] or not _was_withdrawn(job, traces, retired[stage])
        for trace in traces
    ]
    history = [
        trace
        for stage, traces in by_stage([each for each in costs.traces if each.withdrawn]).items()
        for trace in _not_among(traces, retired[stage])
    ]
    changed = store_traces(job.tx, wanted, job.replace)
    add_traces(job.tx, history)
    return changed or bool(history)


def _was_withdrawn(job: Import, traces: Sequence[Trace], retired: Sequence[Trace]) -> bool:
    """Traces that were withdrawn with their run come back only with a run."""
    return not _not_among(traces, retired) and not _has_run(job, traces[0], traces[0].reads)


def _has_run(job: Import, owner: Allocation, reads: str | None) -> bool:
    keys = owner.model_dump(include={"benchmark_id", "classifier", "alphabet"})
    return bool(job.tx.sql.execute(HAS_RUN, keys | {"reads": reads}).fetchall())


def _not_among(traces: Sequence[Trace], stored: Sequence[Trace]) -> list[Trace]:
    left, new = Counter(figures(stored)), []
    for trace, key in zip(traces, figures(traces), strict=True):
        left[key] -= 1
        if left[key] < 0:
            new.append(trace)
    return new


def _store_sizes(job: Import, costs: Costs) -> bool:
    if not costs.sizes:
        return False
    stored = job.tx.find(ModelSize, **costs.sizes[0].model_dump(include={"benchmark_id", "classifier"}))
    live = {allocation(each): each.bytes for each in stored if not each.withdrawn}
    retired = {(allocation(each), each.bytes) for each in stored if each.withdrawn}
    history, new = [], {}
    for size in costs.sizes:
        was_withdrawn = (allocation(size), size.bytes) in retired
        if size.withdrawn:
            history += [] if was_withdrawn else [size]
        elif live.get(allocation(size)) != size.bytes and (not was_withdrawn or _has_run(job, size, None)):
            new[allocation(size)] = size
    if new.keys() & live.keys():
        job.allow_change(costs.entry, f'"{costs.entry.classifier}" already has another model size.')
    add_model_sizes(job.tx, history)
    store_model_sizes(job.tx, list(new.values()))
    return bool(new or history)
