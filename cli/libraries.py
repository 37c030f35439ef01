"""The options of the commands that read a reference library."""

import click

from taxbench.cli import options

library_options = options.together(
    options.ranks,
    click.option(
        "--format",
        metavar="NAME",
        help="The format of the file with the lineages.  [default: found from its content]",
    ),
    click.option(
        "--taxdump", metavar="PATH", help="An NCBI taxdump (folder or archive), for records with taxids."
    ),
    click.option(
        "--bold-marker", metavar="CODE", help="The marker to read from a BOLD file, such as COI-5P."
    ),
)
private_truth = click.option(
    "--private-truth", is_flag=True, help="Keep the queries' true names off the site. It needs a single fold."
)
