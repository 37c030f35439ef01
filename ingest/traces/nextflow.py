"""Nextflow's trace files, which have a row for each task."""

import re

from taxbench.ingest.formats import Format
from taxbench.ingest.tables import Header, Table, find_header
from taxbench.ingest.text.source import Source
from taxbench.ingest.traces.measurement import (
    NUMBER,
    FailedCommand,
    Measurement,
    TraceFormat,
    count,
    elapsed,
    number,
    size_bytes,
    texts,
    values,
)

SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86_400}
FINISHED = ("", "COMPLETED", "CACHED")
PART = rf"({NUMBER}) ?(ms|[smhd])\s*"


def header(source: Source) -> Header | None:
    def fits(keys: list[str]) -> bool:
        return bool(
            {"realtime", "duration"} & {*keys} and {"task_id", "hash", "process", "peak_rss", "cpu"} & {*keys}
        )

    return find_header(source, fits)


def read(source: Source) -> list[Measurement]:
    table = Table(source, header(source))
    names, hashes, states = texts(table, "name", "process"), texts(table, "hash"), texts(table, "status")
    exits, walls = texts(table, "exit"), values(table, _seconds, "realtime", "duration")
    loads, peaks = values(table, number, "cpu"), values(table, size_bytes, "peak_rss", "rss")
    cores, models = values(table, count, "cpus"), texts(table, "cpu_model")
    # A cached task repeats an earlier one, which joined traces may hold as well.
    tasks: dict[object, Measurement] = {}
    for row, name in enumerate(names):
        if states[row].upper() not in FINISHED or (not states[row] and exits[row] not in ("", "0")):
            tasks[row] = FailedCommand("classify", name, 0, cause=states[row] or f"exit status {exits[row]}")
        else:
            used = elapsed(table, row, walls[row]), loads[row], peaks[row] or None, cores[row]
            tasks[hashes[row] or row, name] = Measurement(
                "classify", name, *used, hardware=models[row] or None
            )
    return list(tasks.values())


def _seconds(text: str) -> float:
    text = text.replace(",", ".")
    if not re.fullmatch(f"(?:{PART})+", text):
        return number(text) / 1000  # With `trace.raw`, times are plain milliseconds.
    return round(sum(float(amount) * SECONDS[unit] for amount, unit in re.findall(PART, text)), 3)


FORMAT: TraceFormat = Format(
    "nextflow",
    "A Nextflow trace, with units or raw.",
    lambda source: header(source) is not None,
    read,
    "nextflow run PIPELINE -with-trace trace.txt",
)
