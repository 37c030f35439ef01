import sys
from typing import Any

import click

import taxbench
from taxbench.cli.options import cli
from taxbench.cli.printing import show
from taxbench.cli.reading import prediction_options


@cli.command()
@click.argument("rules")
@click.argument("file")
@click.option(
    "--layout",
    type=click.Choice(["qiime2", "phyloseq", "passed-on"]),
    default="qiime2",
    help="The lineage in one column, a column per rank, or the queries that need a second step.",
)
@click.option("--queries", metavar="FASTA", help="Also list the queries that FILE leaves out, as unassigned.")
@click.option("--second", metavar="FILE", help="For rules of a two-step run: the second step's output.")
@click.option(
    "--classifier",
    metavar="NAME",
    help="Confirm that FILE is from the classifier that the rules were made for.",
)
@prediction_options
@click.option(
    "--output", type=click.Choice(["table", "tsv", "csv", "json"]), default="tsv", help="How to print it."
)
@click.option("--db", hidden=True, expose_value=False)
def apply(rules: str, file: str, output: str, **options: Any) -> None:
    """Filter your own classifier output by a saved recommendation, rule set or calibration.

    \b
    taxbench apply genus.toml sintax.tsv > taxonomy.tsv
    taxbench apply genus.toml sintax.tsv --layout phyloseq > tax_table.tsv
    """
    from taxbench.common.frames import write_tsv

    table = taxbench.apply(rules, file, **options)
    if output == "tsv":
        write_tsv(table, sys.stdout.buffer)
    else:
        show(table, output)
