from typing import Any

import click

import taxbench
from taxbench.cli import options
from taxbench.cli.libraries import library_options
from taxbench.cli.printing import say


@options.benchmark_group.command()
@click.argument("name")
@click.option("--marker", required=True, metavar="NAME", help="The barcode region, such as 16S.")
@click.option("--reference", required=True, metavar="FILE", help="What classifiers learn from.")
@click.option("--queries", required=True, metavar="FILE", help="The ASVs or OTUs, as a FASTA with no labels.")
@click.option("--counts", required=True, metavar="FILE", help="Their reads in each sample: a table or BIOM.")
@click.option("--expected", required=True, metavar="FILE", help="The taxa that each sample was made of.")
@click.option("--reference-taxonomy", metavar="FILE", help="The lineages, if the reference is a bare FASTA.")
@click.option("--share-column", metavar="NAME", help="The column of --expected with the amounts, or A*B.")
@click.option("--replicates", is_flag=True, help="What is expected in M1 holds for M1-A, M1_rep2 and so on.")
@click.option("--reads", default="full", metavar="NAME", help="The name of this version of the queries.")
@library_options
@options.ambiguous
@options.about_benchmark
@options.db
def mock(name: str, **arguments: Any) -> None:
    """Add a mock community: unlabelled reads from samples of known composition.

    \b
    taxbench benchmark mock zymo --marker 16S --reference silva.fasta --queries asvs.fasta \\
        --counts table.qza --expected expected.tsv
    """
    say(taxbench.add_mock(name, **arguments))
