from typing import Any

import click

import taxbench
from taxbench.cli import options
from taxbench.cli.printing import say


@options.benchmark_group.command()
@click.argument("name")
@click.option("--out", required=True, metavar="DIR", help="The folder to write.")
@click.option(
    "--dialect",
    default="fasta",
    metavar="NAME",
    help="The reference's form: fasta (with a table), sintax, rdp, mothur, dada2, qiime2, unite, dnabarcoder "
    "or crest4.",
)
@click.option("--reads", metavar="NAME", help="One read set.  [default: all]")
@options.alphabet
@click.option(
    "--mask-ids/--keep-ids", default=True, help="Real query IDs can tell the truth, even accessions."
)
@options.overwrite
@options.db
def export(name: str, **arguments: Any) -> None:
    """Write what the author of a method needs: the reference, and queries with no truth.

    \b
    taxbench benchmark export its --out its-files --dialect sintax
    """
    say(taxbench.export_benchmark(name, **arguments))
