from typing import Any

import click

import taxbench
from taxbench.cli import options
from taxbench.cli.libraries import library_options, private_truth
from taxbench.cli.printing import say


@options.benchmark_group.command()
@click.argument("name")
@click.option("--marker", required=True, metavar="NAME", help="The barcode region, such as COI.")
@click.option("--reference", required=True, metavar="FILE", help="What classifiers learn from.")
@click.option("--queries", required=True, metavar="FILE", help="What they are asked, with the true lineages.")
@click.option("--reference-taxonomy", metavar="FILE", help="The lineages, if the reference is a bare FASTA.")
@click.option("--query-taxonomy", metavar="FILE", help="The lineages, if the queries are a bare FASTA.")
@click.option("--reads", default="full", metavar="NAME", help="The name of this version of the queries.")
@library_options
@options.ambiguous
@options.about_benchmark
@private_truth
@options.db
def add(name: str, **arguments: Any) -> None:
    """Add a benchmark from a reference and labelled queries.

    Each is a labelled FASTA, a FASTA with its taxonomy file, or a lineage table alone.

    \b
    taxbench benchmark add its --marker ITS --reference train.fasta --queries test.fasta
    """
    say(taxbench.add_benchmark(name, **arguments))
