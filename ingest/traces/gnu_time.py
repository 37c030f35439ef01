"""GNU time's reports, verbose or default, among other log output."""

import re

from taxbench.ingest.formats import Format
from taxbench.ingest.text.source import Source
from taxbench.ingest.traces.measurement import (
    CLOCK,
    NUMBER,
    FailedCommand,
    Measurement,
    TraceFormat,
    clock_seconds,
)

START = "Command being timed:"
FAILED = re.compile(r"Command (exited with non-zero status \d+|(?:terminated|stopped) by signal \d+)")
STATUS = re.compile(r"Exit status:\s*(\d+)\s*$")
DEFAULT = re.compile(
    rf"user {NUMBER}system (?P<wall>{CLOCK})elapsed (?P<cpu>\d+|\?)%CPU "
    r"\([^)]{0,100}?(?<!\d)(?P<kib>\d{1,12})maxresident\)k"
)
VERBOSE = {
    "cpu": re.compile(r"Percent of CPU this job got:\s*(\d+|\?)%\s*$"),
    "wall": re.compile(rf"Elapsed \(wall clock\) time \(h:mm:ss or m:ss\):\s*({CLOCK})\s*$"),
    "kib": re.compile(r"Maximum resident set size \(kbytes\):\s*(\d{1,12})\s*$"),
}


def fits(source: Source) -> bool:
    return any(START in line or "maxresident)k" in line for _, line in source.lines())


def read(source: Source) -> list[Measurement]:
    measurements: list[Measurement] = []
    start, command, failure, awaits_status = 0, "", "", False
    fields: dict[str, str] = {}
    for number, line in source.lines():
        line = line.replace("\xa0", " ")
        if failed := FAILED.search(line):
            failure = failed[1]
        elif awaits_status and (status := STATUS.search(line)):
            # With -q, this is the only sign of a failure.
            if int(status[1]):
                measurements[-1] = FailedCommand("classify", command, 0, cause=f"exit status {status[1]}")
            awaits_status = False
        elif START in line:
            _refuse_open_report(source, start)
            start, fields = number, {}
            command = line.partition(START)[2].strip().removeprefix('"').removesuffix('"')
        elif start:
            fields |= {key: found[1] for key, pattern in VERBOSE.items() if (found := pattern.search(line))}
            if len(fields) == len(VERBOSE):
                measurements.append(_measurement(command, failure, **fields))
                start, failure, awaits_status = 0, "", True
        elif re.search(r"\delapsed \S{1,20}%CPU", line):
            found = DEFAULT.search(line)
            _refuse_open_report(source, 0 if found else number)
            measurements += [_measurement("", failure, **found.groupdict())] if found else []
            failure, awaits_status = "", False
        elif VERBOSE["wall"].search(line):
            _refuse_open_report(source, number)
    _refuse_open_report(source, start)
    return measurements


def _refuse_open_report(source: Source, line: int) -> None:
    if line:
        cause = "the report of GNU time is cut short or mixed with another."
        raise source.error(line, cause, "Time the command again, with -o FILE.")


def _measurement(command: str, failure: str, wall: str, cpu: str, kib: str) -> Measurement:
    if failure:
        return FailedCommand("classify", command, 0, cause=failure)
    return Measurement(
        "classify", command, clock_seconds(wall), None if cpu == "?" else float(cpu), int(kib) * 1024
    )


FORMAT: TraceFormat = Format(
    "gnu-time",
    "GNU time's report, verbose or default, alone or among other log output. "
    "Only the verbose one names its command.",
    fits,
    read,
    "/usr/bin/time -v -o trace.txt COMMAND",
)
