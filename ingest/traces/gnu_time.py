"""GNU time's reports, verbose or default, among other log output."""

import logging
import re

from taxbench.ingest.formats import Format
from taxbench.ingest.text.source import Source
from taxbench.ingest.traces.measurement import CLOCK, NUMBER, Measurement, TraceFormat, clock_seconds

START = "Command being timed:"
FAILED = re.compile(r"Command (exited with non-zero status \d+|terminated by signal \d+)")
DEFAULT = re.compile(
    rf"user {NUMBER}system (?P<wall>{CLOCK})elapsed (?P<cpu>\d+|\?)%CPU "
    r"\([^)]*?(?<!\d)(?P<kib>\d{1,12})maxresident\)k"
)
VERBOSE = {
    "cpu": re.compile(r"Percent of CPU this job got:\s*(\d+|\?)%\s*$"),
    "wall": re.compile(rf"Elapsed \(wall clock\) time \(h:mm:ss or m:ss\):\s*({CLOCK})\s*$"),
    "kib": re.compile(r"Maximum resident set size \(kbytes\):\s*(\d{1,12})\s*$"),
}


def fits(source: Source) -> bool:
    return any(START in line or "maxresident)k" in line for _, line in source.lines())


def read(source: Source) -> list[Measurement]:
    measurements, start, command = [], 0, ""
    fields: dict[str, str] = {}
    for number, line in source.lines():
        line = line.replace("\xa0", " ")
        if failed := FAILED.search(line):
            # Not refused, since some tools exit with status 1 after they succeed.
            logging.getLogger("taxbench").warning(
                f"{source.name}, line {number}: a command {failed[1]}. Its time is counted."
            )
        elif START in line:
            _refuse_open_report(source, start)
            start, fields = number, {}
            command = line.partition(START)[2].strip().removeprefix('"').removesuffix('"')
        elif start:
            fields |= {key: found[1] for key, pattern in VERBOSE.items() if (found := pattern.search(line))}
            if len(fields) == len(VERBOSE):
                measurements.append(_measurement(command, **fields))
                start = 0
        elif re.search(r"\delapsed \S+%CPU", line):
            found = DEFAULT.search(line)
            _refuse_open_report(source, 0 if found else number)
            measurements += [_measurement("", **found.groupdict())] if found else []
        elif VERBOSE["wall"].search(line):
            _refuse_open_report(source, number)
    _refuse_open_report(source, start)
    return measurements


def _refuse_open_report(source: Source, line: int) -> None:
    if line:
        cause = "the report of GNU time is cut short or mixed with another."
        raise source.error(line, cause, "Time the command again, with -o FILE.")


def _measurement(command: str, wall: str, cpu: str, kib: str) -> Measurement:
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
