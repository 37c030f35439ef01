"""Slurm's accounting, which has a row for each job and for each of its steps."""

import logging
import re

from taxbench.ingest.formats import Format
from taxbench.ingest.tables import DELIMITERS, Header, Table, find_header
from taxbench.ingest.text.source import Source
from taxbench.ingest.traces.cells import Row, count, number, rows_of
from taxbench.ingest.traces.measurement import CLOCK, Measurement, TraceFormat, clock_seconds, size_bytes


def header(source: Source) -> Header | None:
    def fits(keys: list[str]) -> bool:
        return bool({"jobid", "jobidraw"} & {*keys} and {"elapsed", "elapsedraw"} & {*keys})

    return find_header(source, fits, "|" + DELIMITERS) or find_header(source, fits, " ")


def read(source: Source) -> list[Measurement]:
    jobs: dict[str, list[Row]] = {}
    for row in _rows(source):
        jobs.setdefault(row.text("jobid", "jobidraw").partition(".")[0], []).append(row)
    finished = {job: rows for job, rows in jobs.items() if rows[0].text("state").upper() in ("", "COMPLETED")}
    log = logging.getLogger("taxbench")
    if not finished:
        log.warning(f"{source.name}: no job is marked COMPLETED, so the times may be of unfinished work.")
    elif left := len(jobs) - len(finished):
        log.info(f"{source.name}: left out {left:,} jobs that did not complete.")
    return [_measurement(job, rows) for job, rows in (finished or jobs).items()]


def _rows(source: Source) -> list[Row]:
    found = header(source)
    assert found
    if found.delimiter != " ":
        return rows_of(Table(source, found, quoted=found.delimiter != "|"))
    # Without -P, a line of dashes under the header shows how wide each column is.
    (_, names), *rest = (each for each in source.lines() if each[0] >= found.line)
    spans = [slice(*dashes.span()) for dashes in re.finditer("-+", rest[0][1])] if rest else []
    keys = [names[span].strip().lower() for span in spans]
    return [
        Row(source, line, {key: text[span].strip() for key, span in zip(keys, spans, strict=True)})
        for line, text in rest[1:]
    ]


def _measurement(job: str, rows: list[Row]) -> Measurement:
    """The job's own row has the times, steps included; only the steps have the memory."""
    whole = next((row for row in rows if row.text("jobid", "jobidraw") == job), rows[0])
    wall = whole.seconds(_seconds, "elapsed", "elapsedraw")
    used = whole.value(_seconds, "totalcpu")
    return Measurement(
        "classify",
        whole.text("jobname") or job,
        wall,
        100 * used / wall if used and wall else None,
        max(row.value(size_bytes, "maxrss") or 0 for row in rows) or None,
        whole.value(count, "alloccpus", "ncpus", "reqcpus") or None,
        "gpu" in whole.text("alloctres", "reqtres", "allocgres", "reqgres"),
    )


def _seconds(text: str) -> float:
    return clock_seconds(text) if re.fullmatch(CLOCK, text) else number(text)


FORMAT: TraceFormat = Format(
    "sacct",
    "Slurm's `sacct`. Each job is one command, named by its job name. "
    "If any job completed, the others are left out.",
    lambda source: header(source) is not None,
    read,
    "sacct -P -j JOB -o JobID,JobName,State,Elapsed,TotalCPU,MaxRSS,AllocCPUS,AllocTRES > trace.txt",
)
