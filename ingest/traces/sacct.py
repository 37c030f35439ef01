"""Slurm's accounting, which has a row for each job and for each of its steps."""

import re

import numpy as np
import pyarrow as pa

from taxbench.ingest.formats import Format
from taxbench.ingest.tables import DELIMITERS, Header, Rows, Table, find_header
from taxbench.ingest.text.source import Source
from taxbench.ingest.traces.measurement import (
    CLOCK,
    FailedCommand,
    Measurement,
    TraceFormat,
    clock_seconds,
    count,
    elapsed,
    number,
    size_bytes,
    texts,
    values,
)

KILLED = re.compile("OUT_OF_ME|TIMEOUT|FAILED|NODE_FAIL", re.IGNORECASE)


def header(source: Source) -> Header | None:
    def fits(keys: list[str]) -> bool:
        return bool({"jobid", "jobidraw"} & {*keys} and {"elapsed", "elapsedraw"} & {*keys})

    return find_header(source, fits, "|" + DELIMITERS) or find_header(source, fits, " ")


def read(source: Source) -> list[Measurement]:
    """A job's own row has the times, steps included; only the steps have the memory."""
    table = _table(source)
    ids, names, walls = (
        texts(table, "jobid", "jobidraw"),
        texts(table, "jobname"),
        values(table, _seconds, "elapsed", "elapsedraw"),
    )
    states, exits = texts(table, "state"), texts(table, "exitcode")
    used, peaks = values(table, _seconds, "totalcpu"), values(table, size_bytes, "maxrss")
    cores = values(table, count, "alloccpus", "ncpus", "reqcpus")
    resources = texts(table, "alloctres", "reqtres", "allocgres", "reqgres")
    jobs = _jobs(ids, names, peaks)
    last_try = {(names[job] or ids[job], ids[job].partition("_")[2]): job for job, *_ in jobs}
    measurements: list[Measurement] = []
    for job, *steps in jobs:
        name = names[job] or ids[job]
        # A script goes on when one of its steps is killed, and the job then counts as completed.
        faults = [_fault(states[job], exits[job]), *(states[i] for i in steps if KILLED.match(states[i]))]
        if cause := next(filter(None, faults), ""):
            # Another task of an array does not make up for this one.
            task = ids[job].partition("_")[2]
            label = f"{name} (task {task})" if task and last_try[name, task] == job else name
            measurements.append(FailedCommand("classify", label, 0, cause=cause))
            continue
        wall, cpu = elapsed(table, job, walls[job]), used[job]
        load = 100 * cpu / wall if cpu and wall else None
        peak = max(peaks[row] or 0 for row in (job, *steps)) or None
        gpu = "gpu" in resources[job]
        measurements.append(Measurement("classify", name, wall, load, peak, cores[job] or None, gpu))
    return measurements


def _fault(state: str, exit_code: str) -> str:
    if state:
        return "" if state.upper() in ("COMPLETED", "CD") else state
    return "" if exit_code in ("", "0:0") else f"exit code {exit_code}"


def _jobs(ids: list[str], names: list[str], peaks: list[int | None]) -> list[list[int]]:
    """The rows of each job, its own first."""
    jobs: dict[object, list[int]] = {}
    job: object = None
    for row, written in enumerate(ids):
        # Fixed width cuts a long ID short with a +, so a step may not show its job, nor a job its number.
        if "." in written or not written.endswith("+"):
            job = written.partition(".")[0]
        elif names[row] not in ("batch", "extern") and peaks[row] is None:
            job = row
        jobs.setdefault(job, []).append(row)
    return [sorted(rows, key=lambda row: "." in ids[row]) for rows in jobs.values()]


def _table(source: Source) -> Table:
    found = header(source)
    assert found
    if found.delimiter != " ":
        return Table(source, found, quoted=found.delimiter != "|" or source.head[0][1].startswith('"'))
    # Without -P, a line of dashes under the header shows how wide each column is.
    lines = [each for each in source.lines() if each[0] >= found.line]
    if len(lines) < 3 or not (spans := [slice(*each.span()) for each in re.finditer("-+", lines.pop(1)[1])]):
        raise source.error(found.line, "there are no dashes and jobs under the header.", "Run sacct with -P.")
    cells = [[text[span].strip() for span in spans] for _, text in lines]
    rows = Rows(source, np.array([line for line, _ in lines]), pa.array(cells))
    return Table(source, Header(found.line, " ", cells[0]), rows=rows)


def _seconds(text: str) -> float:
    return clock_seconds(text) if re.fullmatch(CLOCK, text) else number(text)


FORMAT: TraceFormat = Format(
    "sacct",
    "Slurm's `sacct`. Each job is one command, named by its job name.",
    lambda source: header(source) is not None,
    read,
    "sacct -P -j JOB -o JobID,JobName,State,Elapsed,TotalCPU,MaxRSS,AllocCPUS,AllocTRES > trace.txt",
)
