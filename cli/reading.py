"""The options that say how to read a prediction file: the command line's side of `ReadSettings`."""

import click

from taxbench.cli import options
from taxbench.ingest.settings import MAX_HITS, METHODS, NEAR_BEST

prediction_options = options.together(
    click.option("--format", metavar="NAME", help="The file's format.  [default: found from its content]"),
    options.ranks,
    click.option(
        "--scale", type=click.Choice(["fraction", "percent"]), help="The scale of a table's confidences."
    ),
    click.option(
        "--reference-taxonomy",
        metavar="FILE",
        help="The lineages of the classifier's references; for taxids, its taxonomy folder.",
    ),
    click.option(
        "--method", type=click.Choice(METHODS), help="How search hits become calls.  [default: first-hit]"
    ),
    click.option(
        "--identities",
        metavar="LIST",
        help="The least identity for threshold and top-n-plus: coi, its, a percentage for each rank, "
        "or pairs such as genus=95,species=98.",
    ),
    click.option(
        "--max-hits",
        type=click.IntRange(1),
        metavar="N",
        help=f"The hits of a query that vote.  [default: {MAX_HITS}]",
    ),
    click.option(
        "--near-best",
        type=click.FloatRange(0, 100),
        metavar="PERCENT",
        help=f"For lca: how far under the best score a hit still counts.  [default: {NEAR_BEST:g}]",
    ),
    click.option("--columns", metavar="LIST", help="The columns of search hits, as given to -outfmt."),
)
