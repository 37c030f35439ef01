from typing import Any

import click

import taxbench
from taxbench.cli import options
from taxbench.cli.mixing import novel_share
from taxbench.cli.printing import say, show


@options.cli.command()
@click.argument("a")
@click.argument("b")
@options.benchmark
@options.reads
@options.alphabet
@options.setting
@novel_share
@click.option("--rank", metavar="RANK", help="The rank that the taxa are compared at.  [default: the lowest]")
@click.option(
    "--taxon-rank", metavar="RANK", help="The rank of the taxa listed.  [default: genus, or family]"
)
@click.option("--top", type=click.IntRange(min=1), default=10, help="How many taxa to list.")
@click.option(
    "--taxa", "only_taxa", is_flag=True, help="Print only the taxa. TSV, CSV and JSON hold one table."
)
@options.output
@options.db
def compare(a: str, b: str, only_taxa: bool, output: str, **choice: Any) -> None:
    """Show A less B at each rank and partition, and the taxa where they differ most.

    \b
    taxbench compare SINTAX IDTAXA --benchmark taxclass-its
    """
    found = taxbench.compare(a, b, **choice)
    if not only_taxa:
        say(f"{found}:")
        show(found.differences, output)
    if only_taxa or output == "table":
        say(f"\nWhere correct calls at {found.rank} differ most, by true {found.taxon_rank}:")
        show(found.taxa, output)
