"""The options that say how to read a prediction file: the command line's side of `ReadOptions`."""

import click

from taxbench.cli import options

prediction_options = options.together(
    click.option("--format", metavar="NAME", help="The file's format.  [default: found from its content]"),
    options.ranks,
    click.option(
        "--scale", type=click.Choice(["fraction", "percent"]), help="The scale of a table's confidences."
    ),
)
