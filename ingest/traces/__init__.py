"""Resource traces: the time, CPU and memory that training and classifying took."""

import logging
import math
from collections import Counter
from collections.abc import Sequence

from pydantic import BaseModel

from taxbench.common.errors import TaxbenchError
from taxbench.ingest.formats import choose, with_plugins
from taxbench.ingest.text.source import Source, TableLike
from taxbench.ingest.traces import gnu_time, nextflow, sacct, snakemake
from taxbench.ingest.traces.measurement import FailedCommand, Measurement, Stage, TraceFormat
from taxbench.ingest.traces.stages import first_match, stage_of, task_of

FORMATS: list[TraceFormat] = [gnu_time.FORMAT, snakemake.FORMAT, nextflow.FORMAT, sacct.FORMAT]
SHOWN_COMMANDS = 12
STAGE_WORDS = {"train": "training", "classify": "classifying", None: ""}
FINISHED_ONLY = "Its time is not what the work costs. Give the trace of a run that finished, or none."


class TraceOptions(BaseModel, defer_build=True):
    """A pattern is a part of a command, or of its trace's file name; `*` stands for anything.

    `cores`, `gpu` and `hardware` replace what a trace says. `model_bytes` is for the caller to store.
    """

    trace_format: str | None = None
    train_command: str | Sequence[str] | None = None
    classify_command: str | Sequence[str] | None = None
    cores: int | None = None
    gpu: bool | None = None
    hardware: str | None = None
    model_bytes: int | None = None


def read_traces(
    files: TableLike | Sequence[TableLike], options: TraceOptions | None = None
) -> list[Measurement]:
    """The commands in the traces, each with its stage. What was taken as which is logged."""
    options = options or TraceOptions()
    train, classify = _listed(options.train_command), _listed(options.classify_command)
    cores = options.cores
    if cores is not None and cores < 1:
        raise TaxbenchError("The number of cores must be at least 1.")
    found = _commands(
        [files] if not isinstance(files, Sequence) or isinstance(files, str) else files, options.trace_format
    )
    texts = {text for file, each in found for text in (each.command, file)}
    for pattern in (*train, *classify):
        if all(first_match(text, [pattern]) == math.inf for text in texts):
            commands = "; ".join(
                list(dict.fromkeys(each.command or file for file, each in found))[:SHOWN_COMMANDS]
            )
            raise TaxbenchError(
                f'No traced command matches "{pattern}". The commands are: {commands or "none"}.'
            )
    stages = [stage_of(each.command, file, train, classify) for file, each in found]
    unfinished = _unfinished(found, stages)
    measurements, counts = [], Counter[tuple[str | None, str]]()
    for (file, each), stage in zip(found, stages, strict=True):
        command = each.command or file
        if isinstance(each, FailedCommand):
            stage, command = None, f"({each.cause}) {command}"
        stage = None if stage in unfinished else stage
        counts[stage, command] += 1
        if stage:
            gpu, hardware = options.gpu or each.gpu, options.hardware or each.hardware
            used = each.wall_seconds, each.cpu_percent, each.peak_rss_bytes
            measurements.append(Measurement(stage, command, *used, cores or each.cores, gpu, hardware))
    for stage, fault in unfinished.items():
        if not measurements:
            raise TaxbenchError(f"{fault}\n{FINISHED_ONLY}")
        logging.getLogger("taxbench").warning(f"{fault} So the run has no cost for {STAGE_WORDS[stage]}.")
    _report(counts)
    return measurements


def _unfinished(found: list[tuple[str, Measurement]], stages: list[Stage | None]) -> dict[Stage | None, str]:
    """The stages in which a command failed and no later try succeeded, each with that failure.

    The other commands of such a stage did only part of its work, so their sum would be too low.
    """
    done = zip(found, stages, strict=True)
    finished = {(file, stage) for (file, each), stage in done if not isinstance(each, FailedCommand)}
    failures: dict[tuple[Stage | None, str], str] = {}
    for (file, each), stage in zip(found, stages, strict=True):
        task = stage, task_of(each.command)
        if not isinstance(each, FailedCommand):
            failures.pop(task, None)
        elif each.command or (file, stage) not in finished:  # With no name, it may be any one's other try.
            failures[task] = f"{file}: {each.command[:100] or 'the command'} did not finish ({each.cause})."
    return {stage: fault for (stage, _), fault in failures.items() if stage}


def _listed(patterns: str | Sequence[str] | None) -> Sequence[str]:
    return [patterns] if isinstance(patterns, str) else patterns or []


def _commands(files: Sequence[TableLike], format: str | None) -> list[tuple[str, Measurement]]:
    """Each command, with the name of its file."""
    found, seen = [], set()
    for file in files:
        source = Source(file)
        identity = source.origin.resolve() if source.is_path else id(file)
        if identity in seen:
            raise source.error(
                None, "the trace is given twice, which would double its time.", "Give it once."
            )
        seen.add(identity)
        measurements = choose(with_plugins("traces", FORMATS), source, format).read(source)
        if not measurements:
            raise source.error(None, "the trace has no finished command.", "Check that the run ended.")
        found += [(source.origin.name, each) for each in measurements]
    return found


def _report(counts: Counter) -> None:
    for stage, heading in [
        ("train", "Taken as training"),
        ("classify", "Taken as classifying"),
        (None, "Left out"),
    ]:
        commands = [
            f"{command[:100]}{f' ({n} times)' if n > 1 else ''}"
            for (each, command), n in counts.items()
            if each == stage
        ]
        if len(commands) > SHOWN_COMMANDS:
            commands[SHOWN_COMMANDS:] = [f"and {len(commands) - SHOWN_COMMANDS:,} more"]
        if commands:
            logging.getLogger("taxbench").info("\n  ".join([f"{heading}:", *commands]))
