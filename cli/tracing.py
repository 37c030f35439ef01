"""The options that give resource traces: the command line's side of `TraceOptions`."""

import click

from taxbench.cli import options


def _size(context: click.Context, option: click.Parameter, text: str | None) -> int | None:
    if text is None:
        return None
    from taxbench.ingest.traces.measurement import size_bytes

    try:
        return size_bytes(text)
    except ValueError as error:
        raise click.BadParameter("give bytes, or a size such as 350M or 1.2G.") from error


trace_options = options.together(
    click.option(
        "--trace",
        "traces",
        metavar="FILE",
        multiple=True,
        help="A trace from GNU time, Snakemake, Nextflow or sacct. May be repeated.",
    ),
    click.option(
        "--trace-format", metavar="NAME", help="The traces' format.  [default: found from their content]"
    ),
    click.option(
        "--train-command",
        metavar="TEXT",
        multiple=True,
        help="Commands or trace files with this in their name are training.  "
        "[default: such as makeblastdb, train, fit]",
    ),
    click.option(
        "--classify-command",
        metavar="TEXT",
        multiple=True,
        help="Only commands or trace files with this in their name classify.  [default: all but training]",
    ),
    click.option(
        "--cores", type=click.IntRange(min=1), help="The number of cores that the commands were given."
    ),
    click.option("--gpu", is_flag=True, help="The commands used a GPU."),
    click.option("--hardware", metavar="TEXT", help="The machine, such as its processor."),
    click.option(
        "--model-size",
        "model_bytes",
        metavar="SIZE",
        callback=_size,
        help="The trained model's size: bytes, or such as 350M.",
    ),
)
