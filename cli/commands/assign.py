from typing import Any

import click

import taxbench
from taxbench.cli import options
from taxbench.cli.choosing import Share
from taxbench.cli.libraries import library_options
from taxbench.cli.printing import say, show


@options.cli.command()
@click.argument("reads")
@click.option(
    "--reference", required=True, metavar="FILE", help="The library, or the folder of an earlier assign."
)
@click.option("--out", required=True, metavar="DIR", help="The folder to write.")
@click.option("--reference-taxonomy", metavar="FILE", help="The lineages, if the library is a bare FASTA.")
@click.option(
    "--max-error",
    type=Share(),
    default=0.05,
    metavar="SHARE",
    help="The share of wrong names to accept at each rank. With --counts, it holds by reads too.",
)
@click.option("--counts", metavar="FILE", help="The reads' counts in each sample, as TSV, BIOM or .qza.")
@click.option("--primers", metavar="F,R", help="Cut the library between these.  [default: where reads align]")
@click.option("--checklist", metavar="FILE", help="Mark whether each name is on this list of species.")
@click.option(
    "--classifier",
    "classifiers",
    multiple=True,
    metavar="NAME",
    help="A classifier, or a recipe's file. Repeat it to combine several.  [default: novelty]",
)
@click.option("--threads", type=click.IntRange(1), default=1, metavar="N", help="The cores to use.")
@library_options
@options.overwrite
@click.option("--db", hidden=True, expose_value=False)
def assign(reads: str, reference: str, **arguments: Any) -> None:
    """Name reads within a stated error, and write tables and a report.

    \b
    taxbench assign asvs.fasta --reference unite.fasta --counts table.tsv --out named
    taxbench assign more.fasta --reference named --out more
    """
    assignment = taxbench.assign(reads, reference, **arguments)
    show(assignment.summary)
    say(f"{assignment}\nOpen report.html in {arguments['out']}.")
