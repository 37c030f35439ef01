from typing import Any

import click

import taxbench
from taxbench.cli import options
from taxbench.cli.cutting import primer_options
from taxbench.cli.libraries import filter_options, library_options, private_truth
from taxbench.cli.printing import say

COUNT = click.IntRange(min=0)


@options.benchmark_group.command()
@click.argument("name")
@click.option("--marker", required=True, metavar="NAME", help="The barcode region, such as COI.")
@click.option("--library", required=True, metavar="FILE", help="The labelled sequences to split.")
@click.option("--taxonomy", metavar="FILE", help="The lineages, if the library is a bare FASTA.")
@click.option(
    "--design",
    type=click.Choice(["kfold", "holdout", "leaked", "novel-taxa", "identity", "column"]),
    default="kfold",
    help="How to choose the queries.",
)
@click.option("--folds", type=click.IntRange(min=1), metavar="N", help="[default: 10; 1 for novel-taxa]")
@click.option("--seed", type=COUNT, default=1, metavar="N", help="The same seed gives the same split.")
@click.option(
    "--share", type=float, metavar="X", help="What a fold holds out.  [default: 0.2; 0.3 for identity]"
)
@click.option("--identities", metavar="A,B,C", help="For identity: a fold for each.  [default: 99,97,95,90]")
@click.option("--column", metavar="NAME", help="For column: what to split by, such as country.")
@click.option("--hold-out", metavar="A,B", help="For column: the queries' values.  [default: each in turn]")
@click.option("--metadata", metavar="FILE", help="A table of IDs and that column, if the library lacks it.")
@click.option("--keep-imprecise", is_flag=True, help="Let sp., cf., aff. and hybrids be queries too.")
@filter_options
@click.option("--dereplicate", is_flag=True, help="Keep one record of each sequence and lineage.")
@click.option("--checklist", metavar="FILE", help="Local species, for query groups, coverage and NAME-local.")
@primer_options
@library_options
@options.about_benchmark
@private_truth
@options.db
def split(name: str, **arguments: Any) -> None:
    """Make a benchmark from one labelled library.

    With --primers it also gets the read set `amplicon`, and NAME-restricted has amplicons as its reference.

    \b
    taxbench benchmark split coi --marker COI --library library.fasta --design novel-taxa
    taxbench benchmark split its2 --marker ITS2 --library plants.fasta --folds 5 --checklist flora.txt
    """
    say(taxbench.split_benchmark(name, **arguments))
