from typing import Any

import click

import taxbench
from taxbench.cli import options
from taxbench.cli.printing import say, show


@options.cli.command()
@click.argument("name", required=False)
@options.benchmark
@click.option(
    "--out", metavar="FILE", help="Where to write it: a .pdf, .png, .svg or .csv.  [default: NAME.pdf]"
)
@options.reads
@options.alphabet
@options.rank
@click.option(
    "--setting",
    type=click.Choice(["AR", "FP", "MP"], case_sensitive=False),
    help="As recommended, forced predictions, or missing predictions allowed.  [default: AR]",
)
@click.option(
    "--view", metavar="LABEL", help="Any other choice that the figure offers, such as a classifier."
)
@click.option("--caption/--no-caption", default=True, help="Print the title and the caption in the figure.")
@options.overwrite
@options.output
@options.db
def figure(name: str | None, out: str | None, output: str, **choice: Any) -> None:
    """Write any figure of the site for a paper, with its legend. Without NAME, list the figures.

    \b
    taxbench figure --benchmark taxclass-coi
    taxbench figure calibration --benchmark taxclass-coi --rank genus --out calibration.pdf
    """
    if name is None:
        show(taxbench.figure(None, out, **choice), output)
    else:
        taxbench.figure(name, out := out or f"{name}.pdf", **choice)
        say(f"Wrote {out}")
