"""The options that give resource traces: the command line's side of `TraceOptions`."""

import click

from taxbench.cli import options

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
    click.option("--all-folds", is_flag=True, help="What was timed ran every fold of the benchmark."),
    click.option(
        "--cores", type=click.IntRange(min=1), help="The number of cores that the commands were given."
    ),
    click.option("--gpu", is_flag=True, help="The commands used a GPU."),
    click.option("--hardware", metavar="TEXT", help="The machine, such as its processor."),
    click.option(
        "--model-size",
        "model_bytes",
        metavar="SIZE",
        type=options.Size(),
        help="The trained model's size: bytes, or such as 350M.",
    ),
)
