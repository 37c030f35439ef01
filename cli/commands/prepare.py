from typing import Any

import click

import taxbench
from taxbench.cli import options
from taxbench.cli.cutting import primer_options
from taxbench.cli.libraries import dialect, filter_options, library_options
from taxbench.cli.printing import say


@options.cli.command()
@click.argument("library")
@click.option("--out", required=True, metavar="DIR", help="The folder to write.")
@click.option("--taxonomy", metavar="FILE", help="The lineages, if the library is a bare FASTA.")
@dialect
@primer_options
@click.option("--reads", metavar="FASTA", help="Without primers: cut to the region where these reads align.")
@click.option("--checklist", metavar="FILE", help="Keep only these species.")
@click.option(
    "--dereplicate/--keep-copies", default=True, help="Keep one record of each sequence and lineage."
)
@filter_options
@library_options
@options.overwrite
@click.option("--db", hidden=True, expose_value=False)
def prepare(library: str, **arguments: Any) -> None:
    """Cut, dereplicate and filter a reference library, and write it for a classifier.

    \b
    taxbench prepare fish.fa --primers GTCGGTAAAACTCGTGCCAGC,CATAGTGGGGTATCTAATCCCAGTTTG --out fish
    taxbench prepare unite.fasta --reads asvs.fasta --dialect dada2 --out its2
    """
    prepared = taxbench.prepare(library, **arguments)
    say(f"Wrote {len(prepared.library):,} references to {arguments['out']}. left_out.tsv has the others.")
