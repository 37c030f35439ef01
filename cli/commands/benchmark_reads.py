from typing import Any

import click

import taxbench
from taxbench.cli import options
from taxbench.cli.cutting import primer_options
from taxbench.cli.printing import say


@options.benchmark_group.command()
@click.argument("name")
@click.option("--reads", required=True, metavar="NAME", help="The name of the new read set.")
@click.option("--from", "fasta", metavar="FASTA", help="The reads, under the IDs of the queries.")
@click.option("--source", metavar="NAME", help="The read set to start from.  [default: the first]")
@options.alphabet
@primer_options
@click.option("--positions", metavar="A-B", help="Cut these columns of an aligned --from, or of --anchor.")
@click.option("--anchor", metavar="ID", help="A reference.  [default: the first of the commonest length]")
@click.option("--length", type=click.IntRange(min=1), metavar="N", help="Keep the first N letters.")
@click.option("--translate", type=int, metavar="CODE", help="Translate with this NCBI genetic code.")
@options.db
def reads(name: str, **arguments: Any) -> None:
    """Add another version of a benchmark's queries.

    Cuts apply in the order of their options. With no file and no cut, the read set has no sequences,
    which is enough to submit results for it.

    \b
    taxbench benchmark reads 16s --reads v4 --primers GTGYCAGCMGCCGCGGTAA,GGACTACNVGGGTWTCTAAT
    taxbench benchmark reads coi --reads 150 --length 150
    taxbench benchmark reads coi --reads full --translate 5
    """
    say(taxbench.add_reads(name, **arguments))
