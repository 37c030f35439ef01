"""The options of the commands that read a reference library."""

import click

from taxbench.cli import options

library_options = options.together(
    options.ranks,
    click.option(
        "--format",
        metavar="NAME",
        help="The format of the file with the lineages.  [default: found from its content]",
    ),
    click.option(
        "--taxdump", metavar="PATH", help="An NCBI taxdump (folder or archive), for records with taxids."
    ),
    click.option(
        "--bold-marker", metavar="CODE", help="The marker to read from a BOLD file, such as COI-5P."
    ),
)
private_truth = click.option(
    "--private-truth", is_flag=True, help="Keep the queries' true names off the site. It needs a single fold."
)
filter_options = options.together(
    click.option("--min-length", type=click.IntRange(0), metavar="N", help="Leave out shorter sequences."),
    click.option("--max-length", type=click.IntRange(0), metavar="N", help="Leave out longer sequences."),
    click.option(
        "--max-ambiguous",
        type=click.IntRange(0),
        metavar="N",
        help="Leave out those with more ambiguous bases.",
    ),
    click.option("--drop", metavar="A,B", help="Leave out what the audit flags: off-target, mislabel."),
    click.option("--min-per-taxon", metavar="[RANK:]N", help="Leave out smaller taxa, as in phylum:10."),
)
dialect = click.option(
    "--dialect",
    default="fasta",
    metavar="NAME",
    help="The reference's form: fasta (with a table), sintax, rdp, mothur, dada2, qiime2, unite, "
    "dnabarcoder, crest4 or taxdump (Kraken 2, MMseqs2).",
)
