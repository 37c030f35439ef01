"""`taxbench convert`."""

import sys
from itertools import chain
from typing import Any

import click

from taxbench.cli.options import cli
from taxbench.cli.reading import prediction_options
from taxbench.ingest.settings import ReadSettings


@cli.command()
@click.argument("file")
@prediction_options
@click.option(
    "--output",
    type=click.Choice(["tsv", "csv", "json", "table"]),
    default="tsv",
    help="How to print the result. Use csv for a spreadsheet.",
)
def convert(file: str, output: str, **options: Any) -> None:
    """Print any classifier's output as the long table.

    \b
    Examples:
      taxbench convert sintax.tsv > calls.tsv
      taxbench convert its.wang.taxonomy --ranks kingdom,phylum,class,order,family,genus,species
      taxbench convert hits.tsv --reference-taxonomy reference.tsv --method top-n
    """
    from taxbench.common.frames import write_tsv
    from taxbench.common.tables import write_table
    from taxbench.ingest.predictions.convert import convert_in_batches

    tables = convert_in_batches(file, ReadSettings(**options))
    if output == "tsv":
        for number, table in enumerate(tables):
            write_tsv(table, sys.stdout.buffer, header=number == 0)
    else:
        first = next(tables)
        rows = (
            row for table in chain([first], tables) for row in table.to_numpy(object, na_value=None).tolist()
        )
        write_table(list(first), rows, output, sys.stdout)
