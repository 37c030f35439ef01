"""`taxbench convert`."""

import sys
from typing import Any

import click

import taxbench
from taxbench.cli.options import cli
from taxbench.cli.reading import prediction_options


@cli.command()
@click.argument("file")
@prediction_options
def convert(file: str, **options: Any) -> None:
    """Print any classifier's output as the long table.

    \b
    Examples:
      taxbench convert sintax.tsv > calls.tsv
      taxbench convert its.wang.taxonomy --ranks kingdom,phylum,class,order,family,genus,species
      taxbench convert hits.tsv --reference-taxonomy reference.tsv --method top-n
    """
    from taxbench.ingest.convert import write_long

    write_long(taxbench.convert(file, **options), sys.stdout.buffer)
