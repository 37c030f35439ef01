"""Snakemake's benchmark files, which have a row for each repeat of one rule."""

import logging
from statistics import mean

from taxbench.ingest.formats import Format
from taxbench.ingest.tables import Header, Table, find_header
from taxbench.ingest.text.source import Source
from taxbench.ingest.traces.cells import Row, count, number, rows_of
from taxbench.ingest.traces.measurement import Measurement, TraceFormat

MIB = 1 << 20


def header(source: Source) -> Header | None:
    return find_header(source, lambda keys: "s" in keys and "h_m_s" in keys)


def read(source: Source) -> list[Measurement]:
    found = header(source)
    assert found
    jobs: dict[tuple[str, str], list[Row]] = {}
    for row in rows_of(Table(source, found)):
        jobs.setdefault((row.text("rule_name"), row.text("wildcards")), []).append(row)
    if (repeats := max(map(len, jobs.values()))) > 1:
        logging.getLogger("taxbench").info(f"{source.name}: took the mean time of {repeats} repeats.")
    return [_measurement(rule, rows) for (rule, _), rows in jobs.items()]


def _measurement(rule: str, repeats: list[Row]) -> Measurement:
    wall = mean(row.seconds(number, "s") for row in repeats)
    # Snakemake samples a job, so a zero means that it ended before it was seen.
    loads = [load for row in repeats if (load := _cpu_percent(row))]
    peak = max(row.value(number, "max_rss") or 0 for row in repeats)
    cores = repeats[0].value(count, "threads")
    return Measurement(
        "classify", rule, wall, mean(loads) if loads else None, round(peak * MIB) or None, cores
    )


def _cpu_percent(row: Row) -> float | None:
    used, wall = row.value(number, "cpu_time"), row.seconds(number, "s")
    return 100 * used / wall if used and wall else row.value(number, "mean_load")


FORMAT: TraceFormat = Format(
    "snakemake",
    "A Snakemake benchmark file. Repeats give their mean time and their highest memory.",
    lambda source: header(source) is not None,
    read,
    'benchmark: "trace.tsv"  # in the rule',
)
