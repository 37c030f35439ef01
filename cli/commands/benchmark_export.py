from typing import Any

import click

import taxbench
from taxbench.cli import options
from taxbench.cli.libraries import dialect
from taxbench.cli.printing import say


@options.benchmark_group.command()
@click.argument("name")
@click.option("--out", required=True, metavar="DIR", help="The folder to write.")
@dialect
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
