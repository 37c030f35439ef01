"""Nextflow's trace files, which have a row for each task."""

import logging
import re

from taxbench.ingest.formats import Format
from taxbench.ingest.tables import Header, Table, find_header
from taxbench.ingest.text.source import Source
from taxbench.ingest.traces.cells import Row, count, number, rows_of
from taxbench.ingest.traces.measurement import NUMBER, Measurement, TraceFormat, size_bytes

SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86_400}
UNFINISHED = ("FAILED", "ABORTED", "NEW", "SUBMITTED", "RUNNING")
PART = rf"({NUMBER}) ?(ms|[smhd])\s*"


def header(source: Source) -> Header | None:
    def fits(keys: list[str]) -> bool:
        return bool(
            {"realtime", "duration"} & {*keys} and {"task_id", "hash", "process", "peak_rss", "cpu"} & {*keys}
        )

    return find_header(source, fits)


def read(source: Source) -> list[Measurement]:
    found = header(source)
    assert found
    rows = rows_of(Table(source, found))
    done = [row for row in rows if row.text("status").upper() not in UNFINISHED]
    # A cached task repeats an earlier one, which joined traces may hold as well.
    tasks = {(row.text("hash") or row.line, row.text("name")): row for row in done}
    if left := len(rows) - len(tasks):
        logging.getLogger("taxbench").info(f"{source.name}: left out {left:,} failed or repeated tasks.")
    return [_measurement(row) for row in tasks.values()]


def _measurement(row: Row) -> Measurement:
    return Measurement(
        "classify",
        row.text("name", "process"),
        row.seconds(_seconds, "realtime", "duration"),
        row.value(number, "cpu"),
        row.value(size_bytes, "peak_rss", "rss") or None,
        row.value(count, "cpus"),
        hardware=row.text("cpu_model") or None,
    )


def _seconds(text: str) -> float:
    text = text.replace(",", ".")
    if not re.fullmatch(f"(?:{PART})+", text):
        return number(text) / 1000  # With `trace.raw`, times are plain milliseconds.
    return round(sum(float(amount) * SECONDS[unit] for amount, unit in re.findall(PART, text)), 3)


FORMAT: TraceFormat = Format(
    "nextflow",
    "A Nextflow trace, with units or raw. Tasks that failed are left out.",
    lambda source: header(source) is not None,
    read,
    "nextflow run PIPELINE -with-trace trace.txt",
)
