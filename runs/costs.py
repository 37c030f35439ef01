"""Storing what training and classifying cost."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict

from taxbench.common.errors import TaxbenchError
from taxbench.ingest.traces.measurement import Measurement
from taxbench.registry.records import Allocation, ModelSize, Trace
from taxbench.registry.transaction import Transaction

HARDWARE = ("cores", "gpu", "hardware")
STAGE = ("alphabet", "reads", "stage", *HARDWARE)


def as_traces(owner: Allocation, reads: str | None, measurements: Sequence[Measurement]) -> list[Trace]:
    """Records for the owner's benchmark, classifier and alphabet. Training belongs to no read set."""
    return [
        Trace(**(owner.model_dump() | asdict(each)), reads=reads if each.stage == "classify" else None)
        for each in measurements
    ]


def store_traces(tx: Transaction, traces: Sequence[Trace], replace: bool = False) -> bool:
    """Store one classifier's traces for one benchmark. False if all were there already."""
    if not traces:
        return False
    stored = by_stage(
        tx.find(Trace, benchmark_id=traces[0].benchmark_id, classifier=traces[0].classifier, withdrawn=False)
    )
    changed = {
        stage: new for stage, new in by_stage(traces).items() if figures(new) != figures(stored[stage])
    }
    for stage in changed:
        if (old := stored[stage]) and not replace:
            raise TaxbenchError(
                f'"{old[0].classifier}" already has another {old[0].stage} trace on this hardware.\n'
                "Add --replace to replace it, or say how this one differs with --cores, --gpu or --hardware."
            )
        for trace in old:
            trace.withdrawn = True
    added = [trace for new in changed.values() for trace in new]
    add_traces(tx, added)
    return bool(added)


def add_traces(tx: Transaction, traces: Sequence[Trace]) -> None:
    for trace_id, trace in enumerate(traces, tx.next_id("traces", "trace_id")):
        trace.trace_id = trace_id
    tx.add_all(traces)


def model_sizes(traces: Sequence[Trace], size: int) -> list[ModelSize]:
    """A model of this size on each allocation of the traces."""
    distinct = {allocation(each): each.model_dump(include=set(Allocation.model_fields)) for each in traces}
    return [ModelSize(**each, bytes=size) for each in distinct.values()]


def store_model_sizes(tx: Transaction, sizes: Sequence[ModelSize]) -> None:
    """Store the size of each model, in place of any size that it had."""
    stored = {allocation(each): each for each in tx.find(ModelSize, withdrawn=False)}
    for size in sizes:
        if old := stored.get(allocation(size)):
            old.bytes = size.bytes
    add_model_sizes(tx, [size for size in sizes if allocation(size) not in stored])


def add_model_sizes(tx: Transaction, sizes: Sequence[ModelSize]) -> None:
    for model_id, size in enumerate(sizes, tx.next_id("models", "model_id")):
        size.model_id = model_id
    tx.add_all(sizes)


def withdraw_traces(tx: Transaction, owner: Allocation, reads: str | None) -> None:
    """Take a read set's traces out of the views, or with no `reads` the training and its model."""
    keys = owner.model_dump(include={"benchmark_id", "classifier", "alphabet"})
    for trace in tx.find(Trace, **keys, reads=reads):
        trace.withdrawn = True
    for size in tx.find(ModelSize, **keys) if reads is None else []:
        size.withdrawn = True
    tx.session.flush()


def allocation(record: Allocation) -> tuple:
    return tuple(getattr(record, key) for key in Allocation.model_fields)


def by_stage(traces: Sequence[Trace]) -> dict[tuple, list[Trace]]:
    stages = defaultdict(list)
    for trace in traces:
        stages[tuple(getattr(trace, key) for key in STAGE)].append(trace)
    return stages


def figures(traces: Sequence[Trace]) -> list[tuple]:
    return [(each.command, each.wall_seconds, each.cpu_percent, each.peak_rss_bytes) for each in traces]
