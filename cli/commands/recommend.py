from typing import Any

import click

import taxbench
from taxbench.cli import options
from taxbench.cli.choosing import Share, save, seed
from taxbench.cli.printing import show


@options.cli.command()
@options.benchmark
@options.rank
@click.option(
    "--max-error", type=Share(), required=True, help="The share of the names given that may be wrong."
)
@click.option("--confidence", type=Share(), default=0.95, help="How sure that promise must be.")
@click.option(
    "--novel-share",
    type=Share(),
    help="The share of your queries whose taxon at this rank is not in the reference.  [default: as here]",
)
@click.option("--clade", metavar="TAXON", help="Use only the queries of this taxon.")
@click.option(
    "--classifier", "classifiers", metavar="NAME", multiple=True, help="Consider only this one. Repeatable."
)
@click.option("--pick", metavar="NAME", help="Compare them all, but answer with this one's rule.")
@options.reads
@options.alphabet
@click.option(
    "--max-seconds", type=click.FloatRange(0), metavar="N", help="The most time to classify the read set."
)
@click.option("--max-memory", type=options.Size(), help="The most memory, such as 8G.")
@click.option("--max-cores", type=click.IntRange(1), metavar="N", help="The most cores.")
@seed
@save
@options.output
@options.db
def recommend(output: str, save: str | None, overwrite: bool, **arguments: Any) -> None:
    """Find the classifier and threshold that name the most queries within a tolerated error.

    They are chosen on about two thirds of the genera, and the figures are those of the other third.

    \b
    taxbench recommend --benchmark taxclass-coi --rank genus --max-error 0.05 --save genus.toml
    """
    found = taxbench.recommend(**arguments)
    show(found.shown if output == "table" else found.table, output)
    click.echo(f"\n{found}", err=output != "table")
    if save:
        found.save(save, overwrite=overwrite)
