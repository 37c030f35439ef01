"""Snakemake's benchmark files, which have a row for each repeat of one rule."""

import logging
from statistics import mean

from taxbench.ingest.formats import Format
from taxbench.ingest.tables import Header, Table, find_header
from taxbench.ingest.text.source import Source
from taxbench.ingest.traces.measurement import (
    Measurement,
    TraceFormat,
    count,
    elapsed,
    number,
    texts,
    values,
)

MIB = 1 << 20


def header(source: Source) -> Header | None:
    return find_header(source, lambda keys: "s" in keys and "h_m_s" in keys)


def read(source: Source) -> list[Measurement]:
    table = Table(source, header(source))
    jobs: dict[tuple[str, str], list[int]] = {}
    for row, job in enumerate(zip(texts(table, "rule_name"), texts(table, "wildcards"), strict=True)):
        jobs.setdefault(job, []).append(row)
    if (repeats := max(map(len, jobs.values()))) > 1:
        logging.getLogger("taxbench").info(f"{source.name}: took the mean time of {repeats} repeats.")
    walls = [elapsed(table, row, seconds) for row, seconds in enumerate(values(table, number, "s"))]
    times = zip(values(table, number, "cpu_time"), walls, values(table, number, "mean_load"), strict=True)
    loads = [100 * used / wall if used and wall else load for used, wall, load in times]
    peaks, cores = values(table, number, "max_rss"), values(table, count, "threads")
    measurements = []
    for (rule, _), rows in jobs.items():
        # Snakemake samples a job, so a zero means that it ended before it was seen.
        seen = [load for row in rows if (load := loads[row])]
        peak = round(max(peaks[row] or 0 for row in rows) * MIB)
        used = mean(walls[row] for row in rows), mean(seen) if seen else None, peak or None
        measurements.append(Measurement("classify", rule, *used, cores[rows[0]]))
    return measurements


FORMAT: TraceFormat = Format(
    "snakemake",
    "A Snakemake benchmark file. Repeats give their mean time and their highest memory. "
    "Snakemake writes none for a job that failed.",
    lambda source: header(source) is not None,
    read,
    'benchmark: "trace.tsv"  # in the rule',
)
