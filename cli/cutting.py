"""The options that cut sequences by primers."""

import click

from taxbench.cli import options

primer_options = options.together(
    click.option(
        "--primers", metavar="F,R", help="Cut between these primers, both 5' to 3', on either strand."
    ),
    click.option("--mismatches", default=2, metavar="N", help="The most in each primer."),
    click.option("--open-ends", is_flag=True, help="Keep a sequence that has only one of the primers."),
)
