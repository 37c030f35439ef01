"""`taxbench classify`."""

import sys
from typing import Any

import click

from taxbench.cli.commands.run import classifier_option
from taxbench.cli.libraries import library_options
from taxbench.cli.options import cli, overwrite


def _as_share(context: click.Context, parameter: click.Parameter, text: str | None) -> float | str | None:
    if text is None or text == "auto":
        return text
    return click.FloatRange(0, 1)(text, parameter, context)


@cli.command()
@click.argument("fasta")
@click.option("--reference", metavar="FILE", help="The labelled sequences to learn from.")
@click.option("--reference-taxonomy", metavar="FILE", help="The lineages, if the reference is a bare FASTA.")
@library_options
@click.option(
    "--classifier", metavar="NAME", help="A built-in, a recipe or its .toml file.  [default: novelty]"
)
@click.option("--primers", metavar="F,R", help="Cut the reference between these primers, both 5' to 3'.")
@classifier_option
@click.option("--threads", type=click.IntRange(1), default=1, metavar="N", help="The cores to use.")
@click.option("--save-model", metavar="DIR", help="Keep the trained model in this folder.")
@click.option("--model", metavar="DIR", help="Use a saved model instead of a reference.")
@overwrite
@click.option(
    "--novel-share",
    metavar="X|auto",
    callback=_as_share,
    help="The share of reads, from 0 to 1, that you expect to be of species that the reference lacks; "
    "auto estimates it from the reads.",
)
def classify(fasta: str, reference: str | None, **settings: Any) -> None:
    """Classify unlabelled reads, and print the long table.

    \b
    taxbench classify reads.fasta --reference unite.fasta --threads 8 --save-model its > calls.tsv
    taxbench classify more.fasta --model its > more.tsv
    """
    if (reference is None) == (settings["model"] is None):
        raise click.UsageError("Give either --reference or --model.")
    from taxbench.classifiers.classify import classify_in_batches
    from taxbench.common.frames import write_tsv

    for number, table in enumerate(classify_in_batches(fasta, reference, **settings)):
        write_tsv(table, sys.stdout.buffer, header=number == 0)
