from typing import Any

import click

import taxbench
from taxbench.cli import options
from taxbench.cli.libraries import library_options
from taxbench.cli.printing import say


@options.benchmark_group.command()
@click.argument("name")
@click.option("--reads", required=True, metavar="NAME", help="The name of the new queries' read set.")
@click.option("--queries", metavar="FILE", help="Further queries, with their true lineages.")
@click.option("--query-taxonomy", metavar="FILE", help="The lineages, if the queries are a bare FASTA.")
@click.option("--off-target", metavar="FASTA", help="Sequences to which any name is a wrong answer.")
@library_options
@options.ambiguous
@options.db
def queries(name: str, **arguments: Any) -> None:
    """Add a further set of queries to a benchmark, scored apart from its own.

    \b
    taxbench benchmark queries 16s --reads validation --queries new.fasta --off-target 18s.fasta
    """
    say(taxbench.add_queries(name, **arguments))
